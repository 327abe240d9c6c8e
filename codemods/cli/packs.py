"""`codemods packs`."""

import click

from codemods.cli.terminal import write_stdout
from codemods.rules.loader import list_packs, read_pack_description


@click.command("packs")
def run_packs() -> None:
    """List the rule files that ship with codemods.

    Pass the name of one to `-r`.

    \b
    Example:
      codemods packs
    """
    packs = list_packs()
    name_width = max(map(len, packs))
    write_stdout("".join(f"{name:<{name_width}}  {read_pack_description(path)}\n" for name, path in packs.items()))

"""The command line: the only code that prints or exits."""

import gc
from typing import NoReturn

from codemods.cli.registry import load_command_line


def main() -> NoReturn:
    """Run the command line and exit the process."""
    # A run allocates many small objects and few cycles, starting with its imports, so collection only wastes time.
    gc.disable()
    load_command_line()()

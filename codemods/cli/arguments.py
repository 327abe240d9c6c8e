"""File names that begin with a hyphen.

pre-commit appends file names to a hook's `args` with no `--` between them, and a `--` in the hook's `entry` would
turn its `args` into paths.
"""

import os
from collections.abc import Sequence
from itertools import islice

import click


def disambiguate_paths(arguments: Sequence[str], parameters: Sequence[click.Parameter], directory: str) -> list[str]:
    """Return `arguments` with `./` before each name of a file in `directory` that would be parsed as an option."""
    if not any(parameter.name == "paths" for parameter in parameters):
        return list(arguments)
    value_counts = {
        name: 0 if parameter.is_flag else parameter.nargs
        for parameter in parameters
        if isinstance(parameter, click.Option)
        for name in parameter.opts
    }
    # In a hook, a committed file named `--help` must not disable the check.
    is_hook = "PRE_COMMIT" in os.environ
    result: list[str] = []
    remaining_arguments = iter(arguments)
    for argument in remaining_arguments:
        if argument == "--":
            return [*result, argument, *remaining_arguments]
        may_be_path = is_hook or argument.partition("=")[0] not in value_counts
        if argument.startswith("-") and may_be_path and os.path.lexists(os.path.join(directory, argument)):
            result.append(f"./{argument}")
        else:
            result += argument, *islice(remaining_arguments, value_counts.get(argument, 0))
    return result

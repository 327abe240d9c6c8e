"""Imported names in the form in which they are written."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from codemods.syntax.python.definitions import Import, ImportAlias, QualifiedName

LINTER_PRAGMA = re.compile(rb"[ \t]*#[ \t]*(?:noqa|type:|pylint|pyright)[^\r\n]*")


class ImportSpec(NamedTuple):
    """One imported name."""

    module: str | None
    """The text after `from`, or None for a plain `import`."""
    name: str
    alias: str | None = None

    def format_alias(self) -> str:
        """Return the text of this name in the list after `import`."""
        return f"{self.name} as {self.alias}" if self.alias else self.name


@dataclass
class StatementLayout:
    """The content of one import statement after all edits."""

    module: str | None
    retained: dict[ImportAlias, ImportSpec]
    """The new form of each of its own names that remains in it."""
    split_off: list[ImportSpec] = field(default_factory=list)
    """The names that need a new statement."""
    added: list[ImportSpec] = field(default_factory=list)
    """The names that it receives from other statements."""
    preceding: list[ImportSpec] = field(default_factory=list)
    """The names that need a new statement before it."""


def get_import_spec(statement: Import, imported: ImportAlias) -> ImportSpec:
    """Return the name `imported` of `statement` as it is written."""
    return ImportSpec(format_source_module(statement), ".".join(imported.name), imported.alias)


def format_source_module(statement: Import) -> str | None:
    """Return the normalized text after `from` in `statement`, or None for a plain `import`."""
    return None if statement.module is None else "." * statement.level + ".".join(statement.module)


def format_module_name(module: QualifiedName, package: QualifiedName | None) -> str:
    """Return `module` relative to `package` if both are in one top-level package, and otherwise in full."""
    if not package or module[:1] != package[:1]:
        return ".".join(module)
    common_length = get_common_prefix_length(module, package)
    return "." * (len(package) - common_length + 1) + ".".join(module[common_length:])


def get_common_prefix_length(left: QualifiedName, right: QualifiedName) -> int:
    """Return the number of leading components that `left` and `right` share."""
    length = 0
    while length < min(len(left), len(right)) and left[length] == right[length]:
        length += 1
    return length


def format_import_statements(specs: Iterable[ImportSpec]) -> list[str]:
    """Return statements that import `specs`: one for each module."""
    aliases_by_statement: dict[tuple[str, str], list[str]] = {}
    for spec in specs:
        key = ("import", spec.name) if spec.module is None else (f"from {spec.module} import", spec.module)
        aliases_by_statement.setdefault(key, []).append(spec.format_alias())
    return [f"{prefix} {', '.join(aliases)}" for (prefix, _), aliases in aliases_by_statement.items()]


def make_script_relative(source_name: QualifiedName, target: QualifiedName, new: QualifiedName) -> QualifiedName:
    """Return `new` without the prefix that `source_name`, the import of a sibling script, omits from `target`."""
    directory = target[: target.index(source_name[0])] if source_name and source_name[0] in target else ()
    return new[len(directory) :] if new[: len(directory)] == directory else new


def iter_variable_names(target: QualifiedName) -> Iterator[str]:
    """Yield names for a variable that imports `target`, in order of preference."""
    full_name = "_".join(target)
    yield from (target[-1], "_".join(target[-2:]), full_name)
    yield from (f"{full_name}_{index}" for index in count())

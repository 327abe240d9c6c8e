"""The order and the wrapping of imports, as isort and Black write them."""

import sys
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from codemods.refactorings.python.import_spec import ImportSpec

DEFAULT_LINE_LENGTH = 88


class ImportSection(IntEnum):
    """The groups of imports, in the order of PEP 8."""

    FUTURE = auto()
    STANDARD_LIBRARY = auto()
    THIRD_PARTY = auto()
    FIRST_PARTY = auto()
    RELATIVE = auto()


class StatementKey(NamedTuple):
    section: ImportSection
    is_from_import: bool
    negated_level: int
    module: str


def get_statement_key(spec: ImportSpec, package: str | None = None) -> StatementKey:
    """Return the sort key of the statement that imports `spec` in a module of the top-level `package`."""
    name = spec.module or spec.name
    top_level_name = name.partition(".")[0]
    sections = {package: ImportSection.FIRST_PARTY, "": ImportSection.RELATIVE, "__future__": ImportSection.FUTURE}
    is_standard = top_level_name in sys.stdlib_module_names
    section = sections.get(top_level_name, ImportSection.STANDARD_LIBRARY if is_standard else ImportSection.THIRD_PARTY)
    return StatementKey(section, spec.module is not None, len(name.lstrip(".")) - len(name), name.lower())


def get_name_key(spec: ImportSpec) -> tuple[bool, bool, str]:
    """Return isort's sort key for the names in one statement: constants, classes, then the others."""
    is_constant = len(spec.name) > 1 and spec.name.isupper()
    return not is_constant, not spec.name[:1].isupper(), spec.name.lower()


def find_name_index(specs: Sequence[ImportSpec], new_spec: ImportSpec) -> int:
    """Return the index for `new_spec` that keeps `specs` sorted, by kind or without case. Otherwise it is the end."""
    for get_key in (get_name_key, _get_caseless_key):
        keys = list(map(get_key, specs))
        if keys == sorted(keys):
            return sum(key <= get_key(new_spec) for key in keys)
    return len(specs)


def _get_caseless_key(spec: ImportSpec) -> tuple[bool, bool, str]:
    return False, False, spec.name.lower()


def wrap_statement(statement: bytes, indentation: bytes, max_line_length: int) -> list[bytes]:
    """Return the lines of the import `statement`, without `indentation`: one for each name if it is too long."""
    prefix, _, names = statement.partition(b" import ")
    is_wrappable = statement.startswith(b"from ") and bool(names) and not any(byte in names for byte in b"(*\\")
    if not is_wrappable or len(indentation + statement) <= max_line_length:
        return [statement]
    step = b"\t" if indentation.startswith(b"\t") else b"    "
    return [prefix + b" import (", *(step + name.strip() + b"," for name in names.split(b",")), b")"]

"""The `__all__` of a module."""

import ast
import re
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.syntax.python.sites import Site, find_sites
from codemods.syntax.python.symbol_table import ModuleSyntax, get_module_syntax
from codemods.syntax.source_file import SourceFile, cache_per_file

_VARIABLE_NAME = b"__all__"


class _ExportList(NamedTuple):
    names: set[str]
    """The strings in the statements that define or extend `__all__`."""
    literal_assignment_count: int


def may_export(module: ModuleSyntax, name: str) -> bool:
    """Return whether a wildcard import of `module` binds `name`, if the module has that name."""
    source = module.source
    export_list, code = _read_export_list(source), source.masked_code
    occurrence_count = code.count(_VARIABLE_NAME)
    if occurrence_count == export_list.literal_assignment_count:
        is_listed = name in export_list.names
    else:
        # A computed list may contain any string of the module.
        is_listed = re.search(rb"""["']%s["']""" % re.escape(encode(name)), source.content) is not None
    is_exhaustive = occurrence_count > 0 and b"." + _VARIABLE_NAME not in code
    return is_listed or not (is_exhaustive or name.startswith("_"))


def is_export_entry(site: Site) -> bool:
    """Return whether `site` is a whole string in a statement that defines or extends the module's `__all__`."""
    if not site.is_whole_string or site.scope.parent:
        return False
    start, _ = site.module.tree.get_range(site.get_statement())
    is_operand = isinstance(site.get_ancestor(1), ast.Compare | ast.Subscript)
    return site.module.source.content.startswith(_VARIABLE_NAME, start) and not is_operand


def is_listed_export(module: ModuleSyntax, name: str) -> bool:
    """Return whether the `__all__` of `module` contains `name`."""
    return _VARIABLE_NAME in module.source.content and any(map(is_export_entry, find_sites(module, name)))


@cache_per_file
def _read_export_list(source: SourceFile) -> _ExportList:
    statements = [
        definition.node
        for definition in get_module_syntax(source).scope.get_definitions("__all__")
        if isinstance(definition.node, ast.stmt)
    ]
    constants = (node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Constant))
    names = {node.value for node in constants if isinstance(node.value, str)}
    return _ExportList(names, sum(map(_assigns_literal_sequence, statements)))


def _assigns_literal_sequence(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        return False
    value = statement.value
    return isinstance(value, ast.List | ast.Tuple) and all(isinstance(item, ast.Constant) for item in value.elts)

"""Compare the binder with the interpreter's `symtable`."""

import ast
import symtable
from collections import Counter

from codemods.syntax.python.sites import get_site
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile


def find_binder_differences(content):
    """Return the variables read in `content` that only one of the binder and `symtable` reports, or raise SyntaxError.

    A variable is its name, the depth of the scope that reads it, and the depth of the one that binds it (0 if global).
    """
    expected = Counter(_iter_symtable_reads(symtable.symtable(content.decode(), "a.py", "exec"), []))
    module = get_module_syntax(SourceFile("a.py", content))
    nodes = (node for node in ast.walk(module.tree.root) if isinstance(node, ast.Name))
    sites = [get_site(module, *module.tree.get_range(node)) for node in nodes if isinstance(node.ctx, ast.Load)]
    actual = Counter(
        (scope.mangle_name(name), _get_depth(scope), _get_depth(scope.find_binding_scope(name)))
        for scope, name in {(site.scope, site.name) for site in sites}
        if name != "__class__"
    )
    return (expected - actual) + (actual - expected)


def _get_depth(scope):
    return _get_depth(scope.parent) + 1 if scope and scope.parent else 0


def _iter_symtable_reads(table, outer_tables):
    depth = len(outer_tables)
    for symbol in table.get_symbols():
        name = symbol.get_name()
        if not symbol.is_referenced() or name == "__class__":
            continue
        if symbol.is_free():
            yield name, depth, max(index for index, outer in enumerate(outer_tables) if _has_local(outer, name))
        else:
            yield name, depth, depth if symbol.is_local() else 0
    for child in table.get_children():
        yield from _iter_symtable_reads(child, [*outer_tables, table])


def _has_local(table, name):
    return isinstance(table, symtable.Function) and name in table.get_locals()

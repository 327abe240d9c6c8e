"""Strings in which Python looks up a global: the code for `eval` or `timeit`, and the result of `__reduce__`."""

import ast

from codemods.semantic.python.conventions.expressions import get_text_around, is_call_of, resolve_library_name
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.usages import OpaqueUsage, SymbolUsage, Usage
from codemods.syntax.python.nodes import find_call_argument, get_string
from codemods.syntax.python.sites import Site, SiteRole, find_sites
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.python.variables import find_assigned_value
from codemods.syntax.source_file import SourceFile, cache_per_file

_STATEMENT_RUNNERS = frozenset(
    {
        *("timeit.timeit", "timeit.repeat", "timeit.Timer"),
        *("cProfile.run", "cProfile.runctx", "profile.run", "profile.runctx"),
        *("pdb.run", "pdb.runctx", "pdb.runeval"),
    }
)


def explain_evaluated_global(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `eval("name(1)")`, which has no explicit namespace."""
    call = site.get_ancestor(1)
    if not (isinstance(call, ast.Call) and call.args == [site.node] and get_string(site.node)):
        return None
    if not is_call_of(model, site.scope, call, ("eval", "exec")):
        return None
    before, after = get_text_around(site)
    is_in_nested_string = any(before.count(quote) % 2 for quote in "'\"")
    is_keyword = after.startswith("=") and not after.startswith("==")
    if is_in_nested_string or is_keyword or before.endswith("."):
        return None
    return _find_global_usage(model, site)


def is_in_evaluated_string(site: Site) -> bool:
    """Return whether `site` is in a string that `eval` or `exec` receives, directly or through a variable."""
    if site.role is not SiteRole.STRING or site.module.scope_name:
        return False
    return not _find_evaluated_nodes(site.module.source).isdisjoint(site.nodes)


@cache_per_file
def _find_evaluated_nodes(source: SourceFile) -> set[ast.AST]:
    nodes: set[ast.AST] = set()
    for site in (site for name in ("eval", "exec") for site in find_sites(get_module_syntax(source), name)):
        call = site.find_call()
        if site.role is SiteRole.VARIABLE and call and call.args:
            nodes.add(find_assigned_value(site.scope, call.args[0])[1])
    return nodes


def explain_statement_name(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `timeit("name(1)", setup=...)`, whose namespace another argument or `__main__` defines."""
    argument = find_call_argument(site.nodes)
    if argument is None or argument.key not in (0, "stmt", "statement") or not get_string(site.node):
        return None
    is_statement = resolve_library_name(model, site.scope, argument.call.func) in _STATEMENT_RUNNERS
    return OpaqueUsage.EVALUATED_CODE if is_statement else None


def explain_pickled_global(model: PythonModel, site: Site) -> Usage | None:
    """Explain `return "name"` in `__reduce__`, which makes pickle store a reference to that global."""
    is_result = site.is_whole_string and isinstance(site.get_ancestor(1), ast.Return)
    if is_result and site.scope.name[-1:] in (("__reduce__",), ("__reduce_ex__",)):
        return _find_global_usage(model, site)
    return None


def _find_global_usage(model: PythonModel, site: Site) -> Usage | None:
    symbols = model.names.resolve_variable(site.scope, site.name)
    return SymbolUsage(symbols) if symbols and all(len(symbol.name) == 1 for symbol in symbols) else None

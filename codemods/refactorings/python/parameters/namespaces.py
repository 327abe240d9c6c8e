"""The references to a parameter through the function's namespace: `locals()`, `vars()` and `eval`."""

import ast
import re
from collections.abc import Iterator

from codemods.base.encoding import encode
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.python.parameters.parameter_rename import ParameterRename
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.keyword_flow import ESCAPE, DestinationKind, KeywordFlow, StoragePolicy
from codemods.semantic.python.keyword_sites import KeywordIndex
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site, SiteRole, find_sites_in_node
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.source_file import SourceFile

_EVALUATING_FUNCTIONS = ("eval", "exec", "query")


def iter_namespace_occurrences(
    database: SemanticDatabase, rename: ParameterRename, scope: Scope
) -> Iterator[Occurrence]:
    """Yield the occurrences that `locals()`, `vars()` and `eval` make of strings."""
    sites = find_sites_in_node(scope.module, scope.node, rename.old_name)
    for site in sites:
        callee_names = (get_unqualified_name(node.func) for node in site.nodes if isinstance(node, ast.Call))
        if site.role is SiteRole.STRING and any(name in _EVALUATING_FUNCTIONS for name in callee_names):
            yield apply_unresolved_policy(rename.create_occurrence(site.start, site.end))
    for name in ("locals", "vars"):
        for site in find_sites_in_node(scope.module, scope.node, name):
            call = site.find_call()
            is_namespace = call is not None and not call.args and isinstance(site.node, ast.Name)
            is_own_namespace = is_namespace and scope in site.scope.iter_visible_scopes()
            if is_own_namespace and not _is_key_unused(database, rename, site, sites):
                yield from _iter_namespace_readers(rename, site, sites)


def _iter_namespace_readers(rename: ParameterRename, namespace: Site, sites: list[Site]) -> Iterator[Occurrence]:
    literal = _find_namespace_literal(namespace)
    if literal is None:
        yield apply_unresolved_policy(rename.create_occurrence(namespace.start, namespace.end)._replace(edits=()))
        return
    content = namespace.module.source.content
    for site in sites:
        is_field = content.endswith((b"%(", b"{"), 0, site.start) and not content.endswith(b"{{", 0, site.start)
        if site.node is literal and (is_field or site.is_whole_string):
            yield rename.create_occurrence(site.start, site.end)


def _find_namespace_literal(namespace: Site) -> ast.Constant | None:
    """Return the format string or the key with which the `locals()` at `namespace` is read."""
    match namespace.get_ancestor(2), namespace.get_ancestor(3):
        case ((ast.BinOp(left=literal, op=ast.Mod()) | ast.Subscript(slice=literal) | ast.Compare(left=literal)), _):
            pass
        case ast.Call(func=ast.Attribute(value=literal, attr="format_map")), _:
            pass
        case ast.keyword(arg=None), ast.Call(func=ast.Attribute(value=literal, attr="format")):
            pass
        case ast.Attribute(attr="get"), ast.Call(args=[literal, *_]):
            pass
        case _:
            return None
    return literal if isinstance(literal, ast.Constant) else None


def _is_key_unused(database: SemanticDatabase, rename: ParameterRename, namespace: Site, sites: list[Site]) -> bool:
    """Return whether `**locals()` goes only to functions of the project that never read the old or the new name."""
    if not isinstance(namespace.get_ancestor(2), ast.keyword) or any(map(_is_argument_of_local_object, sites)):
        return False
    for name in filter(None, (rename.old_name, rename.new_name)):
        flow = KeywordFlow(database, name, StoragePolicy.FOLLOW_IF_PASSED)
        destinations = flow.follow_mapping(namespace.scope, namespace.nodes[:-1])
        if not destinations or any(destination.kind is not DestinationKind.UNDECLARED for destination in destinations):
            return False
        sources = filter(
            None, (database.project.get_file(destination.callee.symbol.path) for destination in destinations)
        )
        if any(_may_read_stored_key(database, source, name) for source in sources):
            return False
    return True


def _may_read_stored_key(database: SemanticDatabase, source: SourceFile, key: str) -> bool:
    """Return whether `source` has `key` as a string, or assigns an attribute in which any code looks it up."""
    if re.search(rb"['\"]%s['\"]" % re.escape(encode(key)), source.content):
        return True
    sites = database.get_model(KeywordIndex).find_sites(key).sites
    mapping_names = {site.mapping_name for site in sites if site.is_lookup and site.destinations <= ESCAPE}
    return any(re.search(rb"\.%s\s*[:=]" % re.escape(encode(name)), source.content) for name in mapping_names if name)


def _is_argument_of_local_object(site: Site) -> bool:
    """Return whether `site` is the string in `helper.method("name")`, which may look it up in the namespace."""
    parent = site.get_ancestor(1)
    match site.get_ancestor(2) if isinstance(parent, ast.keyword) else parent:
        case ast.Call(func=ast.Attribute(value=ast.Name(id=receiver_name))) if site.is_whole_string:
            return site.scope.find_binding_scope(receiver_name) is site.scope
    return False

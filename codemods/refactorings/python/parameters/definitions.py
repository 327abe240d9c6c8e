"""The occurrences inside one definition: the signature, the body and the docstrings."""

import ast
from collections.abc import Collection, Iterator

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python_parameters import ParameterConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.python.parameters.parameter_rename import ParameterRename
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.calls import CONSTRUCTOR_NAMES
from codemods.syntax.python.docstrings import find_docstring_range, find_parameter_mentions
from codemods.syntax.python.sites import Site, SiteRole, find_sites_in_node
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import VARIABLE_ROLES, is_import_binding

_VARIABLE_OR_IMPORT_ROLES = (*VARIABLE_ROLES, SiteRole.IMPORT)


def iter_definition_occurrences(
    rename: ParameterRename, scope: Scope, renamed_parameters: Collection[str]
) -> Iterator[Occurrence]:
    """Yield the occurrences in the function of `scope`. Other rules rename its parameters `renamed_parameters`."""
    sites = find_sites_in_node(scope.module, scope.node, rename.old_name)
    variable_sites = [site for site in sites if _is_variable_of(site, scope)]
    conflict = _find_capture(rename, scope, variable_sites, renamed_parameters) if rename.rule.new else None
    for site in variable_sites:
        occurrence = _rename_variable(rename, site)
        yield occurrence._replace(conflict=conflict) if site.role is SiteRole.PARAMETER else occurrence
    yield from _iter_docstring_occurrences(rename, scope)
    yield from _iter_mentions(rename, scope, sites)


def _is_variable_of(site: Site, scope: Scope) -> bool:
    if site.role not in _VARIABLE_OR_IMPORT_ROLES or site.scope.find_binding_scope(site.name, site.start) is not scope:
        return False
    return site.role is not SiteRole.IMPORT or is_import_binding(site)


def _rename_variable(rename: ParameterRename, site: Site) -> Occurrence:
    occurrence = rename.create_occurrence(site.start, site.end)
    if not occurrence.edits:
        return occurrence
    if isinstance(site.node, ast.alias) and site.node.asname is None:
        return occurrence._replace(edits=(TextEdit(site.end, site.end, encode(f" as {rename.new_name}")),))
    return occurrence


def _find_capture(
    rename: ParameterRename, scope: Scope, variable_sites: list[Site], renamed_parameters: Collection[str]
) -> Conflict | None:
    """Return the conflict if the parameter would shadow a variable of the new name, or be shadowed by one."""
    new_name, function = rename.new_name, ".".join(scope.name)
    inner_scopes = {inner for site in variable_sites for inner in _iter_scopes_below(site.scope, scope)}
    is_shadowed = any(new_name in inner.bindings.definitions for inner in inner_scopes)
    for site in find_sites_in_node(scope.module, scope.node, new_name):
        is_in_body = site.role in _VARIABLE_OR_IMPORT_ROLES and scope in site.scope.iter_visible_scopes()
        if not is_in_body or (site.role is SiteRole.IMPORT and not _is_variable_of(site, scope)):
            continue
        binding_scope = site.scope.find_binding_scope(new_name, site.start)
        if binding_scope is scope and new_name in renamed_parameters:
            continue
        if binding_scope is scope and site.role is SiteRole.PARAMETER:
            return create_conflict(ParameterConflict.PARAMETER_EXISTS, function=function, new_name=new_name)
        is_shadowed = is_shadowed or binding_scope not in set(_iter_scopes_below(site.scope, scope))
    if is_shadowed:
        return create_conflict(ParameterConflict.VARIABLE_CAPTURE, function=function, new_name=new_name)
    return None


def _iter_scopes_below(inner_scope: Scope, function_scope: Scope) -> Iterator[Scope]:
    for scope in inner_scope.iter_visible_scopes():
        if scope is function_scope:
            return
        yield scope


def _iter_docstring_occurrences(rename: ParameterRename, scope: Scope) -> Iterator[Occurrence]:
    documented_scopes = [scope]
    if scope.name[-1] in CONSTRUCTOR_NAMES and scope.declaring_scope:
        documented_scopes.append(scope.declaring_scope)
    for documented_scope in documented_scopes:
        if docstring_range := find_docstring_range(scope.module.tree, documented_scope.node):
            start, end = docstring_range
            docstring = scope.module.source.content[start:end]
            # In the docstring of a class, markup may as well name the attribute.
            for offset in find_parameter_mentions(docstring, rename.old_name, include_markup=documented_scope is scope):
                yield rename.create_occurrence(start + offset, start + offset + len(encode(rename.old_name)))


def _iter_mentions(rename: ParameterRename, scope: Scope, sites: list[Site]) -> Iterator[Occurrence]:
    """Yield the other mentions in the function's comments and docstring, renamed if the name is distinctive."""
    content = scope.module.source.content
    docstring_start, docstring_end = find_docstring_range(scope.module.tree, scope.node) or (0, 0)
    for site in sites:
        is_documentation = site.role is SiteRole.COMMENT or docstring_start <= site.start < docstring_end
        line = content[scope.module.source.get_line_range(site.start)[0] : site.start]
        is_code = (
            line.endswith(b".") or content.startswith(b"=", site.end) or line.lstrip().startswith((b">>>", b"..."))
        )
        if is_documentation and not is_code:
            occurrence = rename.create_occurrence(site.start, site.end)
            skipped = occurrence._replace(edits=(), skip_reason=SkipReason.MENTION)
            yield occurrence if is_distinctive_name(site.name) else skipped

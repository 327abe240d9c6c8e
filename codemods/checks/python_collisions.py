"""Whether two identifiers of one Python module collide if they get the same name."""

import ast
from collections.abc import Iterator, Sequence

from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope
from codemods.syntax.python.variables import find_variable_scope, is_import_alias, is_local_variable

SitePair = tuple[Site, Site]


def find_colliding_sites(sites: Sequence[Site], other_sites: Sequence[Site]) -> SitePair | None:
    """Return one of `sites` and one of `other_sites` that would be confused, or None if there are none."""
    for find_pair in (_find_captured_variable, _find_indirect_reference, _find_imported_names, _find_inherited_member):
        if pair := find_pair(sites, other_sites):
            return pair
        if pair := find_pair(other_sites, sites):
            return pair[1], pair[0]
    return None


def _find_captured_variable(sites: Sequence[Site], other_sites: Sequence[Site]) -> SitePair | None:
    """Find a variable whose lookup would end at a variable of the other name, in its own scope or an inner one."""
    other_site_by_scope = _group_by_variable_scope(other_sites)
    for site in sites:
        for scope in _iter_searched_scopes(site):
            if scope in other_site_by_scope:
                return site, other_site_by_scope[scope]
    return None


def _find_indirect_reference(sites: Sequence[Site], other_sites: Sequence[Site]) -> SitePair | None:
    """Scopes do not resolve an attribute, a keyword or a string, so it may denote anything but a local variable."""
    site = next(filter(_is_indirect_reference, sites), None)
    other_site = next((other for other in other_sites if not is_local_variable(other)), None)
    return (site, other_site) if site and other_site else None


def _find_imported_names(sites: Sequence[Site], other_sites: Sequence[Site]) -> SitePair | None:
    """Two imported names would denote one member, even if they are imported in different scopes."""
    site, other_site = next(filter(_is_imported_name, sites), None), next(filter(_is_imported_name, other_sites), None)
    return (site, other_site) if site and other_site else None


def _find_inherited_member(sites: Sequence[Site], other_sites: Sequence[Site]) -> SitePair | None:
    """Find two members of classes that one class of the module is or inherits from."""
    members, other_members = _group_by_class_name(sites), _group_by_class_name(other_sites)
    if not members or not other_members:
        return None
    for class_names in _iter_class_ancestries(sites[0].module):
        names, other_names = class_names & members.keys(), class_names & other_members.keys()
        if names and other_names:
            return members[min(names)], other_members[min(other_names)]
    return None


def _iter_searched_scopes(site: Site) -> Iterator[Scope]:
    """Yield the scopes from that of `site` to that of its variable, or none if it is no variable."""
    variable_scope = find_variable_scope(site)
    if variable_scope is None:
        return
    for scope in site.scope.iter_visible_scopes():
        yield scope
        if scope is variable_scope:
            return


def _group_by_variable_scope(sites: Sequence[Site]) -> dict[Scope, Site]:
    """Return the first site of each variable."""
    return {scope: site for site in reversed(sites) if (scope := find_variable_scope(site))}


def _group_by_class_name(sites: Sequence[Site]) -> dict[str, Site]:
    scopes = _group_by_variable_scope(sites)
    return {scope.name[-1]: site for scope, site in scopes.items() if scope.kind is ScopeKind.CLASS}


def _iter_class_ancestries(module: ModuleSyntax) -> Iterator[set[str]]:
    """Yield, for each class of `module`, its own name and the names of its direct and indirect bases."""
    ancestries: dict[str, set[str]] = {}
    for scope in module.iter_scopes_containing(b"class"):
        if isinstance(scope.node, ast.ClassDef):
            nodes = (node for base in scope.node.bases for node in ast.walk(base))
            base_names = {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}
            ancestry = {scope.node.name}.union(base_names, *(ancestries.get(name, ()) for name in base_names))
            ancestries[scope.node.name] = ancestry
            yield ancestry


def _is_indirect_reference(site: Site) -> bool:
    return site.role is not SiteRole.IMPORT and find_variable_scope(site) is None


def _is_imported_name(site: Site) -> bool:
    return site.role is SiteRole.IMPORT and not is_import_alias(site)

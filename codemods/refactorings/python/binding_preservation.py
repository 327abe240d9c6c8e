"""Whether each reference resolves to the same declaration after a variable is renamed."""

from collections.abc import Callable

from codemods.base.encoding import encode
from codemods.syntax.python.definitions import is_private_name
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope, find_enclosing_class
from codemods.syntax.python.variables import iter_variable_sites

ScopePredicate = Callable[[Scope | None], bool]
"""Whether the variable with the new name in a scope (None if unbound) denotes the renamed symbol, or is renamed too."""


def would_capture(scope: Scope, old_name: str, new_name: str, is_compatible: ScopePredicate = lambda _: False) -> bool:
    """Return whether renaming the variable `old_name` of `scope` changes the binding of any reference."""
    module = scope.module
    is_mangled = is_private_name(new_name)
    if not is_mangled and encode(new_name) not in module.source.content:
        return False
    referencing_scopes = {scope} | {
        site.scope
        for site in iter_variable_sites(module, old_name)
        if site.scope.find_binding_scope(old_name, site.start) is scope
    }
    if is_mangled and any(map(find_enclosing_class, referencing_scopes)):
        return True
    # These variables would hide the renamed one, or be hidden by it.
    competing_scopes: set[Scope | None] = {
        binding_scope
        for inner_scope in referencing_scopes
        if (binding_scope := inner_scope.find_binding_scope(new_name))
    }
    outer_scopes = {None, *scope.iter_visible_scopes()}
    for site in iter_variable_sites(module, new_name):
        binding_scope = site.scope.find_binding_scope(new_name, site.start)
        if binding_scope in outer_scopes and scope in site.scope.iter_visible_scopes() and _is_lookup(site):
            competing_scopes.add(binding_scope)
    return not all(map(is_compatible, competing_scopes))


def _is_lookup(site: Site) -> bool:
    """Return False for an assignment in a class body, whose offset precedes the binding that it creates."""
    definitions = site.scope.bindings.definitions.get(site.name, ())
    return all(definition.name_start != site.start for definition in definitions)

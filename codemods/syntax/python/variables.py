"""The variable that a site reads or binds, as far as its own module determines it."""

import ast
from collections.abc import Iterator

from codemods.syntax.python.definitions import DefinitionKind, ScopeKind
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole, find_sites, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope, get_module_syntax
from codemods.syntax.source_file import SourceFile

VARIABLE_ROLES = (SiteRole.VARIABLE, SiteRole.DEFINITION, SiteRole.PARAMETER)


def find_site(source: SourceFile, start: int, end: int) -> Site | None:
    """Return the site of the identifier at `start:end` in the Python file `source`, or None if it does not parse."""
    try:
        return get_site(get_module_syntax(source), start, end)
    except PythonSyntaxError:
        return None


def iter_variable_sites(module: ModuleSyntax, name: str) -> Iterator[Site]:
    """Yield the sites in `module` that read or bind a variable `name`, except in import statements."""
    return (site for site in find_sites(module, name) if site.role in VARIABLE_ROLES)


def find_variable_scope(site: Site) -> Scope | None:
    """Return the scope of the variable at `site`, or None if `site` is no variable. An unbound name is global."""
    if site.role not in VARIABLE_ROLES and not is_import_binding(site):
        return None
    read_offset = site.start if site.is_variable_read else None
    return site.scope.find_binding_scope(site.name, read_offset) or site.module.scope


def is_import_binding(site: Site) -> bool:
    """Return whether `site` is the name that an import binds."""
    if site.role is not SiteRole.IMPORT:
        return False
    return any(definition.name_start == site.start for definition in site.scope.bindings.definitions.get(site.name, ()))


def is_import_alias(site: Site) -> bool:
    """Return whether `site` follows `as` in an import."""
    return isinstance(site.node, ast.alias) and site.node.asname is not None and is_import_binding(site)


def is_definition(site: Site) -> bool:
    """Return whether `site` defines, declares or assigns a variable or an attribute under a name that it chooses."""
    if isinstance(site.node, ast.Name | ast.Attribute):
        return isinstance(site.node.ctx, ast.Store)
    return site.role in VARIABLE_ROLES or is_import_alias(site)


def is_local_variable(site: Site) -> bool:
    """Return whether `site` is a variable to which no attribute, keyword argument, import or string can refer."""
    scope = find_variable_scope(site)
    if scope is None or scope.kind in (ScopeKind.MODULE, ScopeKind.CLASS):
        return False
    if site.role is SiteRole.IMPORT and not is_import_alias(site):
        return False
    is_parameter = scope.bindings.definitions[site.name][0].kind is DefinitionKind.PARAMETER
    return not is_parameter and site.module.source.content.find(b"locals(", *site.module.tree.get_range(scope.node)) < 0


def find_assigned_value(scope: Scope, node: ast.expr) -> tuple[Scope, ast.expr]:
    """Return the value of the variable `node` with its scope if it has one assignment, and otherwise `node` itself."""
    if isinstance(node, ast.Name) and (binding_scope := scope.find_binding_scope(node.id)):
        match binding_scope.get_definitions(node.id):
            case [definition] if definition.kind is DefinitionKind.ASSIGNMENT and definition.value:
                return binding_scope, definition.value
    return scope, node

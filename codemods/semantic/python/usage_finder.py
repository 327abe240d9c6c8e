"""Describe what a site denotes: by Python's conventions first, and otherwise by its syntax."""

import ast
from weakref import WeakKeyDictionary

from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.conventions.expressions import create_instances
from codemods.semantic.python.conventions.registry import CONVENTIONS_BY_ROLE
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_variable_symbol
from codemods.semantic.python.usages import AttributeUsage, KeywordUsage, OpaqueUsage, SymbolUsage, Usage
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.symbol_table import ModuleSyntax


class UsageCache:
    """The usages of the sites of each module, for as long as its syntax tree is in memory."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._usages_by_module: WeakKeyDictionary[ModuleSyntax, dict[int, Usage]] = WeakKeyDictionary()

    def get_usage(self, site: Site) -> Usage:
        """Return `find_usage` of `site`, which is computed once."""
        usages = self._usages_by_module.setdefault(site.module, {})
        if site.start not in usages:
            usages[site.start] = find_usage(self._model, site)
        return usages[site.start]


def find_usage(model: PythonModel, site: Site) -> Usage:
    """Return what `site` denotes."""
    for explain_site in CONVENTIONS_BY_ROLE.get(site.role, ()):
        if (usage := explain_site(model, site)) is not None:
            return usage
    node = site.node
    match site.role:
        case SiteRole.VARIABLE | SiteRole.DEFINITION | SiteRole.PARAMETER | SiteRole.IMPORT:
            symbols = (
                _resolve_import_site(model, site) if site.role is SiteRole.IMPORT else _resolve_variable(model, site)
            )
            return SymbolUsage(symbols) if symbols else OpaqueUsage.UNKNOWN
        case SiteRole.ATTRIBUTE if isinstance(node, ast.Attribute):
            return AttributeUsage(model.evaluate_node(site.scope, node.value), node.value)
        case SiteRole.KEYWORD_ARGUMENT if isinstance(call := site.get_ancestor(1), ast.Call):
            return KeywordUsage(model.evaluate_node(site.scope, call.func), call)
        case SiteRole.PATTERN_KEYWORD if isinstance(node, ast.MatchClass):
            return AttributeUsage(create_instances(model.evaluate_node(site.scope, node.cls)))
        case SiteRole.COMMENT | SiteRole.STRING if not site.is_whole_string:
            return OpaqueUsage.PROSE
    return OpaqueUsage.UNKNOWN


def _resolve_variable(model: PythonModel, site: Site) -> Symbols:
    if site.is_variable_read or isinstance(site.node, ast.Global | ast.Nonlocal):
        return model.names.resolve_variable(site.scope, site.name, site.start)
    binding_scope = site.scope.find_binding_scope(site.name)
    return frozenset({get_variable_symbol(binding_scope, site.name)} if binding_scope else ())


def _resolve_import_site(model: PythonModel, site: Site) -> Symbols:
    names, path = model.names, site.module.source.path
    statement = site.get_import()
    imported = next((imported for imported in statement.names if imported.start <= site.start < imported.end), None)
    if imported and (statement.module is not None or site.start >= imported.name_end):
        return names.resolve_import(statement, imported, path)
    # The site is a component of a module's dotted name.
    name_start = imported.start if imported else statement.module_range[0]
    prefix = site.module.source.content[name_start : site.start].lstrip(b". ")
    name = (imported.name if imported else statement.module or ())[: prefix.count(b".") + 1]
    if statement.level:
        return frozenset(
            {names.resolve_module(names.modules.get_package_name((*path.split("/")[: -statement.level], *name)))}
        )
    return frozenset({names.resolve_module(names.modules.resolve_import(name, path))})

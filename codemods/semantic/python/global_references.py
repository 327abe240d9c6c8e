"""The references to a global or a builtin within one module: in code, quoted annotations and doctests."""

import ast
from typing import NamedTuple

from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.usage_finder import find_usage
from codemods.semantic.python.usages import SymbolUsage
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.documents import find_document_sites
from codemods.syntax.python.execution import is_evaluated_eagerly
from codemods.syntax.python.export_list import is_export_entry
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope


class GlobalReference(NamedTuple):
    start: int
    """The offset in the file. Those of `site` refer to its example, if it is in one."""
    site: Site
    statement: ast.AST | None
    """The module-level statement that contains it. None for a comment between statements."""
    is_example: bool
    is_eager: bool
    """Whether it is evaluated by a module-level statement, and not later in a function."""

    def get_dotted_name(self) -> QualifiedName:
        """Return the variable and the attributes that follow it."""
        parts = [self.site.name]
        while isinstance(parent := self.site.get_ancestor(len(parts)), ast.Attribute):
            parts.append(parent.attr)
        return tuple(parts)


def find_global_references(model: PythonModel, module: ModuleSyntax, name: str) -> list[GlobalReference]:
    """Return the sites in `module` at which `name` is a variable that no inner scope binds."""
    references = []
    for start, _, site, is_example, _ in find_document_sites(module.source, name):
        if site and _is_variable(model, site) and _find_binding_scope(site) in (None, module.scope):
            nodes = module.tree.find_enclosing_nodes(start) if is_example else site.nodes
            is_eager = site.is_code and not is_example and is_evaluated_eagerly(module, nodes)
            references.append(GlobalReference(start, site, nodes[1] if len(nodes) > 1 else None, is_example, is_eager))
    return references


def _find_binding_scope(site: Site) -> Scope | None:
    is_target = isinstance(getattr(site.node, "ctx", None), ast.Store)
    return site.scope.find_binding_scope(site.name, None if is_target else site.start)


def _is_variable(model: PythonModel, site: Site) -> bool:
    if site.is_code:
        return site.role is SiteRole.VARIABLE
    is_qualified = site.module.source.content.endswith(b".", 0, site.start)
    return not (is_qualified or is_export_entry(site)) and isinstance(find_usage(model, site), SymbolUsage)

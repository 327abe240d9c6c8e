"""Names that a module's `__getattr__` imports on demand. The name resolver uses this, so it needs no model."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from codemods.semantic.python.module_index import is_package_initializer
from codemods.semantic.python.symbols import Symbol
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.nodes import get_string
from codemods.syntax.python.sites import Site, find_sites

if TYPE_CHECKING:
    from codemods.semantic.python.name_resolver import NameResolver, Symbols


def find_lazy_export(names: "NameResolver", module: Symbol, name: str) -> "Symbols":
    """Return the definition `name` of another module that the `__getattr__` of `module` supplies."""
    syntax = names.get_module(module.path)
    if syntax is None or not syntax.scope.get_definitions("__getattr__"):
        return frozenset()
    symbols: set[Symbol] = set()
    for function_scope in syntax.find_scopes(("__getattr__",)):
        imports = [definition for definition in function_scope.get_definitions(name) if definition.statement]
        symbols |= names.resolve_definitions(function_scope, name, imports)
    for site in find_sites(syntax, name):
        for module_name in _iter_source_modules(module, site):
            if names.modules.is_module(module_name) and module_name != module.name:
                symbols |= names.resolve_module_attribute(names.resolve_module(module_name), name)
    return frozenset(symbols)


def _iter_source_modules(module: Symbol, site: Site) -> Iterator[QualifiedName]:
    """Yield what each string that is associated with the string at `site` would denote as a module's name."""
    package = module.name if is_package_initializer(module.path) else module.name[:-1]
    context = _find_association(site) if site.is_whole_string else []
    for node in (node for root in context for node in ast.walk(root)):
        if (text := get_string(node)) is not None:
            parts = tuple(text.partition(":")[0].lstrip(".").split("."))
            name = parts[:-1] if parts[-1] == site.name else parts
            yield from (name, (*package, *name))


def _find_association(site: Site) -> list[ast.AST]:
    """Return the table entry, or the branch of `__getattr__`, that contains `site`."""
    for node, child in reversed(list(pairwise(site.nodes))):
        match node:
            case ast.Dict(keys=keys, values=values):
                return next([*filter(None, entry)] for entry in zip(keys, values, strict=True) if child in entry)
            case ast.If(test=test, body=body) if child is test:
                return [*body]
    return []

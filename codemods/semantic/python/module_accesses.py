"""How other files read and replace the globals of one module."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import is_package_initializer
from codemods.semantic.python.symbols import Symbol
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.export_list import may_export
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole, find_sites, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax, get_module_syntax
from codemods.syntax.source_file import SourceFile

_READING_FUNCTIONS = frozenset({"getattr", "hasattr"})


class ModuleAccess(NamedTuple):
    name: str
    path: str
    """The accessing file."""
    is_write: bool = False
    """Whether it assigns the global, or passes its name to a function such as `mock.patch`."""
    is_wildcard: bool = False
    """Whether it receives the global through `import *`, and uses or exports it."""


def find_module_accesses(model: PythonModel, path: str, names: Sequence[str]) -> list[ModuleAccess]:
    """Return the accesses of other Python files to the globals `names` of the module at `path`."""
    symbol, module = model.names.get_module_symbol(path), model.names.get_module(path)
    exported_names = [name for name in names if module and may_export(module, name)]

    def analyze_file(source: SourceFile, _: list[SearchMatch]) -> list[ModuleAccess] | None:
        used_names = [name for name in names if encode(name) in source.content]
        if source.path == path or not (used_names or b"import *" in source.content):
            return None
        try:
            importer = get_module_syntax(source)
        except PythonSyntaxError:
            return None
        accesses = [access for name in used_names for access in _iter_accesses(model, importer, symbol, name)]
        if symbol in model.names.iter_wildcard_sources(importer):
            is_package = is_package_initializer(source.path)
            received_names = (name for name in exported_names if is_package or _reads_unbound_name(importer, name))
            accesses += (ModuleAccess(name, source.path, is_wildcard=True) for name in received_names)
        return accesses

    literal = create_literal_pattern(symbol.name[-1]).pattern
    patterns = [SearchPattern(rb"\b%s\b" % literal, first_match_only=True)]
    if is_package_initializer(path):
        patterns.append(SearchPattern(rb"from \.+ import", first_match_only=True))
    results = model.project.search(patterns, model.project.list_paths_by_language(Language.PYTHON), analyze_file)
    return [access for accesses in results for access in accesses]


def _reads_unbound_name(module: ModuleSyntax, name: str) -> bool:
    return not module.scope.get_definitions(name) and any(site.is_code for site in find_sites(module, name))


def _iter_accesses(model: PythonModel, importer: ModuleSyntax, module: Symbol, name: str) -> Iterator[ModuleAccess]:
    path = importer.source.path
    for _, statement in importer.list_imports():
        imports_name = statement.module is not None and any(imported.name == (name,) for imported in statement.names)
        if imports_name and model.names.resolve_source_module(statement, path) == module:
            yield ModuleAccess(name, path)
    for start, end in find_whole_identifiers(importer.source, name):
        # Most sites are variables, which need no lookup in the syntax tree.
        if not importer.source.content.endswith((b".", b'"', b"'"), 0, start):
            continue
        site = get_site(importer, start, end)
        node = site.node
        if site.role is SiteRole.ATTRIBUTE and isinstance(node, ast.Attribute):
            if _denotes_module(model, site, node.value, module):
                yield ModuleAccess(name, path, is_write=not isinstance(node.ctx, ast.Load))
        elif site.role is SiteRole.STRING and isinstance(node, ast.Constant):
            yield from _iter_string_accesses(model, site, str(node.value), module)


def _iter_string_accesses(model: PythonModel, site: Site, text: str, module: Symbol) -> Iterator[ModuleAccess]:
    """Yield the access in `patch("module.name")`, `patch("module.name.member")` or `setattr(module, "name", ...)`."""
    path, call = site.module.source.path, site.get_ancestor(1)
    qualified_name = ".".join((*module.name, site.name))
    if text == qualified_name or text.startswith(qualified_name + "."):
        yield ModuleAccess(site.name, path, is_write=text == qualified_name and isinstance(call, ast.Call))
    elif site.is_whole_string and isinstance(call, ast.Call):
        is_write = getattr(call.func, "id", None) not in _READING_FUNCTIONS
        if call.args and _denotes_module(model, site, call.args[0], module):
            yield ModuleAccess(site.name, path, is_write)


def _denotes_module(model: PythonModel, site: Site, node: ast.expr, module: Symbol) -> bool:
    return any(value.symbol == module for value in model.evaluate_node(site.scope, node) or ())

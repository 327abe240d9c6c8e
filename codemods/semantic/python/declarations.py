"""Every declaration of an unqualified name in the project's Python files."""

import ast

from codemods.base.encoding import encode
from codemods.base.sets import union_sets
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.classes import find_assigning_class
from codemods.semantic.python.identifier_index import IdentifierIndex, is_in_import_text
from codemods.semantic.python.name_resolver import Symbols, get_variable_symbol
from codemods.semantic.python.symbols import Symbol
from codemods.syntax.python.definitions import DefinitionKind, ScopeKind
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole, find_sites
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile

# The text around a name that `def`, `class`, an assignment or a parameter list may declare.
_DECLARATION_PREFIXES = (b"def", b"class", b"as", b"for")
_DECLARATION_SUFFIXES = (b":", b"=", b",", b")", b"#", b"\r", b"\n")
_CONTEXT_LENGTH = 40


class DeclarationIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._identifiers = database.get_model(IdentifierIndex)
        self._declarations: dict[str, Symbols] = {}

    def find_declarations(self, name: str) -> Symbols:
        """Return the functions, classes, globals, members and parameters named `name`, but no local variable."""
        if name not in self._declarations:
            self._declarations[name] = union_sets(self._search_declarations(name))
        return self._declarations[name]

    def _search_declarations(self, name: str) -> list[set[Symbol]]:
        def find_in_file(source: SourceFile, matches: list[SearchMatch]) -> set[Symbol] | None:
            if not any(_may_be_declaration(source.content, end - len(encode(name)), end) for _, end in matches):
                return None
            try:
                return set(filter(None, map(_find_declared_symbol, find_sites(get_module_syntax(source), name))))
            except PythonSyntaxError:
                return None

        paths = self._identifiers.list_paths(name)
        return self._project.search([create_literal_pattern(name)], paths, find_in_file)


def _may_be_declaration(content: bytes, start: int, end: int) -> bool:
    """Return False for a call or a qualifier, so that most files with a match are not parsed."""
    has_prefix = content[max(0, start - _CONTEXT_LENGTH) : start].rstrip().endswith(_DECLARATION_PREFIXES)
    has_suffix = content[end : end + _CONTEXT_LENGTH].lstrip(b" \t").startswith(_DECLARATION_SUFFIXES)
    return has_prefix or (has_suffix and not is_in_import_text(content, start))


def _find_declared_symbol(site: Site) -> Symbol | None:
    if site.role is SiteRole.ATTRIBUTE:
        class_scope = find_assigning_class(site)
        return get_variable_symbol(class_scope, site.name) if class_scope else None
    if site.role in (SiteRole.DEFINITION, SiteRole.PARAMETER):
        return get_variable_symbol(site.scope, site.name)
    is_assigned = isinstance(site.node, ast.Name) and isinstance(site.node.ctx, ast.Store)
    if not is_assigned or site.scope.kind not in (ScopeKind.MODULE, ScopeKind.CLASS):
        return None
    is_imported = any(definition.kind is DefinitionKind.IMPORT for definition in site.scope.get_definitions(site.name))
    return None if is_imported else get_variable_symbol(site.scope, site.name)

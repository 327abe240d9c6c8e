"""The qualified names under which the repository declares an identifier, in the syntax of a [symbols] rule."""

from collections.abc import Iterator, Sequence

from codemods.base.enums import Language
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.scopes import is_synthetic_name
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.declarations import DeclarationIndex
from codemods.semantic.python.module_index import ModuleIndex
from codemods.semantic.python.name_resolver import NameResolver
from codemods.semantic.python.symbols import SymbolKind


def list_qualified_names(database: SemanticDatabase, identifiers: Sequence[str]) -> dict[Language, set[str]]:
    """Return the Python and C++ symbols whose unqualified name is among `identifiers`."""
    return {
        Language.PYTHON: {name for identifier in identifiers for name in _iter_python_names(database, identifier)},
        Language.CPP: set(_iter_cpp_names(database, identifiers)),
    }


def _iter_python_names(database: SemanticDatabase, identifier: str) -> Iterator[str]:
    resolver = database.get_model(NameResolver)
    for module_path in database.get_model(ModuleIndex).paths_by_unqualified_name.get(identifier, ()):
        yield ".".join(resolver.modules.get_module_name(module_path))
    for symbol in database.get_model(DeclarationIndex).find_declarations(identifier):
        owner = ".".join((*resolver.get_module_symbol(symbol.path).name, *symbol.name[:-1]))
        # The name of a lambda or a comprehension is in angle brackets, and no rule can refer to it.
        if "<" not in owner:
            yield f"{owner}({identifier})" if symbol.kind is SymbolKind.PARAMETER else f"{owner}.{identifier}"


def _iter_cpp_names(database: SemanticDatabase, identifiers: Sequence[str]) -> Iterator[str]:
    index = database.get_model(CppModel).index
    index.index_names(identifiers)
    for identifier in identifiers:
        for scope in index.get_table(identifier).by_scope:
            if not any(map(is_synthetic_name, scope)):
                yield "::".join((*scope, identifier))

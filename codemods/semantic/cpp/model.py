"""The parts of the C++ model. They depend on each other, as names and types do, so each reaches the others here."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

from codemods.semantic.cpp.calls import CallInference
from codemods.semantic.cpp.class_hierarchy import ClassHierarchy
from codemods.semantic.cpp.declaration_finder import DeclarationFinder
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.cpp.macro_expander import MacroExpander
from codemods.semantic.cpp.macro_index import MacroIndex
from codemods.semantic.cpp.name_lookup import NameLookup
from codemods.semantic.cpp.query_evaluator import QueryEvaluator
from codemods.semantic.cpp.scopes import Scopes
from codemods.semantic.cpp.summaries import summarize_project
from codemods.semantic.cpp.symbol_index import SymbolIndex
from codemods.semantic.cpp.symbols import UNKNOWN_TYPE, Type
from codemods.semantic.cpp.syntax_trees import SyntaxTrees
from codemods.semantic.cpp.type_inference import TypeInference
from codemods.semantic.cpp.type_resolver import TypeResolver
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.fact_search import FactSearch
from codemods.syntax.cpp.nodes import Node
from codemods.syntax.source_file import SourceFile


class CppModel:
    """Obtain it with `database.get_model(CppModel)`."""

    def __init__(self, database: SemanticDatabase) -> None:
        self.project = database.project
        self.includes = database.get_model(IncludeGraph)
        self.fact_search = database.get_model(FactSearch)
        self.summaries, fragment_includes = summarize_project(database)
        self.trees = SyntaxTrees(self, fragment_includes)
        self.expander = MacroExpander(self)
        self.scopes = Scopes(self)
        self.declarations = DeclarationFinder(self)
        self.index = SymbolIndex(self)
        self.lookup = NameLookup(self)
        self.hierarchy = ClassHierarchy(self)
        self.type_resolver = TypeResolver(self)
        self.types = TypeInference(self)
        self.calls = CallInference(self)
        self.queries = QueryEvaluator()
        # A key of its own, which does not refer to the model: a plan keeps its files after the project is freed.
        self._create_file_cache: Callable[[SourceFile], dict[Hashable, Any]] = lambda _: {}

    @cached_property
    def macros(self) -> MacroIndex:
        """The macro definitions of all files."""
        return MacroIndex(self)

    def get_file_cache(self, source: SourceFile) -> dict[Hashable, Any]:
        """Return this model's results for `source`, which are freed with the file's other derived data."""
        return source.get_analysis(self._create_file_cache)

    def memoize(self, node: Node, key: Hashable, compute: Callable[[], Type]) -> Type:
        """Return the type that `compute` gives `node`. A cyclic or very deep computation gives the unknown type."""
        return self.queries.evaluate(node.enclosing_block.tree.analyses, (node, key), compute, UNKNOWN_TYPE)

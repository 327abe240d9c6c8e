"""The syntax tree of each file in the context of the project: with its brace macros, and inside its includer."""

from functools import cached_property
from typing import TYPE_CHECKING

from codemods.semantic.cpp.symbols import Position
from codemods.syntax.cpp.file_kinds import is_header, is_translation_unit
from codemods.syntax.cpp.include_guards import find_include_guard
from codemods.syntax.cpp.macros import Macro, Substitution, find_macro_at
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.syntax_tree import BraceMacros, SyntaxTree, get_syntax_tree
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel


class DefinitionTree(SyntaxTree):
    """The body of a macro, in which the parameters are not replaced. Its offsets are those of the file."""

    def __init__(self, macro: Macro, context: Node, end: int, brace_macros: BraceMacros) -> None:
        source = context.enclosing_block.tree.source
        super().__init__(source, brace_macros, context, NodeKind.COMPOUND, (source.masked_code, macro.start, end))
        self.macro = macro


class ExpansionTree(SyntaxTree):
    """The expansion of one macro call, in which other macros are not expanded. Its root's parent is the call."""

    def __init__(
        self, macro: Macro, call: Node, substitution: Substitution, grammar: NodeKind, brace_macros: BraceMacros
    ) -> None:
        code = substitution.code
        super().__init__(call.enclosing_block.tree.source, brace_macros, call, grammar, (code, 0, len(code)))
        self.macro = macro
        self.call = call
        self.substitution = substitution

    def is_from_argument(self, offset: int) -> bool:
        """Return whether the code at `offset` is the copy of an argument, and not from the macro's body."""
        ranges = self.substitution.argument_ranges
        return any(0 <= offset - start < source_end - source_start for start, source_start, source_end in ranges)


class IncludedTree(SyntaxTree):
    """A file without an include guard, in the scope and with the macros of one directive that includes it."""

    def __init__(self, source: SourceFile, brace_macros: BraceMacros, block: BlockNode, directive: Position) -> None:
        super().__init__(source, brace_macros, block if block.parent else None, block.grammar)
        self.directive = directive


def find_including_directive(node: Node) -> Position | None:
    """Return the `#include` in whose context the file of `node` is parsed, or None."""
    tree = node.enclosing_block.tree
    if isinstance(tree, ExpansionTree):
        return find_including_directive(tree.call)
    return tree.directive if isinstance(tree, IncludedTree) else None


def get_position(node: Node, offset: int | None = None) -> Position:
    """Return the location in a file of `node`, or of `offset` in it."""
    tree = node.enclosing_block.tree
    if isinstance(tree, ExpansionTree):
        return get_position(tree.call)
    return Position(tree.source.path, node.start if offset is None else offset)


class SyntaxTrees:
    def __init__(self, model: "CppModel", fragment_includes: dict[str, list[Position]]) -> None:
        self._model = model
        self._fragment_includes = fragment_includes
        self._pending_paths: set[str] = set()

    def get_tree(self, source: SourceFile) -> SyntaxTree:
        """Return the tree of `source`."""
        return self._get_trees(source)[0]

    def _get_trees(self, source: SourceFile) -> list[SyntaxTree]:
        cache = self._model.get_file_cache(source)
        if SyntaxTree not in cache:
            cache[SyntaxTree] = self._build_trees(source)
        trees: list[SyntaxTree] = cache[SyntaxTree]
        return trees

    def find_nodes(self, source: SourceFile, offset: int) -> list[Node]:
        """Return `find_node`, and the same node in each further context in which `source` is included."""
        node = self.find_node(source, offset)
        other_trees = self._get_trees(source)[1:]
        return [node, *(tree.find_node(offset) for tree in other_trees if not tree.find_directive(offset))]

    def find_node(self, source: SourceFile, offset: int) -> Node:
        """Return the innermost node at `offset`. In the body of a `#define`, it is in a `DefinitionTree`."""
        tree = self.get_tree(source)
        directive = tree.find_directive(offset)
        if directive is None:
            return tree.find_node(offset)
        if directive not in tree.analyses:
            macro = find_macro_at(source, directive.start) if directive.keyword == b"define" else None
            context = tree.find_node(directive.start)
            # A name of the statement around a directive is not the name in the directive.
            context = context if isinstance(context, BlockNode) else context.enclosing_block
            if macro:
                brace_macros = self._model.macros.select_brace_macros(source, macro.body)
                context = DefinitionTree(macro, context, directive.end, brace_macros).root
            tree.analyses[directive] = context
        root: BlockNode = tree.analyses[directive]
        return root.tree.find_node(offset) if isinstance(root.tree, DefinitionTree) else root

    def may_be_fragment(self, path: str) -> bool:
        """Return whether an includer may put the start of the file `path` inside a scope."""
        return path in self.includers or path in self._fragment_includes

    @cached_property
    def includers(self) -> dict[str, list[Position]]:
        """For each file, the directives that may include it inside braces. A translation unit has all of them."""
        includers: dict[str, list[Position]] = {}
        for summary in self._model.summaries:
            for header, offset in summary.nested_includes:
                for path in self._model.includes.resolve_include(summary.path, header):
                    includers.setdefault(path, []).append(Position(summary.path, offset))
        return includers

    def _build_trees(self, source: SourceFile) -> list[SyntaxTree]:
        brace_macros = self._model.macros.select_brace_macros(source, source.content)
        if contexts := self._list_including_blocks(source):
            return [IncludedTree(source, brace_macros, block, directive) for directive, block in contexts]
        if brace_macros:
            return [SyntaxTree(source, brace_macros, None, NodeKind.NAMESPACE_BODY)]
        return [get_syntax_tree(source)]

    def _list_including_blocks(self, source: SourceFile) -> list[tuple[Position, BlockNode]]:
        """Return each directive that gives `source` a scope or a macro, with its block. A guarded header has none."""
        path = source.path
        directives = sorted({*self.includers.get(path, ()), *self._fragment_includes.get(path, ())})
        if not directives or path in self._pending_paths or is_translation_unit(path):
            return []
        if is_header(path) and (find_include_guard(source) or b"#pragma once" in source.content):
            return []
        self._pending_paths.add(path)
        try:
            contexts = []
            for directive in directives:
                includer = self._model.project.get_file(directive.path)
                block = self.find_node(includer, directive.offset).enclosing_block if includer else None
                if block and (block.parent or self._model.macros.is_parameterized_at(source, directive)):
                    contexts.append((directive, block))
            return contexts
        finally:
            self._pending_paths.remove(path)

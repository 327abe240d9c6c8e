"""The terms of a project's C++ file, with its names, types, macros and includes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.patterns import cpp_expressions, cpp_pieces, cpp_statements
from codemods.refactorings.patterns.cpp_ambiguous_calls import may_be_declaration, reparse_macro_call
from codemods.refactorings.patterns.cpp_code import TYPE_KINDS, CppCode
from codemods.refactorings.patterns.cpp_includes import build_include_edits
from codemods.refactorings.patterns.cpp_names import NameComparer
from codemods.refactorings.patterns.cpp_parentheses import is_grouping, should_unwrap_capture
from codemods.refactorings.patterns.cpp_prefilter import Prefilter, build_prefilter
from codemods.refactorings.patterns.cpp_terms import (
    VARIADIC_NAME,
    find_template_arguments,
)
from codemods.refactorings.patterns.cpp_type_parts import TYPED_KINDS, changes_adjacent_types
from codemods.refactorings.patterns.cpp_types import has_type_at
from codemods.refactorings.patterns.registry import load_cpp_model
from codemods.refactorings.patterns.terms import Code, StatementFit, Term, TermRole
from codemods.syntax.cpp.blocks import Directive
from codemods.syntax.cpp.call_statements import CallStatements
from codemods.syntax.cpp.expression_parser import ASSIGNMENT_PRECEDENCE
from codemods.syntax.cpp.lexer import TOKEN_START, find_directive_at
from codemods.syntax.cpp.macros import find_macro_at
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.sites import find_cpp_site
from codemods.syntax.cpp.statement_finder import StatementFinder
from codemods.syntax.cpp.syntax_tree import SyntaxTree, get_syntax_tree

if TYPE_CHECKING:
    from codemods.refactorings.patterns.matcher import PatternMatch
    from codemods.refactorings.patterns.pattern import Pattern
    from codemods.refactorings.patterns.replacement import Piece
    from codemods.refactorings.patterns.template import Template
    from codemods.semantic.database import SemanticDatabase
    from codemods.syntax.source_file import SourceFile


class CppFileCode(CppCode):
    def __init__(self, source: SourceFile, database: SemanticDatabase, patterns: Sequence[Pattern]) -> None:
        super().__init__(source)
        self._database = database
        self._patterns = patterns
        self._names = NameComparer(source, database)
        templates = [template for pattern in patterns for template in (pattern.old, pattern.new) if template]
        self._has_type_patterns = any(
            pattern.old.roots[0].node.kind in (*TYPE_KINDS, NodeKind.PARAMETER) for pattern in patterns
        )
        self._needs_block_heads = any(b"{" in template.code.source.masked_code for template in templates)
        self._needs_neighbors = self._needs_block_heads or any(
            template.is_statement or not template.roots for template in templates
        )

    @cached_property
    def _masked_code(self) -> bytes:
        return self.source.masked_code

    @cached_property
    def _call_statements(self) -> CallStatements:
        return CallStatements(self.source)

    @cached_property
    def _tree(self) -> SyntaxTree:
        return get_syntax_tree(self.source)

    @cached_property
    def _statements(self) -> StatementFinder:
        return StatementFinder(self._tree)

    def iter_word_offsets(self, word: bytes, offsets: Iterable[int]) -> Iterable[int]:
        """Yield those of `offsets` that are in code, and around which a pattern's other literals are."""
        prefilters = list(filter(None, (build_prefilter(pattern.old, word) for pattern in self._patterns)))
        for offset in offsets:
            if any(self._passes_prefilter(prefilter, word, offset) for prefilter in prefilters):
                yield offset

    def _passes_prefilter(self, prefilter: Prefilter, word: bytes, offset: int) -> bool:
        verified_words = prefilter.find_verified_words(self.source.content, offset + len(word))
        if verified_words is None or not self._masked_code.startswith(word, offset):
            return False
        if prefilter.statement_words <= verified_words:
            return True
        call_end = self._call_statements.find_end(offset)
        start, end = (offset, call_end) if call_end else self._statements.find_statement_range(offset)
        return all(self._masked_code.find(other, start, end) >= 0 for other in prefilter.statement_words)

    def iter_enclosing_terms(self, offset: int) -> Iterator[Term]:
        """Yield the terms at `offset`, in a macro's body too."""
        return self._iter_terms_around(self._find_node(offset), offset)

    def _find_node(self, offset: int) -> Node:
        may_be_isolated = not (self._needs_neighbors or self._is_in_macro(offset))
        if may_be_isolated and (node := self._call_statements.find_node(offset)):
            return node
        needs_context = self._needs_block_heads or self._is_in_macro(offset)
        if not needs_context and (node := self._statements.find_node(offset)):
            return node
        node = find_cpp_site(self.source, offset).node
        statement = next(
            (ancestor for ancestor in node.iter_ancestors() if isinstance(ancestor.parent, BlockNode)), None
        )
        if statement and (call := reparse_macro_call(statement)) is not statement:
            return self._tree.find_node(offset, call)
        return node

    def iter_all_terms(self) -> Iterator[Term]:
        """Yield every term, in the bodies of macros too."""
        roots = [self._tree.root]
        for directive in self._tree.directives:
            macro = find_macro_at(self.source, directive.start) if directive.keyword == b"define" else None
            if macro and (token := TOKEN_START.search(self._masked_code, macro.start, directive.end)):
                roots.append(find_cpp_site(self.source, token.start()).node.enclosing_block.tree.root)
        return self._iter_descendant_terms(roots)

    def _list_directives(self, start: int, end: int) -> Sequence[Directive]:
        if self._masked_code.find(b"#", start, end) < 0:
            return ()
        return self._tree.list_directives(start, end)

    def iter_following_statements(self, statement: Term) -> Iterator[Term]:
        """Yield the statements after `statement`, up to the next directive."""
        for following in super().iter_following_statements(statement):
            if self._list_directives(statement.end, following.start):
                return
            statement = following
            yield following

    def _list_macro_parameters(self, offset: int) -> Sequence[str]:
        macro = find_macro_at(self.source, offset) if self._is_in_macro(offset) else None
        return list(map(decode, macro.parameters)) if macro else ()

    def _is_in_macro(self, offset: int) -> bool:
        return find_directive_at(self.source, offset) is not None

    def get_precedence(self, term: Term) -> int:
        """Return the precedence of `term`. A macro's parameter may expand to any expression that fits its position."""
        node = term.node
        if node.kind is NodeKind.NAME and node.children[0].text in self._list_macro_parameters(term.start):
            is_whole_argument = len(node.children) == 1 and node.parent_kind is not NodeKind.SPECIFIERS
            if is_whole_argument and node.parent_kind is not NodeKind.NAME:
                return max(cpp_expressions.get_required_precedence(node), ASSIGNMENT_PRECEDENCE)
        return cpp_expressions.get_precedence(node)

    def get_required_precedence(self, term: Term) -> int:
        """Return the precedence that the code around `term` demands. That of a macro's callers is unknown."""
        statement = term.node.parent
        is_macro_value = statement and statement.kind is NodeKind.EXPRESSION_STATEMENT and statement.end == term.end
        if is_macro_value and statement.parent_kind is NodeKind.FRAGMENT and self._is_in_macro(term.start):
            return cpp_expressions.get_precedence(term.node)
        return cpp_expressions.get_required_precedence(term.node)

    def has_side_effects(self, term: Term) -> bool:
        """Return whether `term` has a side effect, or a macro's parameter, whose argument may have one."""
        return cpp_expressions.has_side_effects(term.node, self._list_macro_parameters(term.start))

    def needs_parentheses(self, term: Term, slot_code: Code, slot: Term) -> bool:
        """Return whether precedence, or a comma in the argument of a macro, needs parentheses around `term`."""
        if super().needs_parentheses(term, slot_code, slot):
            return True
        is_capture = slot_code is not self
        return is_capture and cpp_expressions.would_split_macro_argument(term.node, slot.node, self._masked_code)

    def include_parentheses(self, term: Term) -> Term | None:
        """Return the parentheses around `term`. Those in a macro's body also protect its arguments and its callers."""
        parent = term.node.parent
        if parent is None or not is_grouping(parent) or self._is_in_macro(term.start):
            return None
        return self._create_term(parent)

    def unwrap_captures(self, match: PatternMatch, template: Template) -> PatternMatch:
        """Return `match` without the parentheses of each capture that only its old position needs."""
        for name, terms in match.captures.items():
            if len(terms) != 1 or terms[0].node.kind is not NodeKind.PARENTHESIZED:
                continue
            slots = [term.node for term in template.list_placeholders(name)]
            if should_unwrap_capture(terms[0].node, slots, is_in_macro=self._is_in_macro(match.start)):
                match = match._replace(captures={**match.captures, name: tuple(self.list_children(terms[0]))})
        return match

    def is_unparsed(self, term: Term) -> bool:
        """Return whether `term` is code that the parser skipped."""
        return term.node.kind is NodeKind.ERROR

    def is_same_name(self, term: Term, template: Code, template_name: Term) -> bool | None:
        """Return whether `term` denotes `template_name`, or None if that has template arguments to compare."""
        name, pattern_name = term.node, template_name.node
        if name.kind is not NodeKind.NAME or find_template_arguments(name):
            return False
        components = (*name.children[:-1], *pattern_name.children[:-1])
        if any(component.children for component in components) or name.children[-1].kind is not NodeKind.IDENTIFIER:
            return None
        return self._names.is_same_name(name, pattern_name)

    def has_type(self, term: Term, type_name: str) -> bool | None:
        """Return whether `term` has the type `type_name`, or None if its type is unknown."""
        return has_type_at(load_cpp_model(self._database), self.source, term.start, term.end, type_name)

    def get_line_break(self, match: Term) -> bytes:
        """Return a newline and the indentation of the statement, after a backslash in a macro's body."""
        offset = self.find_statement_start(match)
        return cpp_statements.get_line_break(self.source, offset, is_in_macro=self._is_in_macro(offset))

    def fit_statements(self, matched: Sequence[Term], template: Code) -> StatementFit | Conflict:
        """Return the fit of `template`, with braces if its statements would otherwise change the control flow."""
        assert isinstance(template, CppCode)
        statements = [term.node if term.role is TermRole.STATEMENT else term.node.parent for term in matched]
        is_expression_statement = statements[0].kind in (NodeKind.EXPRESSION_STATEMENT, NodeKind.MACRO_STATEMENT)
        if matched[0].role is not TermRole.STATEMENT and not is_expression_statement:
            return create_conflict(PatternConflict.STATEMENT_IN_EXPRESSION)
        if not template.source.content:
            return cpp_statements.fit_deletion(statements)
        is_in_macro = self._is_in_macro(matched[0].start)
        return cpp_statements.fit_replacement(self.source, statements, template.template, is_in_macro=is_in_macro)

    def adapt_replacement(self, pieces: list[Piece], template: Template, match: PatternMatch) -> list[Piece] | Conflict:
        """Return `pieces`, or the conflict of an ambiguous match or of a replacement that would break other code."""
        node = match.terms[0].node
        if may_be_declaration(node):
            return create_conflict(PatternConflict.CALL_OR_DECLARATION)
        if template.roots and changes_adjacent_types(node, template.roots[0].node):
            return create_conflict(PatternConflict.COMPOUND_TYPE)
        if self._has_ambiguous_variadic_capture(template, match):
            return create_conflict(PatternConflict.VARIADIC_ARGUMENTS)
        directives = self._list_directives(match.terms[0].start, match.terms[-1].end)
        if directives and not cpp_pieces.preserves_directives(pieces, directives):
            return create_conflict(PatternConflict.DIRECTIVE_IN_MATCH)
        if node.kind in TYPED_KINDS:
            return cpp_pieces.space_declarators(pieces, self._masked_code, node)
        return pieces

    def _has_ambiguous_variadic_capture(self, template: Template, match: PatternMatch) -> bool:
        """Return whether `__VA_ARGS__` is taken for one argument, or its `##` would follow no comma."""
        for variable in template.metavariables:
            terms = match.captures[variable.name]
            if terms and terms[0].label == VARIADIC_NAME:
                is_pasted = self._masked_code.startswith(b"##", terms[0].start)
                follows_comma = template.text[: variable.start].rstrip().endswith(b",")
                if not variable.is_variadic or (is_pasted and not follows_comma):
                    return True
        return False

    def build_import_edits(self, imports: Sequence[str], edits: Sequence[TextEdit]) -> Sequence[TextEdit]:
        """Return the insertions of the missing includes. None is removed, since its includers may depend on it."""
        return build_include_edits(self.source, imports, edits[0].start, edits[-1].end) if imports else ()

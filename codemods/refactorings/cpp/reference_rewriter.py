"""The occurrences of renamed C++ symbols in one file, and their edits."""

import re
from collections.abc import Callable

from codemods.base.enums import Language, LexicalContext
from codemods.base.name_parts import is_prefix
from codemods.base.text import RangeSet
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.cpp.classifier import UsageClassifier
from codemods.refactorings.cpp.definition_moves.file_mover import add_definition_moves
from codemods.refactorings.cpp.definition_moves.references import rewrite_moved_name
from codemods.refactorings.cpp.doc_references import DocReferenceRewriter
from codemods.refactorings.cpp.kept_definitions import is_kept_reference
from codemods.refactorings.cpp.matches import Match
from codemods.refactorings.cpp.move_namespace import move_namespace_block
from codemods.refactorings.cpp.occurrence_builder import (
    create_occurrence,
    create_unresolved_occurrence,
    rewrite_reference,
)
from codemods.refactorings.cpp.rename_map import CppRenameMap
from codemods.semantic.cpp.name_hiding import find_hiding_namespace
from codemods.semantic.cpp.symbols import Position
from codemods.semantic.cpp.usages import Usage, UsageKind, find_usages
from codemods.syntax.cpp.declarations import COMPONENT_KINDS, DeclarationKind
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.cpp.macros import find_macro_at
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.qualified_names import WrittenName, read_name_ending_at
from codemods.syntax.source_file import SourceFile

_DYNAMIC_LOOKUP = re.compile(rb"\b(?:dlsym|GetProcAddress)\b")
_PRAGMA_OPERATOR = re.compile(rb"\b_Pragma\s*\(\s*\Z")

MatchResolver = Callable[[Match, Position], Match | None]
"""Classifies an unresolved match again, with information from outside the static analysis."""


class ReferenceRewriter:
    def __init__(self, source: SourceFile, renames: CppRenameMap, resolve_match: MatchResolver | None = None) -> None:
        self._resolve_match = resolve_match
        self._source = source
        self._renames = renames
        self._model = renames.model
        self._classifier = UsageClassifier(renames)
        self._doc_rewriter = DocReferenceRewriter(source, renames)

    def find_occurrences(self, name_ranges: list[tuple[int, int, str]]) -> list[Occurrence]:
        """Return the occurrences among `name_ranges`. Of nested names, the longest is kept."""
        occurrences = [occurrence for name_range in name_ranges if (occurrence := self._analyze_name(*name_range))]
        occurrences = _remove_nested_occurrences(occurrences, len(self._source.content))
        return add_definition_moves(self._source, name_ranges, occurrences, self._renames)

    def _analyze_name(self, start: int, end: int, word: str) -> Occurrence | None:
        source = self._source
        if word not in self._renames.by_unqualified_name:
            return None
        name = read_name_ending_at(source.content, start, word)
        if source.language is not Language.CPP:
            return self._doc_rewriter.rewrite_mention(name, start, end)
        # A fully qualified name denotes the same symbol in code, comments and strings, and the file need not be lexed.
        if source.content.startswith(b"::", end) and self._is_fully_qualified(name):
            if match := self._match_qualified_scope(name):
                return rewrite_reference(source, self._renames, match, name, end)
            if self._is_unrelated_scope(name):
                return None
        if source.get_lexical_context(start) is not LexicalContext.CODE:
            return self._analyze_comment_or_string(name, start, end)
        directive = self._model.trees.get_tree(source).find_directive(start)
        if directive and directive.keyword != b"define":
            return self._analyze_pragma(name, start, end) if directive.keyword == b"pragma" else None
        if directive and (macro := find_macro_at(source, start)) and start < macro.start:
            # A macro of the old name changes what every later use of that name means.
            is_macro_name = macro.name == source.content[start:end]
            return self._create_unresolved(word, start, end) if is_macro_name else None
        return None if self._is_hidden_qualifier(word, start, end) else self._analyze_code(word, start, end)

    def _is_hidden_qualifier(self, word: str, start: int, end: int) -> bool:
        """Return whether a namespace around `word::` hides every renamed `word`, so that it need not be parsed."""
        renames = self._renames.by_unqualified_name[word]
        if not self._source.content.startswith(b"::", end) or any(rename.is_member for rename in renames):
            return False
        namespace = find_hiding_namespace(self._model, self._source, start, word)
        return namespace is not None and not any(is_prefix(namespace, rename.old) for rename in renames)

    def _is_fully_qualified(self, name: WrittenName) -> bool:
        """Return whether `name` starts at the global scope wherever it is in the file."""
        content = self._source.content
        previous_end = find_previous_token_end(content, name.start)
        is_continued = not name.is_global and content.endswith((b"::", b"namespace"), 0, previous_end)
        follows_operand = name.is_global and content.endswith((b")", b">"), 0, name.start)
        if is_continued or follows_operand or b"<" in content[name.start : name.start + len("::".join(name.parts))]:
            return False
        index = self._model.index
        member = name.parts[1] if len(name.parts) > 1 and index.find_declarations(name.parts) else ""
        return name.is_global or index.is_unshadowed(name.parts[0], self._source, member)

    def _match_qualified_scope(self, name: WrittenName) -> Match | None:
        """Return the match of `name`, unless it may be in a definition that keeps the old name."""
        rename = self._renames.by_old_name.get(name.parts)
        if rename is None or self._source.content.endswith((b"using ", b"= "), 0, name.start):
            return None
        is_alias = not rename.kinds.isdisjoint({DeclarationKind.ALIAS, DeclarationKind.NAMESPACE_ALIAS})
        return Match(rename) if rename.renames_definition or is_alias or not rename.declarations else None

    def _is_unrelated_scope(self, name: WrittenName) -> bool:
        declarations = self._model.index.find_declarations(name.parts)[:1]
        is_direct = bool(declarations) and declarations[0].kind is not DeclarationKind.USING_DECLARATION
        return is_direct and name.parts not in self._renames.by_old_name

    def _analyze_comment_or_string(self, name: WrittenName, start: int, end: int) -> Occurrence | None:
        source = self._source
        text_range = source.find_non_code_range(start)
        assert text_range
        text_start, text_end, context = text_range
        if context is LexicalContext.STRINGS:
            if _PRAGMA_OPERATOR.search(source.masked_code, source.get_line_range(text_start)[0], text_start):
                return self._analyze_pragma(name, start, end)
            is_whole_string = (text_start, text_end) == (start - 1, end + 1)
            if is_whole_string and name.parts in self._renames.by_old_name and _DYNAMIC_LOOKUP.search(source.content):
                return self._create_unresolved(name.parts[0], start, end)
        return self._doc_rewriter.rewrite_mention(name, start, end)

    def _analyze_pragma(self, name: WrittenName, start: int, end: int) -> Occurrence | None:
        """Return the occurrence in a pragma, where a name in parentheses is code, as in `omp parallel shared(x)`."""
        source, lookup = self._source, self._model.lookup
        text_range = source.find_non_code_range(start)
        directive = self._model.trees.get_tree(source).find_directive(start)
        directive_start = directive.start if directive else start
        pragma_start = text_range[0] if text_range else directive_start
        prefix = source.content[pragma_start:start]
        if prefix.count(b"(") <= prefix.count(b")"):
            return None
        if prefix.endswith((b".", b"->")):
            return self._create_unresolved(name.parts[-1], start, end)
        if name.is_qualified:
            return self._doc_rewriter.rewrite_mention(name, start, end)
        node = self._model.trees.find_node(source, start)
        resolution = lookup.lookup_unqualified(lookup.create_query(name.parts[0], node, start), node, start)
        match = next(filter(None, map(self._classifier.find_rename, resolution.declarations)), None)
        return rewrite_reference(source, self._renames, match, name, end) if match else None

    def _create_unresolved(self, word: str, start: int, end: int) -> Occurrence | None:
        rename = next((rename for rename in self._renames.by_unqualified_name[word] if rename.renames_definition), None)
        return create_unresolved_occurrence(rename, start, end) if rename else None

    def _analyze_code(self, word: str, start: int, end: int) -> Occurrence | None:
        match = self._classifier.classify_usages(find_usages(self._model, self._source, start, word), word)
        if match and match.is_unresolved and self._resolve_match:
            match = self._resolve_match(match, Position(self._source.path, start))
        if match is None:
            return None
        rename, usage = match.rename, match.usage
        assert usage
        if match.is_unresolved:
            return create_unresolved_occurrence(rename, start, end)
        if rename.moves_definition and not (match.keeps_qualifier or rename.conflict):
            return rewrite_moved_name(usage, rename, self._read_name(word, start), end, self._renames)
        if usage.kind is UsageKind.DECLARATION:
            return self._rewrite_declaration(match, usage, start, end)
        if not rename.renames_definition and not rename.conflict and is_kept_reference(usage, rename, self._renames):
            return None
        occurrence = rewrite_reference(self._source, self._renames, match, self._read_name(word, start), end)
        moves_namespace = rename.renames_definition and not (rename.is_in_place or rename.moves_definition)
        if occurrence and moves_namespace and self._is_nested_definition(usage):
            return occurrence._replace(conflict=create_conflict(CppConflict.DEFINITION_IN_EXITED_NAMESPACE))
        return occurrence

    def _read_name(self, word: str, start: int) -> WrittenName:
        """Return the name that ends with `word` as the file has it, whatever a macro adds."""
        component = self._model.trees.find_node(self._source, start)
        name = component.parent
        if component.kind not in COMPONENT_KINDS or name is None:
            return WrittenName((word,), start=start)
        parts = tuple(part.text for part in name.children[: name.children.index(component) + 1])
        is_qualified = bool(name.text) or len(parts) > 1
        return WrittenName(parts, bool(name.text), name.start if is_qualified else start)

    def _rewrite_declaration(self, match: Match, usage: Usage, start: int, end: int) -> Occurrence | None:
        rename = match.rename
        if not (rename.renames_definition or rename.conflict):
            return None
        occurrence = create_occurrence(rename, start, end)
        if rename.is_in_place or rename.conflict:
            return occurrence
        move_result = move_namespace_block(usage.node, rename, self._renames)
        if isinstance(move_result, Conflict):
            return occurrence._replace(edits=(), conflict=move_result)
        return occurrence._replace(edits=move_result)

    def _is_nested_definition(self, usage: Usage) -> bool:
        """Return whether the reference qualifies a definition inside a namespace, which must enclose the new name."""
        definition = usage.name_parent
        if definition is None or definition.kind not in (NodeKind.DECLARATOR, NodeKind.CLASS):
            return False
        return definition.parent_kind is not NodeKind.PARAMETER and bool(
            self._model.scopes.get_scope_name(usage.node.enclosing_block)
        )


def _remove_nested_occurrences(occurrences: list[Occurrence], content_length: int) -> list[Occurrence]:
    """Return `occurrences` without those in text that a longer name or a namespace move replaces."""
    # Only a namespace move has several edits that replace text.
    move_edits = [edit for occurrence in occurrences if len(occurrence.edits) > 1 for edit in occurrence.edits]
    moved_ranges = RangeSet((edit.start, edit.end) for edit in move_edits if edit.start < edit.end)
    upper_bound, outermost_occurrences = content_length, []
    # From the right, so that the longest renamed prefix of a qualified name takes precedence.
    for occurrence in reversed(occurrences):
        if occurrence.end > upper_bound:
            continue
        is_move = len(occurrence.edits) > 1
        if is_move or not moved_ranges.overlaps(occurrence.start, occurrence.start + 1):
            upper_bound = occurrence.edits[0].start if len(occurrence.edits) == 1 else occurrence.end - 1
            outermost_occurrences.append(occurrence)
    return outermost_occurrences[::-1]

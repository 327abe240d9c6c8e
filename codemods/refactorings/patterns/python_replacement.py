"""What Python's grammar requires of a replacement besides precedence: line breaks, arguments and f-string fields."""

import ast
import re
from collections.abc import Iterator, Sequence

from codemods.base.text import TextRange
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.patterns.matcher import PatternMatch
from codemods.refactorings.patterns.python_code import PythonCode
from codemods.refactorings.patterns.python_statements import find_block_indentation
from codemods.refactorings.patterns.replacement import Piece, count_open_brackets
from codemods.refactorings.patterns.template import Template
from codemods.refactorings.patterns.terms import TermRole
from codemods.syntax.python.lexer import TRIPLE_QUOTES, iter_tokens
from codemods.syntax.python.parser import PythonSyntaxError, parse_python

_BRACKET_OR_LINE_BREAK = re.compile(rb"[][(){}]|\\\r?\n|\n")
_DEBUG_SPECIFIER = re.compile(rb"=\s*\Z")
_MIN_ABBREVIATED_BYTES = 100
# These nest without brackets, and therefore without the parser's limit.
_ABBREVIATIONS: dict[type, bytes] = {
    ast.BinOp: b"a + b",
    ast.IfExp: b"a if b else c",
    ast.Call: b"a()",
    ast.Attribute: b"a.b",
    ast.Subscript: b"a[b]",
}
_OTHER_QUOTE = {b'"': b"'", b"'": b'"'}


class ReplacementAdapter:
    def __init__(self, code: PythonCode, template: Template, match: PatternMatch) -> None:
        self._code, self._source = code, code.source
        self._template, self._match = template, match
        self._target = match.terms[0]
        self._has_fstring = any(isinstance(term.node, ast.JoinedStr) for term in template.iter_terms())
        self._statement_starts = {
            term.start for terms in match.captures.values() for term in terms if term.role is TermRole.STATEMENT
        }

    def adapt_pieces(self, pieces: list[Piece]) -> list[Piece] | Conflict:
        """Return `pieces` as they are valid at the match, or why they cannot be."""
        pieces = self._enclose_line_breaks(list(self._iter_with_argument_parentheses(pieces)))
        if self._has_fstring:
            pieces = list(self._iter_with_separated_braces(pieces))
        fitted_pieces = self._fit_in_field(pieces)
        if fitted_pieces is None or not self._is_valid(pieces):
            return create_conflict(PatternConflict.INVALID_RESULT)
        return fitted_pieces

    def _is_statement_capture(self, piece: Piece) -> bool:
        return isinstance(piece, TextRange) and piece.start in self._statement_starts

    def _render_pieces(self, pieces: Sequence[Piece]) -> bytes:
        content = self._source.content
        return b"".join(piece if isinstance(piece, bytes) else content[piece.start : piece.end] for piece in pieces)

    def _iter_with_argument_parentheses(self, pieces: list[Piece]) -> Iterator[Piece]:
        """Yield `pieces`, with the parentheses that the first and the last item of a `$$$` capture have or need."""
        names = {variable.name for variable in self._template.metavariables if variable.is_variadic}
        items = [term for name in names for term in self._match.captures[name] if isinstance(term.node, ast.expr)]
        items_by_start, items_by_end = {term.start: term for term in items}, {term.end: term for term in items}
        for index, piece in enumerate(pieces):
            if isinstance(piece, bytes):
                yield piece
                continue
            first, last = items_by_start.get(piece.start), items_by_end.get(piece.end)
            if first and self._code.terms.is_bare_generator(first.node) and not self._is_only_argument(pieces, index):
                yield from (b"(", piece, b")")
                continue
            start = self._code.get_parenthesized_range(first).start if first else piece.start
            end = self._code.get_parenthesized_range(last).end if last else piece.end
            yield TextRange(*self._code.terms.balance_range(start, end))

    def _is_only_argument(self, pieces: list[Piece], index: int) -> bool:
        before, after = self._render_pieces(pieces[:index]), self._render_pieces(pieces[index + 1 :])
        return before.rstrip().endswith(b"(") and after.lstrip().startswith(b")")

    def _enclose_line_breaks(self, pieces: list[Piece]) -> list[Piece]:
        """Return `pieces` with parentheses around an expression whose line breaks are no longer in brackets."""
        enclosed: list[Piece] = []
        depth = 0
        for piece in pieces:
            if isinstance(piece, bytes):
                depth += count_open_brackets(piece)
            elif depth == 0 and not self._is_statement_capture(piece) and self._has_bare_line_break(piece):
                if not self._template.is_statement:
                    return pieces if self._is_in_brackets() else [b"(", *pieces, b")"]
                enclosed += b"(", piece, b")"
                continue
            enclosed.append(piece)
        return enclosed

    def _has_bare_line_break(self, capture: TextRange) -> bool:
        if self._source.masked_code.find(b"\n", *capture) < 0:
            return False
        depth = 0
        for token in _BRACKET_OR_LINE_BREAK.finditer(self._source.masked_code, *capture):
            if token[0] == b"\n" and depth == 0 and not self._source.find_non_code_range(token.start()):
                return True
            depth += count_open_brackets(token[0])
        return False

    def _is_in_brackets(self) -> bool:
        # The replacement of an enclosing match may remove the brackets.
        if self._target.role is TermRole.STATEMENT or self._match.is_whole_capture:
            return False
        statement_start = self._code.find_statement_start(self._target)
        return count_open_brackets(self._source.masked_code[statement_start : self._target.start]) > 0

    def _iter_with_separated_braces(self, pieces: list[Piece]) -> Iterator[Piece]:
        """Yield `pieces`, with a space between the brace of a field and that of a capture, since `{{` is an escape."""
        previous_text = b""
        for piece in pieces:
            text = self._render_pieces([piece])
            if previous_text.endswith(b"{") and text.startswith(b"{"):
                yield b" "
            yield piece
            previous_text = text

    def _fit_in_field(self, pieces: list[Piece]) -> list[Piece] | None:
        """Return `pieces` with quotes that any Python accepts in the f-string around the match, or None."""
        fstring = self._code.find_enclosing_fstring(self._target)
        return self._fit_in_fstring(pieces, fstring) if fstring else pieces

    def _fit_in_fstring(self, pieces: list[Piece], node: ast.JoinedStr) -> list[Piece] | None:
        content, offset = self._source.content, self._target.start
        tokens = iter_tokens(content, *self._code.module.tree.get_range(node))
        string = next(token for token in tokens if offset < token.end)
        field_start, field_end = next(field for field in string.expression_ranges if offset < field[1])
        # `{x=}` prints the text of its expression.
        if _DEBUG_SPECIFIER.search(content, field_start, field_end):
            return None
        if not content.endswith(TRIPLE_QUOTES, 0, string.end):
            quote = content[string.end - 1 : string.end]
            new_text = b"".join(piece for piece in pieces if isinstance(piece, bytes))
            if b"\n" in new_text or b"\\" in new_text or (quote in new_text and _OTHER_QUOTE[quote] in new_text):
                return None
            pieces = [item.replace(quote, _OTHER_QUOTE[quote]) if isinstance(item, bytes) else item for item in pieces]
        doubles_brace = offset == field_start and self._render_pieces(pieces).startswith(b"{")
        return [b" ", *pieces] if doubles_brace else pieces

    def _abbreviate_capture(self, piece: Piece) -> Piece:
        """Return `piece`, or short code of the same kind, so that nested matches do not each parse the same text."""
        # Captured statements are valid, but not yet re-indented.
        if self._is_statement_capture(piece):
            return b"pass"
        if isinstance(piece, bytes) or piece.end - piece.start < _MIN_ABBREVIATED_BYTES or self._has_fstring:
            return piece
        for terms in self._match.captures.values():
            if terms and (terms[0].start, terms[0].end) == piece:
                return _ABBREVIATIONS.get(type(terms[0].node), piece)
        return piece

    def _is_valid(self, pieces: Sequence[Piece]) -> bool:
        """Return whether the replacement compiles in the position of the match."""
        text = self._render_pieces(list(map(self._abbreviate_capture, pieces)))
        if not text:
            return True
        if self._template.is_statement or self._target.role is TermRole.STATEMENT:
            indentation = find_block_indentation(self._code, self._target)
            module_text = b"if 1:\n" + indentation + text if indentation else text
        elif isinstance(getattr(self._target.node, "ctx", None), ast.Store | ast.Del):
            module_text = b"(%s\n) = 0" % text
        else:
            module_text = b"(%s\n)" % text
        try:
            tree = parse_python(module_text).tree
        except PythonSyntaxError:
            return False
        has_invalid_union = b"|" in text and _has_union_of_constants(tree)
        has_repeated_keyword = b"=" in text and _has_repeated_keyword(tree)
        return not (has_invalid_union or has_repeated_keyword or self._has_quote_in_own_field(text))

    def _has_quote_in_own_field(self, text: bytes) -> bool:
        """Return whether a capture in an f-string of the template needs Python 3.12."""
        if not self._has_fstring:
            return False
        for token in iter_tokens(text, 0, len(text)):
            quote = text[token.end - 1 : token.end]
            forbidden = (b"\\",) if text.endswith(TRIPLE_QUOTES, 0, token.end) else (b"\\", b"\n", quote)
            if any(byte in text[start:end] for start, end in token.expression_ranges for byte in forbidden):
                return True
        return False


def _has_union_of_constants(tree: ast.AST) -> bool:
    """Return whether `tree` has a union such as `"Node" | None`, which raises TypeError."""
    unions = (node for node in ast.walk(tree) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr))
    return any(
        isinstance(union.left, ast.Constant)
        and isinstance(union.right, ast.Constant)
        and str in (type(union.left.value), type(union.right.value))
        for union in unions
    )


def _has_repeated_keyword(tree: ast.AST) -> bool:
    for node in ast.walk(tree):
        keywords = [keyword.arg for keyword in getattr(node, "keywords", ()) if keyword.arg]
        if len(set(keywords)) < len(keywords):
            return True
    return False

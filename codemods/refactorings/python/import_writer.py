"""Turns the new layout of one import statement into edits that preserve its style and its comments."""

from collections.abc import Iterator

from codemods.base.edits import TextEdit, compute_edits
from codemods.base.encoding import BOM, encode
from codemods.base.enums import LexicalContext
from codemods.refactorings.python.import_spec import (
    LINTER_PRAGMA,
    ImportSpec,
    StatementLayout,
    format_import_statements,
)
from codemods.refactorings.python.import_style import wrap_statement
from codemods.refactorings.python.registry import load_import_formatter
from codemods.syntax.python.definitions import Import
from codemods.syntax.source_file import SourceFile


class ImportWriter:
    def __init__(self, source: SourceFile, statement: Import, max_line_length: int | None) -> None:
        """A statement that is new or gains names is wrapped at `max_line_length`, unless that is None."""
        self._source, self._statement, self._max_line_length = source, statement, max_line_length
        self._indentation = source.get_indentation(statement.start)
        _, self._newline_offset = source.get_line_range(statement.end)
        has_crlf = source.content.endswith(b"\r", 0, self._newline_offset)
        self._line_end = self._newline_offset - 1 if has_crlf else self._newline_offset
        self._is_alone_on_line = self._starts_line() and not source.masked_code[statement.end : self._line_end].strip()
        self._separator = source.newline + self._indentation if self._is_alone_on_line else b"; "
        self._trailing_text = source.content[statement.end : self._line_end] if self._is_alone_on_line else b""

    def build_edits(self, layout: StatementLayout, *, needs_placeholder: bool) -> list[TextEdit]:
        """Return the edits that produce `layout`. With `needs_placeholder`, `pass` replaces a removed statement."""
        statement = self._statement
        new_statements = self._format_statements(layout.split_off)
        if not layout.retained:
            return [self._replace_statement(new_statements, needs_placeholder)]
        prefix = b"".join(text + self._separator for text in self._format_statements(layout.preceding))
        edits = [TextEdit(statement.start, statement.start, prefix)] if prefix else []
        if len(layout.retained) == len(statement.names) and not layout.added:
            return [*edits, *self._iter_name_edits(layout), *self._iter_appended_lines(new_statements, [])]
        text = self._source.content[statement.start : statement.end]
        specs = [layout.retained.get(imported) for imported in statement.names]
        formatted = load_import_formatter()(text, layout.module, specs, layout.added)
        edits += compute_edits(
            text, self._wrap_statement(formatted.text) if layout.added else formatted.text, offset=statement.start
        )
        return [*edits, *self._iter_appended_lines(new_statements, formatted.removed_comments)]

    def _format_statements(self, specs: list[ImportSpec]) -> list[bytes]:
        return [self._wrap_statement(encode(text)) for text in format_import_statements(specs)]

    def _wrap_statement(self, text: bytes) -> bytes:
        # A linter pragma after the closing parenthesis would have no effect.
        if self._max_line_length is None or not self._is_alone_on_line or self._trailing_text.strip():
            return text
        return self._separator.join(wrap_statement(text, self._indentation, self._max_line_length))

    def _starts_line(self) -> bool:
        line_start, _ = self._source.get_line_range(self._statement.start)
        return self._source.content[line_start : self._statement.start] in (self._indentation, BOM)

    def _iter_name_edits(self, layout: StatementLayout) -> Iterator[TextEdit]:
        """Yield the edits of a statement that keeps its number of names."""
        if layout.module is not None:
            yield from self._compute_range_edits(*self._statement.module_range, layout.module)
        for imported, spec in layout.retained.items():
            if spec.alias != imported.alias:
                yield from self._compute_range_edits(imported.start, imported.end, spec.format_alias())
            elif spec.name != ".".join(imported.name):
                yield from self._compute_range_edits(imported.start, imported.name_end, spec.name)

    def _compute_range_edits(self, start: int, end: int, text: str) -> list[TextEdit]:
        return compute_edits(self._source.content[start:end], encode(text), offset=start)

    def _iter_appended_lines(self, new_statements: list[bytes], comments: list[bytes]) -> Iterator[TextEdit]:
        """Yield the insertion of `new_statements`, and of the `comments` of the names that moved to them."""
        if len(comments) == len(new_statements) == 1 and self._is_alone_on_line:
            new_statements, comments = [new_statements[0] + b"  " + comments[0]], []
        # A linter pragma on the old line applies to the new lines too.
        pragma = self._trailing_text if LINTER_PRAGMA.match(self._trailing_text) else b""
        lines = [*comments, *(new_statement + pragma for new_statement in new_statements)]
        if lines:
            offset = self._line_end if self._is_alone_on_line else self._statement.end
            yield TextEdit(offset, offset, b"".join(self._separator + line for line in lines))

    def _replace_statement(self, new_statements: list[bytes], needs_placeholder: bool) -> TextEdit:
        start, end = self._statement.start, self._statement.end
        comments = self._list_inner_comments() if self._is_alone_on_line else []
        if new_statements or needs_placeholder or not self._is_alone_on_line:
            return TextEdit(start, end, self._separator.join(comments + (new_statements or [b"pass"])))
        if self._trailing_text.strip() and not LINTER_PRAGMA.match(self._trailing_text):
            comments.append(self._trailing_text.strip())
        if comments:
            return TextEdit(start, self._line_end, self._separator.join(comments))
        next_line_start = min(len(self._source.content), self._newline_offset + 1)
        return TextEdit(start - len(self._indentation), next_line_start, b"")

    def _list_inner_comments(self) -> list[bytes]:
        return [
            self._source.content[start:end]
            for start, end, context in self._source.non_code_ranges
            if self._statement.start < start < self._statement.end and context is LexicalContext.COMMENTS
        ]

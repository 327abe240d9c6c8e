"""[text]: literal text, URLs included. A line end in a rule matches LF, CRLF and CR."""

from collections.abc import Iterator

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.applicability import is_inside_replacement
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.syntax.source_file import SourceFile


class ReplaceText(Refactoring):
    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each rule."""
        return [_create_text_pattern(rule.old) for rule in self.rules]

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterator[Occurrence]:
        """Yield the matches that are not already part of their replacement."""
        data = source.content
        for rule_index, end in matches:
            rule = self.rules[rule_index]
            may_have_mixed_newlines = "\n" in rule.old and source.newline != b"\r"
            newlines = (b"\r\n", b"\n") if may_have_mixed_newlines else (source.newline,)
            for newline in newlines:
                old = _encode_with_newline(rule.old, newline)
                if not data.endswith(old, 0, end):
                    continue
                start = end - len(old)
                if rule.new is None:
                    yield Occurrence(start, end, rule, rule.old, None)
                elif not is_inside_replacement(data, start, old, new := _encode_with_newline(rule.new, newline)):
                    yield Occurrence(start, end, rule, rule.old, rule.new, (TextEdit(start, end, new),))
                break


def _create_text_pattern(text: str) -> SearchPattern:
    """Return the pattern that matches `text` with any line endings."""
    literal_pattern = create_literal_pattern(_encode_with_newline(text, b"\n")).pattern
    return SearchPattern(literal_pattern.replace(rb"\x0a", rb"(?:\r?\n|\r)"))


def _encode_with_newline(text: str, newline: bytes) -> bytes:
    return encode(text).replace(b"\r\n", b"\n").replace(b"\n", newline)

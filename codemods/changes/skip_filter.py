"""The occurrences that are skipped: changelogs, suppressed lines, `keep` text, URLs and encoded data."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.globs import compile_globs
from codemods.base.text import RangeSet
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.rules.model import Rule
from codemods.rules.toml_reader import PYPROJECT
from codemods.search.scanner import Scanner, create_literal_pattern
from codemods.syntax.data_literals import MIN_BASE64_LENGTH, is_base64, is_integrity_hash
from codemods.syntax.identifiers import is_whole_identifier
from codemods.syntax.multibyte import may_split_character
from codemods.syntax.source_file import SourceFile, detect_language
from codemods.syntax.suppressions import find_suppressed_ranges
from codemods.syntax.urls import is_in_url, read_url_prefix

_CHANGELOG_STEMS = ("changelog", "change_log", "release_notes", "release-notes", "releasenotes", "whatsnew")
# These also name pages, scripts and headers.
_AMBIGUOUS_STEMS = ("changes", "history", "news")
_DOCUMENT_SUFFIXES = ("md", "markdown", "rst", "txt", "adoc")


class SkipFilter:
    """Decides which occurrences in one source are skipped."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._keep_ranges: dict[Rule, RangeSet] = {}
        self._keep_ranges_by_texts: dict[tuple[str, ...], RangeSet] = {}
        self._has_directives = b"codemods:" in source.content or source.path.endswith(PYPROJECT)
        self._is_changelog = is_changelog_or_patch(source.path) and not source.content.startswith(b"#!")

    def find_skip_reason(self, occurrence: Occurrence) -> SkipReason | None:
        """Return the reason to skip `occurrence`, or None."""
        source, rule = self._source, occurrence.rule
        is_skipped_changelog = self._is_changelog and not _is_explicitly_included(rule, source.path)
        if is_skipped_changelog and self._is_changelog_text(occurrence):
            return SkipReason.CHANGELOG
        if self._has_directives and self._suppressed_ranges.overlaps(occurrence.start, occurrence.start):
            return SkipReason.SUPPRESSED
        if rule.keep and self._find_keep_ranges(rule).overlaps(occurrence.start, occurrence.end):
            return SkipReason.KEPT
        if occurrence.end - occurrence.start == 1 and _is_trail_byte(source, occurrence.start):
            return SkipReason.ENCODED_DATA
        starts_token = source.content[occurrence.start - 1] in b" \t"
        if starts_token and occurrence.end - occurrence.start < MIN_BASE64_LENGTH:
            return None
        if source.is_path or rule.spec.applies_in_data:
            return None
        return _find_token_skip_reason(source, occurrence)

    def _is_changelog_text(self, occurrence: Occurrence) -> bool:
        """Return False for a directory in the path: a changelog moves with its directory."""
        return not self._source.is_path or (
            not occurrence.rule.spec.is_explicit_move and b"/" not in self._source.content[occurrence.start :]
        )

    @cached_property
    def _suppressed_ranges(self) -> RangeSet:
        return RangeSet([*find_suppressed_ranges(self._source), *_find_config_table_ranges(self._source)])

    def _find_keep_ranges(self, rule: Rule) -> RangeSet:
        # Many rules share one long `keep` list, which is slow to hash, so it is looked up once for each rule.
        if rule not in self._keep_ranges:
            if rule.keep not in self._keep_ranges_by_texts:
                self._keep_ranges_by_texts[rule.keep] = _find_whole_occurrences(self._source, rule.keep)
            self._keep_ranges[rule] = self._keep_ranges_by_texts[rule.keep]
        return self._keep_ranges[rule]


def _find_whole_occurrences(source: SourceFile, texts: tuple[str, ...]) -> RangeSet:
    matches = _build_scanner(texts).scan(source.content, source.path)
    ranges = ((end - len(encode(texts[index])), end) for index, end in matches)
    return RangeSet((start, end) for start, end in ranges if is_whole_identifier(source, start, end))


@lru_cache(maxsize=64)
def _build_scanner(texts: Sequence[str]) -> Scanner:
    return Scanner([create_literal_pattern(text) for text in texts])


def is_changelog_or_patch(path: str) -> bool:
    """Return whether `path` names a changelog or a patch."""
    *directories, name = path.lower().split("/")
    if name.endswith((".patch", ".diff")):
        return True
    stem, *suffixes = name.removesuffix(".in").removesuffix(".old").split(".")
    if stem in _AMBIGUOUS_STEMS:
        if not suffixes:
            return path.rpartition("/")[2][0].isupper()
        return suffixes[-1] in _DOCUMENT_SUFFIXES and "templates" not in directories
    if stem in _CHANGELOG_STEMS or stem.startswith("changelog-") or "changelog.d" in directories:
        is_document = not suffixes or suffixes[-1] in (*_DOCUMENT_SUFFIXES, "html")
        return is_document and detect_language(path) is Language.OTHER and "templates" not in directories
    return False


def _is_explicitly_included(rule: Rule, path: str) -> bool:
    """Return whether `include` names this changelog itself, and not only its directory or file type."""
    if rule.is_force_included(path):
        return True
    patterns = (pattern for patterns in rule.includes for pattern in patterns)
    return any(is_changelog_or_patch(pattern.rstrip("*")) and compile_globs((pattern,))(path) for pattern in patterns)


def _find_config_table_ranges(source: SourceFile) -> Iterable[tuple[int, int]]:
    """Yield the ranges of the rules in a pyproject.toml."""
    if source.path.endswith(PYPROJECT) and not source.is_path:
        header = rb"""(?m)^(?:\xef\xbb\xbf)?[ \t]*\[\s*tool\s*\.\s*["']?codemods\b"""
        for table in re.finditer(header + rb"(?:.*\n(?![ \t]*\[))*.*", source.lf_content):
            yield table.span()


def _is_trail_byte(source: SourceFile, offset: int) -> bool:
    """Return whether the byte at `offset` ends a double-byte character. A longer match is held, not skipped."""
    return may_split_character(source, offset) and not source.is_python_or_cpp_code(offset)


def _find_token_skip_reason(source: SourceFile, occurrence: Occurrence) -> SkipReason | None:
    """Return the reason to skip `occurrence` if it is part of a URL or of Base64 data, or None."""
    data, start, end = source.content, occurrence.start, occurrence.end
    prefix = read_url_prefix(data, start)
    if (b"/" in prefix or b":" in prefix or b"." in prefix) and is_in_url(source, prefix, start, end):
        return SkipReason.URL
    has_digest_label = b"sha" in prefix or b"h1:" in prefix or b"md5" in prefix
    if has_digest_label and is_integrity_hash(data, start, end) and not source.is_python_or_cpp_code(start):
        return SkipReason.ENCODED_DATA
    may_be_base64 = end - start > 16 or prefix.endswith((b"+", b"/")) or data.startswith(b"+", end)
    if may_be_base64 and "_" not in occurrence.old and is_base64(data, start, end):
        return SkipReason.ENCODED_DATA
    return None

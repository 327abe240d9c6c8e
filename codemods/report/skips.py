"""The wording of skipped occurrences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from codemods.changes.occurrences import SkippedOccurrence
from codemods.changes.skip_reasons import DATA_FILE_REASONS, SkipReason
from codemods.report.lists import format_truncated_list
from codemods.report.style import format_count

SKIP_PHRASES = {
    SkipReason.EXCLUDED: "in an excluded file",
    SkipReason.NOT_SELECTED: "outside the given paths",
    SkipReason.KEPT: "kept",
    SkipReason.SUPPRESSED: "suppressed",
    SkipReason.CHANGELOG: "in a changelog or patch",
    SkipReason.URL: "in a URL",
    SkipReason.ENCODED_DATA: "in encoded data",
    SkipReason.PARTIAL_WORD: "with no word boundary",
    SkipReason.TARGET_NOT_MOVED: "naming a file that is not moved",
    SkipReason.UNQUALIFIED_STRING: "in a string with only the unqualified name",
    SkipReason.UNRESOLVED: "unresolved",
    SkipReason.MENTION: "in text that may mean something else",
    SkipReason.SUBMODULE: "in a submodule",
    SkipReason.BINARY_CONTENT: "in a binary file",
    SkipReason.UNSEARCHED: "outside the sparse checkout of a partial clone, and not searched",
    SkipReason.GIT_IGNORED: "ignored by git",
    SkipReason.LOCK_FILE: "in a lock file",
    SkipReason.BINARY_ATTRIBUTE: "in a file that .gitattributes marks binary",
    SkipReason.GENERATED: "in a generated file",
    SkipReason.VENDORED: "in vendored code",
}
MAX_LISTED_PATHS = 3
MAX_LISTED_BINARY_PATHS = 20
"""Higher than MAX_LISTED_PATHS, because the user may have to regenerate each of these files."""
_BINARY_REASONS = (SkipReason.BINARY_CONTENT, SkipReason.BINARY_ATTRIBUTE)


def format_skipped_occurrences(occurrences: Sequence[SkippedOccurrence]) -> Iterator[str]:
    """Yield one line for each skip reason in `occurrences`, and the settings that override it."""
    occurrences_by_reason = defaultdict(list)
    for occurrence in occurrences:
        occurrences_by_reason[occurrence.reason].append(occurrence)
    for reason in sorted(occurrences_by_reason, key=SKIP_PHRASES.__getitem__):
        yield from _format_group(reason, occurrences_by_reason[reason])
    if any(reason in DATA_FILE_REASONS for reason in occurrences_by_reason):
        yield "  To edit a lock file, or a binary, generated or vendored file, list it under `force_include`."


def _format_group(reason: SkipReason, occurrences: Sequence[SkippedOccurrence]) -> Iterator[str]:
    if reason is SkipReason.PARTIAL_WORD:
        name_counts = Counter(occurrence.name for occurrence in occurrences)
        names = format_truncated_list(name for name, _ in name_counts.most_common())
        match_count = format_count(len(occurrences), "partial-word match", "partial-word matches")
        yield f"Skipped: {match_count}, {SKIP_PHRASES[reason]}: {names}."
        yield "  To rename those too, add a [names] rule for each, or set `anywhere = true` to replace every substring."
    else:
        limit = MAX_LISTED_BINARY_PATHS if reason in _BINARY_REASONS else MAX_LISTED_PATHS
        paths = format_truncated_list((occurrence.path for occurrence in occurrences), limit)
        yield f"Skipped: {len(occurrences):,} {SKIP_PHRASES[reason]}: {paths}."

"""The entries of requirement files that name an imported dependency."""

import re
from collections.abc import Iterable, Sequence

from codemods.base.encoding import decode
from codemods.checks.external_names.name_index import ExternalUsage, Reference

_REQUIREMENT_FILE = re.compile(
    r"(?:requirements|constraints)[^.]*\.(?:txt|in)\Z|(?:pyproject\.toml|setup\.(?:py|cfg))\Z"
)
_REQUIREMENT_SUFFIX = re.compile(rb"""( ?[<>=~!]=|[\[<>])|\s*\Z|["'](?:,|\s*\])""")


def find_requirements(usages: Sequence[ExternalUsage], references: Iterable[Reference]) -> list[ExternalUsage]:
    """Return those of `references` that declare a dependency on a package which one of `usages` imports."""
    names = {usage.occurrence.old.lower() for usage in usages if "import" in usage.qualified_text}
    if not names:
        return []
    requirements = []
    for source, occurrence in references:
        if occurrence.old.lower() in names and _REQUIREMENT_FILE.search(source.path):
            line_start, line_end = source.get_line_range(occurrence.start)
            is_first_word = not source.content[line_start : occurrence.start].strip()
            is_quoted = source.content[occurrence.start - 1] in b"\"'"
            suffix = _REQUIREMENT_SUFFIX.match(source.content, occurrence.end, line_end)
            if suffix and (is_first_word or is_quoted):
                text = occurrence.old + decode(suffix[1]) if suffix[1] else ""
                requirements.append(ExternalUsage(source, occurrence, text))
    return requirements

"""The identifiers that contain an old word, and the evidence that the repository declares them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.occurrences import Occurrence
from codemods.checks.context import CheckContext
from codemods.project.project import Project
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.name_words import split_words
from codemods.syntax.identifiers import find_identifier_range, has_adjacent_hyphen
from codemods.syntax.reference_roles import RoleKind, classify_reference, is_documentation_file
from codemods.syntax.source_file import SourceFile

Mention = tuple[SourceFile, int, int]
"""The file, start and end of an identifier. A plain tuple, because each occurrence creates one."""
Reference = tuple[SourceFile, Occurrence]
"""An occurrence that a word rule would edit."""


class ExternalUsage(NamedTuple):
    source: SourceFile
    occurrence: Occurrence
    qualified_text: str = ""
    """Text for `keep` that distinguishes this usage from the repository's own usages of the name, if there is any."""


def is_definition(mention: Mention) -> bool:
    """Return whether `mention` defines or declares its name."""
    return classify_reference(*mention).kind is RoleKind.DEFINITION


def select_followed_by(references: Iterable[Reference], text: bytes) -> list[Reference]:
    """Return the `references` that `text` directly follows."""
    return [
        (source, occurrence) for source, occurrence in references if source.content.startswith(text, occurrence.end)
    ]


class NameIndex:
    """Every mention of the matched identifiers, including the skipped ones."""

    def __init__(self, context: CheckContext) -> None:
        self.database = context.database
        self.macros = context.macros
        self.mentions: dict[str, list[Mention]] = defaultdict(list)
        self.path_names: set[str] = set()
        """The identifiers that occur in a path."""
        self._paths_with_new_names = list(context.paths_with_new_names)
        for source, occurrences in context.all_results:
            if source.is_path:
                self.path_names.update(occurrence.old for occurrence in occurrences)
                continue
            for occurrence in occurrences:
                self.mentions[occurrence.old].append((source, occurrence.start, occurrence.end))

    def add_files(self, paths: Sequence[str], words: Iterable[str]) -> None:
        """Add the identifiers that contain one of `words` in `paths`, which the plan has not scanned."""
        regexes = ("[-_]?".join(map(re.escape, split_words(word) or [word])) for word in words)
        patterns = [SearchPattern(encode(regex), ignore_case=True) for regex in regexes]
        for source, start, end in _search_identifiers(self.database.project, patterns, paths):
            self.mentions[decode(source.content[start:end])].append((source, start, end))
        self._paths_with_new_names += paths
        vars(self).pop("_non_cpp_text", None)

    def iter_mentions(self, name: str, language: Language) -> Iterator[Mention]:
        """Yield the mentions of `name` in the files of `language`."""
        return (mention for mention in self.mentions.get(name, ()) if mention[0].language is language)

    def is_defined(self, name: str, language: Language) -> bool:
        """Return whether a file of `language` defines `name`."""
        mentions = sorted(self.iter_mentions(name, language), key=lambda mention: len(mention[0].content))
        return any(map(is_definition, mentions))

    def is_in_data(self, name: str) -> bool:
        """Return whether `name` occurs in a schema, a template or a script, from which code may be generated."""
        return any(not is_documentation_file(source) for source, _, _ in self.iter_mentions(name, Language.OTHER))

    def is_in_string(self, name: str, language: Language) -> bool:
        """Return whether `name` occurs in a string literal of `language`."""
        return any(
            source.get_lexical_context(start) is LexicalContext.STRINGS
            for source, start, _ in self.iter_mentions(name, language)
        )

    def has_option_spelling(self, name: str) -> bool:
        """Return whether the hyphenated form of `name` occurs, as in a command-line option."""
        return "_" in name and encode(name.replace("_", "-")) in self._non_cpp_text

    @cached_property
    def _non_cpp_text(self) -> bytes:
        """The lines outside C++ files on which a mention is adjacent to a hyphen."""
        return b"\n".join(
            source.content[slice(*source.get_line_range(start))]
            for mentions in self.mentions.values()
            for source, start, end in mentions
            if source.language is not Language.CPP
            if has_adjacent_hyphen(source.content, start, end)
        )

    def exclude_stale_references(
        self, usages: Sequence[ExternalUsage], is_definition: Callable[[Mention], bool] = is_definition
    ) -> list[ExternalUsage]:
        """Return `usages`, which are in one language, without those whose new name a file of that language defines."""
        if not usages:
            return []
        project = self.database.project
        undefined_names = {usage.occurrence.new or "" for usage in usages}
        paths = set(self._paths_with_new_names).intersection(project.list_paths_by_language(usages[0].source.language))
        patterns = [create_literal_pattern(name) for name in sorted(undefined_names)]
        for source, start, end in _search_identifiers(project, patterns, sorted(paths)):
            name = decode(source.content[start:end])
            if name in undefined_names and is_definition((source, start, end)):
                undefined_names.remove(name)
        return [usage for usage in usages if usage.occurrence.new in undefined_names]


def _search_identifiers(project: Project, patterns: Sequence[SearchPattern], paths: Sequence[str]) -> list[Mention]:
    def list_identifiers(source: SourceFile, matches: list[SearchMatch]) -> list[Mention]:
        return [(source, *find_identifier_range(source, end - 1, end)) for _, end in matches]

    return [mention for mentions in project.search(patterns, paths, list_identifiers) for mention in mentions]

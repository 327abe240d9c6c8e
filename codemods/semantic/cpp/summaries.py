"""The summaries of all C++ files. An included fragment, such as a `.def` or `.inc` file, is one of them."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.cpp.symbols import Position
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.fact_search import FactSearch
from codemods.syntax.cpp.file_kinds import is_header, is_translation_unit
from codemods.syntax.cpp.summary import FileSummary, Summarizer, load_summary
from codemods.syntax.source_file import detect_language


class ProjectSummary(NamedTuple):
    summaries: list[FileSummary]
    """Sorted by path."""
    fragment_includes: dict[str, list[Position]]
    """The directives that include each fragment: a file that is neither a header nor a translation unit."""


def summarize_project(database: SemanticDatabase) -> ProjectSummary:
    """Return the summaries and the fragments of the project, which treats the fragments as C++ from then on."""
    project, include_graph = database.project, database.get_model(IncludeGraph)
    summaries = []
    positions_by_path: dict[str, list[Position]] = {}
    pending_paths = project.list_paths_by_language(Language.CPP)
    while pending_paths:
        for summary in _iter_summaries(database.get_model(FactSearch), pending_paths):
            summaries.append(summary)
            for header, offset in summary.fragment_includes:
                for path in filter(_is_fragment, include_graph.resolve_include(summary.path, header)):
                    positions_by_path.setdefault(path, []).append(Position(summary.path, offset))
        cpp_paths = set(project.list_paths_by_language(Language.CPP))
        pending_paths = sorted(positions_by_path.keys() - cpp_paths)
        project.set_language(pending_paths, Language.CPP)
    return ProjectSummary(sorted(summaries, key=attrgetter("path")), positions_by_path)


def _iter_summaries(fact_search: FactSearch, paths: Sequence[str]) -> Iterator[FileSummary]:
    for is_unit in (False, True):
        summarizer = Summarizer(for_translation_units=is_unit)
        selected_paths = [path for path in paths if is_translation_unit(path) == is_unit]
        records = fact_search.search_facts("summary", summarizer.patterns, selected_paths, summarizer.build_record)
        for path, record in records:
            yield load_summary(path, record)


def _is_fragment(path: str) -> bool:
    has_other_language = detect_language(path) not in (Language.CPP, Language.OTHER)
    return not (has_other_language or is_header(path) or is_translation_unit(path))

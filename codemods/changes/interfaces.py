"""The interface between the planner and a rule kind."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.changes.occurrences import FileResult, Occurrence
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.source_file import SourceFile
from codemods.workspace.file_tree import FileTree

if TYPE_CHECKING:
    from codemods.changes.plan import Hold


class Refactoring:
    """Turns the search matches of its rules into occurrences. It reads the project and writes nothing."""

    prepares_for_check = True
    """Whether `check` calls `prepare` too, although it may then find nothing."""
    uses_prefilter_patterns = False
    """Whether a match only selects a file, which `analyze_file` then searches by itself."""
    searches_all_candidates = False
    """Whether it searches `candidate_paths` for its own patterns before it analyses any file."""

    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self.rules = rules
        self.candidate_paths: Sequence[str] | None = None
        """A superset of the files that match its search patterns, if one is known."""
        self.database = database
        self.project = database.project

    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule`, which is of a kind that this refactoring is registered for, concerns it."""
        return True

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return patterns of which a file or path must match one to be passed to `analyze_file`."""
        raise NotImplementedError

    def get_conflict_patterns(self) -> list[SearchPattern]:
        """Return patterns of code that may conflict although it has no old name. `check` does not search for them."""
        return []

    def get_new_name_patterns(self) -> list[SearchPattern]:
        """Return patterns that match every file in which a new name already occurs."""
        return []

    def may_affect(self, path: str, matches: list[SearchMatch]) -> bool:
        """Return whether the file at `path` can have an occurrence. It rejects a file before any work is done on it."""
        return True

    def prepare(self) -> None:
        """Run the repository-wide analysis before workers are forked, so that they do not each repeat it."""

    def is_applicable(self) -> bool:
        """Return False if no file can have an occurrence, as far as that is known without a search."""
        return True

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the occurrences in `source`. A match indexes the search patterns, then the conflict patterns."""
        raise NotImplementedError


class Relocation(NamedTuple):
    contents: Mapping[str, bytes]
    """The final content of each file that is edited or created, by its path after the file moves."""
    holds: "Sequence[Hold]" = ()


class RelocatingRefactoring(Refactoring):
    """Moves text between files. It does so last, so that the text has the edits of every other rule."""

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return no pattern: another refactoring reports the occurrences of the same rules."""
        return []

    def list_coupled_paths(self) -> Iterable[str]:
        """Return the files that `relocate` may edit or create, whether or not they have a match."""
        raise NotImplementedError

    def relocate(self, tree: FileTree, moves: Mapping[str, str], applied_results: Sequence[FileResult]) -> Relocation:
        """Return the files to write in `tree`, which has the file `moves` and the edits of `applied_results`."""
        raise NotImplementedError

"""[scripts]: converts the changes of a LibCST codemod or a Bowler query to edits."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout

from codemods.base.edits import TextEdit, compute_edits
from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import ConflictExtent, create_conflict
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import EditGroup, Occurrence
from codemods.refactorings.scripts.script_loader import allow_sibling_imports, create_script_error, load_script
from codemods.refactorings.scripts.transform import ScriptParseError, Transform, TransformResult
from codemods.rules.model import Rule
from codemods.search.scanner import NON_EMPTY_CONTENT_PATTERN, SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.source_file import SourceFile


class RunScript(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        # Not in `prepare`, which small runs skip: a script that fails to load is an error in every run.
        self._transforms = []
        for rule in rules:
            with _enter_script(rule, "while it loaded"):
                self._transforms.append(load_script(rule, database))

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return a pattern that matches every file that is not empty."""
        return [NON_EMPTY_CONTENT_PATTERN]

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterator[Occurrence]:
        """Yield one occurrence for each edit that a script makes in `source`."""
        is_template = source.path.endswith(".in")
        if source.is_path or source.language is not Language.PYTHON or is_template:
            return
        for rule, transform in zip(self.rules, self._transforms, strict=True):
            if rule.matches_path(source.path):
                yield from _run_transform(rule, transform, source)


def _run_transform(rule: Rule, transform: Transform, source: SourceFile) -> Iterator[Occurrence]:
    try:
        with _enter_script(rule, f"on {source.path}"):
            result = transform(source)
    except ScriptParseError:
        conflict = create_conflict(PythonConflict.SCRIPT_PARSE_ERROR, extent=ConflictExtent.OCCURRENCE)
        yield Occurrence(0, 0, rule, rule.old, rule.new, conflict=conflict)
        return
    if result.after == result.before:
        return
    # The edits of one file may depend on each other, so each occurrence requires all of them.
    group = EditGroup(_iter_file_edits(source.content, result))
    for start, end, replacement in group.edits:
        old_text = decode(source.content[start:end])
        yield Occurrence(start, end, rule, old_text, decode(replacement), shared_edits=group)


@contextmanager
def _enter_script(rule: Rule, phase: str) -> Iterator[None]:
    """Return the context in which the script of `rule` runs. Its exceptions become errors that name `phase`."""
    try:
        # The output of a script must not become part of the diff.
        with redirect_stdout(sys.stderr), allow_sibling_imports(rule):
            yield
    except (ScriptParseError, CodemodsError):
        raise
    except (Exception, SystemExit) as error:
        raise create_script_error(
            rule, f"failed {phase}: {type(error).__name__}: {error}. Fix the script, or list the file under `exclude`."
        ) from None


def _iter_file_edits(content: bytes, result: TransformResult) -> Iterator[TextEdit]:
    """Yield the edits of `result` with offsets into `content`, whose whitespace the parser may have changed."""
    round_trip_edits = compute_edits(result.before, content) if result.before != content else []
    for edit in compute_edits(result.before, result.after):
        start = _remap_offset(edit.start, round_trip_edits, is_start=True)
        end = _remap_offset(edit.end, round_trip_edits, is_start=False)
        yield TextEdit(start, max(start, end), edit.replacement)


def _remap_offset(offset: int, edits: list[TextEdit], *, is_start: bool) -> int:
    """Return `offset` after `edits`. An insertion at `offset` precedes a range's start, and follows its end."""
    shift = 0
    for edit in edits:
        if edit.end <= offset and (is_start or edit.start < offset):
            shift += len(edit.replacement) - (edit.end - edit.start)
    return offset + shift

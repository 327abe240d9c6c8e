"""Holds each rule whose edits would corrupt a file: invalid Python or JSON, or a split multi-byte character."""

import json
from collections.abc import Iterator, Sequence

from codemods.base.edits import apply_edits
from codemods.base.encoding import BOM
from codemods.base.enums import Language
from codemods.base.parallel import parallel_filter_map
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import merge_edits
from codemods.changes.occurrences import Location, Occurrence, deduplicate_edits
from codemods.changes.plan import Change, Hold, Plan
from codemods.rules.model import Rule
from codemods.syntax.multibyte import may_split_character
from codemods.syntax.python.parser import is_valid_python
from codemods.syntax.source_file import SourceFile

_MIN_PARALLEL_PARSES = 8


def check_syntax(plan: Plan) -> Iterator[Hold]:
    """Yield a hold for each rule of `plan` and each file that the rule would corrupt."""
    yield from _check_python_syntax(plan)
    for source, occurrences in plan.applied_occurrences:
        if not source.content.isascii():
            yield from _check_character_boundaries(source, occurrences)
        if source.language == Language.OTHER and not source.is_path:
            yield from _check_json_syntax(source, occurrences)


def _build_syntax_hold(rule: Rule, path: str) -> Hold:
    return Hold(rule.old, create_conflict(CheckConflict.SYNTAX_ERROR), (Location(path),))


def _replaces_identifier(occurrence: Occurrence) -> bool:
    return occurrence.is_identifier_rename or occurrence.rule.spec.replaces_identifier


def _check_python_syntax(plan: Plan) -> Iterator[Hold]:
    # Replacing one identifier by another cannot introduce a syntax error.
    rules_by_path = {
        source.path: {occurrence.rule for occurrence in occurrences if not _replaces_identifier(occurrence)}
        for source, occurrences in plan.applied_occurrences
        if source.language == Language.PYTHON and not source.is_path
    }
    # Python cannot parse every `working-tree-encoding`, so such a file is parsed as git stores it.
    changes = [change.as_utf8 or change for change in plan.changes if rules_by_path.get(change.path)]
    if not changes:
        return

    def get_path_if_corrupted(change: Change) -> str | None:
        is_corrupted = not is_valid_python(change.after) and is_valid_python(change.before)
        return change.path if is_corrupted else None

    for path in parallel_filter_map(get_path_if_corrupted, changes, min_parallel_items=_MIN_PARALLEL_PARSES):
        for rule in rules_by_path[path]:
            yield _build_syntax_hold(rule, path)


def _check_json_syntax(source: SourceFile, occurrences: Sequence[Occurrence]) -> Iterator[Hold]:
    """Any file whose content is a JSON object or array is checked, whatever its name."""
    original = source.content
    if not _has_json_prefix(original):
        return
    if _is_json(apply_edits(original, merge_edits(occurrences))) or not _is_json(original):
        return
    occurrences_by_rule = _group_by_rule(occurrences)
    invalid_rules = [
        rule for rule, group in occurrences_by_rule.items() if not _is_json(apply_edits(original, merge_edits(group)))
    ]
    # If no rule corrupts the file alone, their combination does.
    for rule in invalid_rules or occurrences_by_rule:
        yield _build_syntax_hold(rule, source.path)


def _has_json_prefix(data: bytes) -> bool:
    return data.removeprefix(BOM).lstrip().startswith((b"{", b"["))


def _is_json(data: bytes) -> bool:
    try:
        return isinstance(json.loads(data), dict | list)
    except (ValueError, RecursionError):
        return False


def _check_character_boundaries(source: SourceFile, occurrences: Sequence[Occurrence]) -> Iterator[Hold]:
    for rule, group in _group_by_rule(occurrences).items():
        offsets = (offset for edit in deduplicate_edits(group) for offset in (edit.start, edit.end))
        locations = {Location.from_offset(source, offset) for offset in offsets if may_split_character(source, offset)}
        if locations:
            yield Hold(rule.old, create_conflict(GeneralConflict.SPLIT_MULTIBYTE_CHARACTER), tuple(sorted(locations)))


def _group_by_rule(occurrences: Sequence[Occurrence]) -> dict[Rule, list[Occurrence]]:
    groups: dict[Rule, list[Occurrence]] = {}
    for occurrence in occurrences:
        groups.setdefault(occurrence.rule, []).append(occurrence)
    return groups

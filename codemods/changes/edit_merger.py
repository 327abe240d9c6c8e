"""Precedence between rules that match the same bytes, and the merged edits of one file."""

import re
from collections.abc import Sequence

from codemods.base.copying_edits import CopyingEdit, find_incompatible_edits, flatten_edits, infer_copied_words
from codemods.base.edits import DeadCodeEdit, TextEdit, apply_edits, compute_edits
from codemods.base.encoding import decode, encode
from codemods.base.text import RangeSet
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import ConflictExtent, create_conflict
from codemods.changes.occurrences import EditGroup, FileResult, Occurrence, deduplicate_edits
from codemods.rules.kinds import TEXTUAL_KINDS, RuleKind
from codemods.rules.model import get_unqualified_name
from codemods.syntax.source_file import SourceFile

_PRECEDENCE = {kind: rank for rank, kind in enumerate(RuleKind)}


def resolve_overlaps(occurrences: list[Occurrence], source: SourceFile) -> list[Occurrence]:
    """Return `occurrences`, sorted, without those that a rule of higher precedence or a longer match overrides."""
    occurrences = [_infer_copies(occurrence, source) for occurrence in _discard_in_dead_code(occurrences)]
    copy_starts = {edit.start for edit in deduplicate_edits(occurrences) if isinstance(edit, CopyingEdit)}
    occurrences = [
        _split_at_underscores(occurrence, source) if occurrence.start in copy_starts else occurrence
        for occurrence in occurrences
    ]
    resolver = _OverlapResolver(occurrences, len(source.content))
    resolved = (resolver.resolve(occurrence) for occurrence in sorted(occurrences, key=_get_precedence_key))
    return sorted(filter(None, resolved), key=lambda occurrence: occurrence.start)


def merge_edits(occurrences: Sequence[Occurrence], module_renames: Sequence[Occurrence] = ()) -> list[TextEdit]:
    """Return the sorted edits of one file. Text that one rule moves or copies gets the other rules' new names.

    `module_renames` are occurrences in the paths of modules that the edits may newly refer to.
    """
    textual = [occurrence for occurrence in occurrences if occurrence.rule.kind in TEXTUAL_KINDS]
    edits = [edit for occurrence in textual for edit in occurrence.edits]
    if len(textual) < len(occurrences):
        structural = (occurrence for occurrence in occurrences if occurrence.rule.kind not in TEXTUAL_KINDS)
        new_names = {
            encode(occurrence.old): encode(occurrence.new)
            for occurrence in (*module_renames, *textual)
            if occurrence.rule.spec.replaces_identifier and occurrence.new
        }
        edits += (_rename_in_replacement(edit, new_names) for edit in deduplicate_edits(structural))
    return flatten_edits(edits)


def compute_new_path(result: FileResult) -> str:
    """Return the path of `result`, whose source is a path, after the edits that are not skipped."""
    edits = (edit for occurrence in result.occurrences if not occurrence.skip_reason for edit in occurrence.edits)
    return decode(apply_edits(result.source.content, flatten_edits(edits)))


def _discard_in_dead_code(occurrences: list[Occurrence]) -> list[Occurrence]:
    """Return `occurrences` without those that start in the code that a retired flag deletes."""
    retirements = (
        occurrence for occurrence in occurrences if occurrence.rule.is_retirement and not occurrence.skip_reason
    )
    dead_ranges = [(edit.start, edit.end) for edit in deduplicate_edits(retirements) if isinstance(edit, DeadCodeEdit)]
    if not dead_ranges:
        return occurrences
    dead_code = RangeSet(dead_ranges)
    return [
        occurrence
        for occurrence in occurrences
        if occurrence.rule.is_retirement or not dead_code.overlaps(occurrence.start, occurrence.start)
    ]


def _infer_copies(occurrence: Occurrence, source: SourceFile) -> Occurrence:
    """Return `occurrence`, in whose new path or text other rules can edit the words that it takes from the old one."""
    spec = occurrence.rule.spec
    if spec.replaces_identifier or not (spec.is_textual or source.is_path):
        return occurrence
    return occurrence._replace(edits=tuple(infer_copied_words(source.content, edit) for edit in occurrence.edits))


def _split_at_underscores(occurrence: Occurrence, source: SourceFile) -> Occurrence:
    """Return `occurrence` with one edit for each changed word, so that another rule can edit the words between them."""
    if not (occurrence.rule.spec.renames_each_variant and len(occurrence.edits) == 1):
        return occurrence
    start, end, replacement = occurrence.edits[0]
    edits = compute_edits(source.content[start:end].replace(b"_", b"/"), replacement.replace(b"_", b"/"), offset=start)
    return occurrence._replace(
        edits=tuple(edit._replace(replacement=edit.replacement.replace(b"/", b"_")) for edit in edits)
    )


def _list_claimed_ranges(occurrence: Occurrence) -> Sequence[TextEdit]:
    """Return the edits of `occurrence`, shared ones excluded, or its own range if it has none."""
    return occurrence.edits or [TextEdit(occurrence.start, occurrence.end, b"")]


def _rename_in_replacement(edit: TextEdit, new_names: dict[bytes, bytes]) -> TextEdit:
    """Return `edit` with `new_names` in the text that it moves from elsewhere in the file."""
    if not new_names or isinstance(edit, CopyingEdit):
        return edit
    replacement = re.sub(rb"-D|\w+", lambda token: new_names.get(token[0], token[0]), edit.replacement)
    return edit._replace(replacement=replacement)


def _get_precedence_key(occurrence: Occurrence) -> tuple[bool, int, int, int]:
    is_skipped = occurrence.skip_reason is not None
    return is_skipped, _PRECEDENCE[occurrence.rule.kind], occurrence.start - occurrence.end, occurrence.start


class _OverlapResolver:
    """Assigns each byte to the first occurrence that edits it. Structural occurrences may share identical edits.

    A `CopyingEdit` claims no bytes. It excludes the overlapping edits that are outside its copied ranges.
    """

    def __init__(self, occurrences: Sequence[Occurrence], content_size: int) -> None:
        edits = [edit for occurrence in occurrences for edit in _list_claimed_ranges(occurrence)]
        edits += deduplicate_edits(occurrence for occurrence in occurrences if occurrence.shared_edits)
        self._incompatible_edits: dict[TextEdit, list[TextEdit]] = {}
        if CopyingEdit in map(type, edits):
            self._incompatible_edits = find_incompatible_edits({*edits, *deduplicate_edits(occurrences)})
        self._excluded_edits: set[TextEdit] = set()
        self._claimed_bytes = bytearray(content_size)
        self._structural_edits: set[TextEdit] = set()
        self._structural_bounds: set[int] = set()
        self._new_names_by_end: dict[int, str] = {}
        self._claimed_groups: set[EditGroup] = set()

    def resolve(self, occurrence: Occurrence) -> Occurrence | None:
        """Return `occurrence`, a copy without edits if it is overridden but still counts, or None."""
        if occurrence.rule.kind in TEXTUAL_KINDS:
            return self._resolve_textual(occurrence)
        return self._resolve_structural(occurrence)

    def _resolve_textual(self, occurrence: Occurrence) -> Occurrence | None:
        if self._claim(_list_claimed_ranges(occurrence)):
            return occurrence
        is_renamed = self._new_names_by_end.get(occurrence.end, occurrence.old) != occurrence.old
        if occurrence.skip_reason or is_renamed:
            return None
        if not occurrence.rule.spec.replaces_identifier:
            return None
        old_name = encode(occurrence.old)
        is_copied = any(old_name in edit.replacement for edit in self._structural_edits)
        return occurrence._replace(edits=()) if is_copied else None

    def _resolve_structural(self, occurrence: Occurrence) -> Occurrence | None:
        group = occurrence.shared_edits
        edits = list(occurrence.edits)
        if group and group not in self._claimed_groups:
            edits += group.edits
        has_edits = bool(occurrence.edits or (group and group.edits))
        new_edits = [edit for edit in edits if edit not in self._structural_edits]
        if self._claim(new_edits if has_edits else _list_claimed_ranges(occurrence)):
            self._structural_edits.update(new_edits)
            self._structural_bounds.update((occurrence.start, occurrence.end))
            self._new_names_by_end[occurrence.end] = get_unqualified_name(occurrence.new or "")
            if group:
                self._claimed_groups.add(group)
            return occurrence
        if occurrence.skip_reason or not self._structural_bounds.isdisjoint((occurrence.start, occurrence.end)):
            return None
        extent = ConflictExtent.RENAME
        if occurrence.rule.spec.has_single_language:
            is_replaced = self._claimed_bytes.find(0, occurrence.start, occurrence.end) < 0
            if is_replaced:
                return None
            extent = ConflictExtent.OCCURRENCE
        conflict = occurrence.conflict or create_conflict(GeneralConflict.OVERLAPPING_EDITS, extent=extent)
        return occurrence._replace(edits=(), shared_edits=None, conflict=conflict)

    def _claim(self, edits: Sequence[TextEdit]) -> bool:
        """Claim all of `edits` and return True, unless one of them overlaps an edit that is claimed already."""
        plain_edits = [edit for edit in edits if not isinstance(edit, CopyingEdit)]
        if any(self._claimed_bytes.find(1, edit.start, edit.end) >= 0 for edit in plain_edits):
            return False
        if not self._excluded_edits.isdisjoint(edits):
            return False
        for edit in plain_edits:
            self._claimed_bytes[edit.start : edit.end] = b"\1" * (edit.end - edit.start)
        for edit in edits:
            self._excluded_edits.update(self._incompatible_edits.get(edit, ()))
            if isinstance(edit, CopyingEdit):
                # Another rule may have an identical edit.
                self._excluded_edits.add(edit)
        return True

"""Skip or hold the occurrences in a file because of what the file is, whatever the rule."""

from codemods.base.declared_encodings import is_encodable
from codemods.base.encoding import decode
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.data_files import classify_data_file, is_vendored_directory
from codemods.changes.occurrences import Occurrence, deduplicate_edits
from codemods.changes.skip_reasons import SkipReason
from codemods.project.project import IrregularContent, Project, get_text
from codemods.syntax.source_file import SourceFile
from codemods.syntax.suppressions import has_ignore_file_directive
from codemods.workspace.file_tree import EntryKind, UnreadableEntry

_SKIP_REASON_BY_ENTRY_KIND = {
    EntryKind.SUBMODULE: SkipReason.SUBMODULE,
    EntryKind.MISSING: SkipReason.EXCLUDED,
    EntryKind.SPARSE: SkipReason.EXCLUDED,
}


def restrict_content_edits(
    project: Project, source: SourceFile, content: bytes | IrregularContent, occurrences: list[Occurrence]
) -> list[Occurrence]:
    """Return `occurrences`, skipped if `source` is a data file, and held if it cannot be written."""
    if skip_reason := classify_data_file(project.tree, source.path, source.content):
        occurrences = [_skip_unless_forced(occurrence, source.path, skip_reason) for occurrence in occurrences]
    if isinstance(content, bytes):
        return occurrences
    return [_hold_if_unwritable(occurrence, content) for occurrence in occurrences]


def restrict_path_edits(project: Project, source: SourceFile, occurrences: list[Occurrence]) -> list[Occurrence]:
    """Return `occurrences`, which are in the path `source`, skipped or held if they must not rename it."""
    path = source.path
    content = project.read_content(path)
    if isinstance(content, UnreadableEntry):
        skip_reason = _SKIP_REASON_BY_ENTRY_KIND.get(content.kind)
    else:
        skip_reason = SkipReason.EXCLUDED if project.is_excluded_file(path, b"") else None
    if skip_reason:
        return [occurrence._replace(skip_reason=skip_reason) for occurrence in occurrences]
    text = get_text(content) or b""
    if has_ignore_file_directive(path, text):
        occurrences = [_skip_in_suppressed_path(source, occurrence) for occurrence in occurrences]
    skip_reason = classify_data_file(project.tree, path, text)
    if skip_reason and skip_reason is not SkipReason.BINARY_ATTRIBUTE:
        occurrences = [_skip_in_data_path(project, source, occurrence, skip_reason) for occurrence in occurrences]
    if isinstance(content, IrregularContent) and not content.is_checked_out:
        conflict = create_conflict(GeneralConflict.OUTSIDE_SPARSE_CHECKOUT)
        return [occurrence._replace(conflict=conflict) for occurrence in occurrences]
    return occurrences


def _skip_in_suppressed_path(source: SourceFile, occurrence: Occurrence) -> Occurrence:
    is_in_basename = occurrence.end > source.content.rfind(b"/")
    # A deprecation stub contains `ignore-file` and must keep its whole path.
    if occurrence.rule.alias or (is_in_basename and not occurrence.rule.spec.is_explicit_move):
        return occurrence._replace(skip_reason=SkipReason.SUPPRESSED)
    return occurrence


def _skip_in_data_path(project: Project, source: SourceFile, occurrence: Occurrence, reason: SkipReason) -> Occurrence:
    """A data file keeps its own name, but moves with a directory that the repository owns."""
    if not occurrence.rule.spec.is_textual:
        return occurrence
    directory_end = source.content.find(b"/", occurrence.end)
    if directory_end >= 0 and not is_vendored_directory(project.tree, decode(source.content[:directory_end])):
        return occurrence
    return _skip_unless_forced(occurrence, source.path, reason)


def _skip_unless_forced(occurrence: Occurrence, path: str, reason: SkipReason) -> Occurrence:
    if occurrence.skip_reason or occurrence.rule.is_force_included(path):
        return occurrence
    return occurrence._replace(skip_reason=reason)


def _hold_if_unwritable(occurrence: Occurrence, content: IrregularContent) -> Occurrence:
    conflict = _find_write_conflict(occurrence, content) if occurrence.new is not None else None
    return occurrence._replace(conflict=conflict) if conflict else occurrence


def _find_write_conflict(occurrence: Occurrence, content: IrregularContent) -> Conflict | None:
    if not content.is_checked_out:
        return create_conflict(GeneralConflict.OUTSIDE_SPARSE_CHECKOUT)
    if content.is_binary:
        return create_conflict(GeneralConflict.NUL_BYTE_IN_SOURCE)
    encoding = content.encoding
    if encoding and not all(is_encodable(edit.replacement, encoding) for edit in deduplicate_edits([occurrence])):
        return create_conflict(GeneralConflict.UNENCODABLE_NAME, encoding=encoding)
    return None

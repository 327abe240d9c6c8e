"""Turn accepted occurrences and moves into file operations."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from codemods.base.declared_encodings import convert_edits
from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM, encode
from codemods.changes.edit_merger import merge_edits
from codemods.changes.occurrences import FileResult, Occurrence
from codemods.changes.plan import Change
from codemods.planner.collector import FileScanResult
from codemods.planner.continuation_alignment import align_line_continuations
from codemods.project.project import Project
from codemods.refactorings.files.symlinks import retarget_symlink
from codemods.rules.kinds import RuleKind
from codemods.syntax.rst_titles import extend_title_lines
from codemods.workspace.file_tree import FileTree

if TYPE_CHECKING:
    from codemods.refactorings.deprecations.shims import DeprecationPlan


def build_changes(
    project: Project,
    files: Sequence[FileScanResult],
    accepted_results: Sequence[FileResult],
    moves: Mapping[str, str],
    deprecations: "DeprecationPlan | None",
) -> list[Change]:
    """Return the changes of existing files, sorted by path, and then the files to create."""
    changes = {path: Change(path, new_path, b"", ()) for path, new_path in moves.items()}
    module_renames = _list_target_module_renames(accepted_results)
    for source, occurrences in accepted_results:
        if source.is_path:
            continue
        merged_edits = merge_edits(occurrences, module_renames)
        if edits := align_line_continuations(source, extend_title_lines(source, merged_edits)):
            changes[source.path] = Change(source.path, moves.get(source.path, source.path), source.content, edits)
    created_files: list[Change] = []
    if deprecations:
        for source, shim_edits in deprecations.get_edits(accepted_results):
            earlier_edits = changes[source.path].edits if source.path in changes else ()
            edits = tuple(sorted([*earlier_edits, *shim_edits], key=lambda edit: (edit.start, edit.end)))
            changes[source.path] = Change(source.path, moves.get(source.path, source.path), source.content, edits)
        created_files += deprecations.get_stubs(moves)
    for file in files:
        if file.link_target is not None and moves:
            edits = retarget_symlink(file.path, file.link_target, moves, project)
            if edits or file.path in moves:
                new_path = moves.get(file.path, file.path)
                changes[file.path] = Change(file.path, new_path, encode(file.link_target), edits, is_link=True)
        elif file.encoding and file.path in changes and changes[file.path].edits:
            changes[file.path] = _encode_change(changes[file.path], file.encoding, project.tree)
    return [*(changes[path] for path in sorted(changes)), *created_files]


def _list_target_module_renames(results: Sequence[FileResult]) -> list[Occurrence]:
    """Return the renames of the Python modules and packages that the new name of a [symbols] rule contains."""
    renames = {
        occurrence.old: occurrence
        for source, occurrences in results
        if source.is_path and source.path.endswith(".py")
        for occurrence in occurrences
        if occurrence.rule.spec.replaces_identifier
    }
    if not renames:
        return []
    new_names = {
        occurrence.rule.new or ""
        for _, occurrences in results
        for occurrence in occurrences
        if occurrence.rule.kind is RuleKind.SYMBOLS
    }
    module_names = {component for name in new_names for component in name.split(".")[:-1]}
    return [occurrence for name, occurrence in renames.items() if name in module_names]


def _encode_change(change: Change, encoding: str, tree: FileTree) -> Change:
    """Return `change`, which was planned in UTF-8, as edits of the file's bytes in `encoding`."""
    original = tree.read(change.path)
    assert isinstance(original, bytes)
    encoded_edits = convert_edits(original, encoding, change.before, change.edits)
    encoded_change = change._replace(before=original, edits=encoded_edits)
    if not tree.get_attributes(change.path).working_tree_encoding:
        return encoded_change
    # Git drops the byte order mark when it converts the file.
    shift = len(BOM) if change.before.startswith(BOM) else 0
    edits = tuple(TextEdit(edit.start - shift, edit.end - shift, edit.replacement) for edit in change.edits)
    return encoded_change._replace(as_utf8=change._replace(before=change.before[shift:], edits=edits))

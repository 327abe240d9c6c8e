"""Moves a namespace block to another parent, by closing the exited namespaces and opening the entered ones."""

from itertools import pairwise

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.cpp.namespace_blocks import (
    count_components,
    get_head,
    has_written_braces,
    is_first_in_block,
    is_last_in_block,
    match_closer,
)
from codemods.refactorings.cpp.namespace_contents import (
    find_visible_names,
    has_visible_code,
    iter_declarations,
    list_unqualified_identifiers,
)
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.model import CppModel
from codemods.syntax.cpp.declarations import find_body, get_declaring_node
from codemods.syntax.cpp.nodes import BlockNode, Node
from codemods.syntax.cpp.qualified_names import QualifiedName, format_qualified_name
from codemods.syntax.source_file import SourceFile


def move_namespace_block(component: Node, rename: Rename, renames: CppRenameMap) -> tuple[TextEdit, ...] | Conflict:
    """Return the edits that move the block that `component` names to its new parent, or the conflict."""
    model, block = renames.model, find_body(get_declaring_node(component))
    if block is None or not block.tree.is_file:
        return create_conflict(CppConflict.DEFINITION_IN_EXITED_NAMESPACE)
    new = renames.map_name(_get_name(model, block))
    exited_blocks, common_block = [], get_head(block).enclosing_block
    while new[: len(_get_name(model, common_block))] != renames.map_name(_get_name(model, common_block)):
        exited_blocks.append(common_block)
        if not _has_explicit_braces(common_block):
            break
        common_block = get_head(common_block).enclosing_block
    if not all(map(_has_explicit_braces, (block, *exited_blocks))):
        return create_conflict(CppConflict.IMPLICIT_ENCLOSING_NAMESPACE)
    common_depth = len(_get_name(model, common_block))
    using_directives = _build_using_directives(block, rename, renames, common_depth)
    if isinstance(using_directives, Conflict):
        return using_directives
    exited = [renames.map_name(_get_name(model, body))[-count_components(body) :] for body in reversed(exited_blocks)]
    entered_parts = new[common_depth:]
    entered: list[QualifiedName] = (
        [entered_parts] if count_components(block) > 1 else [(part,) for part in entered_parts]
    )
    return _build_move_edits(block.tree.source, [block, *exited_blocks], exited, entered, using_directives)


def _build_using_directives(
    block: BlockNode, rename: Rename, renames: CppRenameMap, common_depth: int
) -> list[bytes] | Conflict:
    """Return a directive for each exited namespace whose names `block` may use."""
    model = renames.model
    exited_namespaces = [rename.old[:length] for length in range(common_depth + 1, len(rename.old))]
    entered_namespaces = [rename.new[:length] for length in range(common_depth + 1, len(rename.new))]
    identifiers = list_unqualified_identifiers(block) - {rename.old[-1]}
    # A macro could expand to any name.
    has_macros = any(model.macros.is_macro(name) for name in identifiers)
    directives = []
    for namespace in exited_namespaces:
        exited_names = find_visible_names(model, block, [namespace], identifiers)
        if not exited_names and not (has_macros and has_visible_code(model, block, namespace)):
            continue
        own_names = {
            declaration.name for declaration in iter_declarations(model, block, _get_name(model, block), exited_names)
        }
        if ambiguous_names := find_visible_names(model, block, entered_namespaces, exited_names - own_names):
            return create_conflict(CppConflict.MOVE_CHANGES_LOOKUP, name=min(ambiguous_names))
        directives.append(b"using namespace ::%s;" % _format_name(renames.map_name(namespace)))
    return directives


def _build_move_edits(
    source: SourceFile,
    blocks: list[BlockNode],
    exited: list[QualifiedName],
    entered: list[QualifiedName],
    using_directives: list[bytes],
) -> tuple[TextEdit, TextEdit]:
    """Return the edits at the start and at the end of `blocks[0]`, whose exited ancestors are the other `blocks`.

    `exited` and `entered` have one declared name for each namespace block, outermost first.
    """
    # An ancestor that would be empty before or after the moved block is omitted there.
    opening_count = closing_count = 0
    for inner_block, outer_block in pairwise(blocks):
        if not is_first_in_block(outer_block, get_head(inner_block).start):
            break
        opening_count += 1
    for inner_block, outer_block in pairwise(blocks):
        if not is_last_in_block(outer_block, match_closer(inner_block).end()):
            break
        closing_count += 1
    closed, reopened = exited[: len(exited) - opening_count], exited[: len(exited) - closing_count]
    start = get_head(blocks[opening_count]).start
    closer = match_closer(blocks[closing_count])
    has_comments = bool(closer[1])
    opening_lines = [*_format_closers(closed, has_comments), *_format_openers(entered), *using_directives]
    closing_lines = [*_format_closers(entered, has_comments), *_format_openers(reopened)]
    separator = source.newline + source.get_indentation(start)
    return (
        TextEdit(start, blocks[0].start + 1, separator.join(opening_lines)),
        TextEdit(blocks[0].block.body_end, closer.end(), separator.join(closing_lines)),
    )


def _get_name(model: CppModel, body: BlockNode) -> QualifiedName:
    return model.scopes.get_scope_name(body) or ()


def _has_explicit_braces(body: BlockNode) -> bool:
    """Return whether `body` is that of a named namespace, and is opened and closed by braces instead of by a macro."""
    return has_written_braces(body) and count_components(body) > 0


def _format_name(name: QualifiedName) -> bytes:
    return encode(format_qualified_name(name))


def _format_openers(names: list[QualifiedName]) -> list[bytes]:
    return [b"namespace %s {" % _format_name(name) for name in names]


def _format_closers(names: list[QualifiedName], has_comments: bool) -> list[bytes]:
    return [b"}  // namespace " + _format_name(name) if has_comments else b"}" for name in reversed(names)]

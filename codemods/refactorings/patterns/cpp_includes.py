"""Adds `#include` directives in the order of a file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM, encode
from codemods.syntax.cpp.directives import INCLUDE
from codemods.syntax.cpp.include_guards import find_include_guard
from codemods.syntax.cpp.lexer import find_directive_end
from codemods.syntax.cpp.syntax_tree import get_syntax_tree
from codemods.syntax.source_file import SourceFile

_FILE_HEAD = re.compile(rb"\s*+(?:#\s*+pragma\s++once\b)?")
_GUARD_DEFINITION = re.compile(rb"#\s*+define\b")
_COMMENT_GAP = re.compile(rb"[ \t\r]*+\n[ \t\r]*+\n")


class _Include(NamedTuple):
    header: bytes
    """With its quotes or angle brackets."""
    line_start: int
    next_line_start: int


def build_include_edits(
    source: SourceFile, imports: Sequence[str], first_edit_start: int, last_edit_end: int
) -> list[TextEdit]:
    """Return the insertions of those headers of `imports` that `source` does not include before `first_edit_start`."""
    includes = _list_active_includes(source, first_edit_start, last_edit_end)
    present_names = {include.header[1:-1] for include in includes}
    headers = {_parse_header(statement) for statement in imports}
    headers_by_offset = defaultdict(list)
    for header in sorted(headers):
        is_own_file = (b"/" + encode(source.path)).endswith(b"/" + header[1:-1])
        if header[1:-1] not in present_names and not is_own_file:
            offset = _find_sorted_offset(source, header, includes) if includes else _find_head_end(source)
            headers_by_offset[offset].append(header)
    edits = []
    for offset, new_headers in headers_by_offset.items():
        text = b"".join(b"#include " + header + source.newline for header in new_headers)
        edits.append(TextEdit(offset, offset, text if includes else _add_blank_lines(source, offset, text)))
    return sorted(edits)


def _parse_header(statement: str) -> bytes:
    """Return `"a.h"` for each of `#include "a.h"`, `"a.h"` and `a.h`."""
    header = encode(statement).strip().removeprefix(b"#include").strip()
    return header if header.startswith((b"<", b'"')) else b'"%s"' % header


def _list_active_includes(source: SourceFile, first_edit_start: int, last_edit_end: int) -> list[_Include]:
    """Return the includes before `first_edit_start`, except those in a branch that ends before `last_edit_end`."""
    tree = get_syntax_tree(source)
    top_level_directives = set(tree.root.block.includes)
    open_branches: list[list[_Include]] = [[]]
    for directive in tree.directives:
        if directive.start >= last_edit_end:
            break
        if directive.keyword.startswith((b"el", b"endif")) and len(open_branches) > 1:
            open_branches.pop()
        if directive.keyword.startswith((b"if", b"el")):
            open_branches.append([])
        match = INCLUDE.match(source.content, directive.start) if directive in top_level_directives else None
        if match and directive.start < first_edit_start:
            header = source.content[match.start(1) : match.end()]
            open_branches[-1].append(_Include(header, _get_line_start(source, directive.start), directive.end + 1))
    return [include for branch in open_branches for include in branch]


def _find_sorted_offset(source: SourceFile, header: bytes, includes: list[_Include]) -> int:
    """Return the offset of `header` in the group of adjacent includes that has the most similar one."""
    groups: list[list[_Include]] = []
    for include in includes:
        if not groups or groups[-1][-1].next_line_start != include.line_start:
            groups.append([])
        groups[-1].append(include)
    if len(groups) > 1 and len(groups[0]) == 1 and _is_primary_header(source, groups[0][0].header):
        del groups[0]
    group = max(groups, key=lambda group: max(_compute_similarity(header, other.header) for other in group))
    peers = [include for include in group if include.header[0] == header[0]]
    if not peers:
        return group[0].line_start if header.startswith(b"<") else includes[-1].next_line_start
    preceding = [include for include in peers if include.header[1:-1] < header[1:-1]]
    return preceding[-1].next_line_start if preceding else peers[0].line_start


def _compute_similarity(header: bytes, other: bytes) -> tuple[bool, int, bool]:
    """Return a key that compares the delimiter, the common directories, and the presence of a file extension."""
    common_directories = posixpath.commonprefix([header[1:].split(b"/")[:-1], other[1:].split(b"/")[:-1]])
    return header[0] == other[0], len(common_directories), (b"." in header) == (b"." in other)


def _is_primary_header(source: SourceFile, header: bytes) -> bool:
    stem = posixpath.splitext(posixpath.basename(header[1:-1]))[0]
    return encode(posixpath.basename(source.path)).startswith((stem + b".", stem + b"_test."))


def _find_head_end(source: SourceFile) -> int:
    """Return the offset after the include guard, or else after the comment that opens the file."""
    code = source.masked_code
    if (guard := find_include_guard(source)) and (definition := _GUARD_DEFINITION.search(code, guard.start)):
        return find_directive_end(source, definition.start()) + 1
    head = _FILE_HEAD.match(code)
    assert head
    if head[0].strip():
        return find_directive_end(source, code.index(b"#")) + 1
    # A comment that no blank line follows documents the first declaration.
    gaps = _COMMENT_GAP.finditer(source.lf_content, 0, head.end())
    gap_ends = (gap.end() for gap in gaps if not source.find_non_code_range(gap.end() - 1))
    return max(gap_ends, default=_get_line_start(source, 0))


def _get_line_start(source: SourceFile, offset: int) -> int:
    return max(source.get_line_range(offset)[0], len(BOM) if source.content.startswith(BOM) else 0)


def _add_blank_lines(source: SourceFile, offset: int, text: bytes) -> bytes:
    """Return `text` with a blank line on each side on which the code at `offset` has none."""
    if offset > len(BOM) and not source.content.endswith(source.newline * 2, 0, offset):
        text = source.newline + text
    return text if source.content.startswith(source.newline, offset) else text + source.newline

"""A unified diff that `git apply` accepts. Its hunks are derived from the edits, so no text is compared."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from codemods.base.edits import TextEdit, apply_edits_in_range
from codemods.base.encoding import decode, encode
from codemods.base.escaping import escape_control_characters
from codemods.base.parallel import parallel_filter_map
from codemods.changes.plan import Change, FileOperation
from codemods.git.objects import REGULAR_MODE, SYMLINK_MODE
from codemods.git.quoting import quote_path
from codemods.report.hunks import ChangedLines, Hunk, build_hunks
from codemods.report.style import UNSTYLED_THEME, StyleFunction, Theme

_NULL_PATH = "/dev/null"


def render_diff(changes: Sequence[Change], theme: Theme = UNSTYLED_THEME) -> bytes:
    """Return the unified diff of `changes`."""
    return b"".join(parallel_filter_map(lambda change: _render_change(change.as_utf8 or change, theme), changes))


def _render_change(change: Change, theme: Theme) -> bytes:
    # Creating or deleting an empty file is an empty edit, and git rejects an empty hunk.
    has_hunks = any(edit.start < edit.end or edit.replacement for edit in change.edits)
    header = "".join(f"{theme.heading(line)}\n" for line in _format_header(change, has_hunks)).encode()
    return b"".join([header, *_render_hunks(change.before, change.edits, theme)]) if has_hunks else header


def _format_header(change: Change, has_hunks: bool) -> Iterator[str]:
    old_label = quote_path(f"a/{change.primary_path}")
    new_label = quote_path(f"b/{change.new_path or change.path}")
    yield f"diff --git {old_label} {new_label}"
    mode = SYMLINK_MODE if change.is_link else REGULAR_MODE
    match change.operation:
        case FileOperation.CREATE:
            yield f"new file mode {mode}"
            old_label = _NULL_PATH
        case FileOperation.DELETE:
            yield f"deleted file mode {mode}"
            new_label = _NULL_PATH
        case FileOperation.MOVE:
            yield f"rename from {quote_path(change.path)}"
            yield f"rename to {quote_path(change.new_path)}"
    if has_hunks:
        yield f"--- {_terminate_label(old_label)}"
        yield f"+++ {_terminate_label(new_label)}"


def _terminate_label(label: str) -> str:
    """As in git, a tab marks the end of a path that contains a space."""
    return f"{label}\t" if " " in label else label


def _render_hunks(content: bytes, edits: Sequence[TextEdit], theme: Theme) -> Iterator[bytes]:
    line_number, offset, line_delta = 1, 0, 0
    for hunk in build_hunks(content, edits):
        line_number += content.count(b"\n", offset, hunk.start)
        offset = hunk.start
        hunk_edits = (edit for block in hunk.blocks for edit in block.edits)
        old_count = _count_lines(content[hunk.start : hunk.end])
        new_count = _count_lines(apply_edits_in_range(content, hunk.start, hunk.end, hunk_edits))
        old_range, new_range = _format_range(line_number, old_count), _format_range(line_number + line_delta, new_count)
        yield theme.secondary(f"@@ -{old_range} +{new_range} @@").encode() + b"\n"
        yield from _render_hunk_body(content, hunk, theme)
        line_delta += new_count - old_count


def _format_range(line_number: int, line_count: int) -> str:
    """An empty range is identified by the line that precedes it."""
    return f"{line_number},{line_count}" if line_count else f"{line_number - 1},0"


def _count_lines(text: bytes) -> int:
    newline_count = text.count(b"\n")
    return newline_count + 1 if text and not text.endswith(b"\n") else newline_count


def _render_hunk_body(content: bytes, hunk: Hunk, theme: Theme) -> Iterator[bytes]:
    offset = hunk.start
    for block in hunk.blocks:
        yield _render_lines(b" ", [content[offset : block.start]], theme)
        yield _render_changed_lines(content, block, theme)
        offset = block.end
    yield _render_lines(b" ", [content[offset : hunk.end]], theme)


def _render_changed_lines(content: bytes, block: ChangedLines, theme: Theme) -> bytes:
    old_segments: list[bytes] = []
    new_segments: list[bytes] = []
    offset = block.start
    for edit in block.edits:
        unchanged = content[offset : edit.start]
        old_segments += unchanged, content[edit.start : edit.end]
        new_segments += unchanged, edit.replacement
        offset = edit.end
    suffix = content[offset : block.end]
    return _render_lines(b"-", [*old_segments, suffix], theme) + _render_lines(b"+", [*new_segments, suffix], theme)


def _render_lines(prefix: bytes, segments: list[bytes], theme: Theme) -> bytes:
    """Return the lines of `segments`, each after `prefix`. Unchanged and changed segments alternate."""
    text = b"".join(segments)
    if not text:
        return b""
    has_final_newline = text.endswith(b"\n")
    if theme is not UNSTYLED_THEME:
        styles_by_prefix = {b"-": (theme.old, theme.old_highlight), b"+": (theme.new, theme.new_highlight)}
        line_style, highlight_style = styles_by_prefix.get(prefix, (str, str))
        text = b"".join(map(_apply_style, segments, cycle((line_style, highlight_style))))
        prefix = _apply_style(prefix, line_style)
    lines = prefix + text.removesuffix(b"\n").replace(b"\n", b"\n" + prefix) + b"\n"
    return lines if has_final_newline else lines + b"\\ No newline at end of file\n"


def _apply_style(text: bytes, style: StyleFunction) -> bytes:
    lines = decode(text).replace("\r\n", "\n").split("\n")
    return encode("\n".join(style(escape_control_characters(line)) if line else "" for line in lines))

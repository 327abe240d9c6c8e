"""Byte edits: applying them, and computing small ones from two texts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from codemods.base.registry import load_sequence_matcher

_MAX_COMPARED_TOKENS = 3000  # SequenceMatcher is quadratic.


class TextEdit(NamedTuple):
    start: int
    end: int
    replacement: bytes


class DeadCodeEdit(TextEdit):
    """A `TextEdit` that discards its range. The occurrences of other rules in that range are discarded with it."""


def apply_edits(content: bytes, edits: Iterable[TextEdit]) -> bytes:
    """Return `content` after `edits`, which are sorted and do not overlap."""
    parts: list[bytes] = []
    offset = 0
    for start, end, replacement in edits:
        parts += content[offset:start], replacement
        offset = end
    parts.append(content[offset:])
    return b"".join(parts)


def apply_edits_in_range(content: bytes, start: int, end: int, edits: Iterable[TextEdit]) -> bytes:
    """Return `content[start:end]` after `edits`, which are within that range and have offsets into `content`."""
    relative_edits = (TextEdit(edit.start - start, edit.end - start, edit.replacement) for edit in edits)
    return apply_edits(content[start:end], relative_edits)


def minimize_edit(content: bytes, edit: TextEdit) -> TextEdit:
    """Return `edit` without the tokens at either end that it does not change, so that other rules can edit them."""
    old_tokens, new_tokens = _split_tokens(content[edit.start : edit.end]), _split_tokens(edit.replacement)
    max_common_count = min(len(old_tokens), len(new_tokens))
    prefix_count = suffix_count = 0
    while prefix_count < max_common_count and old_tokens[prefix_count] == new_tokens[prefix_count]:
        prefix_count += 1
    while prefix_count + suffix_count < max_common_count and old_tokens[~suffix_count] == new_tokens[~suffix_count]:
        suffix_count += 1
    start = edit.start + sum(map(len, old_tokens[:prefix_count]))
    end = edit.end - sum(map(len, old_tokens[len(old_tokens) - suffix_count :]))
    return TextEdit(start, end, b"".join(new_tokens[prefix_count : len(new_tokens) - suffix_count]))


def compute_edits(old: bytes, new: bytes, *, offset: int = 0) -> list[TextEdit]:
    """Return edits that turn `old`, which starts at `offset`, into `new`. Lines are compared first, then tokens."""
    edits = []
    for line_edit in _compare_sequences(_split_lines(old), _split_lines(new)):
        start, end, replacement = minimize_edit(old, line_edit)
        old_tokens, new_tokens = _split_tokens(old[start:end]), _split_tokens(replacement)
        if max(len(old_tokens), len(new_tokens)) >= _MAX_COMPARED_TOKENS:
            edits.append(TextEdit(offset + start, offset + end, replacement))
            continue
        shift = offset + start
        for token_edit in _compare_sequences(old_tokens, new_tokens):
            edits.append(TextEdit(shift + token_edit.start, shift + token_edit.end, token_edit.replacement))
    return edits


def _split_lines(text: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", text)


def _split_tokens(text: bytes) -> list[bytes]:
    return re.findall(rb"\w+|\W", text)


def _compare_sequences(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[TextEdit]:
    if len(old) == len(new) == 1:
        if old[0] != new[0]:
            yield TextEdit(0, len(old[0]), new[0])
        return
    offsets = [0, *accumulate(map(len, old))]
    for tag, old_start, old_end, new_start, new_end in load_sequence_matcher()(None, old, new).get_opcodes():
        if tag != "equal":
            yield TextEdit(offsets[old_start], offsets[old_end], b"".join(new[new_start:new_end]))

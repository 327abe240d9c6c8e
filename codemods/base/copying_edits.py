"""Edits whose replacement copies parts of the replaced text, in which other edits still apply."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from codemods.base.edits import TextEdit, apply_edits, apply_edits_in_range

_WORD = rb"[\w\x80-\xff]+"


class TransformedCopy(NamedTuple):
    """A range whose text, after the edits in it, is passed through `transform`, which must be picklable."""

    start: int
    end: int
    transform: Callable[[bytes], bytes]


class CopiedRange(NamedTuple):
    """A range of the replaced text, and the offsets of its copy in the replacement."""

    start: int
    end: int
    replacement_offset: int
    replacement_end: int
    transform: Callable[[bytes], bytes] | None = None
    original_text: bytes = b""
    """The text of the range, if it has a `transform`."""

    def contains(self, edit: TextEdit) -> bool:
        """Return whether `edit` lies within the range."""
        return self.start <= edit.start and edit.end <= self.end


class CopyingEdit(TextEdit):
    """A `TextEdit` that records which ranges it copies. They may be reordered or repeated."""

    copied_ranges: Sequence[CopiedRange] = ()


EditPart = bytes | tuple[int, int] | TransformedCopy


def create_copying_edit(content: bytes, start: int, end: int, parts: Iterable[EditPart]) -> TextEdit:
    """Return the edit that replaces `content[start:end]` with `parts`: new text, or offsets of text in that range."""
    replacement = bytearray()
    copied_ranges = []
    for part in parts:
        if isinstance(part, bytes):
            replacement += part
            continue
        offset, text = len(replacement), content[part[0] : part[1]]
        if isinstance(part, TransformedCopy):
            replacement += part.transform(text)
            copied_ranges.append(CopiedRange(part.start, part.end, offset, len(replacement), part.transform, text))
        else:
            replacement += text
            copied_ranges.append(CopiedRange(*part, offset, len(replacement)))
    return _attach_copied_ranges(content, TextEdit(start, end, bytes(replacement)), copied_ranges)


def infer_copied_words(content: bytes, edit: TextEdit, word_pattern: bytes = _WORD) -> TextEdit:
    """Return `edit`, in which each match of `word_pattern` in both the old and the new text is a copied range."""
    copied_ranges = edit.copied_ranges if isinstance(edit, CopyingEdit) else ()
    word_regex = re.compile(word_pattern)
    old_ranges = sorted([copied[:2] for copied in copied_ranges])
    starts_by_word = defaultdict(list)
    for word, start in _list_uncopied_words(word_regex, content, edit.start, edit.end, old_ranges):
        starts_by_word[word].append(start)
    new_ranges = [(copied.replacement_offset, copied.replacement_end) for copied in copied_ranges]
    new_words = _list_uncopied_words(word_regex, edit.replacement, 0, len(edit.replacement), new_ranges)
    word_ranges = []
    for word, offset in reversed(new_words):
        if starts := starts_by_word.get(word):
            start = starts.pop() if len(starts) > 1 else starts[0]
            word_ranges.append(CopiedRange(start, start + len(word), offset, offset + len(word)))
    return _attach_copied_ranges(content, edit, [*copied_ranges, *word_ranges]) if word_ranges else edit


def _list_uncopied_words(
    word_regex: re.Pattern[bytes], text: bytes, start: int, end: int, sorted_ranges: Iterable[tuple[int, int]]
) -> list[tuple[bytes, int]]:
    """Return each word of `text[start:end]` outside `sorted_ranges`, with its offset in `text`."""
    words: list[re.Match[bytes]] = []
    for range_start, range_end in sorted_ranges:
        if range_start < range_end:
            words += word_regex.finditer(text, start, range_start)
            start = max(start, range_end)
    words += word_regex.finditer(text, start, end)
    return [(word[0], word.start()) for word in words]


def find_incompatible_edits(edits: Iterable[TextEdit]) -> dict[TextEdit, list[TextEdit]]:
    """Return, by edit, the overlapping edits of which one is a `CopyingEdit` and neither copies the other."""
    incompatible_edits = defaultdict(list)
    open_edits: list[TextEdit] = []
    # Every enclosing edit copies these edits, and thus their copied ranges. Deep nesting needs only one comparison.
    copied_edit_ids: set[int] = set()
    for edit in sorted(edits, key=_get_nesting_key):
        while open_edits and open_edits[-1].end <= edit.start:
            open_edits.pop()
        if not open_edits or (id(open_edits[-1]) in copied_edit_ids and _copies_edit(open_edits[-1], edit)):
            copied_edit_ids.add(id(edit))
        else:
            open_edits = [outer for outer in open_edits if edit.start < outer.end]
            for outer in open_edits:
                has_copying_edit = isinstance(outer, CopyingEdit) or isinstance(edit, CopyingEdit)
                if has_copying_edit and not _copies_edit(outer, edit):
                    incompatible_edits[outer].append(edit)
                    incompatible_edits[edit].append(outer)
        open_edits.append(edit)
    return dict(incompatible_edits)


def _copies_edit(outer: TextEdit, edit: TextEdit) -> bool:
    return isinstance(outer, CopyingEdit) and any(copied.contains(edit) for copied in outer.copied_ranges)


def flatten_edits(edits: Iterable[TextEdit]) -> list[TextEdit]:
    """Return sorted, disjoint edits. An edit of a copied range is applied in the replacement that copies it."""
    sorted_edits = sorted(edits, key=lambda edit: (edit.start, edit.end))
    if CopyingEdit not in map(type, sorted_edits):
        return sorted_edits
    flat_edits: list[TextEdit] = []
    open_edits: list[tuple[CopyingEdit, list[TextEdit]]] = []

    def close_innermost_edit() -> None:
        outer, inner_edits = open_edits.pop()
        if open_edits:
            replacement = apply_edits(outer.replacement, _iter_replacement_edits(outer.copied_ranges, inner_edits))
            open_edits[-1][1].append(TextEdit(outer.start, outer.end, replacement))
        else:
            flat_edits.extend(_join_adjacent_edits(_split_at_retained_ranges(outer, inner_edits)))

    for edit in sorted(sorted_edits, key=_get_nesting_key):
        while open_edits and edit.start >= open_edits[-1][0].end:
            close_innermost_edit()
        if isinstance(edit, CopyingEdit):
            open_edits.append((edit, []))
        elif open_edits:
            open_edits[-1][1].append(edit)
        else:
            flat_edits.append(edit)
    while open_edits:
        close_innermost_edit()
    return flat_edits


def _split_at_retained_ranges(outer: CopyingEdit, inner_edits: Sequence[TextEdit]) -> Iterator[TextEdit]:
    """Yield the edits around the copied ranges that stay in place, and in them, so that a diff shows only changes."""
    offset = replacement_offset = 0
    moved_ranges: list[CopiedRange] = []

    def build_gap_edit(end: int, replacement_end: int) -> TextEdit:
        if moved_ranges and inner_edits:
            edits = _iter_replacement_edits(moved_ranges, inner_edits)
            text = apply_edits_in_range(outer.replacement, replacement_offset, replacement_end, edits)
        else:
            text = outer.replacement[replacement_offset:replacement_end]
        return TextEdit(max(offset, outer.start), end, text)

    for copied in outer.copied_ranges:
        if copied.transform or copied.start < offset:
            moved_ranges.append(copied)
            continue
        yield build_gap_edit(copied.start, copied.replacement_offset)
        if inner_edits:
            yield from _select_contained_edits(copied, inner_edits)
        offset, replacement_offset = copied.end, copied.replacement_end
        moved_ranges.clear()
    yield build_gap_edit(outer.end, len(outer.replacement))


def _join_adjacent_edits(edits: Iterable[TextEdit]) -> list[TextEdit]:
    joined_edits: list[TextEdit] = []
    for edit in edits:
        if joined_edits and joined_edits[-1].end == edit.start:
            start, _, replacement = joined_edits[-1]
            joined_edits[-1] = TextEdit(start, edit.end, replacement + edit.replacement)
        elif edit.start < edit.end or edit.replacement:
            joined_edits.append(edit)
    return joined_edits


def _attach_copied_ranges(content: bytes, edit: TextEdit, copied_ranges: Sequence[CopiedRange]) -> TextEdit:
    if not copied_ranges:
        return edit
    joined_ranges: list[CopiedRange] = []
    for copied in sorted(copied_ranges, key=attrgetter("replacement_offset")):
        if joined_ranges and _is_continuation(content, edit, joined_ranges[-1], copied):
            joined_ranges[-1] = joined_ranges[-1]._replace(end=copied.end, replacement_end=copied.replacement_end)
        else:
            joined_ranges.append(copied)
    copying_edit = CopyingEdit(*edit)
    copying_edit.copied_ranges = joined_ranges
    return copying_edit


def _is_continuation(content: bytes, edit: TextEdit, first: CopiedRange, second: CopiedRange) -> bool:
    """Return whether `second` follows `first` in the old text too, with the same text between them."""
    if first.transform or second.transform:
        return False
    new_separator = edit.replacement[first.replacement_end : second.replacement_offset]
    return second.start - first.end == len(new_separator) and content.startswith(new_separator, first.end)


def _iter_replacement_edits(
    copied_ranges: Iterable[CopiedRange], inner_edits: Sequence[TextEdit]
) -> Iterator[TextEdit]:
    """Yield `inner_edits` with offsets into the replacement, once for each range that copies them."""
    for copied in copied_ranges:
        edits = _select_contained_edits(copied, inner_edits)
        if copied.transform is None:
            yield from _shift_edits(edits, copied.replacement_offset - copied.start)
        elif edits:
            text = apply_edits(copied.original_text, _shift_edits(edits, -copied.start))
            yield TextEdit(copied.replacement_offset, copied.replacement_end, copied.transform(text))


def _select_contained_edits(copied: CopiedRange, edits: Sequence[TextEdit]) -> list[TextEdit]:
    start_index = bisect_left(edits, copied.start, key=lambda edit: edit.start)
    end_index = bisect_right(edits, copied.end, key=lambda edit: edit.start)
    return list(filter(copied.contains, edits[start_index:end_index]))


def _shift_edits(edits: Iterable[TextEdit], shift: int) -> Iterator[TextEdit]:
    return (TextEdit(edit.start + shift, edit.end + shift, edit.replacement) for edit in edits)


def _get_nesting_key(edit: TextEdit) -> tuple[int, bool, int, bool]:
    """Return a key that sorts by start: first insertions, then each edit before those that it contains."""
    return edit.start, edit.start < edit.end, -edit.end, not isinstance(edit, CopyingEdit)

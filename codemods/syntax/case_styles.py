"""A word in every case style: where it matches at subword boundaries, and how its replacement is written there."""

import re


def split_subwords(word: str) -> list[str]:
    """Return the subwords in lower case: two for `stream_role` and `StreamRole`, one for an acronym like `OneDNN`."""
    if word.isalnum() and not word.islower() and re.fullmatch(r"[A-Za-z][a-z\d]+(?:[A-Z]+[a-z\d]+)+", word):
        return [subword.lower() for subword in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", word)]
    return word.lower().replace("-", " ").replace("_", " ").split()


def is_single_word_rename(old: str, new: str) -> bool:
    """Return whether `old` and `new` are one subword each, so that no separator depends on the surrounding name."""
    return len(split_subwords(old)) == 1 and len(split_subwords(new)) <= 1


def build_word_regex(subwords: list[str]) -> str:
    """Return a regular expression that, ignoring case, matches `subwords` in every case style."""
    return "[-_]?".join(subwords)


class WordPattern:
    def __init__(self, old: str, new: str, *, camel: str = "", anywhere: bool = False) -> None:
        self.old_subwords, self.new_subwords = split_subwords(old), split_subwords(new)
        self.max_length = len("_".join(self.old_subwords))
        is_camel_case = new.isalnum() and new[:1].isupper() and not new.isupper()
        self._camel = camel or (new if is_camel_case else "")
        self._anywhere = anywhere

    def matches_at_boundaries(self, name: str, start: int, end: int) -> bool:
        """Return whether `name[start:end]` consists of whole subwords, or the word may match anywhere."""
        return self._anywhere or (_is_boundary(name, start) and _is_boundary(name, end))

    def is_coincidental(self, name: str, start: int, end: int) -> bool:
        """Return whether `name[start:end]` joins the end of a subword to the next, as `gflags` in `MatchingFlags`."""
        if _is_boundary(name, start):
            return False
        case_change_count = sum(name[index].isupper() and name[index - 1].islower() for index in range(start + 1, end))
        return case_change_count >= len(self.old_subwords)

    def is_inside_replacement(self, text: str, start: int, end: int) -> bool:
        """Return whether `text[start:end]` is part of the new word, as `queue` is in `task_queue`."""
        if "".join(self.old_subwords) not in "".join(self.new_subwords) or self.old_subwords == self.new_subwords:
            return False
        return any(
            match.start() <= start and end <= match.end() and match.span() != (start, end)
            for match in re.finditer(build_word_regex(self.new_subwords), text, re.IGNORECASE)
            if self.matches_at_boundaries(text, *match.span())
        )

    def convert_case(self, name: str, start: int, end: int, *, is_hyphenated: bool) -> str:
        """Return the new word in the case style of `name[start:end]`."""
        old, subwords = name[start:end], self.new_subwords
        separator = next((character for character in old if character in "-_"), "")
        is_concatenated = len(self.old_subwords) > 1 and not separator
        if old.isupper():
            segment = name[name.rfind("_", 0, start) + 1 : end] + name[end:].partition("_")[0]
            if self._camel and not (segment.isupper() or separator):
                return self._camel
            default_separator = "_" if segment.isupper() and not is_concatenated else ""
            return (separator or default_separator).join(subwords).upper()
        if old[0].isupper():
            return self._format_capitalized(old, separator)
        if not separator and (old != old.lower() or name[end : end + 1].isupper()):
            return self._format_lower_camel_case()
        if is_concatenated:
            return "".join(subwords)
        return (separator or ("-" if is_hyphenated else "_")).join(subwords)

    def _format_capitalized(self, old: str, separator: str) -> str:
        subwords = self.new_subwords
        if not separator or len(subwords) <= 1:
            return self._camel or "".join(map(str.capitalize, subwords))
        convert = str.capitalize if old.partition(separator)[2][:1].isupper() else str.lower
        return separator.join([subwords[0].capitalize(), *map(convert, subwords[1:])])

    def _format_lower_camel_case(self) -> str:
        head, *tail = self.new_subwords
        if tail and self._camel.lower().startswith(head):
            return head + self._camel[len(head) :]
        return head + "".join(map(str.capitalize, tail))


def _is_boundary(name: str, index: int) -> bool:
    if index in (0, len(name)):
        return True
    before, after = name[index - 1], name[index]
    if not (before.isalpha() and after.isalpha()):
        return not (before.isdigit() and after.isdigit())
    return after.isupper() and (before.islower() or name[index + 1 : index + 2].islower())

"""[regex]: Python's syntax, matched on text with `^` and `$` at each line, under a time limit."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from re import _parser  # type: ignore[attr-defined]
from typing import TYPE_CHECKING, Any

from codemods.base.copying_edits import create_copying_edit
from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM, decode, encode
from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_MATCHES_PER_FILE, REGEX_TIMEOUT_SECONDS, REGEX_TIMEOUT_SECONDS_PER_MB
from codemods.changes.applicability import is_inside_replacement
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.textual.registry import compile_timed_pattern
from codemods.rules.model import Rule
from codemods.search.scanner import NON_EMPTY_CONTENT_PATTERN, SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    import regex

# Three octal digits are a character, and not a group number.
_TEMPLATE_TOKEN = r"(?s)\\[0-7]{3}|\\(?P<number>[1-9]\d?)|\\g<(?P<name>\w+)>|\\?."


class ReplaceRegex(Refactoring):
    uses_prefilter_patterns = True

    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._prefilter_literals = [
            (rule, text) for rule in rules for text in _extract_required_literals(_parser.parse(rule.old))
        ]

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return the prefilter literals of all rules."""
        return [
            create_literal_pattern(text, ignore_case=True, first_match_only=True) if text else NON_EMPTY_CONTENT_PATTERN
            for _, text in self._prefilter_literals
        ]

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterator[Occurrence]:
        """Yield the matches of each rule whose prefilter matches."""
        for rule in dict.fromkeys(self._prefilter_literals[pattern_index][0] for pattern_index, _ in sorted(matches)):
            if rule.matches_path(source.path):
                try:
                    yield from _find_occurrences(rule, source)
                except TimeoutError:
                    raise CodemodsError(
                        f"{rule.source_name}: {rule.label}: the pattern backtracks for too long on {source.path}. "
                        "Avoid a repeat inside a repeat, as in (a+)+, or make one possessive: (a++)+."
                    ) from None


def _find_matches(rule: Rule, text: str, path: str) -> "list[regex.Match[str]]":
    """Return the matches of `rule` in `text`. Raises TimeoutError if matching exceeds its CPU time limit."""
    cpu_limit = REGEX_TIMEOUT_SECONDS + REGEX_TIMEOUT_SECONDS_PER_MB * len(text) / 1e6
    pattern, timeout = compile_timed_pattern(rule.old), 1.25 * cpu_limit
    # The library's timeout is wall time until the last match. So the matches are collected before any other work,
    # and an attempt that got too little CPU time on a loaded machine is repeated with a longer timeout.
    while True:
        start_time = time.thread_time()
        try:
            matches = list(islice(pattern.finditer(text, timeout=timeout), MAX_MATCHES_PER_FILE + 1))
            break
        except TimeoutError:
            if time.thread_time() - start_time >= cpu_limit:
                raise
            timeout *= 2
    if len(matches) > MAX_MATCHES_PER_FILE:
        raise CodemodsError(
            f"{path}: more than {MAX_MATCHES_PER_FILE:,} matches, the limit for one file. List it under `exclude`."
        )
    return matches


def _get_newline(rule: Rule, source: SourceFile) -> str:
    """Return the line ending of `source` that the pattern sees as LF."""
    is_mixed = source.newline == b"\r\n" and source.content.count(b"\r\n") != source.content.count(b"\n")
    return "\n" if is_mixed or r"\r" in rule.old else source.newline.decode()


def _find_occurrences(rule: Rule, source: SourceFile) -> Iterator[Occurrence]:
    data = source.content
    offset = len(BOM) if data.startswith(BOM) else 0
    newline = _get_newline(rule, source)
    text = decode(data[offset:]).replace(newline, "\n")

    def encode_with_newline(part: str) -> bytes:
        return encode(part.replace("\n", newline))

    # `expand` parses the template on every call.
    expansions: dict[object, str] = {}
    template = _split_template(rule)
    position = 0
    for match in _find_matches(rule, text, source.path):
        old = encode_with_newline(match[0])
        start = offset + len(encode_with_newline(text[position : match.start()]))
        position, offset = match.end(), start + len(old)
        if rule.new is None:
            yield Occurrence(start, offset, rule, match[0], None)
            continue
        if (key := (old, match.groups())) not in expansions:
            expansions[key] = match.expand(rule.new)
        replacement = encode_with_newline(expansions[key])
        if not is_inside_replacement(data, start, old, replacement):
            edit = TextEdit(start, offset, replacement)
            if len(template) > 1:
                edit = create_copying_edit(
                    data, start, offset, _iter_parts(template, match, start, encode_with_newline)
                )
            yield Occurrence(start, offset, rule, match[0], expansions[key], (edit,))


def _split_template(rule: Rule) -> list[str]:
    """Return the texts of the replacement of `rule` at even indexes, and its group references at odd indexes."""
    template = [""]
    for token in re.finditer(_TEMPLATE_TOKEN, rule.new or ""):
        if group := token["number"] or token["name"]:
            template += group, ""
        else:
            template[-1] += token[0]
    return template


def _iter_parts(
    template: Sequence[str], match: "regex.Match[str]", start: int, encode_text: Callable[[str], bytes]
) -> Iterator[bytes | tuple[int, int]]:
    """Yield the new texts of `template`, and the byte range of each group of `match`, which is at offset `start`."""
    for index, part in enumerate(template):
        if index % 2 == 0:
            yield encode_text(match.expand(part) if "\\" in part else part)
            continue
        group_start, group_end = match.span(int(part) if part.isdigit() else part)
        text = encode_text(match.string[group_start:group_end])
        if match.start() <= group_start < group_end <= match.end():
            offset = start + len(encode_text(match.string[match.start() : group_start]))
            yield offset, offset + len(text)
        else:
            # The group is empty, unmatched, or in a lookaround.
            yield text


def _extract_required_literals(parsed: Any) -> list[str]:
    """Return literals of which every match contains one, or the empty string if there are none."""
    candidate_sets = [[""]]
    literal = ""
    for opcode, argument in parsed:
        opcode_name = str(opcode)
        if opcode_name == "LITERAL" and re.fullmatch("[ -~]", chr(argument)):
            literal += chr(argument)
            candidate_sets.append([literal])
            continue
        literal = ""
        if opcode_name == "SUBPATTERN" or (opcode_name.endswith("_REPEAT") and argument[0] > 0):
            candidate_sets.append(_extract_required_literals(argument[-1]))
        elif opcode_name == "BRANCH":
            candidate_sets.append([text for branch in argument[1] for text in _extract_required_literals(branch)])
    return max(candidate_sets, key=lambda texts: min(map(len, texts)))

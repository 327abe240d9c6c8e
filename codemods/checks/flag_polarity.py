"""Holds a rename of a build flag to its opposite, which would negate every condition and still compile."""

import re
from collections import defaultdict

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, Occurrence
from codemods.changes.remediations import AddRule, SetOption
from codemods.checks.context import CheckContext
from codemods.rules.kinds import RuleKind
from codemods.syntax.cmake.parser import find_command_at
from codemods.syntax.conditionals import find_enclosing_branch
from codemods.syntax.source_file import SourceFile

_NEGATIVE_WORDS = frozenset("NO NOT WITHOUT DISABLE DISABLED SKIP OMIT EXCLUDE DONT".split())
_POLARITY_WORDS = _NEGATIVE_WORDS | frozenset("USE WITH ENABLE ENABLED HAVE HAS BUILD INCLUDE".split())
_CONDITION_PREFIX = rb"(?i)(?:#\s*(?:el)?if\w*|\b(?:if|elseif|option)\s*\()[^\n]*\Z"
_DEFINITION_PREFIX = rb"(?i)(?:-D|#\s*define\s+|definitions\s*\([^)]*|\bset\s*\(\s*)\Z"
_FALSE_VALUE = rb'(?i)[ =]"?(?:0|off|false|no)\b'
_NEGATION_OPERATORS = (b"NOT", b"!")


def check_flag_polarity(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each rename of an upper-case name whose wording or definition is the opposite of the new name."""
    for source, occurrences in context.active_results:
        if source.is_path or source.language not in (Language.CMAKE, Language.CPP):
            continue
        occurrences_by_rename = defaultdict(list)
        for occurrence in occurrences:
            rule = occurrence.rule
            if occurrence.old.isupper() and occurrence.new and rule.spec.replaces_identifier and not rule.merge:
                occurrences_by_rename[occurrence.old, occurrence.new].append(occurrence)
        for (old_name, new_name), flag_occurrences in occurrences_by_rename.items():
            if locations := _find_inversions(source, old_name, new_name, flag_occurrences):
                invert = AddRule(RuleKind.FLAGS, old_name, f"!{new_name}")
                merge = SetOption.merge_name(flag_occurrences[0].rule, old_name, new_name)
                conflict = create_conflict(CheckConflict.OPPOSITE_FLAG_POLARITY, invert, merge, new_name=new_name)
                conflicts.hold_rename(old_name, conflict, locations)


def _find_inversions(source: SourceFile, old_name: str, new_name: str, occurrences: list[Occurrence]) -> list[Location]:
    """Return the locations of the `occurrences` which show that `old_name` is the opposite of `new_name`."""
    has_opposite_polarity = _have_opposite_polarity(old_name, new_name)
    contains_new_name = encode(new_name) in source.content
    return [
        Location.from_offset(source, occurrence.start)
        for occurrence in occurrences
        if (has_opposite_polarity and _has_prefix(source, occurrence, _CONDITION_PREFIX))
        or (contains_new_name and _is_defined_as_negation(source, occurrence, new_name))
    ]


def _have_opposite_polarity(old_name: str, new_name: str) -> bool:
    """Return whether the names differ only in their polarity words, as NO_LOG and USE_LOG do."""
    old_words, new_words = set(old_name.split("_")), set(new_name.split("_"))
    is_one_negative = old_words.isdisjoint(_NEGATIVE_WORDS) != new_words.isdisjoint(_NEGATIVE_WORDS)
    return is_one_negative and (old_words ^ new_words) <= _POLARITY_WORDS


def _has_prefix(source: SourceFile, occurrence: Occurrence, pattern: bytes) -> bool:
    """Return whether `pattern` matches the CMake command, or else the line, up to `occurrence`."""
    command = find_command_at(source, occurrence.start) if source.language is Language.CMAKE else None
    start = command.start if command else source.get_line_range(occurrence.start)[0]
    return bool(re.compile(pattern).search(source.content, start, occurrence.start))


def _may_be_defined(source: SourceFile, occurrence: Occurrence) -> bool:
    """Return False if `_DEFINITION_PREFIX`, which matches no `)`, cannot precede `occurrence`. It parses nothing."""
    if source.language is not Language.CMAKE:
        return True
    search_start = source.content.rfind(b")", 0, occurrence.start) + 1
    return bool(re.compile(_DEFINITION_PREFIX).search(source.content, search_start, occurrence.start))


def _is_defined_as_negation(source: SourceFile, occurrence: Occurrence, new_name: str) -> bool:
    """Return whether `occurrence` is set to the opposite of `new_name`, under a condition on that name alone."""
    if not (_may_be_defined(source, occurrence) and _has_prefix(source, occurrence, _DEFINITION_PREFIX)):
        return False
    branch = find_enclosing_branch(source, occurrence.start)
    block = branch.block
    if not block or not branch.header:
        return False
    has_else_if = len(block.branches) > (2 if block.has_else else 1)
    statement = block.opening_statement
    condition = source.masked_code[slice(*statement.argument_range)]
    tokens = [token for token in re.findall(rb"!|\w+", condition) if token != b"defined"]
    if has_else_if or [token for token in tokens if token not in _NEGATION_OPERATORS] != [encode(new_name)]:
        return False
    negations = [
        tokens[0] in _NEGATION_OPERATORS,
        statement.keyword == "ifndef",
        branch.header != statement,
        bool(re.compile(_FALSE_VALUE).match(source.content, occurrence.end)),
    ]
    return negations.count(True) % 2 == 1

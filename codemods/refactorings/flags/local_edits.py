"""The edits that invert one usage without changing a condition or another statement."""

from collections.abc import Iterator

from codemods.base.copying_edits import create_copying_edit
from codemods.base.edits import TextEdit
from codemods.base.enums import Language
from codemods.refactorings.flags.model import FlagInversion, MacroStrategy
from codemods.semantic.build_flags.usages import MACRO_LITERALS, FlagUsage, FlagUsageKind, get_definition_site
from codemods.syntax.cmake.parser import find_command_at
from codemods.syntax.conditionals import list_following_statements

_ANTONYM_PAIRS = (
    (b"on", b"off"),
    (b"true", b"false"),
    (b"yes", b"no"),
    (b"y", b"n"),
    (b"1", b"0"),
    (b"ifdef", b"ifndef"),
    (b"elifdef", b"elifndef"),
)
_ANTONYMS = dict(_ANTONYM_PAIRS) | {negative: positive for positive, negative in _ANTONYM_PAIRS}
_NOT_EXPRESSION_PREFIX = b"$<NOT:"


def is_retained_guard(usage: FlagUsage, inversion: FlagInversion) -> bool:
    """Return whether `usage` tests for a missing value, which the inverse flag lacks in the same builds."""
    if usage.kind is not FlagUsageKind.GUARD_DEFAULT:
        return False
    (definition,) = list_following_statements(usage.source, usage.start, count=1)
    return inversion.strategy is MacroStrategy.NEGATE_VALUES or definition.keyword == "cmakedefine01"


def compute_local_edits(usage: FlagUsage, inversion: FlagInversion) -> list[TextEdit]:
    """Return the edit of the name of `usage`, followed by the edits that negate its value or test."""
    rename = TextEdit(usage.start, usage.end, inversion.new_name)
    if is_retained_guard(usage, inversion):
        return [rename]
    edits = []
    for edit in (*_iter_negation_edits(usage), *_iter_definition_edits(usage, inversion)):
        if edit.start == usage.end:
            # An insertion at the end of another edit would have no defined order.
            rename = TextEdit(usage.start, edit.end, rename.replacement + edit.replacement)
        else:
            edits.append(edit)
    if usage.variable_default_range:
        edits.append(_negate_variable_default(usage, usage.variable_default_range, inversion.new_name))
    return [rename, *edits]


def _negate_variable_default(usage: FlagUsage, default_range: tuple[int, int], new_name: bytes) -> TextEdit:
    """Return the edit that computes the negated default before the option, because CMake has no inline negation."""
    source, (start, end) = usage.source, default_range
    command = find_command_at(source, usage.start)
    assert command
    variable = new_name + b"_DEFAULT" if usage.kind is FlagUsageKind.SET_VARIABLE else b"NOT_" + new_name
    line_break = source.newline + source.get_indentation(command.start)
    reference_range = (start + 1, end - 1) if source.content.startswith(b'"', start) else default_range
    parts: list[bytes | tuple[int, int]] = [
        b'set(%s ON)%sif("' % (variable, line_break),
        reference_range,
        line_break.join((b'")', b"  set(%s OFF)" % variable, b"endif()", b"")),
        (command.start, start),
        b"${%s}" % variable,
    ]
    return create_copying_edit(source.content, command.start, end, parts)


def _iter_negation_edits(usage: FlagUsage) -> Iterator[TextEdit]:
    content = usage.source.content
    for start, end in usage.literal_ranges:
        yield _negate_word(content, start, end)
    if usage.presence_keyword_range:
        yield _negate_word(content, *usage.presence_keyword_range)
    if usage.negation_word_range:
        yield TextEdit(*usage.negation_word_range, b"")
    if usage.omitted_default_offset is not None:
        yield TextEdit(usage.omitted_default_offset, usage.omitted_default_offset, b" ON")
    if usage.generator_condition_range:
        yield from _negate_generator_expression(content, *usage.generator_condition_range)


def _iter_definition_edits(usage: FlagUsage, inversion: FlagInversion) -> Iterator[TextEdit]:
    if not usage.definition:
        return
    if inversion.strategy is not MacroStrategy.NEGATE_VALUES:
        yield from _swap_directive(usage, inversion)
    elif usage.macro_value_range and usage.macro_value in MACRO_LITERALS:
        yield _negate_word(usage.source.content, *usage.macro_value_range)
    elif usage.kind is FlagUsageKind.DEFINE and not usage.macro_value_range:
        yield TextEdit(usage.end, usage.end, b"=0" if usage.source.language is Language.CMAKE else b" 0")


def _swap_directive(usage: FlagUsage, inversion: FlagInversion) -> tuple[TextEdit, TextEdit]:
    """Return the edits that turn `#define` into `#undef`, or the reverse."""
    directive = get_definition_site(usage).statement
    if usage.kind is FlagUsageKind.DEFINE:
        keyword, value = b"undef", b""
    else:
        # `-DFLAG` defines the macro as 1, and `#if FLAG` requires a value.
        needs_value = inversion.build_definitions or FlagUsageKind.TEST_TRUTH in inversion.kinds
        keyword, value = b"define", b" 1" if needs_value else b""
    return TextEdit(*directive.find_keyword_range(usage.source), keyword), TextEdit(usage.end, directive.end, value)


def _negate_word(content: bytes, start: int, end: int) -> TextEdit:
    """Return the edit that negates a literal or a directive keyword, in the same letter case: `On` becomes `Off`."""
    word = content[start:end]
    antonym = _ANTONYMS[word.lower()]
    if word.isupper():
        antonym = antonym.upper()
    elif word.istitle():
        antonym = antonym.capitalize()
    return TextEdit(start, end, antonym)


def _negate_generator_expression(content: bytes, start: int, end: int) -> tuple[TextEdit, TextEdit]:
    prefix_length = len(_NOT_EXPRESSION_PREFIX)
    if content.endswith(_NOT_EXPRESSION_PREFIX, 0, start):
        start, end = start - prefix_length, end + len(b">")
    if content.startswith(_NOT_EXPRESSION_PREFIX, start):
        return TextEdit(start, start + prefix_length, b""), TextEdit(end - len(b">"), end, b"")
    return TextEdit(start, start, _NOT_EXPRESSION_PREFIX), TextEdit(end, end, b">")

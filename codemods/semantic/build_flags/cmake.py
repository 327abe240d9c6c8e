"""Usages of a flag in CMake files."""

import re
from dataclasses import replace

from codemods.base.enums import LexicalContext
from codemods.semantic.build_flags.compile_definitions import classify_compile_definition
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.scripts import classify_command_line_usage, classify_documentation_usage
from codemods.semantic.build_flags.usages import BOOLEAN_LITERAL, FlagUsage, FlagUsageKind
from codemods.syntax.boolean_expression import CMAKE, OperandRole, parse_condition
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import Command, find_command_at

CONDITION_REPEATING_COMMANDS = ("else", "endif", "endwhile")
_MESSAGE_COMMAND = re.compile(r"message|status|print|summary|feature_info")
_BOOL_EXPRESSION_PREFIX = b"$<BOOL:${"
_OPAQUE_REASON_BY_ROLE = {
    OperandRole.VARIABLE_PRESENCE: OpaqueReason.DEFINED_TEST,
    OperandRole.VALUE: OpaqueReason.COMPARISON,
    OperandRole.UNPARSABLE: OpaqueReason.UNPARSABLE_CONDITION,
}


def classify_cmake_usage(usage: FlagUsage) -> FlagUsage:
    """Return the classification of `usage` in a CMake file."""
    command = find_command_at(usage.source, usage.start)
    if not command or usage.source.get_lexical_context(usage.start) is LexicalContext.COMMENTS:
        return classify_documentation_usage(usage)
    if usage.is_preceded_by(b"ENV{"):
        return replace(usage, opaque_reason=OpaqueReason.ENVIRONMENT_VARIABLE)
    if command.name in (*CONDITION_REPEATING_COMMANDS, "mark_as_advanced"):
        return usage
    index = command.find_argument_index(usage.start)
    return _classify_test(usage, command, index) or _classify_argument(usage, command, index)


def _classify_test(usage: FlagUsage, command: Command, index: int) -> FlagUsage | None:
    """Return the classification of `usage` if argument `index` is part of a condition, or None."""
    if command.name in ("if", "elseif", "while"):
        return _classify_condition(usage, command.argument_range)
    if command.name == "cmake_dependent_option" and index == 3:
        return _classify_dependency(usage, command.arguments[index])
    if command.name.endswith("_option"):
        preceding_texts = [argument.text for argument in command.arguments[:index]]
        if b"IF" in preceding_texts:
            first_argument = command.arguments[preceding_texts.index(b"IF") + 1]
            return _classify_condition(usage, (first_argument.start, command.arguments[-1].end))
    return None


def _classify_argument(usage: FlagUsage, command: Command, index: int) -> FlagUsage:
    is_setter = command.name == "set" or command.name.endswith("option")
    if is_setter and index == 0 and command.arguments[0].value == usage.name:
        return _classify_assignment(usage, command)
    is_expanded = usage.is_preceded_by(b"${", b"@")
    if _MESSAGE_COMMAND.search(command.name) or _is_help_string(command, index):
        described_usage = replace(usage, has_description=True)
        return described_usage if is_expanded else classify_documentation_usage(described_usage)
    if is_expanded:
        return _classify_expansion(replace(usage, kind=FlagUsageKind.READ_VARIABLE), command)
    if command.name == "set_property" and command.arguments[0].text == b"CACHE":
        sets_value = any(argument.text == b"VALUE" for argument in command.arguments)
        return replace(usage, opaque_reason=OpaqueReason.COMPUTED_VALUE) if sets_value else usage
    return (
        classify_compile_definition(usage, command, index)
        or _classify_forwarded_option(usage)
        or replace(usage, opaque_reason=OpaqueReason.UNKNOWN_COMMAND)
    )


def _is_help_string(command: Command, index: int) -> bool:
    if command.name.endswith("option"):
        return index == 1
    # The syntax is `set(NAME VALUE CACHE TYPE HELP)`.
    return command.name == "set" and index >= 2 and command.arguments[index - 2].text == b"CACHE"


def _classify_condition(usage: FlagUsage, text_range: tuple[int, int]) -> FlagUsage:
    condition = parse_condition(usage.source.content, text_range, CMAKE)
    reason = _OPAQUE_REASON_BY_ROLE.get(condition.classify_operand(usage.start))
    argument = next((token.text for token in condition.tokens if usage.start < token.end), b"")
    if not reason and argument not in (usage.name, b"${%s}" % usage.name, b'"${%s}"' % usage.name):
        reason = OpaqueReason.PARTIAL_ARGUMENT
    return replace(usage, kind=FlagUsageKind.READ_VARIABLE, condition=condition, opaque_reason=reason)


def _classify_dependency(usage: FlagUsage, argument: Token) -> FlagUsage:
    """Classify `usage` in `argument`, a semicolon-separated list of conditions."""
    content = usage.source.content
    list_start, list_end = argument.value_range
    start = max(list_start, content.rfind(b";", list_start, usage.start) + 1)
    separator = content.find(b";", usage.end, list_end)
    usage = _classify_condition(usage, (start, separator if separator >= 0 else list_end))
    if usage.opaque_reason or argument.is_quoted:
        return usage
    return replace(usage, opaque_reason=OpaqueReason.COMPUTED_VALUE)


def _classify_assignment(usage: FlagUsage, command: Command) -> FlagUsage:
    has_help_string = command.name != "set" or len(command.arguments) > 3
    usage = replace(usage, kind=FlagUsageKind.SET_VARIABLE, has_description=has_help_string)
    if command.name == "option" and len(command.arguments) == 2:
        return replace(usage, omitted_default_offset=command.arguments[1].end)
    values = _find_assigned_values(command)
    if not values:
        return replace(usage, opaque_reason=OpaqueReason.COMPUTED_VALUE)
    for value in values:
        if re.fullmatch(BOOLEAN_LITERAL, value.value):
            usage = replace(usage, literal_ranges=(*usage.literal_ranges, value.value_range))
        elif value.value in (b"${%s}" % usage.name, b"@%s@" % usage.name):
            usage = replace(usage, kind=FlagUsageKind.MENTION)
        elif value is values[0] and _is_option_declaration(command) and re.fullmatch(rb"\$\{\w+\}", value.value):
            usage = replace(usage, variable_default_range=(value.start, value.end))
        else:
            usage = replace(usage, opaque_reason=OpaqueReason.COMPUTED_VALUE)
    return usage


def _is_option_declaration(command: Command) -> bool:
    if command.name == "set":
        return [argument.text for argument in command.arguments[2:4]] == [b"CACHE", b"BOOL"]
    return command.name in ("option", "cmake_dependent_option")


def _find_assigned_values(command: Command) -> list[Token]:
    """Return the arguments that `command` may assign to its variable. Empty if its signature is not recognized."""
    match command.name, command.arguments:
        case "set", [_, value]:
            return [value]
        case "set", [_, value, keyword, *_] if keyword.text in (b"CACHE", b"PARENT_SCOPE"):
            return [value]
        case "cmake_dependent_option", [_, _, default, _, fallback]:
            return [default, fallback]
        case name, [_, _, default] if name not in ("set", "cmake_dependent_option"):
            return [default]
    return []


def _classify_expansion(usage: FlagUsage, command: Command) -> FlagUsage:
    if default := _find_default_of_other_option(usage, command):
        return replace(usage, variable_default_range=(default.start, default.end))
    preceding_text = usage.source.content[command.start : usage.start]
    if usage.is_preceded_by(_BOOL_EXPRESSION_PREFIX) and usage.match_following(b"}>"):
        if _controls_same_named_macro(usage, preceding_text):
            return usage
        expression_range = usage.start - len(_BOOL_EXPRESSION_PREFIX), usage.end + len(b"}>")
        return replace(usage, generator_condition_range=expression_range)
    assignment_to_same_name = rb"""(?:-D|\b)%s(?:(?::\w+)?=(?:\\?")?|\s+"?)(?:\$\{|@)\Z""" % usage.name
    if re.search(assignment_to_same_name, preceding_text):
        return usage
    return replace(usage, opaque_reason=OpaqueReason.FORWARDED_UNDER_OTHER_NAME)


def _find_default_of_other_option(usage: FlagUsage, command: Command) -> Token | None:
    """Return the argument `${FLAG}` if it is the default value of another option that has a literal name."""
    values = _find_assigned_values(command) if _is_option_declaration(command) else []
    if not values or values[0].value_range != (usage.start - len(b"${"), usage.end + len(b"}")):
        return None
    option_name = command.arguments[0].text
    return values[0] if option_name != usage.name and re.fullmatch(rb"\w+", option_name) else None


def _controls_same_named_macro(usage: FlagUsage, preceding_text: bytes) -> bool:
    """Return whether `$<BOOL:${FLAG}>` is the value or the condition of a definition of the macro `FLAG`."""
    if re.search(rb"\b(?:-D)?%s=\$<BOOL:\$\{\Z" % usage.name, preceding_text):
        return True
    is_condition = re.search(rb"\$<(?:\$<NOT:)?\$<BOOL:\$\{\Z", preceding_text)
    return bool(is_condition and usage.match_following(rb"\}>+:(?:-D)?%s\b" % usage.name))


def _classify_forwarded_option(usage: FlagUsage) -> FlagUsage | None:
    """Return the classification of `-DFLAG=...` for another CMake invocation, or None."""
    if usage.match_following(rb"""(?::\w+)?=(?:\\?")?(?:\$\{%s\}|@%s@)""" % (usage.name, usage.name)):
        return usage
    return classify_command_line_usage(usage)

"""Usages of a flag as a macro that a CMake command defines for the compiler."""

import re
from dataclasses import replace
from typing import NamedTuple

from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.usages import FlagUsage, FlagUsageKind, MacroDefinitionSite
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import VISIBILITY_KEYWORDS, Command
from codemods.syntax.conditionals import Statement

_MACRO_VALUE = rb"=(\$<BOOL:[^<>]*>|\$\{\w+\}|[^\s\">;)]*)"
_COMPILER_FLAGS_VARIABLE = rb"(?i)def|(?:c|cxx|cpp|cuda|nvcc)_?flags"


class _Signature(NamedTuple):
    target: bytes
    first_definition_index: int


def classify_compile_definition(usage: FlagUsage, command: Command, index: int) -> FlagUsage | None:
    """Return the classification of `usage`, in argument `index` of `command`, or None if it defines no macro."""
    has_option_prefix = usage.is_preceded_by(b"-D", b"/D")
    signature = _match_signature(command, has_option_prefix=has_option_prefix)
    if not signature or index < signature.first_definition_index:
        return None
    value = usage.match_following(_MACRO_VALUE)
    is_variable_update = command.name in ("set", "list", "string")
    if is_variable_update and value and value[1] and not re.search(_COMPILER_FLAGS_VARIABLE, signature.target):
        # Such a list usually contains the options of another CMake invocation.
        return None
    start = usage.start - len(b"-D") if has_option_prefix else usage.start
    item_range = start, value.end() if value else usage.end
    usage = replace(usage, kind=FlagUsageKind.DEFINE, macro_value_range=value.span(1) if value else None)
    usage = _classify_macro_value(usage)
    argument = command.arguments[index]
    if b"$<" in usage.source.content[argument.start : start]:
        return _classify_conditional_definition(usage, argument, item_range)
    definition = _build_definition_site(usage.source.content, command, index, signature, item_range)
    return replace(usage, definition=definition)


def _match_signature(command: Command, *, has_option_prefix: bool) -> _Signature | None:
    """Return the signature of `command` if it can define macros, or None."""
    values = [argument.value for argument in command.arguments]
    match command.name, values:
        case "add_definitions" | "add_compile_definitions" | "add_compile_options", _:
            return _Signature(b"", 0)
        case "target_compile_definitions" | "target_compile_options", [target, *_]:
            return _Signature(target, 1)
        case "set_property", [b"TARGET", target, b"APPEND", b"PROPERTY", b"COMPILE_DEFINITIONS", *_]:
            return _Signature(target, 5)
        case "list" | "string", [b"APPEND", variable, *_]:
            signature = _Signature(variable, 2)
        case "set", [variable, value, *_] if value.startswith(b"${%s}" % variable) and b"CACHE" not in values:
            signature = _Signature(variable, 1)
        case _:
            return None
    return signature if has_option_prefix or b"DEF" in signature.target.upper() else None


def _classify_macro_value(usage: FlagUsage) -> FlagUsage:
    value = usage.macro_value
    if value.startswith(b"$<BOOL:") and usage.name not in value:
        return replace(usage, generator_condition_range=usage.macro_value_range)
    if value in (b"", b"0", b"1", b"${%s}" % usage.name, b"$<BOOL:${%s}>" % usage.name):
        return usage
    return replace(usage, opaque_reason=OpaqueReason.COMPUTED_VALUE)


def _classify_conditional_definition(usage: FlagUsage, argument: Token, item_range: tuple[int, int]) -> FlagUsage:
    """Classify `$<CONDITION:FLAG>`, which is opaque unless it is the whole `argument`."""
    usage = replace(usage, kind=FlagUsageKind.DEFINE_CONDITIONALLY)
    item_start, item_end = item_range
    argument_start, argument_end = argument.value_range
    condition_range = argument_start + len(b"$<"), item_start - len(b":")
    condition = usage.source.content[slice(*condition_range)]
    is_whole_argument = item_end + len(b">") == argument_end
    is_balanced = condition.count(b"<") == condition.count(b">") > 0
    if not (is_whole_argument and is_balanced and usage.macro_value in (b"", b"1")):
        return replace(usage, opaque_reason=OpaqueReason.COMPUTED_VALUE)
    if condition in (b"$<BOOL:${%s}>" % usage.name, b"$<NOT:$<BOOL:${%s}>>" % usage.name):
        return usage
    return replace(usage, generator_condition_range=condition_range)


def _build_definition_site(
    content: bytes, command: Command, index: int, signature: _Signature, item_range: tuple[int, int]
) -> MacroDefinitionSite:
    argument = command.arguments[index]
    value_prefix, suffix = _get_value_delimiters(command, argument, signature.target)
    if argument.value_range == item_range and not value_prefix:
        item_range = argument.start, argument.end
    return MacroDefinitionSite(
        statement=Statement.from_command(command),
        target=signature.target,
        item_range=item_range,
        definition_count=_count_definitions(command, signature),
        standalone_prefix=_format_command_prefix(content, command, index, signature) + value_prefix,
        standalone_suffix=suffix,
    )


def _format_command_prefix(content: bytes, command: Command, index: int, signature: _Signature) -> bytes:
    """Return `command` up to its first definition, with the visibility keyword that applies to argument `index`."""
    texts = [argument.text for argument in command.arguments]
    visibility_keywords = [text for text in texts[:index] if text in VISIBILITY_KEYWORDS]
    leading_texts = texts[: signature.first_definition_index] + visibility_keywords[-1:]
    return content[command.start : command.arguments[0].start] + b"".join(text + b" " for text in leading_texts)


def _get_value_delimiters(command: Command, argument: Token, target: bytes) -> tuple[bytes, bytes]:
    """Return the texts before and after a single definition that `command` appends to `target`."""
    if command.name == "string":
        return b'" ', b'")'
    if command.name != "set":
        return b"", b")"
    return (b'"${%s} ' % target, b'")') if argument.is_quoted else (b"${%s} " % target, b")")


def _count_definitions(command: Command, signature: _Signature) -> int:
    ignored_items = (b"", b"${%s}" % signature.target, *VISIBILITY_KEYWORDS)
    arguments = command.arguments[signature.first_definition_index :]
    return sum(item not in ignored_items for argument in arguments for item in re.split(rb"[\s;]+", argument.value))

"""The retirement of a flag in the CMake commands that do not open or close a block."""

import re
from collections.abc import Iterator, Sequence

from codemods.base.edits import DeadCodeEdit, TextEdit, apply_edits_in_range
from codemods.changes.conflict_kinds.flags import RetirementConflict
from codemods.refactorings.flags.retirement.callers import delete_option_text, find_option_range
from codemods.refactorings.flags.retirement.conditions import simplify_condition
from codemods.refactorings.flags.retirement.generator_expressions import substitute_references
from codemods.refactorings.flags.retirement.layout import (
    delete_argument,
    delete_statements,
    iter_gap_edits,
    merge_overlapping_edits,
)
from codemods.refactorings.flags.retirement.model import Outcome, RetiredNames, Rewrite, format_cmake_value
from codemods.semantic.build_flags.usages import BOOLEAN_LITERAL, FlagUsage, FlagUsageKind, is_true_literal
from codemods.syntax.boolean_expression import Condition
from codemods.syntax.cmake.lexer import Token, iter_tokens
from codemods.syntax.cmake.parser import VISIBILITY_KEYWORDS, Command
from codemods.syntax.conditionals import find_enclosing_branch
from codemods.syntax.source_file import SourceFile

_VARIADIC_COMMAND_PREFIXES = ("add_", "target_", "remove_", "execute_process", "externalproject_", "try_")
_LIST_COMMANDS = ("add_definitions", "remove_definitions", "add_compile_definitions", "add_compile_options")
_SELF_CONTROLLED_DEFINITION = rb"\$<\$<BOOL:\$\{%(name)s\}>:%(name)s(?:=1)?>"
_RESULT_INDEX_BY_CHECK = {
    r"check_(?:include_file(?:s|_cxx)?|(?:function|variable)_exists)": 1,
    r"check_(?:c|cxx|objc|objcxx|fortran)_(?:source_compiles|source_runs|compiler_flag)": 1,
    r"check_(?:source_compiles|source_runs|compiler_flag|linker_flag|(?:cxx_)?symbol_exists)": 2,
    r"check_(?:library_exists|struct_has_member)": 3,
    r"check_prototype_definition": 4,
}


def retire_cmake_usage(usage: FlagUsage, command: Command, value: bool, names: RetiredNames) -> Outcome:
    """Return the outcome for `usage`, an argument of `command`, if its flag has `value`."""
    index = command.find_argument_index(usage.start)
    if index < 0 or usage.is_preceded_by(b"ENV{"):
        return None
    argument = command.arguments[index]
    if usage.condition:
        return _retire_dependency(usage, usage.condition, names)
    if usage.is_preceded_by(b"${") and usage.match_following(rb"\}"):
        return _expand_references(usage.source, command, argument, names)
    if usage.kind in (FlagUsageKind.DEFINE, FlagUsageKind.DEFINE_CONDITIONALLY) or find_option_range(usage):
        return _retire_definition(usage, command, argument, value)
    if re.fullmatch(_SELF_CONTROLLED_DEFINITION % {b"name": usage.name}, argument.value):
        return _remove_value(usage.source, command, argument)
    if argument.value == usage.name:
        return _retire_variable_name(usage, command, index, value)
    is_prose = usage.has_description or b" " in argument.value
    may_define_macro = any(b"DEF" in other.text for other in command.arguments)
    is_environment_setting = bool(usage.match_following(b"=")) and not may_define_macro
    return None if is_prose or is_environment_setting else RetirementConflict.INSEPARABLE_ARGUMENT


def is_option_declaration(command: Command) -> bool:
    """Return whether `command` only gives a default to its variable, which `-D` overrides."""
    texts = [argument.text for argument in command.arguments]
    if command.name == "set":
        return b"CACHE" in texts and b"FORCE" not in texts and b"INTERNAL" not in texts
    return command.name.endswith("option")


def may_override(command: Command, value: bool) -> bool:
    """Return whether `command` can give its variable another value than `value`, although `-D` sets that."""
    match command.name, [argument.value for argument in command.arguments]:
        case "cmake_dependent_option", [_, _, _, _, assigned_text]:
            pass
        case "set", [name, assigned_text, *_] if not is_option_declaration(command):
            if assigned_text in (b"${%s}" % name, b"@%s@" % name):
                return False
        case "set" | "unset", [_] | [_, b"CACHE" | b"PARENT_SCOPE"]:
            return value
        case _:
            return False
    return not re.fullmatch(BOOLEAN_LITERAL, assigned_text) or is_true_literal(assigned_text) is not value


def is_check_result(command: Command, index: int) -> bool:
    """Return whether argument `index` is the result of a standard check, which CMake skips if `-D` sets it."""
    return any(
        index == result_index and re.fullmatch(name_pattern, command.name)
        for name_pattern, result_index in _RESULT_INDEX_BY_CHECK.items()
    )


def iter_emptied_command_edits(source: SourceFile, command: Command, edits: Sequence[TextEdit]) -> Iterator[TextEdit]:
    """Yield the deletion of `command` if it adds items to a list, and `edits` remove all of them."""
    if any(edit.start <= command.start for edit in edits):
        return
    text = apply_edits_in_range(source.content, command.start, command.end, merge_overlapping_edits(edits))
    values = [token.value.strip() for token in iter_tokens(text, 0, len(text))][2:-1]
    match command.name, [value for value in values if value and value not in VISIBILITY_KEYWORDS]:
        case name, []:
            is_emptied = name in (*_LIST_COMMANDS, "mark_as_advanced")
        case name, [_]:
            is_emptied = name.startswith("target_")
        case ("list" | "string", [b"APPEND", _]) | ("set_property", [_, _, b"APPEND", b"PROPERTY", _]):
            is_emptied = True
        case "set", [variable, assigned_text]:
            is_emptied = assigned_text == b"${%s}" % variable
        case _:
            is_emptied = False
    if is_emptied:
        yield delete_statements(source, command.start, command.end)


def _retire_dependency(usage: FlagUsage, condition: Condition, names: RetiredNames) -> Outcome:
    """Return the outcome for a condition that is an argument, as in `cmake_dependent_option`."""
    content, start, end = usage.source.content, condition.start, condition.end
    value, edits, undecided_names = simplify_condition(content, condition, names)
    if undecided_names:
        return RetirementConflict.USED_AS_VALUE
    if value is None:
        return Rewrite(start, end, edits)
    if value and content.startswith(b";", end):
        return Rewrite.from_edit(DeadCodeEdit(start, end + 1, b""))
    if value and content.endswith(b";", 0, start):
        return Rewrite.from_edit(DeadCodeEdit(start - 1, end, b""))
    return Rewrite.from_edit(DeadCodeEdit(start, end, format_cmake_value(value)))


def _expand_references(source: SourceFile, command: Command, argument: Token, names: RetiredNames) -> Rewrite:
    start, end = argument.value_range
    parts = substitute_references(source.content, start, end, names)
    if not parts:
        return _remove_value(source, command, argument)
    return Rewrite(start, end, list(iter_gap_edits(start, end, parts)))


def _retire_definition(usage: FlagUsage, command: Command, argument: Token, value: bool) -> Outcome:
    """Return the outcome for a compile definition, or for a `-D` option of another CMake invocation."""
    source = usage.source
    option_range = find_option_range(usage)
    if usage.has_description:
        return None
    if command.name == "remove_definitions" and value:
        return RetirementConflict.SET_TO_OTHER_VALUE
    if any(other.text in (b"GIT_REPOSITORY", b"URL") for other in command.arguments):
        return RetirementConflict.PASSED_TO_EXTERNAL_PROJECT
    if usage.kind is FlagUsageKind.DEFINE_CONDITIONALLY:
        is_whole_argument = re.fullmatch(rb"\$<\$<[^;\s]*>:(?:-D)?%s(?:=\w*)?>" % usage.name, argument.value)
        if not is_whole_argument:
            return RetirementConflict.INSEPARABLE_ARGUMENT
        start, end = argument.value_range
    elif option_range:
        start, end = option_range
    else:
        start = usage.start
        _, end = usage.macro_value_range or (usage.start, usage.end)
    if source.content[start:end] == argument.value.strip():
        return _remove_value(source, command, argument)
    return Rewrite.from_edit(delete_option_text(source, start, end))


def _remove_value(source: SourceFile, command: Command, argument: Token) -> Rewrite:
    """Return the deletion of `argument`, or its replacement by an empty string if its position may matter."""
    is_appended = command.name in ("list", "string") and command.arguments[0].text == b"APPEND"
    is_list_item = is_appended or command.name.startswith(_VARIADIC_COMMAND_PREFIXES)
    is_positional = argument.is_quoted or command.name in ("list", "string") or command.name.endswith("_properties")
    if is_positional and not is_list_item:
        return Rewrite.from_edit(DeadCodeEdit(argument.start, argument.end, b'""'))
    return Rewrite.from_edit(delete_argument(source, argument.start, argument.end))


def _retire_variable_name(usage: FlagUsage, command: Command, index: int, value: bool) -> Outcome:
    source, argument = usage.source, command.arguments[index]
    deletion = Rewrite.from_edit(delete_statements(source, command.start, command.end))
    if index == 0 and (command.name in ("set", "unset") or is_option_declaration(command)):
        return _find_assignment_conflict(usage, command, value) or deletion
    if is_check_result(command, index):
        return deletion
    if command.name == "set_property" and command.arguments[0].text == b"CACHE":
        return RetirementConflict.SET_TO_OTHER_VALUE if usage.opaque_reason else deletion
    if command.name == "mark_as_advanced":
        return Rewrite.from_edit(delete_argument(source, argument.start, argument.end))
    if command.name == "add_feature_info" and index == 1:
        return Rewrite.from_edit(TextEdit(usage.start, usage.end, format_cmake_value(value)))
    is_label = command.name in ("message", "add_feature_info") or (usage.has_description and argument.is_quoted)
    return None if is_label else RetirementConflict.NAME_PASSED_TO_COMMAND


def _find_assignment_conflict(usage: FlagUsage, command: Command, value: bool) -> RetirementConflict | None:
    """Return the reason that `command`, which sets the flag, cannot be deleted, or None."""
    if not may_override(command, value):
        return None
    if command.name != "set" or not usage.literal_ranges:
        return RetirementConflict.SET_TO_OTHER_VALUE
    if not find_enclosing_branch(usage.source, usage.start).block:
        # An unconditional constant declares the flag, unless an option does.
        return None
    is_forced_on = not value and command.arguments[-1].text == b"FORCE"
    return RetirementConflict.FORCED_ON if is_forced_on else RetirementConflict.SET_TO_OTHER_VALUE

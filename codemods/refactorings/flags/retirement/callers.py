"""The deletion of the arguments that set a retired flag in scripts, CI files, presets and documented commands."""

import re

from codemods.base.edits import DeadCodeEdit, TextEdit
from codemods.base.enums import Language, LexicalContext
from codemods.changes.conflict_kinds.flags import RetirementConflict
from codemods.refactorings.flags.retirement.layout import delete_argument, find_preceding_continuation
from codemods.refactorings.flags.retirement.model import Outcome, Rewrite
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.usages import BOOLEAN_LITERAL, FlagUsage
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_OPTION_PREFIX = re.compile(rb"""(?<![\w/.-])(?:[-/]D[ \t]*|-D["'],\s*f?["'])\Z|(?<=:)-D\Z""")
_SUBSTITUTION = rb"(?<==)`[^`\n]*`|\$\{\{.*?\}\}|\$?\{[^{}\n]*(?:\{[^{}\n]*\}[^{}\n]*)*\}|\$\([^()\n]*\)|\$<[^\s\"]*>"
_QUOTED_VALUE = rb"""(?P<quote>\\?["'])(?:%s|[\w$%%@.-])++(?P=quote)""" % _SUBSTITUTION
_OPTION_VALUE = rb"(?:(?::[A-Za-z]+)?=(?:%s|(?:%s|[\w$%%@.-])*))?" % (_QUOTED_VALUE, _SUBSTITUTION)
_OPTION_TERMINATOR = re.compile(rb"""[\s"'`;,)\]&|<>\\]|\Z""")
_JSON_MEMBER_VALUE = rb'"\s*:\s*(?:\{[^{}]*\}|"[^"]*"|\w+)'
_COMMAND_PREFIX = re.compile(rb"\bcmake\s[^`]*\Z|^\s*(?:-\S+\s+)*-D\s*\Z")
_ALTERNATIVE_VALUES = re.compile(rb"(?:[|/]%s)+" % BOOLEAN_LITERAL)
_YAML_KEY = re.compile(rb"[\s-]*[\w-]+:\s+")
_APPEND_CALL = re.compile(rb"[ \t]*[\w.]+\.append\(")
_FOLLOWING_COMMA = re.compile(rb"\s*,")
_CLOSING_BRACKET = re.compile(rb"\s*[\]}]")
_BAZEL_PATH = re.compile(r"(?:\bBUILD|\.bazel|\.bzl)\Z")
_BAZEL_ATTRIBUTE = re.compile(rb'(?<![\w"])(\w++)\s*=\s*[\[{"A-Za-z_]')
_MAX_ATTRIBUTE_BYTES = 2000
_MAX_SEPARATOR_BYTES = 500


def find_option_range(usage: FlagUsage) -> tuple[int, int] | None:
    """Return the range of `-DFLAG` or `-DFLAG=value`, or None if `usage` is not the name in such an option."""
    prefix, value = _OPTION_PREFIX.search(usage.line_prefix), usage.match_following(_OPTION_VALUE)
    return (usage.start - len(prefix[0]), value.end()) if prefix and value else None


def find_bazel_definition_range(usage: FlagUsage) -> tuple[int, int] | None:
    """Return the range of `"FLAG"` or `"FLAG=1"` if it is an item of a Bazel rule's `defines`, or None."""
    source, start = usage.source, usage.start - len(b'"')
    if not (_BAZEL_PATH.search(source.path) and usage.is_preceded_by(b'"')):
        return None
    item = usage.match_following(rb'(?:=\w+)?"(?=\s*[,\]])')
    attributes = _BAZEL_ATTRIBUTE.findall(source.content, max(0, start - _MAX_ATTRIBUTE_BYTES), start)
    return (start, item.end()) if item and attributes and attributes[-1].endswith(b"defines") else None


def retire_script_usage(usage: FlagUsage) -> Outcome:
    """Return the outcome for `usage` in a file that is neither CMake nor C++."""
    source = usage.source
    if definition_range := find_bazel_definition_range(usage):
        return Rewrite.from_edit(_delete_list_item(source, *definition_range))
    option_range = find_option_range(usage)
    if not option_range:
        return _retire_preset_variable(usage)
    is_prose = is_documentation_file(source) and not _COMMAND_PREFIX.search(usage.line_prefix)
    if is_prose or _is_in_comment(usage):
        return None
    start, end = option_range
    if is_documentation_file(source):
        start, end = _extend_to_synopsis(source, start, end)
    if not _OPTION_TERMINATOR.match(source.content, end):
        return None if is_documentation_file(source) else RetirementConflict.INSEPARABLE_ARGUMENT
    opening_quote = source.content[start - 1 : start]
    if opening_quote in (b'"', b"'") and source.content[end : end + 1] in (b'"', b"'"):
        return _delete_quoted_option(source, start - 1, end + 1)
    if source.language is Language.PYTHON and re.search(rb"(?:=|%\w?|\{\d*\})\Z", source.content[start:end]):
        # The value is concatenated or is a positional format argument.
        return RetirementConflict.INSEPARABLE_ARGUMENT
    return Rewrite.from_edit(_delete_unquoted_option(source, start, end))


def delete_option_text(source: SourceFile, start: int, end: int) -> TextEdit:
    """Return the deletion of the option from `start` to `end` in a list that spaces or semicolons separate."""
    content = source.content
    if source.language is Language.CMAKE:
        if content.startswith(b";", end):
            return DeadCodeEdit(start, end + 1, b"")
        if content.endswith(b";", 0, start):
            return DeadCodeEdit(start - 1, end, b"")
    return delete_argument(source, start, end)


def absorb_dangling_separator(source: SourceFile, edit: TextEdit) -> TextEdit:
    """Return `edit`, extended by the comma or line continuation before it if it deletes the final items of a list."""
    if edit.replacement:
        return edit
    deleted_text = source.content[edit.start : edit.end]
    leaves_empty_line = source.content[edit.end : edit.end + 1] in b"\r\n" and not deleted_text.endswith(b"\n")
    continuation_start = find_preceding_continuation(source, edit.start)
    if continuation_start is not None and leaves_empty_line:
        return DeadCodeEdit(continuation_start, edit.end, b"")
    if _CLOSING_BRACKET.match(source.content, edit.end) and not deleted_text.rstrip().endswith(b","):
        return _delete_with_preceding_comma(source, edit.start, edit.end) or edit
    return edit


def _delete_with_preceding_comma(source: SourceFile, start: int, end: int) -> TextEdit | None:
    preceding_text = _get_preceding_code(source, start)
    if not preceding_text.endswith(b","):
        return None
    return DeadCodeEdit(max(0, start - _MAX_SEPARATOR_BYTES) + len(preceding_text) - len(b","), end, b"")


def _extend_to_synopsis(source: SourceFile, start: int, end: int) -> tuple[int, int]:
    """Return the range of an option with its alternative values and its brackets, as in `[-DFLAG=ON|OFF]`."""
    if alternatives := _ALTERNATIVE_VALUES.match(source.content, end):
        end = alternatives.end()
    is_bracketed = source.content.endswith(b" [", 0, start) and source.content.startswith(b"]", end)
    return (start - 1, end + 1) if is_bracketed else (start, end)


def _is_in_comment(usage: FlagUsage) -> bool:
    if usage.source.language is Language.PYTHON:
        return usage.source.get_lexical_context(usage.start) is not LexicalContext.STRINGS
    return bool(re.search(rb"(?:^|\s)(?:#|//)", usage.line_prefix))


def _retire_preset_variable(usage: FlagUsage) -> Outcome:
    is_json_key = usage.source.path.endswith(".json") and usage.is_preceded_by(b'"')
    is_cache_variable = is_json_key and usage.opaque_reason is not OpaqueReason.ENVIRONMENT_VARIABLE
    if is_cache_variable and (value := usage.match_following(_JSON_MEMBER_VALUE)):
        return Rewrite.from_edit(_delete_list_item(usage.source, usage.start - 1, value.end()))
    return None


def _delete_unquoted_option(source: SourceFile, start: int, end: int) -> TextEdit:
    if source.path.endswith((".yml", ".yaml")):
        line_start, line_end = source.get_line_range(start)
        prefix, suffix = source.content[line_start:start], source.content[end:line_end].strip()
        if prefix.strip() == b"-" and not suffix:
            return delete_argument(source, line_start + prefix.index(b"-"), end)
        if _YAML_KEY.fullmatch(prefix) and not suffix:
            return DeadCodeEdit(start, end, b'""')
        if prefix.rstrip().endswith((b"[", b",")) and suffix.startswith((b",", b"]")):
            return _delete_list_item(source, start, end)
    return delete_option_text(source, start, end)


def _delete_quoted_option(source: SourceFile, start: int, end: int) -> Outcome:
    """Return the outcome for a string, from `start` to `end` with its quotes, that is exactly one option."""
    content = source.content
    is_python = source.language is Language.PYTHON
    if is_python and content.endswith(b"f", 0, start):
        start -= 1
    preceding_text = _get_preceding_code(source, start)
    following_text = (source.masked_code[end : end + _MAX_SEPARATOR_BYTES]).lstrip()
    is_list_item = preceding_text.endswith((b"[", b",")) and following_text.startswith((b",", b"]", b")"))
    if is_list_item or (preceding_text.endswith(b"(") and following_text.startswith(b",")):
        return Rewrite.from_edit(_delete_list_item(source, start, end))
    if is_python:
        return _delete_append_statement(source, start, end) or RetirementConflict.INSEPARABLE_ARGUMENT
    if preceding_text.endswith((b"=", b":")):
        if source.path.endswith("meson.build"):
            # Meson would pass an empty string to the compiler.
            return Rewrite.from_edit(DeadCodeEdit(start, end, b"[]"))
        return Rewrite.from_edit(DeadCodeEdit(start + 1, end - 1, b""))
    return Rewrite.from_edit(_delete_unquoted_option(source, start, end))


def _delete_list_item(source: SourceFile, start: int, end: int) -> TextEdit:
    """Return the deletion of an item of a comma-separated list, with one comma."""
    if comma := _FOLLOWING_COMMA.match(source.content, end):
        return delete_argument(source, start, comma.end())
    return _delete_with_preceding_comma(source, start, end) or delete_argument(source, start, end)


def _delete_append_statement(source: SourceFile, start: int, end: int) -> Rewrite | None:
    """Return the deletion of the Python statement `arguments.append("-DFLAG=ON")`, or None for other code."""
    line_start, line_end = source.get_line_range(start)
    is_first_argument = _APPEND_CALL.fullmatch(source.content, line_start, start)
    ends_statement = source.masked_code[end:line_end].strip() == b")"
    if not (is_first_argument and ends_statement):
        return None
    indentation = source.get_indentation(start)
    starts_suite = _get_preceding_code(source, line_start).endswith(b":")
    has_next_statement = re.compile(rb"\s*\n%s\S" % indentation).match(source.masked_code, line_end)
    if starts_suite and not has_next_statement:
        return Rewrite.from_edit(DeadCodeEdit(line_start + len(indentation), end + len(b")"), b"pass"))
    return Rewrite.from_edit(DeadCodeEdit(line_start, min(line_end + 1, len(source.content)), b""))


def _get_preceding_code(source: SourceFile, offset: int) -> bytes:
    return source.masked_code[max(0, offset - _MAX_SEPARATOR_BYTES) : offset].rstrip()

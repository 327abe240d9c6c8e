"""Usages of a flag in command lines, presets, scripts and documentation."""

import re
from dataclasses import replace

from codemods.base.enums import Language, LexicalContext
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.usages import BOOLEAN_LITERAL, FlagUsage
from codemods.syntax.reference_roles import is_documentation_file

_MAX_DOCSTRING_PREFIX_BYTES = 200
_MAX_PARENT_KEY_DISTANCE = 4000

_DEFINE_OPTION = rb"""[-/]D(?:\s*["']?|["'],\s*f?["'])\Z"""
_OPTION_VALUE = rb"""(?::[A-Za-z]+)?=(?:\\?["'])?(%s)?""" % BOOLEAN_LITERAL
_DOCUMENTED_VALUE = rb"(?::BOOL)? ?:?= ?(%s)(?![/|])" % BOOLEAN_LITERAL
_MAPPING_VALUE = rb"""["']?\]?\s*[:=]\s*(?:\{[^{}]*?["']value["']\s*:\s*)?["']?(%s)""" % BOOLEAN_LITERAL
_COMPILER_COMMAND = (
    rb"\b(?:C|CXX|CPP|CUDA|NVCC)_?FLAGS|(?<![\w.-])(?:gcc|g\+\+|clang(?:\+\+)?|cc|c\+\+|nvcc)\s|compile_args|copts"
)
_COMMENT_OPENER = rb"(?:^|\s)(?:#|//)|^\s*(?i:rem\s|::)"
_ENVIRONMENT_ACCESS = rb"(?:\$[{(]?|%|\$env:|\benv\.)\Z|(?i:environ|getenv|\benv\b|\bexport\b)"
_ENVIRONMENT_KEY = rb"""(?:^|[\s"'])(?:env|environment|variables)["']?:"""
_MESSAGE_OPENER = rb"""\b(?:echo|printf)\s|^[\s-]*["']?(?:name|description|displayName)["']?:"""


def classify_command_line_usage(usage: FlagUsage) -> FlagUsage | None:
    """Return the classification of `-DFLAG=value`, or None if `usage` is not in such an option."""
    line_prefix = usage.line_prefix
    if not re.search(_DEFINE_OPTION, line_prefix):
        return None
    value = usage.match_following(_OPTION_VALUE)
    is_compiler_command = re.search(_COMPILER_COMMAND, line_prefix) and b"cmake " not in line_prefix
    if not value or (value[1] in (b"0", b"1") and is_compiler_command):
        return replace(usage, opaque_reason=OpaqueReason.EXTERNAL_DEFINITION)
    has_alternatives = re.compile(rb"[/|]\w").match(usage.source.content, value.end())
    if not value[1] or has_alternatives:
        return replace(usage, opaque_reason=OpaqueReason.COMPUTED_VALUE)
    return replace(usage, literal_ranges=(value.span(1),))


def classify_documentation_usage(usage: FlagUsage) -> FlagUsage:
    """Return the classification of `usage` in text that is not executed, and is therefore never opaque."""
    if option_usage := classify_command_line_usage(usage):
        return replace(usage, has_description=True) if option_usage.opaque_reason else option_usage
    value = usage.match_following(_DOCUMENTED_VALUE)
    return replace(usage, has_description=True, literal_ranges=(value.span(1),) if value else ())


def classify_script_usage(usage: FlagUsage) -> FlagUsage:
    """Return the classification of `usage` in a file that is neither C++ nor CMake."""
    line_prefix = usage.line_prefix
    if _is_in_documentation(usage, line_prefix):
        return classify_documentation_usage(usage)
    if option_usage := classify_command_line_usage(usage):
        return option_usage
    if re.search(_ENVIRONMENT_ACCESS, line_prefix) or _is_in_environment_mapping(usage):
        return replace(usage, opaque_reason=OpaqueReason.ENVIRONMENT_VARIABLE)
    if _may_be_mapping_key(usage) and (value := usage.match_following(_MAPPING_VALUE)):
        return replace(usage, literal_ranges=(value.span(1),))
    if _is_in_message(usage, line_prefix):
        return classify_documentation_usage(usage)
    if usage.source.language is Language.OTHER and usage.match_following(rb"\s*[:?+]?="):
        return replace(usage, opaque_reason=OpaqueReason.ENVIRONMENT_VARIABLE)
    return replace(usage, opaque_reason=OpaqueReason.UNKNOWN_SCRIPT_USAGE)


def _is_in_documentation(usage: FlagUsage, line_prefix: bytes) -> bool:
    source = usage.source
    if is_documentation_file(source):
        return True
    if source.language is Language.OTHER:
        return bool(re.search(_COMMENT_OPENER, line_prefix))
    return source.get_lexical_context(usage.start) is LexicalContext.COMMENTS or _is_in_docstring(usage)


def _is_in_docstring(usage: FlagUsage) -> bool:
    source = usage.source
    string_range = source.find_non_code_range(usage.start)
    if not string_range:
        return False
    start, _, _ = string_range
    if not source.content.startswith((b'"""', b"'''"), start):
        return False
    preceding_code = source.masked_code[max(0, start - _MAX_DOCSTRING_PREFIX_BYTES) : start].rstrip(b"rR").rstrip()
    return not preceding_code or preceding_code.endswith(b":")


def _may_be_mapping_key(usage: FlagUsage) -> bool:
    source = usage.source
    if source.language is Language.PYTHON:
        return usage.is_preceded_by(b'"', b"'")
    if source.path.endswith((".json", ".yml", ".yaml")):
        # In YAML, `FLAG=1` is a shell command.
        return not usage.match_following(b"=")
    return source.path.endswith(".toml")


def _is_in_environment_mapping(usage: FlagUsage) -> bool:
    """Return whether the parent key, in YAML or JSON, introduces environment variables."""
    source = usage.source
    if source.language is not Language.OTHER:
        return False
    line_start, _ = source.get_line_range(usage.start)
    indent_width = len(source.get_indentation(usage.start))
    for line in reversed(source.content[max(0, line_start - _MAX_PARENT_KEY_DISTANCE) : line_start].split(b"\n")):
        if line.strip() and len(line) - len(line.lstrip()) < indent_width:
            return bool(re.search(_ENVIRONMENT_KEY, line))
    return False


def _is_in_message(usage: FlagUsage, line_prefix: bytes) -> bool:
    source = usage.source
    if source.language is not Language.PYTHON:
        return bool(re.search(_MESSAGE_OPENER, line_prefix))
    string_range = source.find_non_code_range(usage.start)
    if not string_range:
        return False
    start, end, _ = string_range
    return b" " in source.content[start:end] and not usage.match_following(b"=")

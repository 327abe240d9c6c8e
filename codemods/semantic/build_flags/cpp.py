"""Usages of a flag in C and C++: directives, and the comments that follow them."""

import re
from dataclasses import replace

from codemods.base.enums import LexicalContext
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.scripts import classify_documentation_usage
from codemods.semantic.build_flags.usages import (
    MACRO_LITERALS,
    PRESENCE_DIRECTIVES,
    FlagUsage,
    FlagUsageKind,
    MacroDefinitionSite,
)
from codemods.syntax.boolean_expression import PREPROCESSOR, OperandRole, parse_condition
from codemods.syntax.conditionals import (
    Statement,
    find_preceding_statement,
    list_following_statements,
    parse_statement_condition,
)

_NO_DIRECTIVE = Statement(0, 0, "", (0, 0))
_OPAQUE_REASON_BY_ROLE = {
    OperandRole.VALUE: OpaqueReason.NUMERIC_VALUE,
    OperandRole.UNPARSABLE: OpaqueReason.UNPARSABLE_CONDITION,
}
_MACRO_VALUE = re.compile(rb"[\s(]*(.*?)[\s)]*\Z", re.DOTALL)
_TRAILING_COMMENT = re.compile(
    rb"/[/*]+\s*(?:#\s*)?(?:(?P<keyword>if|elif|ifdef|ifndef|not|NOT)\s+)?(?P<condition>.*?)\s*(?:\*+/)?\Z", re.DOTALL
)


def classify_cpp_usage(usage: FlagUsage) -> FlagUsage:
    """Return the classification of `usage` in a C or C++ file."""
    source = usage.source
    directive = find_preceding_statement(source, usage.start) or _NO_DIRECTIVE
    context = source.get_lexical_context(usage.start)
    follows_branch_end = directive.keyword in ("else", "endif") and (
        source.content.find(b"\n", directive.end, usage.start) < 0
    )
    if context is LexicalContext.COMMENTS and follows_branch_end:
        return _classify_trailing_comment(usage)
    if usage.is_preceded_by(b"@") and directive.keyword.endswith("define"):
        defines_same_name = source.content.startswith(usage.name, directive.argument_range[0])
        reason = None if defines_same_name else OpaqueReason.FORWARDED_UNDER_OTHER_NAME
        return replace(usage, kind=FlagUsageKind.READ_VARIABLE, opaque_reason=reason)
    if context is LexicalContext.STRINGS and re.search(rb"getenv\w*\s*\(", usage.line_prefix):
        return replace(usage, opaque_reason=OpaqueReason.ENVIRONMENT_VARIABLE)
    if context is not LexicalContext.CODE:
        return classify_documentation_usage(usage)
    if usage.start >= directive.end:
        return replace(usage, opaque_reason=OpaqueReason.NUMERIC_VALUE)
    return _classify_directive(usage, directive)


def _classify_directive(usage: FlagUsage, directive: Statement) -> FlagUsage:
    is_first_argument = usage.start == directive.argument_range[0]
    match directive.keyword:
        case "error" | "warning" | "pragma":
            return classify_documentation_usage(usage)
        case keyword if keyword in PRESENCE_DIRECTIVES:
            return _classify_presence_test(usage, directive)
        case "if" | "elif":
            return _classify_condition(usage, directive)
        case "else" | "endif":
            return usage
        case "cmakedefine" | "cmakedefine01" if is_first_argument:
            return _classify_template_definition(_attach_macro_value(usage, directive))
        case "define" | "undef" if is_first_argument:
            return _classify_definition(_attach_macro_value(usage, directive), directive)
    return replace(usage, opaque_reason=OpaqueReason.NUMERIC_VALUE)


def _encloses_default_value(usage: FlagUsage, directive: Statement) -> bool:
    """Return whether the directives after `directive` are a definition of the flag as 0 or 1, and `#endif`."""
    following = list_following_statements(usage.source, directive.start, count=2)
    if [statement.keyword for statement in following] not in (["define", "endif"], ["cmakedefine01", "endif"]):
        return False
    arguments = usage.source.masked_code[slice(*following[0].argument_range)]
    if following[0].keyword == "cmakedefine01":
        return arguments == usage.name
    return bool(re.fullmatch(rb"%s\s+\(?(?:%s)\)?" % (usage.name, b"|".join(MACRO_LITERALS)), arguments))


def _classify_presence_test(usage: FlagUsage, directive: Statement) -> FlagUsage:
    is_guard = directive.keyword == "ifndef" and _encloses_default_value(usage, directive)
    kind = FlagUsageKind.GUARD_DEFAULT if is_guard else FlagUsageKind.TEST_PRESENCE
    return replace(usage, kind=kind, presence_keyword_range=directive.find_keyword_range(usage.source))


def _classify_condition(usage: FlagUsage, directive: Statement) -> FlagUsage:
    condition = parse_statement_condition(usage.source, directive)
    role = condition.classify_operand(usage.start)
    token_texts = [token.text for token in condition.tokens if token.text not in (b"(", b")")]
    if token_texts == [b"!", b"defined", usage.name] and _encloses_default_value(usage, directive):
        kind = FlagUsageKind.GUARD_DEFAULT
    elif role is OperandRole.MACRO_PRESENCE:
        kind = FlagUsageKind.TEST_PRESENCE
    else:
        kind = FlagUsageKind.TEST_TRUTH
    return replace(usage, kind=kind, condition=condition, opaque_reason=_OPAQUE_REASON_BY_ROLE.get(role))


def _attach_macro_value(usage: FlagUsage, directive: Statement) -> FlagUsage:
    value = _MACRO_VALUE.match(usage.source.masked_code, usage.end, directive.end)
    return replace(usage, macro_value_range=value.span(1)) if value and value[1] else usage


def _classify_template_definition(usage: FlagUsage) -> FlagUsage:
    has_known_value = usage.macro_value in (b"", b"1", b"@%s@" % usage.name, b"${%s}" % usage.name)
    reason = None if has_known_value else OpaqueReason.COMPUTED_VALUE
    return replace(usage, kind=FlagUsageKind.DEFINE_CONDITIONALLY, opaque_reason=reason)


def _classify_definition(usage: FlagUsage, directive: Statement) -> FlagUsage:
    prefix = usage.source.content[directive.start : usage.start]
    has_known_value = usage.macro_value in (b"", *MACRO_LITERALS, b"@%s@" % usage.name)
    is_function_like = usage.match_following(rb"\(")
    return replace(
        usage,
        kind=FlagUsageKind.DEFINE if directive.keyword == "define" else FlagUsageKind.UNDEFINE,
        definition=MacroDefinitionSite(directive, b"", (usage.start, directive.end), 1, prefix, b""),
        opaque_reason=None if has_known_value and not is_function_like else OpaqueReason.COMPUTED_VALUE,
    )


def _classify_trailing_comment(usage: FlagUsage) -> FlagUsage:
    """Classify the comment after `#else` or `#endif`. The name alone is a label, and implies no value."""
    content = usage.source.content
    start, end, _ = usage.source.find_non_code_range(usage.start) or (0, 0, None)
    comment = _TRAILING_COMMENT.match(content, start, end)
    if not comment:
        return usage
    if comment["condition"] == usage.name:
        keyword = (comment["keyword"] or b"").decode().lower()
        if not keyword:
            return usage
        if keyword in PRESENCE_DIRECTIVES:
            return replace(usage, presence_keyword_range=comment.span("keyword"))
        if keyword == "not":
            return replace(usage, negation_word_range=(comment.start("keyword"), comment.start("condition")))
    condition = parse_condition(content, comment.span("condition"), PREPROCESSOR)
    if condition.classify_operand(usage.start) in (OperandRole.MACRO_PRESENCE, OperandRole.TRUTH):
        return replace(usage, condition=condition)
    return classify_documentation_usage(usage)

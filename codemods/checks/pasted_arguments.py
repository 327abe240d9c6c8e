"""The macro arguments that can be renamed together with the name that token pasting produces from them."""

import re
from collections.abc import Iterator, Sequence

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.changes.occurrences import FileResult, Occurrence
from codemods.checks.context import CheckContext
from codemods.checks.pasted_identifiers import PastedIdentifier
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.cpp.token_pasting import CALL, TokenPasteIndex
from codemods.syntax.cpp.macros import find_macro_at, parse_macro_arguments

_SINGLE_TOKEN = re.compile(rb"[\s\\]*+(\w++)[\s\\]*+")


def iter_renamable_arguments(
    identifiers: Sequence[PastedIdentifier], paste_index: TokenPasteIndex, context: CheckContext
) -> Iterator[FileResult]:
    """Yield an occurrence for each argument whose only effect is to produce one of `identifiers`.

    Only a [names] rule qualifies, because it applies to its identifier whatever that denotes.
    """
    if not identifiers:
        return
    rules = (occurrence.rule for _, occurrences in context.active_results for occurrence in occurrences)
    rules_by_name = {encode(rule.old): rule for rule in rules if rule.kind is RuleKind.NAMES and rule.new}
    for identifier in identifiers:
        rule = rules_by_name.get(identifier.name)
        if rule and not any(operand.rename_key for operand in identifier.operands):
            result = _rename_argument(identifier, rule, paste_index, context)
            if result:
                yield result


def _rename_argument(
    identifier: PastedIdentifier, rule: Rule, paste_index: TokenPasteIndex, context: CheckContext
) -> FileResult | None:
    """Return the occurrence that makes the call of `identifier` produce `rule.new`, if it has no other effect."""
    expression = identifier.expression
    new_argument = expression.find_argument(encode(rule.new or ""))
    source = context.database.project.get_file(identifier.call_location.path)
    call = CALL.match(source.content, identifier.call_offset) if source else None
    if not (new_argument and source and call):
        return None
    [parameter_index] = (token.parameter_index for token in expression.tokens if not token.text)
    argument_ranges = parse_macro_arguments(source.content, call.end() - 1)
    if parameter_index >= len(argument_ranges) or not paste_index.is_only_pasted(call[1], parameter_index, expression):
        return None
    argument = _SINGLE_TOKEN.fullmatch(source.content, *argument_ranges[parameter_index])
    enclosing_macro = find_macro_at(source, call.start())
    is_captured = enclosing_macro is not None and new_argument in enclosing_macro.parameters
    # Without the `#define`, the call may be one of a function or of a dependency's macro.
    is_macro_visible = context.database.get_model(IncludeGraph).includes_file(source.path, expression.path)
    if argument is None or is_captured or not is_macro_visible:
        return None
    start, end = argument.span(1)
    edits = (TextEdit(start, end, new_argument),)
    return FileResult(source, [Occurrence(start, end, rule, decode(argument[1]), decode(new_argument), edits)])

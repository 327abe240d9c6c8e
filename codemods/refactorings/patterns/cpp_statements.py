"""How the statements of a C++ replacement fit in the position of a match without changing the control flow."""

import re
from collections.abc import Sequence

from codemods.refactorings.patterns.cpp_template import ParsedTemplate
from codemods.refactorings.patterns.terms import StatementFit
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.cpp.name_heuristics import is_control_macro
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.source_file import SourceFile

_ELSE = re.compile(rb"[\s\\]*+else\b")
_NEEDS_LINE_BREAKS = re.compile(rb"//|#|\n\s")
_DEFAULT_INDENTATION = b"  "


def get_line_break(source: SourceFile, offset: int, *, is_in_macro: bool) -> bytes:
    """Return the text that starts a line with the indentation of the line at `offset`."""
    indentation = source.get_indentation(offset)
    if not is_in_macro:
        return source.newline + indentation
    is_on_define_line = source.content.startswith(b"#", source.get_line_range(offset)[0] + len(indentation))
    return b" \\" + source.newline + (indentation + _DEFAULT_INDENTATION if is_on_define_line else indentation)


def fit_replacement(
    source: SourceFile, statements: Sequence[Node], template: ParsedTemplate, *, is_in_macro: bool
) -> StatementFit:
    """Return the fit of `template` in the position of `statements`."""
    first, end, code = statements[0], statements[-1].end, source.masked_code
    terminator = b";" if template.lacks_semicolon else b""
    is_single = len(template.roots) == 1 and not template.has_statement_list
    if is_in_macro and not code.endswith((b";", b"}"), 0, end):
        # The macro's caller adds the semicolon, and may be the body of an `if`.
        return StatementFit(first.start, end, b"do { ", terminator + b" } while (0)")
    if is_in_macro and not is_single and _is_whole_macro_body(first):
        return StatementFit(first.start, end, b"{ ", terminator + b" }")
    takes_else = _has_open_if(template.roots[-1], template.code) and bool(_ELSE.match(code, end))
    if (takes_else or not is_single) and _is_controlled(first):
        fit = _fit_in_braces(source, first, is_in_macro=is_in_macro)
        return fit._replace(suffix=terminator + fit.suffix)
    line_break = b" " if _fits_on_shared_line(source, first.start, template) else None
    return StatementFit(first.start, end, suffix=terminator, line_break=line_break)


def _fits_on_shared_line(source: SourceFile, start: int, template: ParsedTemplate) -> bool:
    """Return whether the statement at `start` follows a `{` on its line, and `template` needs no line break."""
    preceding_code = source.masked_code[source.get_line_range(start)[0] : start]
    template_text = template.roots[0].enclosing_block.tree.source.content
    return b"{" in preceding_code and not _NEEDS_LINE_BREAKS.search(template_text)


def _is_controlled(statement: Node) -> bool:
    """Return whether `statement` is the body of a control statement, or of a macro such as `FOREACH(x)`."""
    if statement.parent_kind is NodeKind.CONTROL:
        return True
    block = statement.enclosing_block
    head_end = find_previous_token_end(block.tree.code, statement.start)
    if not block.tree.code.endswith(b")", 0, head_end):
        return False
    arguments = block.tree.find_node(head_end - 1, block)
    call = arguments.parent
    if call is None or call.parent_kind is not NodeKind.MACRO_STATEMENT:
        return False
    return is_control_macro(call.children[0].children[-1].text.upper())


def _is_whole_macro_body(statement: Node) -> bool:
    block = statement.parent
    return isinstance(block, BlockNode) and block.is_root and list(block.tree.iter_statements(block)) == [statement]


def _has_open_if(statement: Node, code: bytes) -> bool:
    """Return whether an `else` after `statement` would belong to an `if` in it."""
    while statement.kind is NodeKind.CONTROL and statement.text != "do" and statement.children:
        last = statement.children[-1]
        has_else = code.endswith(b"else", 0, find_previous_token_end(code, last.start))
        if statement.text == "if" and not has_else:
            return True
        statement = last
    return False


def _fit_in_braces(source: SourceFile, statement: Node, *, is_in_macro: bool) -> StatementFit:
    """Return the fit that replaces `statement`, the body of a control statement, with a compound statement."""
    head_end = find_previous_token_end(source.masked_code, statement.start)
    gap = source.masked_code[head_end : statement.start]
    head = statement.parent if statement.parent and statement.parent.kind is NodeKind.CONTROL else statement
    head_start = min(head.start, head_end - 1)
    outer_break = get_line_break(source, head_start if b"\n" in gap else statement.start, is_in_macro=is_in_macro)
    if b"\n" in gap:
        inner_break = get_line_break(source, statement.start, is_in_macro=is_in_macro)
    else:
        inner_break = outer_break + _infer_indentation_step(source, head)
    has_comments = source.lf_content[head_end : statement.start] != gap
    start, opening = (statement.start, b"{") if has_comments else (head_end, b" {")
    return StatementFit(start, statement.end, opening + inner_break, outer_break + b"}", inner_break)


def _infer_indentation_step(source: SourceFile, node: Node) -> bytes:
    """Return what the line of `node` adds to the indentation of the line that opens its block."""
    outer_indentation = source.get_indentation(node.enclosing_block.start)
    return source.get_indentation(node.start).removeprefix(outer_indentation) or _DEFAULT_INDENTATION


def fit_deletion(statements: Sequence[Node]) -> StatementFit:
    """Return the fit that deletes `statements`. The body of a control statement becomes an empty block."""
    is_in_block = isinstance(statements[0].parent, BlockNode) and not _is_controlled(statements[0])
    return StatementFit(statements[0].start, statements[-1].end, b"" if is_in_block else b"{}")

"""The edits that give a path expression another value, in the style in which it is written."""

import ast
import re
from itertools import pairwise

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.semantic.python.path_expressions import RESOURCE_FUNCTIONS, PathExpression, is_pathlib_ascent
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.syntax_tree import SyntaxTree

_PLAIN_STRING = re.compile(rb"""[rRuU]?(["'])[^"'\\\n]*\1""")


def create_ascent_edits(tree: SyntaxTree, ascent: PathExpression, relative_path: str) -> list[TextEdit] | None:
    """Return the edits after which `ascent` denotes `relative_path` from its operand, or None if there are none."""
    components = [component for component in relative_path.split("/") if component != "."]
    level_count = components.count("..")
    (start, end), (operand_start, operand_end) = tree.get_range(ascent.node), tree.get_range(ascent.operand)
    quote = _select_quote(tree, start)
    names = ", ".join(f"{quote}{name}{quote}" for name in components[level_count:])
    if is_pathlib_ascent(ascent.node):
        is_indexed = isinstance(ascent.node, ast.Subscript) and level_count > 0
        suffix = f".parents[{level_count - 1}]" if is_indexed else ".parent" * level_count
        if names:
            suffix += f".joinpath({names})"
        return [TextEdit(tree.content.index(b".", operand_end), end, encode(suffix))]
    function = re.match(r"([\w.]*?)(?:dirname|split)\b", decode(tree.content[start:operand_start]))
    if function is None or not (function[1] or function[0] == "dirname"):
        return None
    prefix, suffix = f"{function[1]}dirname(" * level_count, ")" * level_count
    if names and function[1]:
        prefix, suffix = f"{function[1]}join({prefix}", f"{suffix}, {names})"
    elif names:
        prefix, suffix = f"({prefix}", f"{suffix} + {quote}/{'/'.join(components[level_count:])}{quote})"
    return [TextEdit(start, operand_start, encode(prefix)), TextEdit(operand_end, end, encode(suffix))]


def create_join_edits(tree: SyntaxTree, join: PathExpression, relative_path: str) -> list[TextEdit] | None:
    """Return the edits that replace the literal components of `join` by `relative_path`, or None if there are none."""
    ranges = [tree.get_range(segment) for segment in join.segments]
    if not all(_PLAIN_STRING.fullmatch(tree.content, *text_range) for text_range in ranges):
        return None
    components = (relative_path + join.joined_text[len(join.relative_path) :]).split("/")
    values = [str(segment.value) for segment in join.segments]
    groups = _distribute_components([value.strip("/").split("/") for value in values], components)
    separator = _get_separator(join)
    if not all(groups):
        return _create_merging_edits(tree, ranges, components, separator)
    edits = []
    for (start, end), value, group in zip(ranges, values, groups, strict=True):
        quote = chr(tree.content[end - 1])
        # In `Path("a") / "b"`, the first literal is an argument and not an operand.
        is_argument = separator == " / " and tree.content.startswith(b")", end) and start == ranges[0][0]
        is_split = separator is not None and "/" not in value and not is_argument
        text = (f"{quote}{separator}{quote}" if is_split else "/").join(group)
        text_start = end - 1 - len(encode(value.lstrip("/")))
        edits.append(TextEdit(max(start, text_start), text_start + len(encode(value.strip("/"))), encode(text)))
    return edits


def _distribute_components(old_groups: list[list[str]], components: list[str]) -> list[list[str]]:
    """Split `components` into one group for each literal. The first literal that changes takes the difference."""
    surplus = len(components) - sum(map(len, old_groups))
    groups = []
    for index, old_group in enumerate(old_groups):
        length = len(old_group)
        if components[:length] != old_group or index == len(old_groups) - 1:
            new_length = max(0, length + surplus)
            surplus, length = surplus - (new_length - length), new_length
        groups.append(components[:length])
        components = components[length:]
    return groups


def _create_merging_edits(
    tree: SyntaxTree, ranges: list[tuple[int, int]], components: list[str], separator: str | None
) -> list[TextEdit] | None:
    """Return the edit that replaces all literals by fewer ones, unless it would delete a comment."""
    gaps = [tree.content[previous[1] : following[0]] for previous, following in pairwise(ranges)]
    if separator is None or any(b"#" in gap or b"(" in gap for gap in gaps):
        return None
    quote = chr(tree.content[ranges[0][1] - 1])
    literals = [f"{quote}{component}{quote}" for component in components]
    if b")" in b"".join(gaps):
        text = literals[0] + ")" + "".join(separator + literal for literal in literals[1:])
    else:
        text = separator.join(literals)
    return [TextEdit(ranges[0][0], ranges[-1][1], encode(text))]


def _get_separator(join: PathExpression) -> str | None:
    """Return the code between two literals of `join`, or None if it accepts only one."""
    if isinstance(join.node, ast.BinOp):
        return " / " if isinstance(join.node.op, ast.Div) else None
    name = get_unqualified_name(join.node.func) if isinstance(join.node, ast.Call) else ""
    return None if name in (*RESOURCE_FUNCTIONS, "abspath") else ", "


def _select_quote(tree: SyntaxTree, offset: int) -> str:
    """Return a quote character that does not end an f-string around `offset`."""
    f_strings = [node for node in tree.find_enclosing_nodes(offset) if isinstance(node, ast.JoinedStr)]
    is_double_quoted = bool(f_strings) and tree.content[tree.get_range(f_strings[0])[1] - 1] == ord('"')
    return "'" if is_double_quoted else '"'

"""Removes and inserts names in one import statement, with LibCST."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import libcst as cst

from codemods.refactorings.python.import_spec import ImportSpec
from codemods.refactorings.python.import_style import find_name_index

Trivia = cst.BaseParenthesizableWhitespace
"""Whitespace. Inside parentheses it may contain line breaks and comments."""


class FormattedImport(NamedTuple):
    text: bytes
    removed_comments: list[bytes]
    """The end-of-line comments of the removed names."""


@dataclass
class _AliasList:
    specs: list[ImportSpec]
    trivia: list[Trivia]
    """`trivia[i]` precedes `specs[i]`. The final element follows all names."""

    def insert_spec(self, spec: ImportSpec, separator: Trivia) -> None:
        """Insert `spec` in sort order if the list is sorted, and otherwise at the end."""
        index = find_name_index(self.specs, spec)
        is_appended = index == len(self.specs)
        self.specs.insert(index, spec)
        final_trivia = self.trivia[-1]
        if not is_appended:
            self.trivia.insert(index + 1, _strip_comments(separator))
        elif isinstance(final_trivia, cst.ParenthesizedWhitespace) and isinstance(
            separator, cst.ParenthesizedWhitespace
        ):
            # The comment of the previously final name remains on its line.
            self.trivia[-1:] = [final_trivia.with_changes(last_line=separator.last_line), _strip_comments(final_trivia)]
        else:
            self.trivia.insert(index, _strip_comments(separator))


def replace_import_aliases(
    text: bytes, module: str | None, replacements: Sequence[ImportSpec | None], added: Sequence[ImportSpec]
) -> FormattedImport:
    """Return the statement `text` with `module`, one of `replacements` for each name (None removes it), and `added`."""
    is_utf8 = text.decode(errors="ignore").encode() == text
    encoding = "utf-8" if is_utf8 else "latin-1"
    tree = cst.parse_module(text.decode(encoding))
    statement = cst.ensure_type(tree.body[0], cst.SimpleStatementLine).body[0]
    assert isinstance(statement, cst.Import | cst.ImportFrom) and not isinstance(statement.names, cst.ImportStar)
    has_trailing_comma = isinstance(statement.names[-1].comma, cst.Comma)

    trivia = _list_trivia(statement, statement.names)
    aliases, removed_comments = _apply_replacements(replacements, trivia)
    for spec in added:
        aliases.insert_spec(spec, _infer_separator(trivia))
    new_statement = _replace_names(statement, aliases, has_trailing_comma)
    if module is not None:
        name = module.lstrip(".")
        new_statement = new_statement.with_changes(
            relative=[cst.Dot()] * (len(module) - len(name)), module=cst.parse_expression(name) if name else None
        )
    new_text = tree.code_for_node(new_statement)
    return FormattedImport(new_text.encode(encoding), [comment.encode(encoding) for comment in removed_comments])


def _list_trivia(statement: cst.Import | cst.ImportFrom, names: Sequence[cst.ImportAlias]) -> list[Trivia]:
    """Return the trivia before each of `names`, and after the final one."""
    leading: Trivia = cst.SimpleWhitespace("")
    trailing: Trivia = cst.SimpleWhitespace("")
    if isinstance(statement, cst.ImportFrom) and statement.lpar and statement.rpar:
        leading, trailing = statement.lpar.whitespace_after, statement.rpar.whitespace_before
    return [
        leading,
        *(name.comma.whitespace_after if isinstance(name.comma, cst.Comma) else trailing for name in names),
    ]


def _infer_separator(trivia: list[Trivia]) -> Trivia:
    """Return the trivia to write between two names."""
    name_count = len(trivia) - 1
    if name_count > 1:
        return trivia[1]
    return trivia[0] if isinstance(trivia[0], cst.ParenthesizedWhitespace) else cst.SimpleWhitespace(" ")


def _apply_replacements(
    replacements: Sequence[ImportSpec | None], trivia: list[Trivia]
) -> tuple[_AliasList, list[str]]:
    """Return the remaining names, and the end-of-line comments of the removed ones."""
    aliases = _AliasList([], trivia[:1])
    removed_comments = []
    for index, (spec, following) in enumerate(zip(replacements, trivia[1:], strict=True)):
        if spec:
            aliases.specs.append(spec)
            aliases.trivia.append(following)
            continue
        if isinstance(following, cst.ParenthesizedWhitespace) and following.first_line.comment:
            removed_comments.append(following.first_line.comment.value)
        aliases.trivia[-1] = _merge_trivia(
            aliases.trivia[-1], following, is_first=not aliases.specs, is_final=index == len(replacements) - 1
        )
    return aliases, removed_comments


def _replace_names(
    statement: cst.Import | cst.ImportFrom, aliases: _AliasList, has_trailing_comma: bool
) -> cst.Import | cst.ImportFrom:
    commas: list[cst.Comma | cst.MaybeSentinel] = [cst.Comma(whitespace_after=trivia) for trivia in aliases.trivia[1:]]
    if not has_trailing_comma:
        commas[-1] = cst.MaybeSentinel.DEFAULT
    names = [_build_alias_node(spec, comma) for spec, comma in zip(aliases.specs, commas, strict=True)]
    if not (isinstance(statement, cst.ImportFrom) and statement.lpar and statement.rpar):
        return statement.with_changes(names=names)
    opening = statement.lpar.with_changes(whitespace_after=aliases.trivia[0])
    closing = (
        statement.rpar if has_trailing_comma else statement.rpar.with_changes(whitespace_before=aliases.trivia[-1])
    )
    return statement.with_changes(names=names, lpar=opening, rpar=closing)


def _build_alias_node(spec: ImportSpec, comma: cst.Comma | cst.MaybeSentinel) -> cst.ImportAlias:
    name = cst.parse_expression(spec.name)
    assert isinstance(name, cst.Name | cst.Attribute)
    return cst.ImportAlias(name, cst.AsName(cst.Name(spec.alias)) if spec.alias else None, comma)


def _strip_comments(trivia: Trivia) -> Trivia:
    if isinstance(trivia, cst.ParenthesizedWhitespace):
        return trivia.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
    return trivia


def _merge_trivia(before: Trivia, after: Trivia, *, is_first: bool, is_final: bool) -> Trivia:
    """Return the trivia that remains when the name between `before` and `after` is removed. Comment lines are kept."""
    if not isinstance(after, cst.ParenthesizedWhitespace):
        has_comments = isinstance(before, cst.ParenthesizedWhitespace) and bool(
            before.first_line.comment or before.empty_lines
        )
        return after if is_final and not has_comments else before
    if isinstance(before, cst.ParenthesizedWhitespace):
        return before.with_changes(empty_lines=(*before.empty_lines, *after.empty_lines), last_line=after.last_line)
    if is_first and not after.empty_lines:
        return before
    return after.with_changes(first_line=cst.TrailingWhitespace())

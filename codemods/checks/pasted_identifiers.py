"""The identifiers that token pasting produces from an old name, or that are one."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.changes.occurrences import Location
from codemods.project.project import Project
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.cpp.token_pasting import CALL, PasteExpression, TokenPasteIndex
from codemods.syntax.cpp.macros import find_macro_at, parse_macro_arguments
from codemods.syntax.source_file import SourceFile

_TOKEN = re.compile(rb"\w+")
_ARGUMENT_END = re.compile(rb"[\s\\]*[,)]")


class PasteOperand(NamedTuple):
    """An identifier, and its replacement unless `rename_key` is held."""

    old_text: bytes
    new_text: bytes
    rename_key: str = ""
    """Empty if no rule renames the identifier."""
    matches_subword: bool = False
    """Whether the rule also matches inside any identifier that is pasted from this one."""

    def get_final_text(self, held_keys: Collection[str]) -> bytes:
        """Return the text after the plan is applied."""
        return self.old_text if self.rename_key in held_keys else self.new_text

    @property
    def is_renamed_only_as_whole(self) -> bool:
        """Whether a rule renames this identifier, but has not searched for the identifiers that contain it."""
        return bool(self.rename_key) and not self.matches_subword


class PastedIdentifier(NamedTuple):
    operands: tuple[PasteOperand, ...]
    expression: PasteExpression
    call_location: Location
    call_text: bytes
    """The macro call, up to the end of its last pasted argument."""
    call_offset: int = 0

    @property
    def name(self) -> bytes:
        """The result of the paste before the renames."""
        return b"".join(operand.old_text for operand in self.operands)

    @property
    def is_invalid_paste(self) -> bool:
        """Whether an operand becomes a qualified name, which cannot be pasted."""
        return any(b":" in operand.new_text for operand in self.operands[1:])

    @property
    def needs_search(self) -> bool:
        """Whether `name` can occur in the repository without being among the occurrences of the rules."""
        return any(operand.is_renamed_only_as_whole for operand in self.operands)


class PasteFinder(NamedTuple):
    """Finds the macro calls in which an operand or the result of token pasting is an old name."""

    paste_index: TokenPasteIndex
    operands_by_path: Mapping[str, Mapping[int, PasteOperand]]
    """The old names in each file, by end offset."""
    operands_by_text: Mapping[bytes, PasteOperand]

    def find_in_arguments(self, source: SourceFile) -> list[PastedIdentifier]:
        """Return the results of the calls in `source` that have an old name at the end of an argument."""
        content, scanned_end = source.content, 0
        identifiers: list[PastedIdentifier] = []
        for end in sorted(self.operands_by_path[source.path]):
            if not _ARGUMENT_END.match(content, end):
                continue
            statement_start = max(scanned_end, content.rfind(b";", scanned_end, end))
            for call in CALL.finditer(content, statement_start, end):
                if expressions := self.paste_index.find_pastes(call[1]):
                    identifiers += self._expand_call(source, call, expressions)
            scanned_end = end
        return identifiers

    def search_calls(self, project: Project, *, has_renamed_literal: bool) -> list[PastedIdentifier]:
        """Return the results of the calls in which the macro body contains an old name, or the operands form one."""
        old_names = b"\n".join(
            text for text, operand in self.operands_by_text.items() if operand.is_renamed_only_as_whole
        )
        if not (old_names or has_renamed_literal):
            return []

        expressions_by_macro = self.paste_index.select_pastes(
            lambda expression: expression.can_expand_to(old_names) or self._has_old_literal(expression)
        )
        macro_names = list(expressions_by_macro)

        def expand_calls(source: SourceFile, matches: list[SearchMatch]) -> list[PastedIdentifier]:
            identifiers: list[PastedIdentifier] = []
            for pattern_index, end in matches:
                call = CALL.match(source.content, end - len(macro_names[pattern_index]))
                if call and call[1] in expressions_by_macro:
                    identifiers += self._expand_call(source, call, expressions_by_macro[call[1]])
            return identifiers

        patterns = [SearchPattern(name) for name in macro_names]
        results = project.search(patterns, project.list_paths_by_language(Language.CPP), expand_calls)
        return [identifier for identifiers in results for identifier in identifiers]

    def _has_old_literal(self, expression: PasteExpression) -> bool:
        return any(token.text and token.end in self.operands_by_path.get(token.path, ()) for token in expression.tokens)

    def _expand_call(
        self, source: SourceFile, call: re.Match[bytes], expressions: Iterable[PasteExpression]
    ) -> Iterator[PastedIdentifier]:
        """Yield the result of each of `expressions` that the renames can make inconsistent."""
        arguments = [
            list(_TOKEN.finditer(source.content, start, end))
            for start, end in parse_macro_arguments(source.content, call.end() - 1)
        ]
        for expression in expressions:
            tokens, arguments_end = _substitute_arguments(expression, source.path, arguments)
            old_operands = [self.operands_by_path.get(path, {}).get(end) for path, _, end in tokens]
            if not (any(old_operands) or b"".join([text for _, text, _ in tokens]) in self.operands_by_text):
                continue
            operands = tuple(
                operand or PasteOperand(text, text) for operand, (_, text, _) in zip(old_operands, tokens, strict=True)
            )
            call_text = source.content[call.start() : arguments_end or call.end()]
            identifier = PastedIdentifier(operands, expression, Location(source.path), call_text)
            is_affected = (
                identifier.name in self.operands_by_text or identifier.needs_search or identifier.is_invalid_paste
            )
            if is_affected and _is_expanded_at_call(source, call, identifier):
                location = Location.from_offset(source, call.start())
                yield identifier._replace(call_location=location, call_offset=call.start())


def _substitute_arguments(
    expression: PasteExpression, path: str, arguments: Sequence[Sequence[re.Match[bytes]]]
) -> tuple[list[tuple[str, bytes, int]], int | None]:
    """Return the path, text and end offset of each token that a call in `path` pastes, and its last argument's end."""
    tokens, arguments_end = [], None
    for index, token in enumerate(expression.tokens):
        if token.text:
            tokens.append((token.path, token.text, token.end))
        elif token.parameter_index < len(arguments) and (argument := arguments[token.parameter_index]):
            # Only the token of the argument that is adjacent to `##` is pasted.
            adjacent_token = argument[0] if index else argument[-1]
            arguments_end = adjacent_token.end()
            tokens.append((path, adjacent_token[0], arguments_end))
    return tokens, arguments_end


def _is_expanded_at_call(source: SourceFile, call: re.Match[bytes], identifier: PastedIdentifier) -> bool:
    """Return False for a comment or string, the macro's own definition, and a call that forwards parameters."""
    if not source.is_python_or_cpp_code(call.start()):
        return False
    macro = find_macro_at(source, call.start())
    if not macro:
        return True
    return call[1] != macro.name and all(operand.old_text not in macro.parameters for operand in identifier.operands)

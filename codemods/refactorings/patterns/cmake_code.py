"""The terms of CMake code: commands, and their arguments."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.patterns.matcher import PatternMatch
from codemods.refactorings.patterns.replacement import Piece
from codemods.refactorings.patterns.template import Template
from codemods.refactorings.patterns.terms import (
    HIGHEST_PRECEDENCE,
    LOWEST_PRECEDENCE,
    Code,
    TemplateSyntaxError,
    Term,
    TermRole,
)
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import Command, find_command_at, parse_commands

_ARGUMENTS_LABEL = "arguments"
_GROUP_LABEL = "parentheses"
_REFERENCE_LABEL = "variable reference"
_BLOCK_COMMANDS = frozenset({"if", "foreach", "while", "function", "macro", "block"})
_CONDITION_COMMANDS = frozenset({"if", "elseif", "while"})
_COMMAND_START = re.compile(rb"[A-Za-z_]\w*+[ \t]*+\(")
_VARIABLE_NAME = re.compile(rb"[\w./+${}-]++")
_VARIABLE_REFERENCE = re.compile(rb"\$\{([\w./+-]++)\}")
_PLAIN_WORD = re.compile(rb"[\w./:+=-]++")


class CMakeCode(Code):
    separator = b" "

    def list_roots(self) -> Sequence[Term]:
        """Return the commands of a template."""
        commands = parse_commands(self.source)
        offset = 0
        for command in commands:
            self._validate_blank(offset, command.start)
            if not _COMMAND_START.match(self.source.content, command.start):
                raise TemplateSyntaxError(command.start)
            offset = command.end
        self._validate_blank(offset, len(self.source.content))
        return list(map(_create_command_term, commands))

    def _validate_blank(self, start: int, end: int) -> None:
        if unparsed_text := self.source.masked_code[start:end].lstrip():
            raise TemplateSyntaxError(end - len(unparsed_text))

    def list_children(self, term: Term) -> Sequence[Term]:
        """Return the name and the argument list of a command, or the arguments of such a list."""
        command = term.node
        if term.role is TermRole.STATEMENT:
            name = Term(command.name, command.start, command.start + len(command.name), None)
            start, end = command.argument_range
            return [name, Term(_ARGUMENTS_LABEL, start, end, command.arguments, TermRole.LIST)]
        if term.role is TermRole.LIST:
            return self._group_arguments(term.node)
        return term.node or ()

    def _group_arguments(self, tokens: Sequence[Token]) -> list[Term]:
        """Return a term for each argument. The tokens in a pair of parentheses are one term, which has the others."""
        groups: list[list[Term]] = [[]]
        group_starts = []
        for token in tokens:
            if token.text == b"(":
                groups.append([])
                group_starts.append(token.start)
            elif token.text == b")":
                group = Term(_GROUP_LABEL, group_starts.pop(), token.end, groups.pop())
                groups[-1].append(group)
            else:
                groups[-1].append(self._create_argument_term(token))
        return groups[0]

    def _create_argument_term(self, token: Token) -> Term:
        """Return the term of `token`. That of `${NAME}` has the name as its child, which a metavariable can capture."""
        if reference := _VARIABLE_REFERENCE.fullmatch(token.text):
            name = Term(reference[1], token.start + reference.start(1), token.start + reference.end(1), None)
            return Term(_REFERENCE_LABEL, token.start, token.end, [name])
        return Term(self._get_label(token), token.start, token.end, None)

    def _get_label(self, token: Token) -> bytes:
        """Return the text of `token`, without quotes that cannot change its meaning, as they can in a condition."""
        command = find_command_at(self.source, token.start)
        is_in_condition = command is not None and command.name in _CONDITION_COMMANDS
        return token.value if _PLAIN_WORD.fullmatch(token.value) and not is_in_condition else token.text

    def iter_enclosing_terms(self, offset: int) -> Iterator[Term]:
        """Yield the command at `offset`."""
        if command := find_command_at(self.source, offset):
            yield _create_command_term(command)

    def iter_all_terms(self) -> Iterator[Term]:
        """Yield every command."""
        return map(_create_command_term, parse_commands(self.source))

    def iter_following_statements(self, statement: Term) -> Iterator[Term]:
        """Yield the commands after `statement`, up to the end of its block."""
        commands = parse_commands(self.source)
        depth = 1 if statement.node.name in _BLOCK_COMMANDS else 0
        for index in range(bisect_right(commands, statement.start, key=lambda command: command.start), len(commands)):
            name = commands[index].name
            is_block_end = name.startswith("end") and name.removeprefix("end") in _BLOCK_COMMANDS
            if depth == 0 and (is_block_end or name in ("else", "elseif")):
                return
            if name in _BLOCK_COMMANDS:
                depth += 1
            elif is_block_end:
                depth -= 1
            yield _create_command_term(commands[index])

    def iter_word_offsets(self, word: bytes, offsets: Iterable[int]) -> Iterable[int]:
        """Return `offsets`, where the word may have another case."""
        return offsets

    def get_precedence(self, term: Term) -> int:
        """Return the highest precedence, since an argument is one token."""
        return HIGHEST_PRECEDENCE

    def get_required_precedence(self, term: Term) -> int:
        """Return the lowest precedence."""
        return LOWEST_PRECEDENCE

    def has_side_effects(self, term: Term) -> bool:
        """Return False, since an argument only reads variables."""
        return False

    def find_statement_start(self, term: Term) -> int:
        """Return the start of `term`, which is a command."""
        return term.start

    def adapt_replacement(self, pieces: list[Piece], template: Template, match: PatternMatch) -> list[Piece] | Conflict:
        """Return `pieces`, or a conflict if a capture in `${...}` is not a variable name."""
        for variable in template.metavariables:
            if template.text.endswith(b"${", 0, variable.start):
                terms = match.captures[variable.name]
                if len(terms) != 1 or not _VARIABLE_NAME.fullmatch(self.source.content, terms[0].start, terms[0].end):
                    return create_conflict(PatternConflict.INVALID_VARIABLE_NAME)
        return pieces


def _create_command_term(command: Command) -> Term:
    return Term("command", command.start, command.end, command, TermRole.STATEMENT)

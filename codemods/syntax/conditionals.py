"""The control blocks of a CMake file, or the conditional directives of a C++ file, as a tree."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_NESTING
from codemods.syntax.boolean_expression import CMAKE, PREPROCESSOR, Condition, parse_condition
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.cpp.include_guards import find_include_guard
from codemods.syntax.cpp.lexer import REST_OF_DIRECTIVE
from codemods.syntax.source_file import SourceFile, cache_per_file

_CONDITIONAL_KEYWORDS = ("if", "ifdef", "ifndef")
_FUNCTION_KEYWORDS = ("function", "macro")
_OPENING_KEYWORDS = (*_CONDITIONAL_KEYWORDS, *_FUNCTION_KEYWORDS, "while", "foreach")
_BRANCH_KEYWORDS = ("else", "elseif", "elif", "elifdef", "elifndef")
_CLOSING_KEYWORDS = ("endif", "endwhile", "endforeach", "endfunction", "endmacro")
# The leading literal lets `re` skip to the next candidate.
_DIRECTIVE = re.compile(rb"#[ \t]*(?P<keyword>\w+)[ \t]*(?P<arguments>%s)" % REST_OF_DIRECTIVE)


class Statement(NamedTuple):
    """A CMake command or a preprocessor directive."""

    start: int
    end: int
    """A directive ends before its trailing comment."""
    keyword: str
    argument_range: tuple[int, int]

    @classmethod
    def from_command(cls, command: Command) -> "Statement":
        """Return the statement that has the name and the ranges of `command`."""
        return cls(command.start, command.end, command.name, command.argument_range)

    def find_keyword_range(self, source: SourceFile) -> tuple[int, int]:
        """Return the byte range of the keyword of this directive, which is in `source`."""
        start = source.content.index(self.keyword.encode(), self.start)
        return start, start + len(self.keyword)


@dataclass(eq=False)
class Branch:
    """The body of one branch of a block. The root, which has no header and no block, is the whole file."""

    header: Statement | None
    block: "ControlBlock | None"
    end: int
    blocks: list["ControlBlock"] = field(default_factory=list)

    @property
    def start(self) -> int:
        """The offset at which the body starts."""
        return self.header.end if self.header else 0

    def contains(self, offset: int) -> bool:
        """Return whether `offset` is in the body."""
        return self.start <= offset < self.end

    def find_branch_at(self, offset: int) -> "Branch":
        """Return the innermost branch whose body contains `offset`."""
        index = bisect_right(self.blocks, offset, key=lambda block: block.opening_statement.start) - 1
        if index >= 0:
            for branch in self.blocks[index].branches:
                if branch.contains(offset):
                    return branch.find_branch_at(offset)
        return self

    def iter_ancestors(self) -> Iterator["Branch"]:
        """Yield this branch, then each enclosing branch up to the root."""
        yield self
        if self.block:
            yield from self.block.parent.iter_ancestors()

    def iter_blocks(self) -> Iterator["ControlBlock"]:
        """Yield the blocks in the body at any depth, in source order."""
        for block in self.blocks:
            yield block
            for branch in block.branches:
                yield from branch.iter_blocks()


@dataclass(eq=False)
class ControlBlock:
    opening_statement: Statement
    parent: Branch
    branches: list[Branch] = field(default_factory=list)
    closing_statement: Statement | None = None

    @property
    def is_conditional(self) -> bool:
        """Whether the block is an `if`, and not a loop or a function."""
        return self.opening_statement.keyword in _CONDITIONAL_KEYWORDS

    @property
    def is_function(self) -> bool:
        """Whether the block defines a CMake function or macro."""
        return self.opening_statement.keyword in _FUNCTION_KEYWORDS

    @property
    def headers(self) -> list[Statement]:
        """The statement that starts each branch."""
        return [branch.header for branch in self.branches if branch.header]

    @property
    def has_else(self) -> bool:
        """Whether the final branch has no condition."""
        return self.headers[-1].keyword == "else"


@cache_per_file
def parse_statements(source: SourceFile) -> list[Statement]:
    """Return the commands or directives of `source`, in order."""
    if source.language is Language.CMAKE:
        return [Statement.from_command(command) for command in parse_commands(source)]
    code, statements = source.masked_code, []
    for directive in _DIRECTIVE.finditer(code):
        start = directive.start()
        if code[code.rfind(b"\n", 0, start) + 1 : start].strip(b" \t"):
            continue
        end = start + len(directive[0].rstrip())
        argument_range = min(directive.start("arguments"), end), end
        statements.append(Statement(start, end, directive["keyword"].decode(), argument_range))
    return statements


def parse_statement_condition(source: SourceFile, statement: Statement) -> Condition:
    """Return the arguments of `statement`, which is in `source`, as a condition."""
    conditions = source.get_analysis(_create_condition_cache)
    if statement.start not in conditions:
        dialect = CMAKE if source.language is Language.CMAKE else PREPROCESSOR
        conditions[statement.start] = parse_condition(source.content, statement.argument_range, dialect)
    return conditions[statement.start]


def _create_condition_cache(source: SourceFile) -> dict[int, Condition]:
    return {}


def find_preceding_statement(source: SourceFile, offset: int) -> Statement | None:
    """Return the nearest statement that starts at or before `offset`, or None."""
    statements = parse_statements(source)
    index = bisect_right(statements, offset, key=lambda statement: statement.start)
    return statements[index - 1] if index > 0 else None


def list_following_statements(source: SourceFile, offset: int, *, count: int) -> list[Statement]:
    """Return the first `count` statements that start after `offset`."""
    statements = parse_statements(source)
    index = bisect_right(statements, offset, key=lambda statement: statement.start)
    return statements[index : index + count]


@cache_per_file
def parse_conditional_tree(source: SourceFile) -> Branch:
    """Return the root branch of `source`. An unterminated block extends to the end of the file."""
    root = branch = Branch(None, None, len(source.content))
    depth = 0
    for statement in parse_statements(source):
        block = branch.block
        if statement.keyword in _OPENING_KEYWORDS:
            depth += 1
            if depth > MAX_NESTING:
                raise CodemodsError(
                    f"{source.path}:{source.get_line_number(statement.start)}: conditionals nest deeper than the limit "
                    f"of {MAX_NESTING}. List the file under `exclude`."
                )
            block = ControlBlock(statement, branch)
            branch.blocks.append(block)
            branch = Branch(statement, block, root.end)
            block.branches.append(branch)
        elif block and statement.keyword in _BRANCH_KEYWORDS:
            branch.end = statement.start
            branch = Branch(statement, block, root.end)
            block.branches.append(branch)
        elif block and statement.keyword in _CLOSING_KEYWORDS:
            depth -= 1
            branch.end = statement.start
            block.closing_statement = statement
            branch = block.parent
    return root


def find_enclosing_branch(source: SourceFile, offset: int) -> Branch:
    """Return the innermost branch of `source` whose body contains `offset`."""
    return parse_conditional_tree(source).find_branch_at(offset)


@cache_per_file
def find_include_guard_block(source: SourceFile) -> ControlBlock | None:
    """Return the block of the include guard if it encloses all the code of `source`, or None."""
    guard, blocks = find_include_guard(source), parse_conditional_tree(source).blocks
    if not guard or not blocks:
        return None
    block = blocks[0]
    if len(block.branches) > 1 or not block.closing_statement:
        return None
    has_trailing_code = source.masked_code[block.closing_statement.end :].strip()
    return None if has_trailing_code else block


def is_definitely_reached(source: SourceFile, branch: Branch, offsets: Iterable[int], end: int) -> bool:
    """Return whether every execution of `branch` up to `end` passes one of `offsets`.

    The body of a function and of an include guard is assumed to be executed.
    """
    inner_offsets = [offset for offset in offsets if branch.contains(offset) and offset < end]
    if not inner_offsets:
        return False
    if any(branch.find_branch_at(offset) is branch for offset in inner_offsets):
        return True
    return any(
        all(is_definitely_reached(source, inner_branch, inner_offsets, end) for inner_branch in block.branches)
        for block in branch.blocks
        if block.has_else or block.is_function or block is find_include_guard_block(source)
    )

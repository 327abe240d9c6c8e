"""The presence tests that guard the default value of a macro."""

import re
from collections.abc import Sequence

from codemods.base.enums import Language
from codemods.semantic.build_flags.usages import TRUE_MACRO_VALUES, FlagUsage, FlagUsageKind, get_definition_site
from codemods.syntax.conditionals import Branch, Statement, find_enclosing_branch, find_preceding_statement

_ABSENCE_TEST_PREFIX = re.compile(rb"(?:ifndef|!\s*defined)[\s(]+\Z")


def find_default_guards(usages: Sequence[FlagUsage]) -> set[int]:
    """Return the offsets of the presence tests among `usages`, of one file, whose branch gives the flag a default.

    Such a branch can define the flag with another value than true, or consists of one definition.
    """
    default_branches: set[tuple[int, bytes]] = set()
    for usage in usages:
        if usage.kind is FlagUsageKind.DEFINE and usage.definition and usage.source.language is Language.CPP:
            default_branches.update(
                (branch.header.start, usage.name) for branch in _list_default_branches(usage) if branch.header
            )
    if not default_branches:
        return set()
    return {
        usage.start
        for usage in usages
        if usage.kind is FlagUsageKind.TEST_PRESENCE
        if (header := find_preceding_statement(usage.source, usage.start))
        if (header.start, usage.name) in default_branches and _tests_absence(usage, header)
    }


def _list_default_branches(definition: FlagUsage) -> list[Branch]:
    """Return the branches in which `definition` may be a default value."""
    branch = find_enclosing_branch(definition.source, definition.start)
    if definition.macro_value not in TRUE_MACRO_VALUES:
        return list(branch.iter_ancestors())
    code, directive = definition.source.masked_code, get_definition_site(definition).statement
    is_whole_body = not (code[branch.start : directive.start].strip() or code[directive.end : branch.end].strip())
    return [branch] if is_whole_body and branch.block and len(branch.block.branches) == 1 else []


def _tests_absence(usage: FlagUsage, header: Statement) -> bool:
    prefix = usage.source.masked_code[header.start : usage.start]
    return bool(_ABSENCE_TEST_PREFIX.search(prefix))

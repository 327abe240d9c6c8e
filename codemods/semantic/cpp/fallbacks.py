"""Declarations that stand in for a platform's own, in the configurations that lack it."""

import re
from collections.abc import Sequence

from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration
from codemods.syntax.conditionals import Branch, find_enclosing_branch
from codemods.syntax.source_file import SourceFile

_FEATURE_TEST = re.compile(rb"(ifndef\s+|!\s*(?:defined[\s(]*)?[$@{]*)?\w*(?:HAVE|HAS)_\w+")
_SYSTEM_INCLUDES = rb"(?:\s*#[ \t]*include[ \t]*<[^>\n]+>)+\s*"
_FALLBACK_MARKER = re.compile(rb"HA(?:VE|S)_|#[ \t]*el")


def is_platform_fallback(declaration: Declaration, all_declarations: Sequence[Declaration], model: CppModel) -> bool:
    """Return whether `declaration` exists only without a feature, and no other `#if` branch has its symbol.

    With the feature, the same references then denote the platform's symbol, which keeps its name.
    """
    path, offset = declaration.position
    source = model.project.get_file(path)
    if source is None or not _FALLBACK_MARKER.search(source.content):
        return False
    for branch in find_enclosing_branch(source, offset).iter_ancestors():
        if _is_without_feature(source, branch) or _replaces_system_header(source, branch):
            other_offsets = (
                other_declaration.position.offset
                for other_declaration in all_declarations
                if other_declaration.position.path == path
            )
            return all(map(branch.contains, other_offsets))
    return False


def _replaces_system_header(source: SourceFile, branch: Branch) -> bool:
    """Return whether another branch of the conditional only includes system headers."""
    other_branches = [other for other in branch.block.branches if other is not branch] if branch.block else []
    return any(re.fullmatch(_SYSTEM_INCLUDES, source.masked_code[other.start : other.end]) for other in other_branches)


def _is_without_feature(source: SourceFile, branch: Branch) -> bool:
    if branch.block is None:
        return False
    statement = branch.block.opening_statement
    test = _FEATURE_TEST.search(source.masked_code, statement.start, statement.end)
    is_first_branch = branch is branch.block.branches[0]
    return test is not None and bool(test[1]) == is_first_branch

"""Deferred imports: a run without a match needs no Python analysis."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.refactorings.python.members.analysis import MemberAnalysis


def load_member_analysis() -> "type[MemberAnalysis]":
    """Return the class `MemberAnalysis`."""
    from codemods.refactorings.python.members.analysis import MemberAnalysis

    return MemberAnalysis

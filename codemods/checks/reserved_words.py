"""Holds a rename that would declare a keyword or a standard macro."""

import keyword

from codemods.base.enums import Language
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location
from codemods.changes.remediations import KeepText
from codemods.checks.context import CheckContext
from codemods.syntax.cpp.keywords import KEYWORDS, STANDARD_MACROS
from codemods.syntax.reference_roles import RoleKind, classify_reference

_RESERVED_WORDS = {Language.PYTHON: frozenset(keyword.kwlist), Language.CPP: KEYWORDS | STANDARD_MACROS}


def check_reserved_words(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each name that is defined in a file whose language reserves the new name."""
    for source, occurrences in context.active_results:
        reserved_words = _RESERVED_WORDS.get(source.language)
        if not reserved_words or source.is_path:
            continue
        for occurrence in occurrences:
            new_name = occurrence.new or ""
            if new_name not in reserved_words or not occurrence.rule.spec.replaces_identifier:
                continue
            if classify_reference(source, occurrence.start, occurrence.end).kind is RoleKind.DEFINITION:
                conflict = create_conflict(CheckConflict.RESERVED_WORD, KeepText(occurrence.old), new_name=new_name)
                if source.language is Language.CPP and new_name in STANDARD_MACROS:
                    conflict = create_conflict(CppConflict.NEW_NAME_IS_MACRO, name=new_name)
                conflicts.hold_rename(occurrence.old, conflict, [Location.from_offset(source, occurrence.start)])

"""Holds a word that is the extension by which compilers, CI services and other tools recognise a file."""

import posixpath

from codemods.base.enums import Language
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, get_rename_key
from codemods.changes.remediations import KeepText, SetOption
from codemods.checks.context import CheckContext
from codemods.syntax.source_file import DOCUMENTATION_SUFFIXES, detect_language

_FORMAT_SUFFIXES = frozenset(
    ".bat .bzl .cfg .css .csv .fbs .go .gz .ini .ipynb .java .jpg .js .json .lua .pc .pdf .png .proto .pxd .pyx .rs "
    ".sh .sql .svg .thrift .toml .ts .xml .yaml .yml .zip".split()
).union(DOCUMENTATION_SUFFIXES)


def check_file_extensions(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each word without `external = true` that would change the standard extension of a file."""
    for source, occurrences in context.list_active_path_results():
        occurrence = occurrences[-1]
        rule = occurrence.rule
        if not (occurrence.new and rule.spec.renames_each_variant) or rule.external:
            continue
        suffix = posixpath.splitext(source.path)[1]
        is_extension = suffix == f".{occurrence.old}" and occurrence.end == len(source.content)
        if is_extension and (suffix.lower() in _FORMAT_SUFFIXES or detect_language(source.path) is not Language.OTHER):
            remediations = KeepText(suffix), SetOption.from_rule(rule, "external", True)
            conflict = create_conflict(CheckConflict.FILE_EXTENSION, *remediations, suffix=suffix)
            conflicts.hold_rename(get_rename_key(occurrence), conflict, [Location(source.path)])

"""Holds a rename after which two CMake commands would have names that differ only in case, or one would not exist."""

import re
from collections import defaultdict
from collections.abc import Mapping

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, Occurrence, get_rename_key
from codemods.changes.remediations import KeepText, SetOption
from codemods.checks.context import CheckContext
from codemods.rules.kinds import RuleKind
from codemods.semantic.cmake.model import CMakeModel
from codemods.syntax.cmake.declarations import Declaration, DeclarationKind, list_declarations
from codemods.syntax.cmake.keywords import BUILTIN_COMMANDS, is_standard_command
from codemods.syntax.cmake.parser import is_command_name
from codemods.syntax.source_file import detect_language, is_cmake_file

_DEFINITION_BEFORE_NAME = re.compile(rb'(?:function|macro)\s*\(\s*"?\Z', re.IGNORECASE)
_MAX_DEFINITION_PREFIX_BYTES = 40


def check_command_collisions(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each renamed function or macro whose new name, in any case, is that of another command."""
    renames = {
        (source.path, occurrence.start): occurrence
        for source, occurrences in context.active_results
        if is_cmake_file(source)
        for occurrence in occurrences
        if occurrence.new and occurrence.rule.spec.replaces_identifier
        if _DEFINITION_BEFORE_NAME.search(
            source.content, max(0, occurrence.start - _MAX_DEFINITION_PREFIX_BYTES), occurrence.start
        )
    }
    for (path, offset), occurrence in renames.items():
        _hold_builtin_name(occurrence, path, offset, context, conflicts)
    sources = filter(None, map(context.database.project.get_file, _list_candidate_paths(renames, context)))
    commands_by_new_name: dict[str, list[tuple[Declaration, Occurrence | None]]] = defaultdict(list)
    for source in sources:
        for declaration in list_declarations(source):
            if declaration.kind is DeclarationKind.COMMAND:
                rename = renames.get((source.path, declaration.start))
                new_name = rename.new if rename and rename.new else declaration.name
                commands_by_new_name[new_name.lower()].append((declaration, rename))
    for commands in commands_by_new_name.values():
        for declaration, rename in commands:
            others = (other for other, _ in commands if other.name.lower() != declaration.name.lower())
            if rename and (other := next(others, None)):
                _hold_collision(rename, declaration, other, conflicts)


def check_standard_commands(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each [names] rule that would replace a command of CMake itself by one that nothing defines."""
    for source, occurrences in context.active_results:
        if not is_cmake_file(source):
            continue
        for occurrence in occurrences:
            rule, new_name = occurrence.rule, occurrence.new
            if not (new_name and rule.kind is RuleKind.NAMES and is_standard_command(occurrence.old)):
                continue
            is_known_command = rule.merge or is_standard_command(new_name)
            if is_known_command or not is_command_name(source, occurrence.start, occurrence.end):
                continue
            model = context.database.get_model(CMakeModel)
            if not any(model.find_declarations(name, [DeclarationKind.COMMAND]) for name in (occurrence.old, new_name)):
                merge = SetOption.enable_merge(rule)
                conflict = create_conflict(CheckConflict.UNDEFINED_COMMAND, merge, new_name=new_name)
                conflicts.hold_rename(rule.old, conflict, [Location.from_offset(source, occurrence.start)])


def _hold_builtin_name(
    rename: Occurrence, path: str, offset: int, context: CheckContext, conflicts: ConflictSet
) -> None:
    new_name = rename.new or ""
    if new_name.lower() in BUILTIN_COMMANDS and (source := context.database.project.get_file(path)):
        conflict = create_conflict(CheckConflict.RESERVED_WORD, KeepText(rename.old), new_name=new_name)
        conflicts.hold_rename(get_rename_key(rename), conflict, [Location.from_offset(source, offset)])


def _list_candidate_paths(renames: Mapping[tuple[str, int], Occurrence], context: CheckContext) -> list[str]:
    """Return the files that define the commands of a possible collision. No file is parsed for that."""
    if not renames:
        return []
    name_pairs = {(rename.old.lower(), (rename.new or "").lower()) for rename in renames.values()}
    new_names = {encode(new_name) for _, new_name in name_pairs}
    texts = {
        path: context.database.project.read_text(path).lower()
        for path in context.paths_with_new_names
        if detect_language(path) is Language.CMAKE
    }
    paths = {path for path, text in texts.items() if any(new_name in text for new_name in new_names)}
    has_shared_new_name = len(new_names) < len(name_pairs)
    return sorted(paths | {path for path, _ in renames}) if paths or has_shared_new_name else []


def _hold_collision(rename: Occurrence, declaration: Declaration, other: Declaration, conflicts: ConflictSet) -> None:
    key, new_name = get_rename_key(rename), rename.new or ""
    if rename.rule.merge or key in conflicts.held_keys:
        return
    remediations = SetOption.merge_name(rename.rule, key, new_name), KeepText(key)
    conflict = create_conflict(CheckConflict.COMMAND_COLLISION, *remediations, new_name=new_name, other_name=other.name)
    locations = [Location.from_offset(command.source, command.start) for command in (declaration, other)]
    conflicts.hold_rename(key, conflict, locations)

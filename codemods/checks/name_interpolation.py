"""Holds the renames that would change a name that CMake builds with `${}` without its operands, or the reverse."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter

from codemods.base.edits import apply_edits_in_range
from codemods.base.encoding import decode, encode
from codemods.base.enums import LexicalContext
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import FileResult, Location, Occurrence, get_rename_key
from codemods.changes.remediations import AddRule, KeepText
from codemods.checks.context import CheckContext
from codemods.rules.kinds import RuleKind
from codemods.semantic.cmake.interpolation import Computation, Expression, Interpolation, InterpolationIndex, Operand
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.operations import TEXT_FUNCTIONS
from codemods.syntax.derived_names import find_phrase_range, infer_conversion
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.source_file import SourceFile, is_cmake_file


def check_interpolated_names(context: CheckContext, conflicts: ConflictSet, names: Sequence[Operand]) -> None:
    """Hold the renames after which an expression would no longer expand to one of `names`, or to a longer name."""
    model = context.database.get_model(CMakeModel)
    if not model.texts:
        return
    index = context.database.get_model(InterpolationIndex)
    names_by_text = {name.text: name for name in names}
    for name in list(names_by_text.values()):
        if is_cmake_file(name.source):
            for longer_name in chain(
                _iter_cmake_names(model, name.text), _iter_file_stems(context.database, name.text)
            ):
                names_by_text.setdefault(longer_name.text, longer_name)
    renamer = _OperandRenamer(context.active_results, conflicts)
    expansions = [
        (name, resolved_interpolation)
        for text, name in names_by_text.items()
        for interpolation in index.iter_interpolations(encode(text))
        if (resolved_interpolation := _resolve_unknown_values(interpolation, name, model, renamer))
    ]
    held_count = -1
    while held_count != len(conflicts.held_keys):
        held_count = len(conflicts.held_keys)
        for name, interpolation in expansions:
            _hold_inconsistent_expansion(name, interpolation, renamer, conflicts)


def check_interpolated_flags(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each inverted or retired flag whose name CMake builds, because that usage cannot be rewritten."""
    rules = {
        occurrence.rule
        for _, occurrences in context.active_results
        for occurrence in occurrences
        if occurrence.rule.kind is RuleKind.FLAGS and occurrence.new
    }
    for rule in rules:
        for interpolation in context.database.get_model(InterpolationIndex).iter_interpolations(encode(rule.old)):
            if not any(isinstance(operand, str) for operand in interpolation.operands):
                conflict = create_conflict(
                    CheckConflict.INTERPOLATED_FLAG, name=rule.old, expression=interpolation.text
                )
                location = Location.from_offset(interpolation.source, interpolation.start)
                conflicts.hold_rename(rule.get_rename_key(rule.old), conflict, [location])


class _OperandRenamer:
    """The text of an operand after the edits that are not held."""

    def __init__(self, results: Sequence[FileResult], conflicts: ConflictSet) -> None:
        self._occurrences = {(source.path, source.is_path): occurrences for source, occurrences in results}
        self._conflicts = conflicts

    def list_occurrences(self, operand: Expression | str) -> list[Occurrence]:
        """Return the accepted occurrences that lie inside `operand`."""
        if isinstance(operand, str):
            return []
        if isinstance(operand, Computation):
            return list(chain.from_iterable(map(self.list_occurrences, operand.operands)))
        occurrences = self._occurrences.get((operand.source.path, operand.source.is_path), [])
        start_index = bisect_left(occurrences, operand.start, key=attrgetter("start"))
        end_index = bisect_right(occurrences, operand.end, key=attrgetter("end"))
        result = FileResult(operand.source, occurrences[start_index:end_index])
        return self._conflicts.filter_accepted(result).occurrences

    def compute_new_text(self, operand: Expression | str) -> str:
        """Return the text of `operand` after the edits."""
        if isinstance(operand, str):
            return operand
        if isinstance(operand, Computation):
            return TEXT_FUNCTIONS[operand.operator](*map(self.compute_new_text, operand.operands))
        source, start, end, conversion = operand
        edits = [edit for occurrence in self.list_occurrences(operand) for edit in occurrence.edits]
        return conversion.convert_name(decode(apply_edits_in_range(source.content, start, end, edits)))


def _iter_cmake_names(model: CMakeModel, text: str) -> Iterator[Operand]:
    """Yield the names outside CMake comments that contain `text` in any case."""
    pattern = re.compile(re.escape(encode(text)), re.IGNORECASE)
    for source in model.list_files_containing(text):
        for match in pattern.finditer(source.content):
            if source.get_lexical_context(match.start()) is not LexicalContext.COMMENTS:
                yield Operand(source, *find_phrase_range(source, *find_identifier_range(source, *match.span())))


def _join_paths(database: SemanticDatabase) -> bytes:
    """Return all paths, each between two NUL bytes. One search of that is much faster than one for each path."""
    return encode("\0".join(["", *database.project.tree.paths, ""]))


def _iter_file_stems(database: SemanticDatabase, text: str) -> Iterator[Operand]:
    """Yield the file names, without their extension, that contain `text` as it is or in lower case."""
    paths = database.get_model(_join_paths)
    patterns = (re.escape(encode(variant)) + rb"[\w-]*+[.\0]" for variant in dict.fromkeys((text, text.lower())))
    for match in chain.from_iterable(re.finditer(pattern, paths) for pattern in patterns):
        path = paths[paths.rfind(0, 0, match.start()) + 1 : paths.find(0, match.start())]
        start = path.rfind(b"/") + 1
        end = start + len(path[start:].partition(b".")[0])
        yield Operand(SourceFile(decode(path), path, is_path=True), start, end)


def _find_name_variant(model: CMakeModel, text: str) -> Operand | None:
    """Return a name in a CMake file that is `text`, possibly after a case conversion."""
    names = [name for name in _iter_cmake_names(model, text) if name.text.lower() == text.lower()]
    variants = [*names, *(name._replace(conversion=infer_conversion(text)) for name in names)]
    return next((variant for variant in variants if variant.text == text), None)


def _resolve_unknown_values(
    interpolation: Interpolation, name: Operand, model: CMakeModel, renamer: _OperandRenamer
) -> Interpolation | None:
    """Return `interpolation` with a CMake argument for each unknown value, or None if it matches only by chance."""
    if not any(isinstance(operand, str) for operand in interpolation.operands):
        return interpolation
    if not (is_cmake_file(name.source) and renamer.list_occurrences(name)):
        return None
    has_both_affixes = not (interpolation.text.startswith("$") or interpolation.text.endswith("}"))
    operands = []
    for operand in interpolation.operands:
        resolved_operand = _find_name_variant(model, operand) if isinstance(operand, str) else operand
        if resolved_operand is None and not has_both_affixes:
            return None
        operands.append(resolved_operand or operand)
    return interpolation._replace(operands=operands)


def _hold_inconsistent_expansion(
    name: Operand, interpolation: Interpolation, renamer: _OperandRenamer, conflicts: ConflictSet
) -> None:
    new_expansion = "".join(map(renamer.compute_new_text, interpolation.operands))
    if new_expansion == renamer.compute_new_text(name):
        return
    occurrences = [
        occurrence for operand in (name, *interpolation.operands) for occurrence in renamer.list_occurrences(operand)
    ]
    can_follow = new_expansion != name.text and (name.text + new_expansion).isidentifier()
    new_rules = [AddRule(RuleKind.NAMES, name.text, new_expansion)] if can_follow else []
    locations = [
        Location.from_offset(interpolation.source, interpolation.start),
        Location.from_offset(name.source, name.start),
    ]
    for occurrence in occurrences:
        if occurrence.rule.spec.replaces_identifier:
            conflict = create_conflict(
                CheckConflict.INCONSISTENT_INTERPOLATION,
                *new_rules,
                KeepText(occurrence.old),
                name=name.text,
                expression=interpolation.text,
            )
            conflicts.hold_rename(get_rename_key(occurrence), conflict, locations)

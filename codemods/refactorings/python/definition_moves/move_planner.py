"""Apply the definition moves of a plan, one pair of modules at a time, and hold those that are unsafe."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.data_files import classify_data_file
from codemods.changes.interfaces import Relocation
from codemods.changes.occurrences import FileResult, Location
from codemods.changes.plan import Hold
from codemods.project.project import Project
from codemods.refactorings.python.definition_moves.group_mover import GroupMover
from codemods.refactorings.python.definition_moves.model import MoveGroup, UnsafeMoveError, list_enclosing_initializers
from codemods.refactorings.python.definition_moves.module_layout import extract_license_header
from codemods.refactorings.python.definition_moves.selection import find_definition_move
from codemods.rules.model import Rule, get_unqualified_name
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.import_cycles import ImportSimulator
from codemods.semantic.python.model import PythonModel
from codemods.syntax.python.definitions import DefinitionKind
from codemods.syntax.source_file import SourceFile
from codemods.workspace.file_tree import FileTree
from codemods.workspace.overlay_tree import OverlayTree


class _RuleMove(NamedTuple):
    rule: Rule
    source: SourceFile
    name_start: int
    target_path: str
    new_name: str

    def create_hold(self, conflict: Conflict) -> Hold:
        return Hold(self.rule.old, conflict, (Location.from_offset(self.source, self.name_start),))


_Edge = tuple[str, str]
_Groups = dict[MoveGroup, list[_RuleMove]]


class MovePlanner:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._model = database.get_model(PythonModel)
        self._moves: dict[Rule, list[_RuleMove]] = {}

    def list_paths(self, rules: Sequence[Rule]) -> Iterator[str]:
        """Yield the files that the moves of `rules` edit or create."""
        for move in self._list_moves(rules):
            yield from (move.source.path, move.target_path, *_list_new_initializers(self._project, move.target_path))
            for path in self._project.files.intersection(list_enclosing_initializers(move.source.path)):
                package = self._project.get_file(path)
                if package and b"import *" in package.content:
                    yield path

    def relocate(
        self, rules: Sequence[Rule], tree: FileTree, file_moves: Mapping[str, str], results: Sequence[FileResult]
    ) -> Relocation:
        """Return the modules of `tree` after the moves of those `rules` whose definition is among `results`."""
        groups = self._group_moves(rules, file_moves, results)
        destinations = {(group.source_path, name): group.target_path for group in groups for name in group.names}
        project = self._project.derive(tree)
        contents = _build_new_files(project, groups)
        holds: list[Hold] = []
        added_edges: dict[MoveGroup, set[_Edge]] = {}
        model = _build_model(project, contents)
        for group, moves in groups.items():
            try:
                self._require_editable_modules(model, group, moves)
                contents |= GroupMover(model, group, destinations).build_contents()
            except UnsafeMoveError as error:
                holds += (move.create_hold(error.conflict) for move in moves if move.new_name == error.name)
                continue
            previous_model, model = model, _build_model(project, contents)
            added_edges[group] = _list_edges(model, group) - _list_edges(previous_model, group)
        cycle = self._find_new_cycle(model, groups, file_moves) if groups and not holds else None
        if cycle:
            names = [".".join(model.names.get_module_symbol(path).name) for path in cycle]
            conflict = create_conflict(DefinitionMoveConflict.IMPORT_CYCLE, cycle=" -> ".join(names))
            holds += (move.create_hold(conflict) for move in groups[_select_cycle_breaking_group(cycle, added_edges)])
        return Relocation(contents, holds)

    def _list_moves(self, rules: Sequence[Rule]) -> list[_RuleMove]:
        for rule in rules:
            if rule not in self._moves:
                self._moves[rule] = list(self._resolve_rule(rule))
        return [move for rule in rules for move in self._moves[rule]]

    def _resolve_rule(self, rule: Rule) -> Iterator[_RuleMove]:
        """Yield the move of the definition, and that of its declaration in a stub."""
        move = find_definition_move(self._model, rule)
        if move is None:
            return
        stub_paths = move.source.path + "i", move.target_path + "i"
        for path, target_path in ((move.source.path, move.target_path), stub_paths):
            module = self._model.names.get_module(path) if path in self._project.files else None
            definitions = module.scope.get_definitions(get_unqualified_name(rule.old)) if module else []
            starts = [
                definition.name_start for definition in definitions if definition.kind is not DefinitionKind.IMPORT
            ]
            if module and starts:
                yield _RuleMove(rule, module.source, starts[0], target_path, get_unqualified_name(rule.new or ""))

    def _group_moves(
        self, rules: Sequence[Rule], file_moves: Mapping[str, str], results: Sequence[FileResult]
    ) -> _Groups:
        applied_occurrences = {
            (source.path, occurrence.start, occurrence.rule): occurrence
            for source, occurrences in results
            if not source.is_path
            for occurrence in occurrences
        }
        # A [names] or [words] rule renames a definition that moves under its old name.
        new_names = {
            (path, start): occurrence.new
            for (path, start, rule), occurrence in applied_occurrences.items()
            if rule.spec.replaces_identifier
        }
        moves_by_paths = defaultdict(list)
        for move in self._list_moves(rules):
            source_path = file_moves.get(move.source.path, move.source.path)
            is_applied = (move.source.path, move.name_start, move.rule) in applied_occurrences
            # Another rule may move the whole module to the target.
            if is_applied and source_path != move.target_path:
                new_name = new_names.get((move.source.path, move.name_start)) or move.new_name
                target_path = _map_target_path(move.target_path, file_moves, self._project)
                moves_by_paths[source_path, target_path].append(move._replace(new_name=new_name))
        return {
            MoveGroup(*paths, tuple(move.new_name for move in moves)): moves for paths, moves in moves_by_paths.items()
        }

    def _require_editable_modules(self, model: PythonModel, group: MoveGroup, moves: Sequence[_RuleMove]) -> None:
        target_path, name = group.target_path, group.names[0]
        files = self._project.files
        if target_path.endswith(".pyi") and target_path not in files and target_path.removesuffix("i") in files:
            raise UnsafeMoveError(DefinitionMoveConflict.MISSING_STUB, name, path=target_path)
        for path in (group.source_path, target_path):
            content = model.project.read_content(path)
            if not isinstance(content, bytes) or model.names.get_module(path) is None:
                raise UnsafeMoveError(DefinitionMoveConflict.UNEDITABLE_MODULE, name, path=path)
            is_data_file = classify_data_file(model.project.tree, path, content) is not None
            for move in moves:
                if not move.rule.matches_path(path) or (is_data_file and not move.rule.is_force_included(path)):
                    raise UnsafeMoveError(DefinitionMoveConflict.UNEDITABLE_MODULE, move.new_name, path=path)

    def _find_new_cycle(self, model: PythonModel, groups: _Groups, file_moves: Mapping[str, str]) -> list[str]:
        """Return the paths of an import cycle that `model` has and the original project does not, the first twice."""
        target_paths = {group.target_path for group in groups}
        simulator = ImportSimulator(model.names)
        entry_paths = simulator.list_loaded_paths(sorted(target_paths | {group.source_path for group in groups}))
        cycles = [
            cycle
            for cycle in simulator.find_cycles(entry_paths)
            if cycle.is_failure or not target_paths.isdisjoint(cycle.paths)
        ]
        if not cycles:
            return []
        old_paths = {new_path: path for path, new_path in file_moves.items()}
        old_cycles = ImportSimulator(self._model.names).find_cycles([old_paths.get(path, path) for path in entry_paths])
        old_edges = {cycle.get_closing_edge(file_moves) for cycle in old_cycles}
        cycle = next((cycle for cycle in cycles if cycle.get_closing_edge({}) not in old_edges), None)
        return [*cycle.paths, cycle.paths[0]] if cycle else []


def _map_target_path(path: str, file_moves: Mapping[str, str], project: Project) -> str:
    """Return `path` after `file_moves`. A module that does not exist yet moves with its innermost package."""
    if path in project.files:
        return file_moves.get(path, path)
    initializer = max(project.files.intersection(list_enclosing_initializers(path)), key=len, default="")
    old_directory = initializer.removesuffix("__init__.py")
    new_directory = file_moves.get(initializer, initializer).removesuffix("__init__.py")
    return new_directory + path.removeprefix(old_directory)


def _list_edges(model: PythonModel, group: MoveGroup) -> set[_Edge]:
    return ImportSimulator(model.names).list_edges((group.source_path, group.target_path))


def _select_cycle_breaking_group(cycle: Sequence[str], added_edges: Mapping[MoveGroup, set[_Edge]]) -> MoveGroup:
    """Return the group that contributes most to `cycle`. The others are planned again without it."""
    edges = set(pairwise(cycle))

    def rank_group(group: MoveGroup) -> tuple[int, bool, bool]:
        return len(added_edges[group] & edges), group.target_path in cycle, group.source_path in cycle

    return max(added_edges, key=rank_group)


def _build_model(project: Project, contents: Mapping[str, bytes]) -> PythonModel:
    return SemanticDatabase(project.derive(OverlayTree(project.tree, dict(contents)))).get_model(PythonModel)


def _build_new_files(project: Project, groups: _Groups) -> dict[str, bytes]:
    """Return the targets and the package initializers that `project` lacks, each with the source's licence header."""
    contents: dict[str, bytes] = {}
    for group, moves in groups.items():
        if group.target_path not in project.files:
            for path in (group.target_path, *_list_new_initializers(project, group.target_path)):
                contents.setdefault(path, extract_license_header(moves[0].source))
    return contents


def _list_new_initializers(project: Project, path: str) -> list[str]:
    """Return an `__init__.py` for each directory of `path` that `project` does not have."""
    initializers = list_enclosing_initializers(path)
    return [initializer for initializer in initializers if initializer.rpartition("/")[0] not in project.directories]

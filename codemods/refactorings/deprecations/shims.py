"""Plan the deprecation shims of the rules that have `alias = true`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.changes.conflict_kinds.files import DeprecationConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import compute_new_path
from codemods.changes.occurrences import FileResult, Location, get_rename_key
from codemods.changes.plan import Change
from codemods.project.project import Project
from codemods.refactorings.deprecations import cmake, cpp
from codemods.refactorings.deprecations.model import (
    AliasCandidate,
    DeprecationShim,
    UnsupportedAliasError,
    format_deprecation_marker,
)
from codemods.refactorings.deprecations.python import definitions, module_stubs, submodules
from codemods.refactorings.deprecations.python.insertions import PythonShim, build_edits
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.source_file import SourceFile

Shim = DeprecationShim | PythonShim


class DeprecationPlan(NamedTuple):
    """The shims of every rename that has an alias, of which the accepted renames select a subset."""

    database: SemanticDatabase
    shims_by_key: Mapping[str, list[Shim]]
    aliased_paths: frozenset[str]
    """The paths that a rule with `alias = true` renames."""

    def get_edits(self, accepted_results: Sequence[FileResult]) -> Iterator[tuple[SourceFile, list[TextEdit]]]:
        """Yield each file that gets shims for the renames in `accepted_results`, with the edits that insert them."""
        occurrences = (occurrence for result in accepted_results for occurrence in result.occurrences)
        shims_by_path = defaultdict(list)
        for key in dict.fromkeys(map(get_rename_key, occurrences)):
            for shim in self.shims_by_key.get(key, ()):
                shims_by_path[shim.source.path].append(shim)
        for shims in shims_by_path.values():
            python_shims = [shim for shim in shims if isinstance(shim, PythonShim)]
            edits = [shim.edit for shim in shims if isinstance(shim, DeprecationShim)]
            if python_shims:
                edits += build_edits(python_shims)
            if edits:
                yield shims[0].source, edits

    def get_shim_paths(self) -> dict[str, frozenset[str]]:
        """Return the paths of the files that get a shim, by rename key."""
        return {key: frozenset(shim.source.path for shim in shims) for key, shims in self.shims_by_key.items()}

    def get_stubs(self, moves: Mapping[str, str]) -> Iterator[Change]:
        """Yield the creation of a forwarding file at the old path of each aliased module or header in `moves`."""
        vacated_paths = moves.keys() - set(moves.values())
        modules = module_stubs.resolve_moved_packages(self.database.get_model(ModuleResolver), moves)
        for path in sorted(self.aliased_paths & vacated_paths):
            if text := module_stubs.build_stub(path, moves[path], modules) or cpp.build_stub(path, moves[path]):
                source = self.database.project.get_file(path)
                newline = source.newline if source else b"\n"
                yield Change.create_file(path, text.encode().replace(b"\n", newline))


def plan_deprecations(
    results: Sequence[FileResult], database: SemanticDatabase, conflicts: ConflictSet
) -> DeprecationPlan:
    """Return the shims for `results`, and hold in `conflicts` each rename for which none can be generated."""
    candidates_by_key = _group_candidates(results)
    moves = {result.source.path: compute_new_path(result) for result in results if result.source.is_path}
    shims_by_key = {}
    undefined_renames = {}
    for key, candidates in candidates_by_key.items():
        if key in conflicts.held_keys:
            continue
        try:
            shims_by_key[key] = _build_shims(candidates, moves, database)
        except UnsupportedAliasError as error:
            conflicts.hold_rename(key, error.conflict, [error.location])
            continue
        if not shims_by_key[key] and _requires_shim(candidates):
            undefined_renames[key] = candidates
    _hold_undefined_renames(undefined_renames, database.project, conflicts)
    aliased_paths = (path for candidates in candidates_by_key.values() for path in _list_renamed_paths(candidates))
    return DeprecationPlan(database, shims_by_key, frozenset(aliased_paths))


def _group_candidates(results: Sequence[FileResult]) -> dict[str, list[AliasCandidate]]:
    candidates_by_key = defaultdict(list)
    for source, occurrences in results:
        for occurrence in occurrences:
            if occurrence.rule.alias and occurrence.new:
                candidates_by_key[get_rename_key(occurrence)].append(AliasCandidate(source, occurrence))
    return candidates_by_key


def _list_renamed_paths(candidates: list[AliasCandidate]) -> list[str]:
    return [candidate.source.path for candidate in candidates if candidate.source.is_path]


def _build_shims(candidates: list[AliasCandidate], moves: Mapping[str, str], database: SemanticDatabase) -> list[Shim]:
    model = database.get_model(PythonModel)
    submodule_shims: list[Shim] = list(submodules.build_shims(candidates, moves, model))
    if candidates[0].occurrence.rule.spec.is_explicit_move:
        return submodule_shims
    public_candidates = [candidate for candidate in candidates if not candidate.source.is_path and candidate.is_public]
    return [
        *submodule_shims,
        *definitions.build_shims(public_candidates, model),
        *cpp.build_shims(public_candidates, database.project),
        *cmake.build_shims(public_candidates),
    ]


def _requires_shim(candidates: list[AliasCandidate]) -> bool:
    """Return whether the rename of `candidates` would have no alias at all, and break users, without a shim."""
    paths = _list_renamed_paths(candidates)
    if any(path.endswith(".py") or cpp.needs_stub(path) for path in paths):
        return False
    spec = candidates[0].occurrence.rule.spec
    return bool(paths) if spec.is_explicit_move else not spec.renames_each_variant


def _hold_undefined_renames(
    candidates_by_key: Mapping[str, list[AliasCandidate]], project: Project, conflicts: ConflictSet
) -> None:
    """Hold the renames of `candidates_by_key`, except those whose definition an earlier run replaced by a shim."""
    markers = [format_deprecation_marker(candidates[0].old) for candidates in candidates_by_key.values()]
    matched_indexes = project.find_matching_patterns(
        [create_literal_pattern(marker, first_match_only=True) for marker in markers]
    )
    for index, (key, candidates) in enumerate(candidates_by_key.items()):
        if index not in matched_indexes:
            locations = [Location.from_offset(source, occurrence.start) for source, occurrence in candidates]
            conflicts.hold_rename(key, create_conflict(DeprecationConflict.NO_PUBLIC_DEFINITION), locations)

"""The refactorings of each rule kind. Only those that a run needs are imported."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from codemods.base.enums import Language
from codemods.changes.interfaces import Refactoring
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase

if TYPE_CHECKING:
    from codemods.changes.conflict_set import ConflictSet
    from codemods.changes.occurrences import FileResult, Occurrence
    from codemods.changes.plan import Plan, RetirementLeftovers
    from codemods.checks.context import Check
    from codemods.planner.occurrence_analyzer import OccurrenceAnalyzer
    from codemods.project.project import Project
    from codemods.refactorings.deprecations.shims import DeprecationPlan
    from codemods.semantic.file_references import FileReferenceResolver
    from codemods.syntax.cpp.macros import Macro
    from codemods.syntax.source_file import SourceFile

Interface = TypeVar("Interface", bound=Refactoring)
RefactoringLoader = Callable[[], type[Refactoring]]


def _load_move_file() -> type[Refactoring]:
    from codemods.refactorings.files.move_file import MoveFile

    return MoveFile


def _load_python_rename() -> type[Refactoring]:
    from codemods.refactorings.python.rename_symbol import PythonRenameSymbol

    return PythonRenameSymbol


def _load_rename_parameter() -> type[Refactoring]:
    from codemods.refactorings.python.parameters.rename_parameter import RenameParameter

    return RenameParameter


def _load_rename_member() -> type[Refactoring]:
    from codemods.refactorings.python.members.rename_member import RenameMember

    return RenameMember


def _load_move_definition() -> type[Refactoring]:
    from codemods.refactorings.python.definition_moves.move_definition import MoveDefinition

    return MoveDefinition


def _load_cpp_rename() -> type[Refactoring]:
    from codemods.refactorings.cpp.rename_symbol import CppRenameSymbol

    return CppRenameSymbol


def _load_rename_binding() -> type[Refactoring]:
    from codemods.refactorings.bindings.rename_binding import RenameBinding

    return RenameBinding


def _load_rename_foreign_reference() -> type[Refactoring]:
    from codemods.refactorings.bindings.rename_foreign_reference import RenameForeignReference

    return RenameForeignReference


def _load_invert_flag() -> type[Refactoring]:
    from codemods.refactorings.flags.invert_flag import InvertFlag

    return InvertFlag


def _load_retire_flag() -> type[Refactoring]:
    from codemods.refactorings.flags.retire_flag import RetireFlag

    return RetireFlag


def _load_rewrite_pattern() -> type[Refactoring]:
    from codemods.refactorings.patterns.rewrite_pattern import RewritePattern

    return RewritePattern


def _load_run_script() -> type[Refactoring]:
    from codemods.refactorings.scripts.run_script import RunScript

    return RunScript


def _load_replace_text() -> type[Refactoring]:
    from codemods.refactorings.textual.text import ReplaceText

    return ReplaceText


def _load_replace_regex() -> type[Refactoring]:
    from codemods.refactorings.textual.regex import ReplaceRegex

    return ReplaceRegex


def _load_rename_name() -> type[Refactoring]:
    from codemods.refactorings.textual.names import RenameName

    return RenameName


def _load_rename_word() -> type[Refactoring]:
    from codemods.refactorings.textual.words import RenameWord

    return RenameWord


def load_occurrence_analyzer() -> "type[OccurrenceAnalyzer]":
    """Return the class `OccurrenceAnalyzer`."""
    from codemods.planner.occurrence_analyzer import OccurrenceAnalyzer

    return OccurrenceAnalyzer


def load_overlap_resolver() -> "Callable[[list[Occurrence], SourceFile], list[Occurrence]]":
    """Return `resolve_overlaps`, which disjoint textual occurrences do not need."""
    from codemods.changes.edit_merger import resolve_overlaps

    return resolve_overlaps


def create_file_reference_resolver(path_results: "Mapping[str, FileResult]") -> "FileReferenceResolver":
    """Return the resolver for the moves of `path_results`. Only an occurrence inside a written path needs it."""
    from codemods.changes.edit_merger import compute_new_path
    from codemods.semantic.file_references import FileReferenceResolver

    return FileReferenceResolver({path: compute_new_path(result) for path, result in path_results.items()})


def load_macro_parser() -> "Callable[[bytes, str], Iterable[Macro]]":
    """Return the function that parses the macro definitions of a file, which only a plan needs."""
    from codemods.syntax.cpp.macros import parse_macros

    return parse_macros


def load_qualified_name_lister() -> Callable[[SemanticDatabase, Sequence[str]], dict[Language, set[str]]]:
    """Return the function that lists the symbols with given unqualified names."""
    from codemods.planner.qualified_suggestions import list_qualified_names

    return list_qualified_names


def load_deprecation_planner() -> "Callable[[Sequence[FileResult], SemanticDatabase, ConflictSet], DeprecationPlan]":
    """Return the function that plans the shims of the rules with `alias = true`."""
    from codemods.refactorings.deprecations.shims import plan_deprecations

    return plan_deprecations


def load_checks() -> "tuple[Sequence[Check], Sequence[Check], Sequence[Check]]":
    """Return `CHECKS`, `COLLISION_CHECKS` and `DEPENDENT_CHECKS`."""
    from codemods.checks.registry import CHECKS, COLLISION_CHECKS, DEPENDENT_CHECKS

    return CHECKS, COLLISION_CHECKS, DEPENDENT_CHECKS


def load_leftover_finder() -> "Callable[[Plan, Project], RetirementLeftovers]":
    """Return the function that finds what the retired flags of a plan leave for review."""
    from codemods.refactorings.flags.retirement.leftovers import find_leftovers

    return find_leftovers


REFACTORINGS: dict[RuleKind, tuple[RefactoringLoader, ...]] = {
    RuleKind.PATHS: (_load_move_file, _load_python_rename),
    RuleKind.SYMBOLS: (
        _load_move_file,
        _load_python_rename,
        _load_rename_member,
        _load_rename_parameter,
        _load_cpp_rename,
        _load_rename_binding,
        _load_rename_foreign_reference,
        _load_move_definition,
    ),
    RuleKind.FLAGS: (_load_invert_flag, _load_retire_flag),
    RuleKind.PATTERNS: (_load_rewrite_pattern,),
    RuleKind.SCRIPTS: (_load_run_script,),
    RuleKind.TEXT: (_load_replace_text,),
    RuleKind.REGEX: (_load_replace_regex,),
    RuleKind.NAMES: (_load_rename_name,),
    RuleKind.WORDS: (_load_rename_word,),
}


def create_refactorings(
    rules: Sequence[Rule], database: SemanticDatabase, interface: type[Interface]
) -> list[Interface]:
    """Return one instance of each subclass of `interface` that supports at least one of `rules`."""
    rules_by_loader = defaultdict(list)
    for rule in rules:
        for loader in REFACTORINGS[rule.kind]:
            rules_by_loader[loader].append(rule)
    refactorings: list[Interface] = []
    for loader, candidate_rules in rules_by_loader.items():
        refactoring_class = loader()
        if not issubclass(refactoring_class, interface):
            continue
        if supported_rules := list(filter(refactoring_class.supports_rule, candidate_rules)):
            refactorings.append(refactoring_class(supported_rules, database))
    return refactorings

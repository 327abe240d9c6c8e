"""The calls that find a function only through the namespace that the type of an argument leaves."""

from collections.abc import Iterator

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.name_parts import is_prefix
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.cpp.definition_moves.spelling import spell_name
from codemods.refactorings.cpp.definition_moves.statements import (
    find_statement,
    get_namespace_after_moves,
    iter_declared_names,
    list_parameter_types,
)
from codemods.refactorings.cpp.occurrence_builder import create_occurrence
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.cpp.usages import Usage, UsageKind, find_usages, list_associated_scopes
from codemods.syntax.cpp.declarations import DeclarationKind, iter_identifier_offsets
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.protocols import CUSTOMIZATION_FUNCTIONS
from codemods.syntax.cpp.qualified_names import QualifiedName, format_qualified_name
from codemods.syntax.source_file import SourceFile


def list_associated_functions(rename: Rename, renames: CppRenameMap) -> list[str]:
    """Return the functions that stay in the old namespace and have a parameter of the type that `rename` moves."""
    model, namespace = renames.model, rename.old[:-1]

    def list_in_file(source: SourceFile, _: list[SearchMatch]) -> list[str]:
        code, tree = source.masked_code, model.trees.get_tree(source)
        offsets = iter_identifier_offsets(code, encode(rename.old[-1]), 0, len(code))
        statements = dict.fromkeys(find_statement(tree.find_node(offset)) for offset in offsets)
        return [
            name.children[0].text
            for statement in filter(None, statements)
            if model.scopes.get_scope_name(statement.enclosing_block) == namespace
            for name in iter_declared_names(statement)
            if len(name.children) == 1 and name.children[0].kind is NodeKind.IDENTIFIER
            if any(is_prefix(rename.old, type_name) for type_name in list_parameter_types(name, namespace, model))
        ]

    pattern = create_literal_pattern(rename.old[-1], first_match_only=True)
    results = model.project.search([pattern], model.project.list_paths_by_language(Language.CPP), list_in_file)
    names = {name for names in results for name in names}
    return sorted(name for name in names if not renames.find_enclosing_move((*namespace, name)))


def find_customization_conflict(rename: Rename, functions: list[str]) -> Conflict | None:
    """Return the conflict if code outside the project may call one of `functions` through its argument."""
    names = CUSTOMIZATION_FUNCTIONS.intersection(functions)
    return _create_lookup_conflict((*rename.old[:-1], min(names))) if names else None


def _create_lookup_conflict(function: QualifiedName) -> Conflict:
    return create_conflict(CppConflict.SEPARATED_FUNCTION, name=format_qualified_name(function))


def qualify_calls(rename: Rename, functions: list[str], renames: CppRenameMap) -> Iterator[tuple[str, str, Occurrence]]:
    """Yield the path, the function and the occurrence of each call of `functions` that needs a qualifier."""
    model = renames.model
    model.index.index_names(functions)

    def qualify_in_file(source: SourceFile, matches: list[SearchMatch]) -> list[tuple[str, str, Occurrence]]:
        code = source.masked_code
        return [
            (source.path, word, occurrence)
            for word in sorted({functions[index] for index, _ in matches})
            for offset in iter_identifier_offsets(code, encode(word), 0, len(code))
            if not code.endswith((b"::", b".", b"->"), 0, offset)
            for usage in find_usages(model, source, offset, word)[:1]
            if (occurrence := _qualify_call(usage, offset, rename, renames))
        ]

    patterns = [create_literal_pattern(name, first_match_only=True) for name in functions]
    for results in model.project.search(patterns, model.project.list_paths_by_language(Language.CPP), qualify_in_file):
        yield from results


def _qualify_call(usage: Usage, offset: int, rename: Rename, renames: CppRenameMap) -> Occurrence | None:
    model, node, declarations = renames.model, usage.node, usage.resolution.declarations
    function = (*rename.old[:-1], node.text)
    if usage.kind is not UsageKind.REFERENCE or usage.call is None or usage.has_qualifier or usage.is_member_access:
        return None
    targets = model.lookup.follow_using_declarations(declarations)
    # A member or a name that is not a function disables argument-dependent lookup.
    if any(
        target.qualified_name == function or target.is_member or target.kind is not DeclarationKind.FUNCTION
        for target in targets
    ):
        return None
    scopes, is_complete = list_associated_scopes(model, usage.call)
    is_visible = any(
        model.lookup.is_included(declaration, node.enclosing_block.tree.source.path)
        for declaration in model.index.find_declarations(function)
    )
    if function[:-1] not in scopes and (is_complete or targets or not is_visible):
        return None
    occurrence = create_occurrence(rename, offset, offset + 1)._replace(edits=())
    if function[:-1] not in scopes or targets:
        return occurrence._replace(conflict=_create_lookup_conflict(function))
    context = get_namespace_after_moves(node, offset, renames)
    spelling = spell_name(renames.map_name(function), 0, node, context, renames)
    qualifier = format_qualified_name((*spelling[:-1], "")) or "::"
    return occurrence._replace(edits=(TextEdit(offset, offset, encode(qualifier)),))

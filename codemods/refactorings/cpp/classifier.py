"""Whether a usage refers to a renamed symbol, provably to another one, or is unresolved."""

import re
from collections.abc import Sequence

from codemods.refactorings.cpp.matches import Match, create_unresolved
from codemods.refactorings.cpp.member_classifier import MemberClassifier
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.calls import accepts_argument_count
from codemods.semantic.cpp.fallbacks import is_platform_fallback
from codemods.semantic.cpp.implicit_calls import may_override_unknown_method
from codemods.semantic.cpp.name_lookup import MAX_USING_DEPTH
from codemods.semantic.cpp.symbols import Declaration, Resolution, TypeKind
from codemods.semantic.cpp.syntax_trees import DefinitionTree, get_position
from codemods.semantic.cpp.usages import Usage, UsageKind, list_associated_scopes
from codemods.semantic.name_words import is_distinctive_name, is_generic_name
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.cpp.file_kinds import is_translation_unit
from codemods.syntax.cpp.nodes import Node, NodeKind

_NAMESPACE_MACRO = re.compile(
    rb"(?m)^[A-Z_]*(?:(?:BEGIN|OPEN|START)_?(?:NAMESPACE|NS)|(?:NAMESPACE|NS)_?(?:BEGIN|OPEN))"
)
_OBJECT_KINDS = (DeclarationKind.VARIABLE, DeclarationKind.PARAMETER)


class UsageClassifier:
    def __init__(self, renames: CppRenameMap) -> None:
        self._renames = renames
        self._model = renames.model
        self._members = MemberClassifier(renames)

    def classify_usages(self, usages: Sequence[Usage], name: str) -> Match | None:
        """Return the match on which all `usages` of one identifier `name` agree. A disagreement is unresolved."""
        matches = [self._classify_usage(usage, name) for usage in usages]
        first_match = next(filter(None, matches), None)
        if first_match is None:
            return None
        is_unanimous = all(
            match and not match.is_unresolved and match.rename.new[-1] == first_match.rename.new[-1]
            for match in matches
        )
        return first_match._replace(is_unresolved=not is_unanimous)

    def _classify_usage(self, usage: Usage, name: str) -> Match | None:
        candidates = self._renames.by_unqualified_name[name]
        if usage.kind is UsageKind.UNPARSED:
            return self._members.classify_unparsed(usage, name, candidates)
        if usage.kind is UsageKind.DECLARATION:
            assert usage.declaration
            match = self._classify_declaration(usage, usage.declaration, candidates)
        else:
            match = self._classify_reference(usage, candidates)
        tree = usage.node.enclosing_block.tree
        declarations = [usage.declaration] if usage.declaration else usage.resolution.declarations
        is_local = any(declaration.scope is None for declaration in declarations)
        if match is None and tree.is_file and not (tree.is_balanced or is_local or usage.is_member_access):
            # Unmatched braces leave the enclosing scope unknown.
            return create_unresolved(candidates, usage)
        return match

    def _classify_declaration(self, usage: Usage, declaration: Declaration, candidates: list[Rename]) -> Match | None:
        if rename := self._renames.by_old_name.get(declaration.qualified_name):
            has_external_name = may_override_unknown_method(declaration, self._model) or is_platform_fallback(
                declaration, rename.declarations, self._model
            )
            return Match(rename, usage, is_unresolved=rename.renames_definition and has_external_name)
        if declaration.scope is None:
            return None
        if match := self._members.classify_possible_override(usage, declaration, candidates):
            return match
        undeclared_renames = [rename for rename in candidates if not rename.declarations and "::" in rename.rule.old]
        if undeclared_renames and self._has_undetermined_scope(declaration):
            return Match(undeclared_renames[0], usage, is_unresolved=True)
        return None

    def _has_undetermined_scope(self, declaration: Declaration) -> bool:
        if any("@" in part or "$" in part for part in declaration.scope or ()):
            return True
        tree = declaration.node.enclosing_block.tree
        macro = _NAMESPACE_MACRO.search(tree.code, 0, declaration.node.start)
        return macro is not None and not self._model.macros.select_brace_macros(tree.source, tree.code)

    def _classify_reference(self, usage: Usage, candidates: list[Rename]) -> Match | None:
        rename = self._renames.by_old_name.get(usage.declaration.qualified_name) if usage.declaration else None
        if rename and not rename.renames_definition:
            # The using-declaration is the old symbol's own definition, which is kept or is the conflict.
            return Match(rename, usage) if rename.conflict else None
        if usage.resolution.declarations:
            return self._classify_declared(usage, candidates)
        if match := self._classify_by_candidate_name(usage):
            return match
        if usage.resolution.is_uncertain and (match := self._members.classify_uncertain(usage, candidates)):
            return match
        return None if usage.has_qualifier or usage.is_member_access else self._classify_undeclared(usage, candidates)

    def find_rename(self, declaration: Declaration, depth: int = 0) -> Match | None:
        """Return the rename of `declaration`, or of the symbol that it introduces if it is a using-declaration."""
        if rename := self._renames.by_old_name.get(declaration.qualified_name):
            return Match(rename)
        if declaration.kind is not DeclarationKind.USING_DECLARATION or depth > MAX_USING_DEPTH:
            return None
        resolution = self._model.lookup.resolve_component(declaration.node)
        matches = (
            self.find_rename(candidate, depth + 1) for candidate in resolution.declarations if candidate != declaration
        )
        match = next(filter(None, matches), None)
        rename = match.rename if match else self._renames.find_first_rename(resolution.candidate_names)
        return Match(rename, keeps_qualifier=True) if rename else None

    def _classify_declared(self, usage: Usage, candidates: list[Rename]) -> Match | None:
        resolution = usage.resolution
        declarations = _select_viable(list(_deduplicate_namespaces(resolution)), usage.call)
        matches = [self.find_rename(declaration) for declaration in declarations]
        match = next(filter(None, matches), None)
        if match is None:
            spelled_rename = self._renames.find_first_rename(resolution.candidate_names)
            return Match(spelled_rename, usage) if spelled_rename else self._classify_overloaded_call(usage, candidates)
        new_name = self._renames.map_name(match.rename.old)
        unrenamed_declarations = [
            declaration for declaration, other_match in zip(declarations, matches, strict=True) if other_match is None
        ]
        is_ambiguous = any(
            self._renames.map_name(target.qualified_name) != new_name
            for target in self._model.lookup.follow_using_declarations(unrenamed_declarations)
        )
        keeps_qualifier = match.keeps_qualifier or resolution.is_injected or usage.is_member_access
        is_unresolved = is_ambiguous or not self._is_certainly_found(usage, match.rename)
        return Match(match.rename, usage, is_unresolved, keeps_qualifier)

    def _is_certainly_found(self, usage: Usage, rename: Rename) -> bool:
        """Return False if an unqualified name may denote a dependency's symbol, or an overload in another namespace."""
        owner = usage.resolution.owner
        if usage.has_qualifier or usage.is_qualifier or owner is None or owner.kind is not TypeKind.NAMESPACE:
            return True
        if usage.call and (overloads := self._list_other_functions(usage, rename)):
            scopes, is_complete = list_associated_scopes(self._model, usage.call)
            if any(function.scope in scopes for function in overloads) or (
                not is_complete and _is_in_template(usage.node)
            ):
                return False
        path, includes = get_position(usage.node).path, self._model.includes
        if is_distinctive_name(usage.node.text) or not includes.get_direct_includes(path):
            return True
        # A header of inline definitions may be included by the header that declares its names.
        return any(
            self._model.lookup.is_included(declaration, path)
            or path in includes.get_direct_includes(declaration.position.path)
            for declaration in usage.resolution.declarations
        )

    def _list_other_functions(self, usage: Usage, rename: Rename) -> list[Declaration]:
        path = get_position(usage.node).path
        functions = [
            declaration
            for declaration in self._model.index.list_declarations(usage.node.text)
            if declaration.kind is DeclarationKind.FUNCTION and not declaration.is_member
            if declaration.qualified_name not in self._renames.by_old_name and declaration.qualified_name != rename.new
            if not is_translation_unit(declaration.position.path) or declaration.position.path == path
        ]
        return [
            function
            for function in functions
            if usage.call and accepts_argument_count(function, len(usage.call.children[-1].children))
        ]

    def _classify_overloaded_call(self, usage: Usage, candidates: list[Rename]) -> Match | None:
        """A call that finds another namespace's function may find the renamed one by its arguments too."""
        declarations = usage.resolution.declarations
        is_overloadable = not any(
            declaration.kind in _OBJECT_KINDS or declaration.is_member for declaration in declarations
        )
        if usage.has_qualifier or usage.is_member_access or not is_overloadable or usage.call is None:
            return None
        functions = self._select_callable_renames(usage.call, candidates)
        if not functions or declarations[0].kind not in (DeclarationKind.FUNCTION, DeclarationKind.USING_DECLARATION):
            return None
        scopes, is_complete = list_associated_scopes(self._model, usage.call)
        is_dependent = not is_complete and _is_in_template(usage.node)
        return create_unresolved([rename for rename in functions if is_dependent or rename.old[:-1] in scopes], usage)

    def _select_callable_renames(self, call: Node, candidates: list[Rename]) -> list[Rename]:
        path, argument_count = get_position(call).path, len(call.children[-1].children)
        return [
            rename
            for rename in candidates
            if any(
                declaration.kind is DeclarationKind.FUNCTION
                and not declaration.is_member
                and accepts_argument_count(declaration, argument_count)
                and (not is_translation_unit(path) or self._model.lookup.is_included(declaration, path))
                for declaration in rename.declarations
            )
        ]

    def _classify_by_candidate_name(self, usage: Usage) -> Match | None:
        """Return the match of a name that lookup does not find, but that is written as the old name."""
        rename = self._renames.find_first_rename(usage.resolution.candidate_names)
        # An unqualified rule for a name that C++ does not declare may refer to a Python symbol.
        if rename is None or not (rename.declarations or usage.is_qualifier or "::" in rename.rule.old):
            return None
        is_elaborated = usage.name_parent is not None and usage.name_parent.kind in (NodeKind.CLASS, NodeKind.ENUM)
        if usage.has_qualifier or usage.is_member_access:
            return Match(rename, usage, keeps_qualifier=usage.is_member_access)
        if is_elaborated and rename.old[:-1] == self._model.scopes.get_enclosing_namespace(usage.node):
            return Match(rename, usage)
        if rename.declarations or self._model.macros.find_definitions(usage.node.text, get_position(usage.node)):
            return None
        # If the new symbol exists and is not visible here, then neither was the old one.
        lookup, node = self._model.lookup, usage.node
        new_declarations = self._model.index.find_declarations(rename.new) if rename.is_in_place else []
        path = get_position(node).path
        is_hidden = bool(new_declarations) and not any(
            lookup.is_included(declaration, path) for declaration in new_declarations
        )
        return None if is_hidden and rename.new != rename.old else Match(rename, usage)

    def _classify_undeclared(self, usage: Usage, candidates: list[Rename]) -> Match | None:
        """Return the match of an unqualified name that no enclosing scope declares: a dependency's, as a rule."""
        name, path = usage.node.text, get_position(usage.node).path
        if usage.call and (functions := self._select_callable_renames(usage.call, candidates)):
            scopes, is_complete = list_associated_scopes(self._model, usage.call)
            for rename in functions:
                is_only_candidate = is_distinctive_name(name) and not self._list_other_functions(usage, rename)
                if rename.old[:-1] in scopes or not is_complete:
                    return Match(rename, usage, is_unresolved=not (rename.old[:-1] in scopes or is_only_candidate))
        # An includer, or the code around a macro's call, may make any name visible.
        is_in_macro = isinstance(usage.node.enclosing_block.tree, DefinitionTree)
        depends_on_context = is_in_macro or (usage.is_qualifier and not is_translation_unit(path))
        visible_renames = [
            rename
            for rename in candidates
            if depends_on_context or (not rename.is_member and is_distinctive_name(name))
            if any(self._may_be_visible(declaration, path) for declaration in rename.declarations)
        ]
        is_sole_symbol = len(self._model.index.get_table(name).by_scope) == 1
        if visible_renames and is_sole_symbol and (usage.is_qualifier or (is_in_macro and not is_generic_name(name))):
            return Match(visible_renames[0], usage)
        return create_unresolved(visible_renames, usage)

    def _may_be_visible(self, declaration: Declaration, path: str) -> bool:
        return not is_translation_unit(path) or self._model.lookup.is_included(declaration, path)


def _deduplicate_namespaces(resolution: Resolution) -> Sequence[Declaration]:
    """A namespace may have thousands of declarations, which all have the same name."""
    declarations = resolution.declarations
    first, last = declarations[0], declarations[-1]
    is_one_namespace = first.kind is last.kind is DeclarationKind.NAMESPACE and first.scope == last.scope
    return [first] if is_one_namespace else declarations


def _select_viable(declarations: list[Declaration], call: Node | None) -> list[Declaration]:
    """Return the declarations, without the functions that `call` has the wrong number of arguments for."""
    if call is None or len({declaration.scope for declaration in declarations}) == 1:
        return declarations
    argument_count = len(call.children[-1].children)
    return [
        declaration for declaration in declarations if accepts_argument_count(declaration, argument_count)
    ] or declarations


def _is_in_template(node: Node) -> bool:
    return any(ancestor.kind is NodeKind.TEMPLATE for ancestor in node.iter_ancestors())

"""The project's non-local declarations by name and scope. Each name is indexed when it is first needed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.base.parallel import parallel_filter_map
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.cpp.declaration_finder import create_global_namespace, iter_candidate_offsets
from codemods.semantic.cpp.symbols import Declaration, Position
from codemods.syntax.cpp.declarations import (
    USING_DIRECTIVE_NAME,
    VALUE_KINDS,
    DeclarationKind,
    classify_declaration,
    find_owner,
    iter_identifier_offsets,
    may_be_declared,
)
from codemods.syntax.cpp.file_kinds import is_translation_unit
from codemods.syntax.cpp.macros import Macro
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.cpp.type_heads import find_type_offsets, index_head_words
from codemods.syntax.identifiers import NON_IDENTIFIER_TO_SPACE
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_SCOPE_MENTIONS = (b" %s", b"%s::", b"(%s")
_NON_LOCAL_OWNER_KINDS = (NodeKind.FRAGMENT, NodeKind.NAMESPACE_BODY, NodeKind.CLASS_BODY, NodeKind.ENUM_BODY)


class _TypeCandidate(NamedTuple):
    path: str
    namespace_offset: int | None = None
    """Set if the file's only candidate is its leading namespace, so that the file need not be read."""


class DeclarationTable:
    """The declarations of one name."""

    def __init__(self, declarations: Iterable[Declaration], included_units: Collection[str] = ()) -> None:
        self.by_scope: dict[QualifiedName, list[Declaration]] = {}
        self.shared_by_scope: dict[QualifiedName, list[Declaration]] = {}
        """Those that are in a file which others may include."""
        self.by_path: dict[str, list[Declaration]] = {}
        for declaration in declarations:
            path = declaration.position.path
            self.by_path.setdefault(path, []).append(declaration)
            is_shared = not is_translation_unit(path) or path in included_units
            for scope in dict.fromkeys((declaration.scope, declaration.outer_scope)):
                if scope is not None:
                    self.by_scope.setdefault(scope, []).append(declaration)
                if scope is not None and is_shared:
                    self.shared_by_scope.setdefault(scope, []).append(declaration)


class SymbolIndex:
    def __init__(self, model: "CppModel") -> None:
        self._model = model
        self._complete_tables: dict[str, DeclarationTable] = {}
        self._type_tables: dict[str, DeclarationTable] = {}
        self._pending_type_names: set[str] = set()
        self._is_unshadowed_by_key: dict[tuple[str, str, str], bool] = {}
        self._header_words: dict[str, frozenset[bytes]] = {}
        self._mentioning_paths: dict[str, list[str]] = {}
        self._declaring_macros: dict[str, frozenset[str]] = {}

    def index_names(self, names: Iterable[str]) -> None:
        """Find every declaration of `names` in one search, including those that macros make."""
        new_names = sorted(set(names) - self._complete_tables.keys())
        for name in new_names:
            self._declaring_macros[name] = self._find_declaring_macros(name)
        candidates = self._search_candidates(new_names)

        def locate_declarations(path: str) -> list[tuple[str, Position]]:
            # A worker returns only positions, because a syntax tree is cheaper to build again than to send.
            source = project.open_match(path, project.read_text(path))
            return [
                (name, Position(path, offset))
                for name, offsets in candidates[path].items()
                for offset in offsets
                if any(
                    declaration.scope is not None
                    for declaration in self._model.declarations.find_at(source, offset, name)
                )
            ]

        project = self._model.project
        declarations: dict[str, list[Declaration]] = {name: [] for name in new_names}
        candidate_paths = [path for path, offsets_by_name in candidates.items() if any(offsets_by_name.values())]
        for positions in parallel_filter_map(locate_declarations, candidate_paths):
            for name, position in positions:
                declarations[name] += self._iter_declarations([position], name)
        self._complete_tables |= {
            name: self._create_table(name_declarations) for name, name_declarations in declarations.items()
        }
        self._mentioning_paths |= {name: [] for name in new_names}
        for path, offsets_by_name in candidates.items():
            for name in offsets_by_name:
                self._mentioning_paths[name].append(path)

    def _search_candidates(self, names: Sequence[str]) -> dict[str, dict[str, list[int]]]:
        """Return, by path, those of `names` that a file or a macro in it has, and where each may be declared."""
        macro_names = {name: sorted(self._declaring_macros[name]) for name in names}
        names_by_word = defaultdict(list)
        for name in names:
            for word in (name, *macro_names[name]):
                names_by_word[word].append(name)
        words = list(names_by_word)

        def list_candidates(text: bytes, matches: list[SearchMatch]) -> dict[str, list[int]]:
            return {
                name: list(iter_candidate_offsets(text, name, macro_names[name], 0, len(text)))
                for name in dict.fromkeys(name for index, _ in matches for name in names_by_word[words[index]])
            }

        patterns = [create_literal_pattern(word, first_match_only=True) for word in words]
        paths = self._model.project.list_paths_by_language(Language.CPP)
        query_name = f"declaration candidates {macro_names}"
        return dict(self._model.fact_search.search_facts(query_name, patterns, paths, list_candidates))

    def list_mentioning_paths(self, names: Collection[str]) -> list[str]:
        """Return a sorted superset of the C++ files that contain one of `names`."""
        if not self._mentioning_paths.keys() >= set(names):
            return self._model.project.list_paths_by_language(Language.CPP)
        return sorted({path for name in names for path in self._mentioning_paths[name]})

    def get_table(self, name: str) -> DeclarationTable:
        """Return every declaration of `name` in the project."""
        if name not in self._complete_tables:
            self.index_names([name])
        return self._complete_tables[name]

    def list_declarations(self, name: str) -> list[Declaration]:
        """Return every declaration of the unqualified `name`, each once."""
        by_scope = self.get_table(name).by_scope
        return [
            declaration
            for scope, declarations in by_scope.items()
            for declaration in declarations
            if declaration.scope == scope
        ]

    def find_declarations(self, name: QualifiedName) -> list[Declaration]:
        """Return every declaration of the fully qualified `name`."""
        return self.get_table(name[-1]).by_scope.get(name[:-1], []) if name else []

    def get_type_table(self, name: str) -> DeclarationTable:
        """Return the types and namespaces `name` that headers declare, and the classes of translation units."""
        if name in self._pending_type_names:
            # A definition is qualified by its own name.
            self._model.queries.mark_provisional()
            return DeclarationTable(())
        if name not in self._type_tables:
            if name in self._complete_tables:
                declarations: Iterable[Declaration] = self.list_declarations(name)
            else:
                self._pending_type_names.add(name)
                declarations = list(self._iter_shared_types(name))
                self._pending_type_names.remove(name)
            self._type_tables[name] = self._create_table(
                declaration for declaration in declarations if declaration.kind not in VALUE_KINDS
            )
        return self._type_tables[name]

    def _iter_shared_types(self, name: str) -> Iterator[Declaration]:
        for path, namespace_offset in self._type_candidates.get(name, ()):
            if namespace_offset is None or self._model.trees.may_be_fragment(path):
                yield from self._list_own_types(name, path)
            else:
                yield create_global_namespace(name, Position(path, namespace_offset))

    def get_visible_table(self, name: str, path: str, *, types_only: bool) -> DeclarationTable:
        """Return a table that has the declarations of `name` in all headers that `path` includes."""
        if types_only:
            return self.get_type_table(name)
        if name in self._complete_tables:
            return self._complete_tables[name]
        source = self._model.project.get_file(path)
        assert source
        analyses = self._model.trees.get_tree(source).analyses
        if (DeclarationTable, name) not in analyses:
            included_paths = sorted(self._model.includes.get_transitive_includes(path) - {path})
            declarations = [
                declaration for header in included_paths for declaration in self._find_in_header(header, name)
            ]
            analyses[DeclarationTable, name] = self._create_table(declarations)
        table: DeclarationTable = analyses[DeclarationTable, name]
        return table

    def _find_in_header(self, path: str, name: str) -> Sequence[Declaration]:
        if path not in self._header_words:
            source = self._model.project.get_file(path)
            self._header_words[path] = frozenset(
                source.content.translate(NON_IDENTIFIER_TO_SPACE).split() if source else ()
            )
        source = self._model.project.get_file(path) if encode(name) in self._header_words[path] else None
        return self._model.declarations.find_in_file(source, name) if source else ()

    def get_declaring_macros(self, name: str) -> Collection[str]:
        """Return the macros whose expansions declare `name` for the code around them, if `name` is fully indexed."""
        return self._declaring_macros.get(name, ())

    def may_be_declared_by_macro(self, component: Node) -> bool:
        """Return whether a macro that the function calls before `component` declares a local of that name."""
        bodies = [node for node in component.iter_ancestors() if node.kind is NodeKind.COMPOUND]
        tree = component.enclosing_block.tree
        if not bodies or bodies[-1].enclosing_block.tree is not tree:
            return False
        return any(
            tree.code.find(macro.name, bodies[-1].start, component.start) >= 0
            and self._may_declare(macro, component.text)
            for macro in self._model.macros.find_mentioning_macros([component.text])
        )

    def _create_table(self, declarations: Iterable[Declaration]) -> DeclarationTable:
        return DeclarationTable(declarations, self._model.trees.includers)

    def _iter_declarations(self, positions: Sequence[Position], name: str) -> Iterator[Declaration]:
        for path, offset in positions:
            source = self._model.project.get_file(path)
            if source:
                yield from (
                    declaration
                    for declaration in self._model.declarations.find_at(source, offset, name)
                    if declaration.scope is not None
                )

    @cached_property
    def _type_candidates(self) -> dict[str, list[_TypeCandidate]]:
        """The files that may declare each type. A translation unit may define a header's class."""
        candidates = defaultdict(list)
        for summary in self._model.summaries:
            if not self._is_included_unit(summary.path):
                candidate = _TypeCandidate(summary.path)
                for name in summary.type_names:
                    candidates[name].append(candidate)
            if summary.leading_namespace:
                name, offset = summary.leading_namespace
                if name not in summary.type_names:
                    candidates[name].append(_TypeCandidate(summary.path, offset))
        for path in filter(self._is_included_unit, self._model.trees.includers):
            if source := self._model.project.get_file(path):
                for name in map(decode, index_head_words(source)):
                    candidates[name].append(_TypeCandidate(path))
        return candidates

    def _is_included_unit(self, path: str) -> bool:
        return path in self._model.trees.includers and is_translation_unit(path)

    def list_own_declarations(self, name: str, path: str, *, types_only: bool) -> Sequence[Declaration]:
        """Return the non-local declarations of `name` in the file at `path`."""
        if name in self._complete_tables:
            return self._complete_tables[name].by_path.get(path, ())
        if types_only:
            return [declaration for declaration in self._list_own_types(name, path) if declaration.scope is not None]
        source = self._model.project.get_file(path)
        return self._model.declarations.find_in_file(source, name) if source else ()

    def _list_own_types(self, name: str, path: str, source: SourceFile | None = None) -> Sequence[Declaration]:
        """Return the types and the namespaces `name` that a file declares, including local ones."""
        source = source or self._model.project.get_file(path)
        if source is None:
            return ()
        cache, key = self._model.get_file_cache(source), (name, SymbolIndex)
        if key not in cache:
            cache[key] = None  # Terminates a definition that is qualified by itself.
            offsets = find_type_offsets(source, name)
            cache[key] = [
                declaration
                for offset in offsets
                for declaration in self._model.declarations.find_at(source, offset, name)
            ]
        own_types: list[Declaration] | None = cache[key]
        if own_types is None:
            self._model.queries.mark_provisional()
        return own_types or ()

    def is_unshadowed(self, name: str, source: SourceFile, member: str = "") -> bool:
        """Return whether `name::member` starts at the global scope wherever it is in `source`. That is rarely lexed.

        With `member`, a nested namespace `name` is ignored if it lacks that member, since the code would be invalid.
        """
        key = source.path, name, member
        if key not in self._is_unshadowed_by_key:
            self._is_unshadowed_by_key[key] = self._is_unshadowed(name, source, member)
        return self._is_unshadowed_by_key[key]

    def _is_unshadowed(self, name: str, source: SourceFile, member: str) -> bool:
        def may_shadow(declaration: Declaration) -> bool:
            if declaration.kind is not DeclarationKind.NAMESPACE:
                return declaration.scope != () or declaration.kind is not DeclarationKind.CLASS
            lacks_member = member and declaration.qualified_name not in self.get_type_table(member).by_scope
            return bool(declaration.scope) and not lacks_member

        for scope, declarations in self.get_type_table(name).shared_by_scope.items():
            if may_shadow(declarations[0]) and (not scope or _mentions_scope(source, scope[-1])):
                return False
        trees = self._model.trees
        is_fragment = trees.may_be_fragment(source.path) and trees.get_tree(source).root.parent is not None
        return not is_fragment and not any(map(may_shadow, self._list_own_types(name, source.path, source)))

    def _find_declaring_macros(self, name: str) -> frozenset[str]:
        macros = self._model.macros
        direct_names = {macro.name for macro in macros.find_mentioning_macros([name]) if self._may_declare(macro, name)}
        return frozenset(map(decode, macros.add_calling_macros(direct_names))) - {name, USING_DIRECTIVE_NAME}

    def _may_declare(self, macro: Macro, name: str) -> bool:
        """Return whether the body of `macro` declares `name` outside its own functions, or passes it to a macro."""
        word = encode(name)
        for offset in iter_identifier_offsets(macro.body, word, 0, len(macro.body)):
            source = self._model.project.get_file(macro.path)
            if source is None or not may_be_declared(macro.body, offset, offset + len(word)):
                continue
            written_node = self._model.trees.find_node(source, macro.start + offset)
            for node in self._model.expander.expand_arguments(written_node, macro.start + offset):
                kind = classify_declaration(node)
                is_declared = kind not in (None, DeclarationKind.USING_DIRECTIVE)
                is_non_local = is_declared and find_owner(node).kind in _NON_LOCAL_OWNER_KINDS
                if is_non_local or _is_parameter_argument(node, macro):
                    return True
        return False


def _mentions_scope(source: SourceFile, name: str) -> bool:
    return any(form % encode(name) in source.content for form in _SCOPE_MENTIONS)


def _is_parameter_argument(node: Node, macro: Macro) -> bool:
    """Return whether `node` is an argument of a call of a parameter, as in a list for an X macro."""
    call = node.parent.find_receiving_call() if node.parent else None
    callee = call.children[0] if call else None
    if callee is None or callee.kind is not NodeKind.NAME:
        return False
    return encode(callee.children[0].text) in macro.parameters or callee.children[0].text.isupper()

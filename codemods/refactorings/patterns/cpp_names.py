"""Whether a name in a C++ file denotes the name in a pattern. The model is loaded only if the spelling cannot tell."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.encoding import encode
from codemods.base.name_parts import has_suffix
from codemods.refactorings.patterns.cpp_ambiguous_calls import is_after_macro
from codemods.refactorings.patterns.registry import load_cpp_model
from codemods.syntax.cpp.declarations import (
    DeclarationKind,
    get_declaring_node,
    get_point_of_declaration,
    iter_identifier_offsets,
    may_be_declared,
)
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.cpp.sites import CppSite, find_cpp_site
from codemods.syntax.cpp.tokens import is_macro_style

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel
    from codemods.semantic.database import SemanticDatabase
    from codemods.syntax.source_file import SourceFile

# A local declaration of these kinds refers to a symbol of an outer scope.
_REDECLARATION_KINDS = (DeclarationKind.USING_DECLARATION, DeclarationKind.FUNCTION)


class NameComparer:
    def __init__(self, source: SourceFile, database: SemanticDatabase) -> None:
        self._source = source
        self._database = database
        self._sites_by_identifier: dict[str, list[CppSite]] = {}

    @cached_property
    def _model(self) -> CppModel:
        return load_cpp_model(self._database)

    def is_same_name(self, name: Node, pattern_name: Node) -> bool:
        """Return whether `name` denotes `pattern_name`, which may omit outer namespaces. Both are NAME nodes."""
        written = tuple(component.text for component in name.children)
        expected = tuple(component.text for component in pattern_name.children)
        if written[-1] != expected[-1]:
            return False
        if written == expected and (name.text or len(written) > 1):
            return True
        if len(expected) == 1 and not pattern_name.text:
            return written == expected and not self._is_shadowed(name)
        if pattern_name.text:
            return expected in self._iter_denoted_names(name.children[-1])
        if has_suffix(written, expected):
            return True
        return any(has_suffix(denoted, expected) for denoted in self._iter_denoted_names(name.children[-1]))

    def _iter_denoted_names(self, component: Node) -> Iterator[QualifiedName]:
        """Yield the qualified name of each symbol that `component` denotes, or may denote if it is external."""
        lookup = self._model.lookup
        component = self._model.trees.find_node(self._source, component.start)
        if component.parent_kind is not NodeKind.NAME:
            return
        resolution = lookup.resolve_component(component)
        if not resolution.declarations:
            yield from resolution.candidate_names
        for declaration in resolution.declarations:
            yield declaration.qualified_name
            if declaration.kind is DeclarationKind.USING_DECLARATION:
                yield from lookup.resolve_component(declaration.node).candidate_names
        yield from (target.qualified_name for target in lookup.follow_using_declarations(resolution.declarations))

    def _is_shadowed(self, name: Node) -> bool:
        """Return whether `name` is a local that hides a symbol. A pattern may name a local that hides none."""
        identifier = name.children[0].text
        parent_kind = name.parent_kind
        if parent_kind is NodeKind.CALL and is_macro_style(identifier):
            return False
        sites = self._list_declaration_sites(identifier)
        if not any(_is_local_in_scope(site, name.start) for site in sites):
            return False
        if parent_kind is NodeKind.CALL or not all(site.is_local for site in sites):
            return True
        if parent_kind is NodeKind.MEMBER:
            return False
        table = self._model.index.get_visible_table(identifier, self._source.path, types_only=False)
        return any(
            not declaration.is_member for declarations in table.by_scope.values() for declaration in declarations
        )

    def _list_declaration_sites(self, identifier: str) -> list[CppSite]:
        if identifier not in self._sites_by_identifier:
            code, word = self._source.masked_code, encode(identifier)
            offsets = iter_identifier_offsets(code, word, 0, len(code))
            candidates = (offset for offset in offsets if may_be_declared(code, offset, offset + len(word)))
            sites = (find_cpp_site(self._source, offset) for offset in candidates)
            self._sites_by_identifier[identifier] = [site for site in sites if site.kind]
        return self._sites_by_identifier[identifier]


def _is_local_in_scope(site: CppSite, offset: int) -> bool:
    if site.kind in _REDECLARATION_KINDS or not site.is_local:
        return False
    if is_after_macro(get_declaring_node(site.node)):
        return False
    return get_point_of_declaration(site.node) <= offset < site.owner.end

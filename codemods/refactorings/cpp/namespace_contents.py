"""The names that the blocks of a namespace use and declare."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.refactorings.cpp.namespace_blocks import get_head
from codemods.refactorings.cpp.rename_map import Rename
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration
from codemods.syntax.cpp.declarations import ALIAS_KINDS, DeclarationKind, find_body, get_declaring_node
from codemods.syntax.cpp.keywords import KEYWORDS
from codemods.syntax.cpp.nodes import BlockNode
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.source_file import SourceFile

UNQUALIFIED_IDENTIFIER = re.compile(rb"(?<![\w.])(?<!::)(?<!->)[A-Za-z_]\w*")


def list_unqualified_identifiers(body: BlockNode) -> set[str]:
    """Return the identifiers in `body` that follow neither `::` nor a member access operator."""
    analyses = body.tree.analyses
    if (body, UNQUALIFIED_IDENTIFIER) not in analyses:
        words = set(UNQUALIFIED_IDENTIFIER.findall(body.tree.code, body.start, body.end))
        analyses[body, UNQUALIFIED_IDENTIFIER] = set(map(decode, words)) - KEYWORDS
    identifiers: set[str] = analyses[body, UNQUALIFIED_IDENTIFIER]
    return identifiers


def iter_namespace_bodies(
    model: CppModel, namespace: QualifiedName, paths: Collection[str] | None
) -> Iterator[BlockNode]:
    """Yield the blocks that open `namespace`, in all files or in those among `paths`."""
    table = model.index.get_table(namespace[-1]) if paths is None else model.index.get_type_table(namespace[-1])
    for declaration in table.by_scope.get(namespace[:-1], ()):
        path, offset = declaration.position
        is_selected = declaration.kind is DeclarationKind.NAMESPACE and (paths is None or path in paths)
        source = model.project.get_file(path) if is_selected else None
        if source and (body := find_body(get_declaring_node(model.trees.find_node(source, offset)))):
            yield body


def iter_declarations(
    model: CppModel, body: BlockNode, scope: QualifiedName, names: Collection[str]
) -> Iterator[Declaration]:
    """Yield the declarations in `scope`, which `body` opens, of those of `names` that it has."""
    for name in sorted(list_unqualified_identifiers(body).intersection(names)):
        for declaration in model.declarations.find_in_file(body.tree.source, name):
            if (
                scope in (declaration.scope, declaration.outer_scope)
                and body.start < declaration.position.offset < body.end
            ):
                yield declaration


def has_own_definitions(rename: Rename, model: CppModel) -> bool:
    """Return whether the old namespace defines a name that the new one lacks, and so does not only forward to it."""
    if not model.index.find_declarations(rename.new):
        return False
    new_identifiers = set[str]().union(
        *map(list_unqualified_identifiers, iter_namespace_bodies(model, rename.new, None))
    )
    return any(
        declaration.kind not in ALIAS_KINDS
        for body in iter_namespace_bodies(model, rename.old, None)
        for declaration in iter_declarations(
            model, body, rename.old, list_unqualified_identifiers(body) - new_identifiers
        )
    )


class _NamespaceContents(NamedTuple):
    """What one file adds to a namespace."""

    first_statement_end: int
    first_mention_by_name: dict[str, int]
    first_declaration_by_name: dict[str, int]


def _get_own_contents(model: CppModel, source: SourceFile, namespace: QualifiedName) -> _NamespaceContents:
    """Return what `source` declares in `namespace`, computed once because a file can have thousands of blocks."""
    cache, key = model.get_file_cache(source), (_NamespaceContents, namespace)
    if key not in cache:
        cache[key] = _index_own_contents(model, source, namespace)
    contents: _NamespaceContents = cache[key]
    return contents


def _index_own_contents(model: CppModel, source: SourceFile, namespace: QualifiedName) -> _NamespaceContents:
    nodes = (
        model.trees.find_node(source, declaration.position.offset)
        for declaration in model.declarations.find_in_file(source, namespace[-1])
        if declaration.qualified_name == namespace
    )
    first_statement_end = len(source.masked_code)
    offsets: dict[str, int] = {}
    for body in filter(None, (find_body(get_declaring_node(node)) for node in nodes)):
        semicolon_offset = source.masked_code.find(b";", body.start, body.end)
        if semicolon_offset < 0:
            continue
        first_statement_end = min(first_statement_end, semicolon_offset)
        for match in UNQUALIFIED_IDENTIFIER.finditer(body.tree.code, body.start, body.end):
            name = decode(match[0])
            offsets[name] = min(match.start(), offsets.get(name, match.start()))
    return _NamespaceContents(first_statement_end, offsets, {})


def _is_declared_earlier(model: CppModel, block: BlockNode, namespace: QualifiedName, name: str) -> bool:
    """Return whether the file of `block` declares `name` in `namespace` before `block`."""
    source = block.tree.source
    contents = _get_own_contents(model, source, namespace)
    if contents.first_mention_by_name.get(name, block.start) >= block.start:
        return False
    if name not in contents.first_declaration_by_name:
        offsets = (
            declaration.position.offset
            for declaration in model.declarations.find_in_file(source, name)
            if namespace in (declaration.scope, declaration.outer_scope)
        )
        contents.first_declaration_by_name[name] = min(offsets, default=len(source.masked_code))
    return contents.first_declaration_by_name[name] < block.start


def _list_included_bodies(model: CppModel, source: SourceFile, namespace: QualifiedName) -> list[BlockNode]:
    included_paths = model.includes.get_transitive_includes(source.path) - {source.path}
    return list(iter_namespace_bodies(model, namespace, included_paths))


def has_visible_code(model: CppModel, block: BlockNode, namespace: QualifiedName) -> bool:
    """Return whether `namespace` has code before `block`, in its file or in one that the file includes."""
    source = block.tree.source
    has_earlier_code = _get_own_contents(model, source, namespace).first_statement_end < get_head(block).start
    return has_earlier_code or bool(_list_included_bodies(model, source, namespace))


def find_visible_names(
    model: CppModel, block: BlockNode, namespaces: Sequence[QualifiedName], names: set[str]
) -> set[str]:
    """Return those of `names` that have a declaration in `namespaces` that is visible in `block`."""
    source = block.tree.source
    visible_names: set[str] = set()
    for namespace in namespaces:
        visible_names.update(name for name in names if _is_declared_earlier(model, block, namespace, name))
        for body in _list_included_bodies(model, source, namespace):
            visible_names.update(declaration.name for declaration in iter_declarations(model, body, namespace, names))
    return visible_names

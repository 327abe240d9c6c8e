"""The declarations of one name in a block, a class or a file. Only statements that may declare it are parsed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.encoding import decode, encode
from codemods.semantic.cpp.macro_expander import find_macro_call, find_scope_end
from codemods.semantic.cpp.scopes import is_synthetic_name
from codemods.semantic.cpp.symbols import Declaration, Position
from codemods.semantic.cpp.syntax_trees import DefinitionTree, ExpansionTree, get_position
from codemods.syntax.cpp.blocks import Block
from codemods.syntax.cpp.declarations import (
    NAMED_BLOCK_KINDS,
    USING_DIRECTIVE_NAME,
    DeclarationKind,
    classify_declaration,
    find_body,
    find_owner,
    find_parameters,
    find_specifiers,
    find_type_specifier,
    get_declaring_node,
    get_point_of_declaration,
    iter_identifier_offsets,
    may_be_declared,
)
from codemods.syntax.cpp.directives import INCLUDE
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.type_heads import read_outer_namespaces
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_SHORT_OWNER_BYTES = 4000  # Searching this again is faster than caching the result.
_WINDOWS_ANNOTATION = re.compile(r"IN|OUT|INOUT|OPTIONAL|CONST|_(?:In|Out)\w*_")
_C_FILE_SCOPE_KINDS = (DeclarationKind.CLASS, DeclarationKind.ENUM, DeclarationKind.ENUMERATOR)
_get_start = attrgetter("start")


class LocalDeclaration(NamedTuple):
    declaration: Declaration
    visible_start: int
    visible_end: int
    alternative_branches: list[range]
    """The `#if` branches that exclude the one with the declaration."""

    def is_visible_at(self, offset: int) -> bool:
        """Return whether a lookup at `offset` finds the declaration."""
        is_in_scope = self.visible_start <= offset < self.visible_end
        return is_in_scope and not any(offset in branch for branch in self.alternative_branches)


class DeclarationFinder:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    def create_declaration(self, node: Node) -> Declaration | None:
        """Return what `node` declares, with its scope, or None if it is a reference."""
        kind = classify_declaration(node)
        if kind is None or (kind is DeclarationKind.PARAMETER and self._is_annotated_type(node)):
            return None
        scopes = self._model.scopes
        name = USING_DIRECTIVE_NAME if kind is DeclarationKind.USING_DIRECTIVE else node.text
        owner = scopes.find_defining_scope(find_owner(node))
        declaration = Declaration(name, kind, node, get_position(node), scopes.get_scope_name(owner))
        if kind is DeclarationKind.USING_DIRECTIVE:
            return declaration
        declaring_node = declaration.declaring_node
        if kind is DeclarationKind.NAMESPACE:
            return declaration._replace(scope=self._get_namespace_scope(node, declaration.scope or ()))
        specifiers = find_specifiers(declaring_node)
        is_friend = kind is DeclarationKind.FUNCTION and specifiers and specifiers.has_keyword("friend")
        if is_friend or (owner and owner.kind is NodeKind.COMPOUND and _has_namespace_linkage(declaration)):
            return declaration._replace(scope=scopes.get_enclosing_namespace(node))
        if kind is DeclarationKind.PARAMETER and declaration.scope is not None:
            # A declaration without a semicolon, as a macro's argument, has the syntax of a parameter.
            is_function = find_parameters(declaring_node) is not None
            declaration = declaration._replace(
                kind=DeclarationKind.FUNCTION if is_function else DeclarationKind.VARIABLE
            )
        body = find_body(declaring_node) if kind in (DeclarationKind.CLASS, DeclarationKind.ENUM) else None
        if body and node.parent and len(node.parent.children) > 1:
            declaration = declaration._replace(scope=scopes.get_block_scope(body).name[:-1])
        return self._add_c_file_scope(self._add_class(declaration, owner))

    def _is_annotated_type(self, component: Node) -> bool:
        """Return whether `component` is the type of an unnamed parameter after an empty macro, as in `IN Foo`."""
        declarator = get_declaring_node(component)
        specifiers = find_specifiers(declarator)
        specifier = find_type_specifier(specifiers) if specifiers else None
        if specifier is None or specifier.kind is not NodeKind.NAME or declarator.children[0] is not component.parent:
            return False
        name = specifier.children[0].text
        if macros := self._model.macros.list_definitions(name):
            return any(not macro.body.strip() for macro in macros)
        return bool(_WINDOWS_ANNOTATION.fullmatch(name))

    def _add_c_file_scope(self, declaration: Declaration) -> Declaration:
        """In C, a tag or an enumerator that a structure declares is visible in the whole file."""
        is_nested = declaration.class_node is not None and declaration.kind in _C_FILE_SCOPE_KINDS
        if not is_nested or declaration.outer_scope == ():
            return declaration
        is_in_function = any(map(is_synthetic_name, declaration.qualified_name[:1]))
        if is_in_function:
            return declaration
        dialects, path = self._model.scopes.dialects, declaration.position.path
        # In a header for both languages, an enumerator keeps the outer scope that C++ gives it.
        is_c = dialects.is_only_c(path) if declaration.outer_scope else dialects.is_compiled_as_c(path)
        return declaration._replace(outer_scope=()) if is_c else declaration

    def _get_namespace_scope(self, component: Node, scope: tuple[str, ...]) -> tuple[str, ...]:
        assert component.parent
        for outer_component in component.parent.children[: component.parent.children.index(component)]:
            scope = self._model.scopes.enter_namespace(scope, outer_component.text)
        return scope

    def _add_class(self, declaration: Declaration, owner: Node | None) -> Declaration:
        """Return `declaration` with the class or the enumeration that `owner` is the body of."""
        if owner is None or owner.parent is None or owner.kind not in (NodeKind.CLASS_BODY, NodeKind.ENUM_BODY):
            return declaration
        scopes, class_node = self._model.scopes, owner.parent
        outer_owner = scopes.find_defining_scope(class_node.enclosing_block)
        outer_scope = scopes.get_scope_name(outer_owner)
        is_anonymous = len(declaration.scope or ()) == (1 if outer_scope is None else len(outer_scope))
        if is_anonymous and not class_node.find_child(NodeKind.NAME):
            return self._add_class(declaration._replace(scope=outer_scope), outer_owner)
        return declaration._replace(
            class_node=class_node, outer_scope=outer_scope if class_node.text == "enum" else None
        )

    @cached_property
    def expanded_directives(self) -> dict[tuple[str, ...] | None, list[Declaration]]:
        """The using-directives that macros expand to, by namespace. Local ones have the key None."""
        directives: dict[tuple[str, ...] | None, list[Declaration]] = {}
        # Finding the scope of a directive may need a lookup, which then sees the directives so far.
        vars(self)["expanded_directives"] = directives
        for directive in filter(None, map(self.create_declaration, self._model.expander.using_directives)):
            directives.setdefault(directive.scope, []).append(directive)
        return directives

    def find_at(self, source: SourceFile, offset: int, name: str) -> list[Declaration]:
        """Return the declarations of `name` that the identifier at `offset`, which may be a macro, makes."""
        outer_names = read_outer_namespaces(source.content, offset)
        if outer_names is not None and not self._model.trees.may_be_fragment(source.path):
            scope = reduce(self._model.scopes.enter_namespace, outer_names, tuple[str, ...]())
            return [create_global_namespace(name, Position(source.path, offset))._replace(scope=scope)]
        if source.content.endswith(b"// namespace ", 0, offset) or source.masked_code[offset] != source.content[offset]:
            return []
        nodes = self._model.trees.find_nodes(source, offset)
        if isinstance(nodes[0].enclosing_block.tree, DefinitionTree):
            return []
        return [declaration for node in nodes for declaration in self._find_in_node(node, offset, name)]

    def _find_in_node(self, node: Node, offset: int, name: str) -> list[Declaration]:
        if name == USING_DIRECTIVE_NAME or node.kind is NodeKind.OPERATOR_NAME:
            nodes = [node]
        else:
            nodes = self._model.expander.expand_arguments(node, offset)
        declarations: list[Declaration] = []
        for expanded_node in nodes:
            if expanded_node.text in self._model.index.get_declaring_macros(name):
                declarations += self._find_in_macro_bodies(expanded_node, name)
            elif (declaration := self.create_declaration(expanded_node)) and declaration.name == name:
                declarations.append(declaration)
        return declarations

    def _find_in_macro_bodies(self, macro_name: Node, name: str) -> Iterator[Declaration]:
        call = find_macro_call(macro_name)
        if call is None:
            return
        for expansion in self._model.expander.expand_call(call):
            for offset in self.iter_candidates(expansion.code, name, 0, len(expansion.code)):
                if not expansion.is_from_argument(offset):
                    yield from self._find_in_node(expansion.find_node(offset), offset, name)

    def iter_candidates(self, code: bytes, name: str, start: int, end: int) -> Iterator[int]:
        """Yield each offset in a range of `code` at which `name`, or a macro, may declare `name`."""
        macro_names = self._model.index.get_declaring_macros(name)
        return iter_candidate_offsets(code, name, macro_names, start, end)

    def find_in_file(self, source: SourceFile, name: str) -> list[Declaration]:
        """Return the declarations of `name` in `source` that are not local."""
        cache = self._model.get_file_cache(source)
        if name not in cache:
            offsets = self.iter_candidates(source.content, name, 0, len(source.content))
            declarations = (declaration for offset in offsets for declaration in self.find_at(source, offset, name))
            cache[name] = [declaration for declaration in declarations if declaration.scope is not None]
        file_declarations: list[Declaration] = cache[name]
        return file_declarations

    def find_members(self, class_node: Node, name: str) -> list[Declaration]:
        """Return the declarations of `name` in the body of `class_node`, and in the files that the body includes."""
        body = find_body(class_node)
        assert body
        if (body, name) not in body.tree.analyses:
            scope = self._model.scopes.get_block_scope(body).name
            declarations = [declaration for declaration, _, _ in self._iter_in_owner(body, name)]
            for source in self._iter_included_files(body):
                declarations += self.find_in_file(source, name)
            body.tree.analyses[body, name] = [
                declaration for declaration in declarations if scope in (declaration.scope, declaration.outer_scope)
            ]
        members: list[Declaration] = body.tree.analyses[body, name]
        return members

    def _iter_included_files(self, body: BlockNode) -> Iterator[SourceFile]:
        source = body.tree.source
        for directive in body.block.includes:
            include = INCLUDE.match(source.content, directive.start)
            paths = self._model.includes.resolve_include(source.path, decode(include[2])) if include else ()
            yield from filter(None, map(self._model.project.get_file, paths))

    def find_locals(self, owner: Node, name: str) -> list[LocalDeclaration]:
        """Return the local declarations of `name` in the scope of `owner`, in order."""
        block = owner.enclosing_block
        is_long = owner.end - owner.start >= _SHORT_OWNER_BYTES
        may_be_mentioned = is_long or block.tree.code.find(encode(name), owner.start, owner.end) >= 0
        if not (may_be_mentioned or self._model.index.get_declaring_macros(name)):
            return []
        key = owner, name, LocalDeclaration
        if key not in block.tree.analyses:
            is_local = owner.kind is not NodeKind.FRAGMENT or self._model.scopes.get_scope_name(owner) is None
            # No file has the spelling of a name that an expansion pastes, so no index has its declaration.
            is_pasted = (
                owner is block.tree.root
                and isinstance(block.tree, ExpansionTree)
                and encode(name) not in block.tree.source.content
            )
            candidates = self._iter_in_owner(owner, name) if is_local or is_pasted else ()
            block.tree.analyses[key] = sorted(
                (local for local in (_select_local(owner, *candidate) for candidate in candidates) if local),
                key=attrgetter("visible_start"),
            )
        local_declarations: list[LocalDeclaration] = block.tree.analyses[key]
        return local_declarations

    def _iter_in_owner(self, owner: Node, name: str) -> Iterator[tuple[Declaration, Node, int]]:
        """Yield each declaration of `name` in `owner` outside nested bodies, with its node and offset."""
        block_node = owner.enclosing_block
        tree = block_node.tree
        for offset in self.iter_candidates(tree.code, name, owner.start, _get_head_end(owner)):
            if _may_add_to_block(tree.code, block_node.block, offset):
                node = tree.find_node(offset, owner)
                yield from ((declaration, node, offset) for declaration in self._find_in_node(node, offset, name))


def _get_head_end(owner: Node) -> int:
    """Return the offset after which `owner`, unless it is a block, declares nothing in its own scope."""
    if owner.kind is NodeKind.TEMPLATE:
        return owner.children[0].end if owner.children else owner.start
    if owner.kind is NodeKind.DECLARATOR and not owner.find_child(NodeKind.PARAMETERS):
        return owner.start
    body = None if isinstance(owner, BlockNode) else find_body(owner)
    return body.start if body else owner.end


def _may_add_to_block(code: bytes, block: Block, offset: int) -> bool:
    """Return False if `offset` is in a directive, or in a nested block that is no enumeration or anonymous class."""
    index = bisect_right(block.items, offset, key=_get_start) - 1
    if index < 0 or offset >= (item := block.items[index]).end:
        return True
    if not isinstance(item, Block):
        return False
    head_start = block.items[index - 1].end if index else block.body_start
    head = code[max(head_start, code.rfind(b";", head_start, item.start)) : item.start].split()
    return b"enum" in b" ".join(head) or (bool(head) and head[-1].endswith((b"union", b"struct")))


def _select_local(owner: Node, declaration: Declaration, node: Node, offset: int) -> LocalDeclaration | None:
    """Return `declaration`, which `node` makes, with the range in which it is visible, if `owner` is its scope."""
    declared_owner = find_owner(declaration.node)
    # An enumerator and a member of an anonymous union belong to the enclosing scope too.
    while declared_owner.kind in NAMED_BLOCK_KINDS and declared_owner.parent:
        if declaration.scope is not None and declared_owner.parent.text != "enum":
            return None
        declared_owner = declared_owner.parent.enclosing_block
    visible_end = _get_scope_end(node, owner)
    while (tree := declared_owner.enclosing_block.tree) is not node.enclosing_block.tree:
        if not isinstance(tree, ExpansionTree):
            return None
        if declared_owner is not tree.root and tree.call.enclosing_block is node.enclosing_block:
            visible_end = find_scope_end(tree.call)
        declared_owner = tree.call.enclosing_block
    if declared_owner is not owner:
        return None
    visible_start = max(offset, get_point_of_declaration(node))
    branches = _list_alternative_branches(owner, offset)
    return LocalDeclaration(declaration, visible_start, visible_end, branches)


def _get_scope_end(component: Node, owner: Node) -> int:
    """Return the offset at which the scope of the name that `component` declares in `owner` ends."""
    if owner.kind is NodeKind.DECLARATOR and (initializer := owner.find_child(NodeKind.INITIALIZER)):
        return initializer.start
    if owner.kind is NodeKind.CONTROL:
        statement = next((node for node in component.iter_ancestors() if node.parent is owner), owner)
        is_substatement = owner.enclosing_block.tree.code.endswith(b";", 0, statement.end)
        if statement.kind is NodeKind.DECLARATION and is_substatement:
            return statement.end
    return owner.end + 1


def _list_alternative_branches(owner: Node, offset: int) -> list[range]:
    """Return the later `#elif` and `#else` branches, in `owner`, of the conditionals that contain `offset`."""
    branches: list[range] = []
    depth, start = 0, None
    for directive in owner.enclosing_block.tree.list_directives(offset + 1, owner.end + 1):
        if directive.keyword.startswith(b"if"):
            depth += 1
        elif directive.keyword == b"endif" and depth:
            depth -= 1
        elif directive.keyword == b"endif" and start:
            branches.append(range(start, directive.start))
            start = None
        elif directive.keyword.startswith(b"el") and not depth:
            start = start or directive.start
    return branches


def _has_namespace_linkage(declaration: Declaration) -> bool:
    """Return whether `declaration`, in a block, redeclares a function or a variable of the enclosing namespace."""
    declarator = declaration.declaring_node
    if declaration.kind is DeclarationKind.FUNCTION:
        return find_body(declarator) is None
    specifiers = find_specifiers(declarator) if declaration.kind is DeclarationKind.VARIABLE else None
    if specifiers is None or not specifiers.has_keyword("extern"):
        return False
    # CUDA's `extern __shared__` array is the kernel's dynamic shared memory, whatever its name is.
    return not any(part.text == "__shared__" for specifier in specifiers.children for part in specifier.children)


def iter_candidate_offsets(code: bytes, name: str, macro_names: Iterable[str], start: int, end: int) -> Iterator[int]:
    """Yield each offset in a range of `code` at which `name`, or one of `macro_names`, may declare `name`."""
    word = b"operator" if name.startswith("operator") and not name.isidentifier() else encode(name)
    for offset in iter_identifier_offsets(code, word, start, end):
        if may_be_declared(code, offset, offset + len(word)):
            yield offset
    for macro_name in macro_names:
        yield from iter_identifier_offsets(code, encode(macro_name), start, end)


def create_global_namespace(name: str, position: Position) -> Declaration:
    """Return the declaration of the global namespace `name` at `position`, without a syntax tree."""
    node = Node(NodeKind.IDENTIFIER, position.offset, position.offset + len(encode(name)), (), name)
    return Declaration(name, DeclarationKind.NAMESPACE, node, position, ())

"""Whether an unqualified lookup ends in the outermost namespace around a name. Only that namespace's head is parsed."""

from codemods.base.encoding import decode
from codemods.semantic.cpp.model import CppModel
from codemods.syntax.cpp.declarations import VALUE_KINDS, DeclarationKind
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward
from codemods.syntax.source_file import SourceFile


def find_hiding_namespace(model: CppModel, source: SourceFile, offset: int, name: str) -> QualifiedName | None:
    """Return a namespace around the qualifier `name` at `offset` whose own `name` hides all non-members outside it.

    A using-directive cannot change that: its names appear in a namespace that contains the nominated one.
    """
    key = name, find_hiding_namespace
    cache = model.get_file_cache(source)
    if key not in cache:
        cache[key] = _list_declaring_scopes(model, source, name)
    if not cache[key]:
        return None
    tree = model.trees.get_tree(source)
    block = tree.root.block.find_nested_block(offset)
    if block is None or not tree.is_balanced or tree.find_directive(offset):
        return None
    body = tree.find_block_node(block)
    if body is None or body.kind is not NodeKind.NAMESPACE_BODY:
        return None
    namespace = model.scopes.get_block_scope(body).name
    if namespace not in cache[key] or _may_be_qualified(model, tree.code, offset):
        return None
    return namespace


def _list_declaring_scopes(model: CppModel, source: SourceFile, name: str) -> list[QualifiedName]:
    """Return the scopes in which the headers of `source` declare a type or a namespace `name`.

    There are none if a using-declaration may introduce another `name`.
    """
    declarations = model.index.list_declarations(name)
    if any(declaration.kind is DeclarationKind.USING_DECLARATION for declaration in declarations):
        return []
    if list(model.declarations.iter_candidates(source.content, name, 0, len(source.content))):
        return []
    return [
        declaration.scope
        for declaration in declarations
        if declaration.scope and declaration.kind not in VALUE_KINDS
        if model.includes.includes_file(source.path, declaration.position.path)
    ]


def _may_be_qualified(model: CppModel, code: bytes, offset: int) -> bool:
    """Return whether `::` precedes `offset` in `code`, or in the expansion of a macro whose argument starts there."""
    previous_end = find_previous_token_end(code, offset)
    if not code.endswith((b"(", b","), 0, previous_end):
        return code.endswith(b"::", 0, previous_end)
    depth = 0
    parenthesis = previous_end
    while (opening := code.rfind(b"(", 0, parenthesis)) >= 0:
        depth += code.count(b")", opening, parenthesis) - 1
        parenthesis = opening
        if depth < 0:
            callee_end = find_previous_token_end(code, parenthesis)
            callee_start = scan_backward(code, callee_end, IDENTIFIER_BYTES)
            return model.macros.may_qualify_argument(decode(code[callee_start:callee_end]))
    return False

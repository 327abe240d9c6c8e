"""Which parts of a module run when it is imported."""

import ast
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeGuard

from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.python.syntax_tree import FUNCTIONS


def is_type_checking_block(node: ast.AST) -> TypeGuard[ast.If]:
    """Return whether `node` is `if TYPE_CHECKING:`, with or without a qualifier."""
    return isinstance(node, ast.If) and get_unqualified_name(node.test) == "TYPE_CHECKING"


def is_main_block(node: ast.AST) -> TypeGuard[ast.If]:
    """Return whether `node` is `if __name__ == "__main__":`."""
    if not (isinstance(node, ast.If) and isinstance(node.test, ast.Compare)):
        return False
    return ast.unparse(node.test) in ("__name__ == '__main__'", "'__main__' == __name__")


def list_future_features(module: ModuleSyntax) -> set[str]:
    """Return the names that `module` imports from `__future__`."""
    statements = (statement for statement in module.scope.bindings.imports if statement.module == ("__future__",))
    return {imported.name[0] for statement in statements for imported in statement.names}


def is_evaluated_eagerly(module: ModuleSyntax, nodes: Sequence[ast.AST]) -> bool:
    """Return whether running `module` evaluates the last of `nodes`, each of which is the parent of the next."""
    defers_annotations = "annotations" in list_future_features(module)
    return not any(_is_deferred(parent, child, defers_annotations) for parent, child in pairwise(nodes))


def iter_import_time_nodes(module: ModuleSyntax) -> Iterator[ast.AST]:
    """Yield the nodes that importing `module` evaluates, each before its children."""
    defers_annotations = "annotations" in list_future_features(module)
    pending: list[ast.AST] = [module.tree.root]
    while pending:
        node = pending.pop()
        yield node
        children = node.orelse if is_main_block(node) else list(ast.iter_child_nodes(node))
        pending += (child for child in reversed(children) if not _is_deferred(node, child, defers_annotations))


def _is_deferred(parent: ast.AST, child: ast.AST, defers_annotations: bool) -> bool:
    if isinstance(child, ast.stmt):
        return isinstance(parent, FUNCTIONS) or (is_type_checking_block(parent) and child in parent.body)
    if isinstance(parent, ast.Lambda):
        return child is parent.body
    return defers_annotations and child in (getattr(parent, "annotation", None), getattr(parent, "returns", None))

"""What the statements around one read of a variable show: its definitions, its class and its other attributes."""

import ast
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from codemods.syntax.python.definitions import Definition, DefinitionKind
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import COMPREHENSIONS, FUNCTIONS

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_SCOPES = (*FUNCTIONS, ast.ClassDef, ast.Lambda)
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_SIMPLE_STATEMENTS = (ast.Expr, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Assert, ast.Raise)


class Condition(NamedTuple):
    test: ast.expr
    is_true: bool


def list_local_nodes(scope: Scope, node: ast.AST) -> list[ast.AST]:
    """Return the nodes that contain `node`, from its innermost function, class or module down to itself."""
    tree = scope.module.tree
    nodes = tree.find_enclosing_nodes(tree.get_range(node)[0])
    nodes = [*takewhile(lambda ancestor: ancestor is not node, nodes), node]
    return nodes[
        max((index for index, ancestor in enumerate(nodes[:-1]) if isinstance(ancestor, _SCOPES)), default=0) :
    ]


def find_reaching_definitions(scope: Scope, name: str, nodes: Sequence[ast.AST]) -> list[Definition]:
    """Return the definitions of the variable `name` of `scope` that the read at the end of `nodes` can see."""
    definitions = scope.get_definitions(name)
    if len(definitions) == 1 or nodes[0] is not scope.node or scope.get_inner_definitions(name):
        return definitions
    tree = scope.module.tree
    offset, _ = tree.get_range(nodes[-1])
    dominators = {id(statement) for statement in _iter_preceding_statements(nodes)}
    dominators |= {id(parent) for parent, child in pairwise(nodes) if _binds_for_body(parent, child)}
    dominating = (definition for definition in definitions if id(definition.node) in dominators)
    start = max((definition.name_start for definition in dominating), default=0)
    loop_ranges = (tree.get_range(node) for node in nodes if isinstance(node, _LOOPS))
    end = max((loop_end for loop_start, loop_end in loop_ranges if loop_start > start), default=offset)
    reaching = [
        definition for definition in definitions if definition.name_start >= start and definition.binding_offset <= end
    ]
    return reaching or definitions


def find_tested_classes(scope: Scope, nodes: Sequence[ast.AST]) -> list[ast.expr]:
    """Return the classes of which `isinstance` has shown the expression at the end of `nodes` to be an instance."""
    subject = nodes[-1]
    for condition in _iter_conditions(nodes):
        classes = _find_classes_in_test(subject, *condition)
        if classes and not _is_reassigned(scope, nodes, condition.test):
            return classes
    return []


def find_accompanying_attributes(scope: Scope, nodes: Sequence[ast.AST]) -> frozenset[str]:
    """Return the attributes of the expression at the end of `nodes` that are read whenever it is evaluated."""
    subject = nodes[-1]
    return frozenset(
        node.attr
        for root in _iter_accompanying_nodes(nodes)
        for node in _walk_unconditional(root)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Load)
        and _is_same_expression(node.value, subject)
        and not _is_reassigned(scope, nodes, node)
    )


def iter_own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes of the body of `function`, without those of inner functions and classes."""
    pending = list(getattr(function, "body", ()))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def _binds_for_body(parent: ast.AST, child: ast.AST) -> bool:
    is_binding = isinstance(parent, ast.For | ast.AsyncFor | ast.With | ast.AsyncWith | ast.ExceptHandler)
    return is_binding and child in getattr(parent, "body", ())


def _find_block(parent: ast.AST, child: ast.AST) -> list[ast.stmt]:
    blocks = (getattr(parent, field, []) for field in ("body", "orelse", "finalbody"))
    return next((block for block in blocks if isinstance(block, list) and child in block), [])


def _iter_preceding_statements(nodes: Sequence[ast.AST]) -> Iterator[ast.stmt]:
    """Yield the statements that have completed when the last of `nodes` runs, the nearest first."""
    for parent, child in reversed(list(pairwise(nodes))):
        if isinstance(child, ast.stmt) and (block := _find_block(parent, child)):
            preceding = reversed(block[: block.index(child)])
            # A loop may not run, and a bare annotation binds nothing.
            yield from (statement for statement in preceding if not _may_bind_nothing(statement))


def _may_bind_nothing(statement: ast.stmt) -> bool:
    return isinstance(statement, (*_LOOPS, ast.Match)) or (isinstance(statement, ast.AnnAssign) and not statement.value)


def _iter_conditions(nodes: Sequence[ast.AST]) -> Iterator[Condition]:
    """Yield the tests whose outcome is known at the last of `nodes`."""
    for parent, child in reversed(list(pairwise(nodes))):
        yield from _iter_enclosing_conditions(parent, child)
    for statement in _iter_preceding_statements(nodes):
        if isinstance(statement, ast.Assert):
            yield Condition(statement.test, True)
        elif isinstance(statement, ast.If) and isinstance(statement.body[-1], _EXITS):
            yield Condition(statement.test, False)


def _iter_enclosing_conditions(parent: ast.AST, child: ast.AST) -> Iterator[Condition]:
    if isinstance(parent, ast.If | ast.While) and child is not parent.test:
        yield Condition(parent.test, child in parent.body)
    elif isinstance(parent, ast.IfExp) and child is not parent.test:
        yield Condition(parent.test, child is parent.body)
    elif isinstance(parent, ast.BoolOp):
        for operand in takewhile(lambda operand: operand is not child, parent.values):
            yield Condition(operand, isinstance(parent.op, ast.And))
    elif isinstance(parent, COMPREHENSIONS) and not isinstance(child, ast.comprehension):
        yield from (Condition(test, True) for generator in parent.generators for test in generator.ifs)


def _find_classes_in_test(subject: ast.AST, test: ast.expr, is_true: bool) -> list[ast.expr]:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _find_classes_in_test(subject, operand, not is_true)
        case ast.BoolOp(op=operator, values=operands) if isinstance(operator, ast.And) == is_true:
            return next(filter(None, (_find_classes_in_test(subject, operand, is_true) for operand in operands)), [])
        case ast.Call(func=ast.Name(id="isinstance"), args=[tested, classes]) if is_true:
            if _is_same_expression(tested, subject):
                return classes.elts if isinstance(classes, ast.Tuple) else [classes]
    return []


def _iter_accompanying_nodes(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    for statement in _iter_preceding_statements(nodes):
        if isinstance(statement, _SIMPLE_STATEMENTS):
            yield statement
        elif isinstance(statement, ast.If):
            yield statement.test
    for parent, child in reversed(list(pairwise(nodes))):
        yield from (condition.test for condition in _iter_enclosing_conditions(parent, child))
    yield from _iter_following_statements(nodes)


def _iter_following_statements(nodes: Sequence[ast.AST]) -> Iterator[ast.stmt]:
    """Yield the simple statement that contains the last of `nodes`, and those that directly follow it."""
    for parent, child in reversed(list(pairwise(nodes))):
        if isinstance(child, ast.stmt) and not isinstance(parent, ast.Try):
            block = _find_block(parent, child)
            yield from takewhile(
                lambda statement: isinstance(statement, _SIMPLE_STATEMENTS), block[block.index(child) :]
            )
        if isinstance(child, ast.stmt):
            return


def _walk_unconditional(root: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes that every evaluation of `root` evaluates."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.BoolOp):
            pending.append(node.values[0])
        elif isinstance(node, ast.IfExp | ast.Assert):
            pending.append(node.test)
        elif not isinstance(node, (ast.Lambda, *COMPREHENSIONS)):
            pending += ast.iter_child_nodes(node)


def _is_same_expression(first: ast.AST, second: ast.AST) -> bool:
    """Return whether both are the same dotted name."""
    if isinstance(first, ast.Attribute) and isinstance(second, ast.Attribute):
        return first.attr == second.attr and _is_same_expression(first.value, second.value)
    return isinstance(first, ast.Name) and isinstance(second, ast.Name) and first.id == second.id


def _is_reassigned(scope: Scope, nodes: Sequence[ast.AST], other_node: ast.AST) -> bool:
    """Return whether the variable at the end of `nodes` may have another value there than at `other_node`."""
    root = nodes[-1]
    while isinstance(root, ast.Attribute):
        root = root.value
    binding_scope = scope.find_binding_scope(root.id) if isinstance(root, ast.Name) else None
    if binding_scope is None or not isinstance(root, ast.Name):
        return False
    tree = scope.module.tree
    start, end = sorted((tree.get_range(root)[0], tree.get_range(other_node)[0]))
    loop_ranges = (tree.get_range(node) for node in nodes if isinstance(node, _LOOPS))
    end = max([end, *(loop_end for loop_start, loop_end in loop_ranges if loop_start > start)])
    return any(
        definition.kind is not DefinitionKind.PARAMETER and start < definition.binding_offset <= end
        for definition in binding_scope.get_definitions(root.id)
    )

"""How tightly Python's expressions bind, and what each position in the grammar accepts without parentheses."""

import ast
from enum import IntEnum, auto


class Precedence(IntEnum):
    GENERATOR = 0
    YIELD = auto()
    TUPLE = auto()
    NAMED_EXPRESSION = auto()
    LAMBDA = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    BITWISE_OR = auto()
    BITWISE_XOR = auto()
    BITWISE_AND = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    UNARY = auto()
    POWER = auto()
    AWAIT = auto()
    PRIMARY = auto()


_PRECEDENCE_BY_TYPE: dict[type, Precedence] = {
    ast.NamedExpr: Precedence.NAMED_EXPRESSION,
    ast.Lambda: Precedence.LAMBDA,
    ast.IfExp: Precedence.CONDITIONAL,
    ast.Or: Precedence.OR,
    ast.And: Precedence.AND,
    ast.Not: Precedence.NOT,
    ast.Compare: Precedence.COMPARISON,
    ast.BitOr: Precedence.BITWISE_OR,
    ast.BitXor: Precedence.BITWISE_XOR,
    ast.BitAnd: Precedence.BITWISE_AND,
    ast.Pow: Precedence.POWER,
    ast.Await: Precedence.AWAIT,
    **dict.fromkeys((ast.Yield, ast.YieldFrom), Precedence.YIELD),
    **dict.fromkeys((ast.LShift, ast.RShift), Precedence.SHIFT),
    **dict.fromkeys((ast.Add, ast.Sub), Precedence.SUM),
    **dict.fromkeys((ast.Mult, ast.MatMult, ast.Div, ast.FloorDiv, ast.Mod), Precedence.PRODUCT),
    **dict.fromkeys((ast.UAdd, ast.USub, ast.Invert), Precedence.UNARY),
}
_ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)
_NAMED_EXPRESSION_PARENTS = (
    *(ast.If, ast.While, ast.Match, ast.match_case, ast.Call, ast.Subscript),
    *(ast.List, ast.Set, ast.ListComp, ast.SetComp, ast.GeneratorExp),
)


def get_operator_precedence(node: object) -> Precedence:
    """Return the precedence of `node`. A tuple and a generator expression are assumed to have their parentheses."""
    operator = node.op if isinstance(node, ast.BinOp | ast.BoolOp | ast.UnaryOp) else node
    return _PRECEDENCE_BY_TYPE.get(type(operator), Precedence.PRIMARY)


def accepts_named_expression(parent: ast.AST, node: ast.AST) -> bool:
    """Return whether `:=` needs no parentheses in the position of `node`. It does in most that accept a tuple."""
    is_primary = get_required_precedence(parent, node) is Precedence.PRIMARY
    return isinstance(parent, _NAMED_EXPRESSION_PARENTS) and not is_primary


def get_required_precedence(parent: ast.AST, node: ast.AST) -> Precedence:
    """Return the lowest precedence that needs no parentheses in the position of `node`, a child of `parent`."""
    if isinstance(parent, ast.BinOp | ast.BoolOp | ast.UnaryOp | ast.Compare | ast.Await):
        return _get_operand_precedence(parent, node)
    if isinstance(parent, ast.stmt):
        return _get_precedence_in_statement(parent, node)
    match parent:
        case ast.Attribute(value=primary) | ast.Subscript(value=primary) | ast.Call(func=primary) if node is primary:
            return Precedence.PRIMARY
        case ast.Subscript() | ast.Yield():
            return Precedence.TUPLE
        case ast.IfExp() if node is not parent.orelse:
            return Precedence.OR
        case ast.comprehension():
            return Precedence.TUPLE if node is parent.target else Precedence.OR
        case ast.Starred():
            return Precedence.BITWISE_OR
        case ast.Dict() if _is_unpacked_in_dict(parent, node):
            return Precedence.BITWISE_OR
        case ast.JoinedStr():
            return Precedence.CONDITIONAL
    return Precedence.LAMBDA


def _get_operand_precedence(parent: ast.expr, node: ast.AST) -> Precedence:
    precedence = get_operator_precedence(parent)
    match parent:
        case ast.BinOp(op=ast.Pow()):
            return Precedence.AWAIT if node is parent.left else Precedence.UNARY
        case ast.BinOp(left=first) | ast.BoolOp(values=[first, *_]) if node is first:
            return precedence
        case ast.UnaryOp() | ast.BoolOp():
            return precedence
    return Precedence(precedence + 1)


def _get_precedence_in_statement(statement: ast.stmt, node: ast.AST) -> Precedence:
    if isinstance(statement, (ast.Expr, *_ASSIGNMENTS)):
        return Precedence.LAMBDA if node is getattr(statement, "annotation", None) else Precedence.YIELD
    accepts_tuple = isinstance(statement, ast.Return | ast.For | ast.AsyncFor | ast.Match)
    return Precedence.TUPLE if accepts_tuple else Precedence.LAMBDA


def _is_unpacked_in_dict(parent: ast.Dict, node: ast.AST) -> bool:
    return any(key is None and value is node for key, value in zip(parent.keys, parent.values, strict=True))

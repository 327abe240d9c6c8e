"""Evaluate the expressions that build a path: `__file__`, its parent directories, joins and package resources."""

import ast
import posixpath
import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from codemods.semantic.path_index import join_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.python.nodes import get_string, get_unqualified_name
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import find_assigned_value

_PATH_CLASSES = frozenset({"Path", "PurePath", "PosixPath", "PurePosixPath"})
_NORMALIZING_FUNCTIONS = frozenset({"abspath", "realpath", "normpath", "normcase", "str", "fspath"})
_NORMALIZING_METHODS = frozenset({"resolve", "absolute", "expanduser", "as_posix"})
_PATH_MODULES = frozenset({"path", "osp", "op", "posixpath", "ntpath"})
RESOURCE_FUNCTIONS = (
    *("get_data", "read_text", "read_binary", "open_text", "open_binary", "is_resource"),
    *("resource_filename", "resource_string", "resource_stream", "resource_listdir", "resource_exists"),
)
"""Their arguments are a package and a path in it."""
_LITERAL_DIRECTORIES = re.compile(r"[^*?\[{%]*(?=/|\Z)")
_MAX_DEPTH = 60


class PathOperation(Enum):
    OWN_FILE = auto()
    """`__file__`."""
    OWN_PACKAGE = auto()
    """`__package__` or `__name__` as the package of a resource."""
    MODULE = auto()
    """The file or directory of a module that the expression names."""
    PARENT = auto()
    JOIN = auto()


@dataclass(frozen=True, eq=False)
class PathExpression:
    operation: PathOperation
    node: ast.expr
    path: str | None
    """From the repository root, or None if the base is unknown."""
    base: "PathExpression | None" = None
    operand: ast.expr | None = None
    """The syntax of the base. None for a join that starts at the working directory."""
    level_count: int = 0
    """The number of directories that `PARENT` ascends."""
    segments: tuple[ast.Constant, ...] = ()
    """The leading string literals that `JOIN` appends."""
    is_complete: bool = True
    """False if a computed component follows `segments`."""

    @property
    def relative_path(self) -> str:
        """The components of `segments`, up to the first one with a wildcard or a placeholder."""
        literal = _LITERAL_DIRECTORIES.match(self.joined_text)
        return literal[0] if literal else ""

    @property
    def joined_text(self) -> str:
        """The values of `segments`, separated by slashes."""
        return "/".join(str(segment.value).strip("/") for segment in self.segments)


class PathEvaluator:
    """Evaluates the expressions of one file. Each node has one `PathExpression`."""

    def __init__(self, source_path: str, modules: ModuleResolver) -> None:
        self._source_path, self._modules = source_path, modules
        self._results: dict[ast.expr, PathExpression | None] = {}
        self._depth = 0

    def evaluate_path(self, scope: Scope, node: ast.expr) -> PathExpression | None:
        """Return the operation that computes the path `node`, through variables and normalizing calls."""
        if node not in self._results and self._depth < _MAX_DEPTH:
            self._results[node] = None
            self._depth += 1
            self._results[node] = self._evaluate_uncached(scope, node)
            self._depth -= 1
        return self._results.get(node)

    def _evaluate_uncached(self, scope: Scope, node: ast.expr) -> PathExpression | None:
        if operand := _find_normalized_operand(node):
            return self.evaluate_path(scope, operand)
        if ascent := _split_ascent(node):
            operand, level_count = ascent
            base = self.evaluate_path(scope, operand)
            if base is None or base.path is None or not base.is_complete:
                return None
            path = join_path(base.path, "../" * level_count)
            return PathExpression(PathOperation.PARENT, node, path, base, operand, level_count)
        if parts := _split_join(node):
            return self._evaluate_join(scope, node, parts)
        return self._evaluate_origin(scope, node)

    def _evaluate_origin(self, scope: Scope, node: ast.expr) -> PathExpression | None:
        match node:
            case ast.Name(id="__file__"):
                return PathExpression(PathOperation.OWN_FILE, node, self._source_path)
            case ast.Name():
                return self.evaluate_path(*find_assigned_value(scope, node))
            case ast.Attribute(value=ast.Name() | ast.Attribute() as module, attr="__file__"):
                path = self._modules.get_module_file(tuple(ast.unparse(module).split(".")))
                return PathExpression(PathOperation.MODULE, node, path) if path else None
            case ast.Call(func=function, args=[package]) if get_unqualified_name(function) == "files":
                return self._evaluate_package(package)
            case ast.Call(func=function, args=[package, name, *_]):
                if get_unqualified_name(function) in RESOURCE_FUNCTIONS and (base := self._evaluate_package(package)):
                    return _create_join(node, base, package, [name])
            case ast.Call(func=ast.Attribute(value=operand, attr="with_name"), args=[name]):
                base = self.evaluate_path(scope, operand)
                if base and base.path and get_string(name):
                    sibling_path = join_path(posixpath.dirname(base.path), get_string(name) or "")
                    return replace(_create_join(node, base, operand, [name]), path=sibling_path)
        return None

    def _evaluate_package(self, node: ast.expr) -> PathExpression | None:
        if get_unqualified_name(node) in ("__package__", "__name__"):
            return PathExpression(PathOperation.OWN_PACKAGE, node, posixpath.dirname(self._source_path))
        name = get_string(node) or ast.unparse(node)
        path = self._modules.get_module_file(tuple(name.split(".")))
        return PathExpression(PathOperation.MODULE, node, posixpath.dirname(path)) if path else None

    def _evaluate_join(self, scope: Scope, node: ast.expr, parts: list[ast.expr]) -> PathExpression | None:
        first_text = get_string(parts[0])
        if first_text is None:
            return _create_join(node, self.evaluate_path(scope, parts[0]), parts[0], parts[1:])
        return None if first_text.startswith("/") else _create_join(node, None, None, parts)


def is_pathlib_ascent(node: ast.expr) -> bool:
    """Return whether `node` is `x.parent` or `x.parents[n]`, as opposed to a call of `os.path`."""
    return isinstance(node, ast.Attribute) or (
        isinstance(node, ast.Subscript) and isinstance(node.value, ast.Attribute)
    )


def _create_join(
    node: ast.expr, base: PathExpression | None, operand: ast.expr | None, parts: list[ast.expr]
) -> PathExpression:
    segments = []
    for part in parts:
        if not (isinstance(part, ast.Constant) and get_string(part)):
            break
        segments.append(part)
    join = PathExpression(PathOperation.JOIN, node, None, base, operand, segments=tuple(segments))
    is_complete = len(segments) == len(parts) and join.relative_path == join.joined_text
    has_known_base = base is not None and base.path is not None and base.is_complete
    path = join_path(base.path or "", join.relative_path) if base and has_known_base else None
    return replace(join, path=path, is_complete=is_complete)


def _find_normalized_operand(node: ast.expr) -> ast.expr | None:
    """Return `x` if `node` denotes the same path as `x`, as `abspath(x)` and `x.resolve()` do."""
    match node:
        case ast.Call(func=ast.Attribute(value=operand, attr=method), args=[]) if method in _NORMALIZING_METHODS:
            return operand
        case ast.Call(func=function, args=[operand]) if not isinstance(operand, ast.Constant):
            name = get_unqualified_name(function)
            return operand if name in _NORMALIZING_FUNCTIONS or name in _PATH_CLASSES else None
    return None


def _split_ascent(node: ast.expr) -> tuple[ast.expr, int] | None:
    """Return the operand of directly nested parent operations, and the number of levels that they ascend."""
    level_count = 0
    while step := _split_parent_operation(node):
        node = step[0]
        level_count += step[1]
    return (node, level_count) if level_count else None


def _split_parent_operation(node: ast.expr) -> tuple[ast.expr, int] | None:
    match node:
        case ast.Attribute(value=operand, attr="parent"):
            return operand, 1
        case ast.Subscript(value=ast.Attribute(value=operand, attr="parents"), slice=ast.Constant(value=int(index))):
            return operand, index + 1
        case ast.Call(func=function, args=[operand]) if get_unqualified_name(function) == "dirname":
            return operand, 1
        case ast.Subscript(value=ast.Call(func=function, args=[operand]), slice=ast.Constant(value=0)):
            return (operand, 1) if _is_path_function(function, "split") else None
    return None


def _is_path_function(function: ast.expr, name: str) -> bool:
    if isinstance(function, ast.Attribute):
        return function.attr == name and get_unqualified_name(function.value) in _PATH_MODULES
    return get_unqualified_name(function) in (name, f"p{name}", f"path_{name}")


def _split_join(node: ast.expr) -> list[ast.expr] | None:
    """Return the operands of a join, in order. A chain of `/` is one join."""
    match node:
        case ast.BinOp(op=ast.Div()):
            return _split_division(node)
        case ast.BinOp(left=left, op=ast.Add(), right=ast.Constant(value=str(text)) as right) if text.startswith("/"):
            return [left, right]
        case ast.Call(func=ast.Attribute(value=operand, attr="joinpath"), args=arguments):
            return [operand, *arguments]
        case ast.Call(func=function, args=arguments):
            name = get_unqualified_name(function)
            if _is_path_function(function, "join") or name in _PATH_CLASSES or name == "abspath":
                return list(arguments)
    return None


def _split_division(node: ast.expr) -> list[ast.expr]:
    parts = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        parts.append(node.right)
        node = node.left
    match node:
        case ast.Call(func=function, args=[ast.Constant() as first]) if get_unqualified_name(function) in _PATH_CLASSES:
            node = first
    return [node, *reversed(parts)]

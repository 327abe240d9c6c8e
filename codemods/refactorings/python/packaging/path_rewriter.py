"""Keep each path expression of a Python file denoting the same file after the moves."""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from codemods.base.edits import TextEdit
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.refactorings.files.move_map import Move
from codemods.refactorings.files.path_resolution import find_targets
from codemods.refactorings.python.packaging.path_edits import create_ascent_edits, create_join_edits
from codemods.refactorings.python.packaging.results import MoveRecorder, compute_relative_path
from codemods.semantic.path_index import join_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.semantic.python.path_expressions import PathEvaluator, PathExpression, PathOperation
from codemods.syntax.path_literals import PathBase, PathLiteral
from codemods.syntax.python.nodes import get_string, get_unqualified_name
from codemods.syntax.python.sites import Site, find_sites, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax

_ROOT_NAME = re.compile(r"(?i)root|repo|project|top|base_?(?:dir|path)|here|cwd|(?:source|src|this)_?dir")
_OUTPUT_NAME = re.compile(r"(?i)te?mp|site|purelib|home|install|prefix|cache|dest|\bdst|\bout|build")
_STRING_OPERATIONS = frozenset({"split", "rsplit", "partition", "rpartition", "replace", "parts", "parents"})


class PathExpressionRewriter:
    def __init__(self, module: ModuleSyntax, modules: ModuleResolver, recorder: MoveRecorder) -> None:
        self._module, self._tree, self._modules = module, module.tree, modules
        self._recorder, self._moves, self._path = recorder, recorder.moves, module.source.path
        self.evaluator = PathEvaluator(self._path, modules)
        self._expressions: dict[PathExpression, None] = {}
        self._consumers: dict[PathExpression, list[PathExpression]] = defaultdict(list)
        self._variables: set[PathExpression] = set()
        self._new_values: dict[PathExpression, str] = {}

    def rewrite_expressions(self, offsets: Iterable[int]) -> None:
        """Record the edits of the path expressions at `offsets`, and of those that use their values."""
        pending = [get_site(self._module, offset, offset + 1) for offset in offsets]
        visited_names = set()
        while pending:
            site = pending.pop()
            name = self._collect_expressions(site)
            if name and name not in visited_names:
                visited_names.add(name)
                pending += find_sites(self._module, name)
        for expression in self._expressions:
            if expression.path is not None:
                self.rewrite_anchored_expression(expression)
            elif expression.segments:
                self._rewrite_unanchored_join(expression)

    def rewrite_anchored_expression(self, expression: PathExpression) -> str:
        """Record the edits of `expression`, whose path is known, once, and return its value after them."""
        if expression not in self._new_values:
            self._new_values[expression] = self._rewrite_operation(expression)
        return self._new_values[expression]

    def _collect_expressions(self, site: Site) -> str | None:
        """Add the expressions around `site`. Return the variable to which a known path is assigned there, if any."""
        expression = None
        for index in reversed(range(1, len(site.nodes))):
            node, parent = site.nodes[index], site.nodes[index - 1]
            if not isinstance(node, ast.expr) or self._is_inner_operation(site, node, parent):
                continue
            expression = self.evaluator.evaluate_path(site.scope, node)
            if expression:
                self._add_expression(expression)
                self._hold_unsupported_operation(expression, site.nodes[:index])
            match parent:
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    if expression and expression.path is not None:
                        self._variables.add(expression)
                        return name
        return None

    def _is_inner_operation(self, site: Site, node: ast.expr, parent: ast.AST) -> bool:
        """Return whether `node` is part of a chain of `/` or of parent operations that `parent` continues."""
        for ancestor in site.nodes[site.nodes.index(parent) :: -1][:3]:
            outer = self.evaluator.evaluate_path(site.scope, ancestor) if isinstance(ancestor, ast.expr) else None
            inner = self.evaluator.evaluate_path(site.scope, node)
            if outer and inner and outer is not inner and outer.operation is inner.operation:
                shares_literal = bool(inner.segments) and inner.segments[0] in outer.segments
                return shares_literal or (inner.operand is not None and inner.operand is outer.operand)
        return False

    def _add_expression(self, expression: PathExpression) -> None:
        if expression not in self._expressions:
            self._expressions[expression] = None
            if expression.base:
                self._consumers[expression.base].append(expression)
                self._add_expression(expression.base)

    def _hold_unsupported_operation(self, expression: PathExpression, ancestors: Sequence[ast.AST]) -> None:
        """Hold the move of this file if it derives a path from `__file__` by an operation that is not evaluated."""
        move = self._moves.find_move(self._path)
        if expression.operation is not PathOperation.OWN_FILE or move is None:
            return
        new_path = self._moves.get_new_file_path(self._path)
        leaves_directory = posixpath.dirname(new_path) != self._moves.map_reference_path(posixpath.dirname(self._path))
        match ancestors[-2:]:
            case [ast.Call(args=[argument]), ast.Attribute(attr="with_suffix")]:
                suffix = get_string(argument) or ""
                old_target, new_target = (posixpath.splitext(path)[0] + suffix for path in (self._path, new_path))
                is_broken = self._moves.exists(old_target) and self._moves.map_reference_path(old_target) != new_target
            case [ast.Subscript(slice=ast.Constant()), ast.Attribute(attr="parents")]:
                is_broken = False
            case [_, ast.Attribute(attr=name)]:
                is_broken = leaves_directory and name in _STRING_OPERATIONS
            case [ast.Assign(), ast.Call(func=function)]:
                is_broken = leaves_directory and get_unqualified_name(function) == "split"
            case _:
                is_broken = leaves_directory and isinstance(ancestors[-1], ast.Subscript)
        if is_broken:
            self._record_edits(move, expression, None)

    def _rewrite_operation(self, expression: PathExpression) -> str:
        expected_path = self._moves.map_reference_path(expression.path or "")
        if expression.operation is PathOperation.OWN_FILE:
            return self._moves.get_new_file_path(self._path)
        if expression.operation is PathOperation.OWN_PACKAGE:
            return self._rewrite_own_package(expression, expected_path)
        if expression.base is None:
            return expected_path
        base_path = self.rewrite_anchored_expression(expression.base)
        if expression.operation is PathOperation.JOIN:
            return self._rewrite_anchored_join(expression, base_path, expected_path)
        unedited_path = join_path(base_path, "../" * expression.level_count)
        move = self._find_responsible_move(expression)
        if move is None or unedited_path == expected_path or self._may_change_value(expression, unedited_path):
            return unedited_path
        edits = create_ascent_edits(self._tree, expression, compute_relative_path(expected_path, base_path))
        self._record_edits(move, expression, edits)
        return expected_path

    def _rewrite_own_package(self, expression: PathExpression, expected_path: str) -> str:
        unedited_path = posixpath.dirname(self._moves.get_new_file_path(self._path))
        move = self._moves.find_move(self._path)
        if move is None or unedited_path == expected_path or self._may_change_value(expression, unedited_path):
            return unedited_path
        name = ".".join(self._modules.get_package_name(expected_path.split("/")))
        self._recorder.record_replacement(move, self._tree.get_range(expression.node), f'"{name}"')
        return expected_path

    def _may_change_value(self, directory: PathExpression, new_path: str) -> bool:
        """Return whether `directory` may denote `new_path`, because the expressions that use it compensate."""
        moves, consumers = self._moves, self._consumers[directory]
        prefix = f"{directory.path}/".lstrip("/")
        contents = (path for path in moves.project.tree.paths if path.startswith(prefix))
        is_subdirectory = bool(prefix) and not prefix.startswith("../")
        if is_subdirectory and not any(moves.get_new_file_path(path).startswith(prefix) for path in contents):
            return moves.map_reference_path(directory.path or "") == directory.path
        if not consumers or not all(consumer.is_complete for consumer in consumers):
            return False
        are_only_ascents = all(not consumer.segments or ".." in consumer.joined_text for consumer in consumers)
        if directory not in self._variables and are_only_ascents:
            return True
        return all(
            moves.map_reference_path(consumer.path or "") == join_path(new_path, consumer.relative_path)
            for consumer in consumers
        )

    def _rewrite_anchored_join(self, join: PathExpression, base_path: str, expected_path: str) -> str:
        self._recorder.resolved_ranges += map(self._tree.get_range, join.segments)
        function = join.node.func if isinstance(join.node, ast.Call) else None
        is_sibling = get_unqualified_name(function) == "with_name"
        if is_sibling:
            base_path = posixpath.dirname(base_path)
        unedited_path = join_path(base_path, join.relative_path)
        move = self._find_responsible_move(join)
        is_retained = self._moves.is_excluded_from_move(join.path or "") and unedited_path == join.path
        if move is None or unedited_path == expected_path or is_retained or not join.relative_path:
            return unedited_path
        relative_path = compute_relative_path(expected_path, base_path)
        edits = create_join_edits(self._tree, join, relative_path)
        if edits and is_sibling and "/" in relative_path:
            function_end = self._tree.get_range(function)[1]
            edits.insert(0, TextEdit(function_end - len("with_name"), function_end, b"parent.joinpath"))
        leaves_package = relative_path.startswith("..") and _is_package_resource(join)
        self._record_edits(move, join, None if leaves_package else edits)
        return expected_path

    def _rewrite_unanchored_join(self, join: PathExpression) -> None:
        """Rewrite a join whose base is the working directory or unknown, if its literals identify a moved path."""
        text = posixpath.normpath(join.relative_path)
        ranges = [self._tree.get_range(segment) for segment in join.segments]
        base_name = ast.unparse(join.operand) if join.operand else ""
        if _OUTPUT_NAME.search(base_name):
            return
        is_single_name = len(ranges) == 1 and "/" not in text
        has_root_base = _ROOT_NAME.search(base_name) if base_name else True
        if not ((is_single_name and has_root_base) or len(ranges) > 1):
            return
        targets = find_targets(PathLiteral(*ranges[0], text, PathBase.UNKNOWN), self._path, self._moves)
        if len(targets) != 1 or self._moves.is_excluded_from_move(targets[0].target):
            return
        target, base, prefix = targets[0].target, targets[0].base, targets[0].prefix
        self._recorder.resolved_ranges += ranges
        new_target, new_base = map(self._moves.map_reference_path, (target, base))
        new_text = prefix + compute_relative_path(new_target, new_base)
        if new_text != text and (move := self._moves.find_move(target)):
            self._record_edits(move, join, create_join_edits(self._tree, join, new_text))

    def _find_responsible_move(self, expression: PathExpression) -> Move | None:
        move = self._moves.find_move(expression.path or "")
        return self._find_responsible_move(expression.base) if move is None and expression.base else move

    def _record_edits(self, move: Move, expression: PathExpression, edits: Sequence[TextEdit] | None) -> None:
        text_range = self._tree.get_range(expression.segments[0] if expression.segments else expression.node)
        if edits is None:
            self._recorder.record_hold(move, text_range, FileConflict.UNSUPPORTED_PATH_EXPRESSION)
        else:
            self._recorder.record_edits(move, text_range, *edits)


def _is_package_resource(join: PathExpression) -> bool:
    return join.base is not None and join.base.operation in (PathOperation.OWN_PACKAGE, PathOperation.MODULE)

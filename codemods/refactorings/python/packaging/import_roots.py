"""Update `sys.path` and a computed PYTHONPATH, when a directory in them moves or a package moves out of it."""

import ast
import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto

from codemods.base.edits import TextEdit, apply_edits_in_range
from codemods.base.encoding import decode, encode
from codemods.refactorings.python.packaging.path_edits import create_join_edits
from codemods.refactorings.python.packaging.path_rewriter import PathExpressionRewriter
from codemods.refactorings.python.packaging.results import MoveRecorder, compute_relative_path, find_new_import_roots
from codemods.semantic.path_index import join_path
from codemods.semantic.python.import_graph import list_imported_names
from codemods.semantic.python.path_expressions import PathExpression
from codemods.syntax.python.nodes import get_string
from codemods.syntax.python.sites import Site, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax

SEARCH_PATH_ACCESS = re.compile(rb"""\b(sys)\.path\b|\b(site)\.addsitedir\b|["'](PYTHONPATH)["']""")
_DYNAMIC_IMPORT = re.compile(rb"""(?:__import__|import_module)\(\s*["'](\w+)""")


class _EntryForm(Enum):
    """What an entry is a part of, which determines how another one is added before it."""

    STATEMENT = auto()
    LIST = auto()
    ENVIRONMENT_VARIABLE = auto()


_Entries = Iterator[tuple[ast.expr, _EntryForm]]


def rewrite_import_roots(module: ModuleSyntax, paths: PathExpressionRewriter, recorder: MoveRecorder) -> None:
    """Record the edits after which `module` makes the same packages importable."""
    visited_entries = set()
    for access in SEARCH_PATH_ACCESS.finditer(module.source.content):
        site = get_site(module, *access.span(access.lastindex or 0))
        rewriter = _EntryRewriter(site, paths, recorder)
        if not site.is_code:
            for entry in _iter_environment_entries(site):
                rewriter.add_new_roots(entry, _EntryForm.ENVIRONMENT_VARIABLE)
            continue
        for entry in _iter_queried_entries(site):
            rewriter.rename_directory(entry)
        for entry, form in _iter_added_entries(site.get_statement()):
            if entry not in visited_entries:
                visited_entries.add(entry)
                rewriter.rename_directory(entry)
                rewriter.add_new_roots(entry, form)


def _iter_environment_entries(site: Site) -> Iterator[ast.expr]:
    """Yield the computed parts of the value of the key "PYTHONPATH" at `site`. Strings are rewritten as text."""
    key = site.node
    if not (isinstance(key, ast.expr) and get_string(key) == "PYTHONPATH"):
        return
    match site.get_ancestor(1), site.get_ancestor(2):
        case ast.Subscript(ctx=ast.Store()), ast.Assign(value=value):
            pending = [value]
        case ast.Dict(keys=keys, values=values), _ if key in keys:
            pending = [values[keys.index(key)]]
        case _:
            return
    while pending:
        match pending.pop():
            case ast.BinOp(left=left, op=ast.Add(), right=right) if not (get_string(right) or "").startswith("/"):
                pending += (left, right)
            case ast.Call(func=ast.Attribute(attr="join"), args=[ast.List(elts=elements) | ast.Tuple(elts=elements)]):
                pending += elements
            case node if get_string(node) is None:
                yield node


def _iter_queried_entries(site: Site) -> Iterator[ast.expr]:
    """Yield the `x` of `x in sys.path` or `sys.path.remove(x)` at `site`."""
    match site.get_ancestor(2), site.get_ancestor(3):
        case (ast.Compare(left=entry, ops=[ast.In() | ast.NotIn()]), _) | (
            ast.Attribute(attr="remove" | "index"),
            ast.Call(args=[entry]),
        ):
            yield entry


def _iter_added_entries(statement: ast.AST | None) -> _Entries:
    """Yield each entry that `statement` adds to `sys.path`, with its form."""
    match statement:
        case ast.Expr(value=ast.Call(func=function, args=[*_, value])):
            name = ast.unparse(function)
            if name in ("sys.path.insert", "sys.path.append", "site.addsitedir"):
                yield value, _EntryForm.STATEMENT
            elif name == "sys.path.extend":
                yield from _iter_list_elements(value)
        case ast.Assign(targets=[ast.Subscript(value=target, slice=index)], value=value) if _is_sys_path(target):
            yield from _iter_list_elements(value) if isinstance(index, ast.Slice) else [(value, _EntryForm.STATEMENT)]
        case ast.Assign(targets=[target], value=value) | ast.AugAssign(target=target, value=value):
            if _is_sys_path(target):
                yield from _iter_list_elements(value)


def _is_sys_path(node: ast.expr) -> bool:
    return ast.unparse(node) == "sys.path"


def _iter_list_elements(node: ast.expr) -> _Entries:
    match node:
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            yield from ((element, _EntryForm.LIST) for element in elements)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            yield from _iter_list_elements(left)
            yield from _iter_list_elements(right)


class _EntryRewriter:
    """Rewrites the entries of the statement at `site`."""

    def __init__(self, site: Site, paths: PathExpressionRewriter, recorder: MoveRecorder) -> None:
        self._site, self._paths, self._recorder = site, paths, recorder
        self._source, self._tree = site.module.source, site.module.tree

    def rename_directory(self, entry: ast.expr) -> None:
        """Record the edit of `entry` if it is a plain word, which is not recognized as a path anywhere else."""
        text, moves = get_string(entry) or "", self._recorder.moves
        if not re.fullmatch(r"[\w-]+", text):
            return
        directory = self._resolve_relative_path(text)
        move = moves.find_move(directory)
        if move is None or not moves.exists(directory) or moves.is_excluded_from_move(directory):
            return
        base = moves.map_reference_path(posixpath.dirname(directory))
        new_text = compute_relative_path(moves.map_reference_path(directory), base)
        start, end = self._tree.get_range(entry)
        if new_text != text and (text_start := self._source.content.rfind(encode(text), start, end)) >= 0:
            self._recorder.resolved_ranges.append((start, end))
            self._recorder.record_replacement(move, (text_start, text_start + len(encode(text))), new_text)

    def add_new_roots(self, entry: ast.expr, form: _EntryForm) -> None:
        """Record an entry for the new directory of each package that was imported from `entry`."""
        expression = self._paths.evaluator.evaluate_path(self._site.scope, entry)
        if expression and expression.path is not None and expression.is_complete:
            old_root, current_root = expression.path, self._paths.rewrite_anchored_expression(expression)
        else:
            text = expression.relative_path if expression and expression.operand is None else get_string(entry)
            if text is None:
                return
            old_root = current_root = self._resolve_relative_path(text)
        # A subprocess can import any package.
        names = None if form is _EntryForm.ENVIRONMENT_VARIABLE else self._list_imported_names()
        new_roots = find_new_import_roots(self._recorder.moves, old_root, names)
        new_roots.pop(current_root, None)
        for new_root, move in new_roots.items():
            # The old entry remains, because other modules may be imported from it.
            new_entry = self._format_entry(entry, expression, compute_relative_path(new_root, current_root))
            start, end = self._tree.get_range(self._site.get_statement() if form is _EntryForm.STATEMENT else entry)
            text_before = self._format_addition(entry, form, new_entry)
            self._recorder.record_edits(move, (start, end), TextEdit(start, start, text_before))

    def _resolve_relative_path(self, text: str) -> str:
        # Sphinx runs `conf.py` in its own directory.
        is_file_relative = text.startswith("..") or posixpath.basename(self._source.path) == "conf.py"
        return join_path(posixpath.dirname(self._source.path) if is_file_relative else "", text)

    def _list_imported_names(self) -> set[str] | None:
        """Return the names that the file imports, or None if it sets `sys.path` for other files."""
        if posixpath.basename(self._source.path) in ("conftest.py", "conf.py", "__init__.py"):
            return None
        content = self._source.content
        return {*list_imported_names(content), *map(decode, _DYNAMIC_IMPORT.findall(content))}

    def _format_addition(self, entry: ast.expr, form: _EntryForm, new_entry: bytes) -> bytes:
        if form is _EntryForm.STATEMENT:
            return self._format_statement(entry, new_entry)
        if form is _EntryForm.LIST:
            return new_entry + b", "
        separator = b"os.pathsep" if self._site.module.scope.get_definitions("os") else b'":"'
        return b"%s + %s + " % (new_entry, separator)

    def _format_statement(self, entry: ast.expr, new_entry: bytes) -> bytes:
        """Return a statement that adds `new_entry`, and its separator from the statement of `entry`."""
        source, statement = self._source, self._site.get_statement()
        (start, end), (entry_start, entry_end) = self._tree.get_range(statement), self._tree.get_range(entry)
        if isinstance(statement, ast.Assign):
            # The assignment usually replaces the first entry.
            code = b"sys.path.insert(1, %s)" % new_entry
        else:
            code = source.content[start:entry_start] + new_entry + source.content[entry_end:end]
        indentation = source.get_indentation(start)
        starts_line = source.get_line_range(start)[0] + len(indentation) == start
        return code + (source.newline + indentation if starts_line else b"; ")

    def _format_entry(self, entry: ast.expr, expression: PathExpression | None, relative_path: str) -> bytes:
        if (text := get_string(entry)) is not None:
            return encode(f'"{join_path(text, relative_path) or "."}"')
        # The move can remove the old directory, after which a `..` behind it cannot be resolved.
        if relative_path.startswith("..") and expression and expression.segments:
            new_path = join_path(expression.relative_path, relative_path) or "."
            if edits := create_join_edits(self._tree, expression, new_path):
                return self._format_edited_join(entry, expression, edits)
        code = decode(self._source.content[slice(*self._tree.get_range(entry))])
        if self._site.module.scope.get_definitions("os"):
            return encode(f'os.path.join({code}, "{relative_path}")')
        return encode(f'{code} + "/{relative_path}"')

    def _format_edited_join(self, entry: ast.expr, join: PathExpression, edits: list[TextEdit]) -> bytes:
        """Return the code of `entry` after `edits`, which are in `join`. A variable is replaced by its value."""
        if any(node is join.node for node in ast.walk(entry)):
            return apply_edits_in_range(self._source.content, *self._tree.get_range(entry), edits)
        return b"str(%s)" % apply_edits_in_range(self._source.content, *self._tree.get_range(join.node), edits)

"""Update the arguments of `setup()` that locate packages and their data."""

import ast
import posixpath

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.refactorings.python.packaging.discovery import has_remaining_packages, list_project_moves
from codemods.refactorings.python.packaging.results import MoveRecorder, TopLevelMove, compute_relative_path
from codemods.refactorings.python.packaging.setting_paths import rewrite_package_data
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.path_references import find_path_range
from codemods.syntax.python.nodes import get_argument, get_string, get_unqualified_name
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.python.variables import find_assigned_value


def rewrite_setup_script(module: ModuleSyntax, modules: ModuleResolver, recorder: MoveRecorder) -> None:
    """Record the edits after which the `setup.py` in `module` packages the same files."""
    for call in ast.walk(module.tree.root):
        if isinstance(call, ast.Call) and get_unqualified_name(call.func) in ("setup", "dict"):
            script = _SetupCall(module, call, recorder)
            script.rewrite_package_data(modules)
            script.rewrite_package_directories()


class _SetupCall:
    def __init__(self, module: ModuleSyntax, call: ast.Call, recorder: MoveRecorder) -> None:
        self._module, self._tree, self._recorder = module, module.tree, recorder
        self._keywords = {keyword.arg: keyword for keyword in call.keywords}
        self._directory = posixpath.dirname(module.source.path)
        self._top_level_moves = list_project_moves(recorder)

    def rewrite_package_data(self, modules: ModuleResolver) -> None:
        for name in ("package_data", "exclude_package_data"):
            for key, value in self._list_items(name):
                for pattern in filter(get_string, ast.walk(value)):
                    start = self._tree.get_range(pattern)[0] + 1
                    text_range = find_path_range(self._tree.content, start, start)
                    rewrite_package_data(get_string(key) or "", text_range, modules, self._recorder)

    def rewrite_package_directories(self) -> None:
        entries = {get_string(key): value for key, value in self._list_items("package_dir")}
        for value in entries.values():
            self._rewrite_directory(value)
        packages = self._get_value("packages")
        search_root = get_argument(packages, 0, "where") if isinstance(packages, ast.Call) else None
        if search_root:
            self._rewrite_directory(search_root)
        relocated = [move for move in self._top_level_moves if move.old_root != move.new_root]
        unmapped = [move for move in relocated if move.old_name not in entries]
        keyword = self._keywords.get("packages") or self._keywords.get("py_modules")
        if unmapped and keyword:
            self._relocate_root(unmapped, keyword, [node for node in (entries.get(""), search_root) if node])

    def _relocate_root(self, moves: list[TopLevelMove], keyword: ast.keyword, old_roots: list[ast.expr]) -> None:
        move, tree, recorder = moves[0], self._tree, self._recorder
        start, end = tree.get_range(keyword)
        packages = self._get_value("packages")
        is_search = isinstance(packages, ast.Call) and get_unqualified_name(packages.func).startswith("find_")
        is_list = packages is None or isinstance(packages, ast.List | ast.Tuple)
        is_mapping_supported = "package_dir" not in self._keywords or bool(old_roots)
        is_split = has_remaining_packages(move, recorder, listed_names=_list_strings(packages) if is_list else None)
        if is_split or not (is_mapping_supported and (is_search or is_list) and all(map(get_string, old_roots))):
            recorder.record_hold(move.move, (start, end), FileConflict.PACKAGE_DISCOVERY)
            return
        root = f'"{compute_relative_path(move.new_root, self._directory)}"'
        edits = [TextEdit(*tree.get_range(node), encode(root)) for node in old_roots]
        if "package_dir" not in self._keywords:
            source = self._module.source
            starts_line = source.get_line_range(start)[0] + len(source.get_indentation(start)) == start
            separator = source.newline + source.get_indentation(start) if starts_line else b" "
            edits.append(TextEdit(start, start, encode(f'package_dir={{"": {root}}},') + separator))
        if is_search and isinstance(packages, ast.Call):
            edits += self._create_search_edits(packages, move)
        recorder.record_edits(move.move, (start, end), *edits)

    def _create_search_edits(self, search: ast.Call, move: TopLevelMove) -> list[TextEdit]:
        """Return the edits that add the missing arguments of `find_packages`."""
        tree, root = self._tree, compute_relative_path(move.new_root, self._directory)
        if not get_argument(search, 0, "where"):
            offset = tree.content.index(b"(", tree.get_range(search.func)[1]) + 1
            return [TextEdit(offset, offset, encode(f'"{root}", ' if search.keywords else f'"{root}"'))]
        if root != "." or get_argument(search, 2, "include"):
            return []
        # In the project directory, the search would also find the tests.
        offset = max(tree.get_range(argument)[1] for argument in (*search.args, *search.keywords))
        return [TextEdit(offset, offset, encode(f', include=["{move.new_name}*"]'))]

    def _rewrite_directory(self, node: ast.expr) -> None:
        moves, text = self._recorder.moves, get_string(node) or ""
        path = posixpath.normpath(posixpath.join(self._directory, text))
        start, end = self._tree.get_range(node)
        if text and (move := moves.find_move(path)):
            self._recorder.resolved_ranges.append((start, end))
            new_text = compute_relative_path(moves.map_reference_path(path), moves.map_reference_path(self._directory))
            if new_text != posixpath.normpath(text):
                self._recorder.record_replacement(move, (start + 1, end - 1), new_text)

    def _get_value(self, name: str) -> ast.expr | None:
        keyword = self._keywords.get(name)
        return find_assigned_value(self._module.scope, keyword.value)[1] if keyword else None

    def _list_items(self, name: str) -> list[tuple[ast.expr | None, ast.expr]]:
        mapping = self._get_value(name)
        return list(zip(mapping.keys, mapping.values, strict=True)) if isinstance(mapping, ast.Dict) else []


def _list_strings(node: ast.expr | None) -> list[str]:
    return list(filter(None, map(get_string, ast.walk(node)))) if node else []

"""Keep a top-level package discoverable by the build backend and by pytest after it is renamed or relocated."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.base.paths import is_test_path
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.refactorings.python.packaging.results import (
    MoveRecorder,
    TopLevelMove,
    compute_relative_path,
    iter_top_level_moves,
)
from codemods.semantic.path_index import join_path
from codemods.semantic.python.module_resolver import DEFAULT_SOURCE_ROOTS
from codemods.syntax.python.tool_settings import Setting, list_settings

_SEARCH_ROOT_KEY = r"packages\.find\.where$"
_EXPLICIT_PACKAGE_SETTINGS = {
    "flit_core": (r"flit\.(module|metadata)", "tool.flit.module", 'name = "{name}"'),
    "hatchling": (
        r"hatch\.build\.(targets\.wheel\.)?(packages|include|only-include)",
        "tool.hatch.build.targets.wheel",
        'only-include = ["{path}"]\nsources = ["{root}"]',
    ),
    "poetry": (r"poetry\.packages", "tool.poetry", 'packages = [{{ include = "{basename}", from = "{root}" }}]'),
    "scikit_build_core": (r"wheel\.packages", "tool.scikit-build", 'wheel.packages = ["{path}"]'),
    "uv_build": (r"build-backend\.module-name", "tool.uv.build-backend", 'module-name = "{name}"'),
}
"""For each backend that derives the package from the project name: the keys that override this, and what to add."""


def list_project_moves(recorder: MoveRecorder) -> list[TopLevelMove]:
    """Return the moves of the top-level packages of the project that the file of `recorder` configures."""
    directory = posixpath.dirname(recorder.source.path)
    roots = {join_path(directory, root) for root in ("", *DEFAULT_SOURCE_ROOTS)}
    return [
        top_level
        for top_level in iter_top_level_moves(recorder.moves)
        if top_level.old_root in roots
        and not is_test_path(f"{top_level.move.old}/")
        and (not top_level.move.old.endswith(".py") or encode(top_level.old_name) in recorder.source.content)
    ]


def has_remaining_packages(move: TopLevelMove, recorder: MoveRecorder, listed_names: Sequence[str] | None) -> bool:
    """Return whether a distributed package of the old root of `move` does not move to the new root."""
    for initializer in recorder.moves.project.paths_by_basename.get("__init__.py", ()):
        root, name = posixpath.split(posixpath.dirname(initializer))
        if listed_names is None:
            is_distributed = not is_test_path(initializer) and name not in ("docs", "examples", "benchmarks")
        else:
            is_distributed = any(fnmatchcase(name, pattern) for pattern in listed_names)
        new_directory = posixpath.dirname(recorder.moves.get_new_file_path(initializer))
        if root == move.old_root and is_distributed and posixpath.dirname(new_directory) != move.new_root:
            return True
    return False


class DiscoveryRewriter:
    """Edits `pyproject.toml`, `setup.cfg` and the files that configure pytest."""

    def __init__(self, recorder: MoveRecorder) -> None:
        self._recorder, self._source = recorder, recorder.source
        self._directory = posixpath.dirname(self._source.path)
        self._is_toml = self._source.path.endswith(".toml")
        self._setuptools_table = "tool.setuptools" if self._is_toml else "options"

    def rewrite_settings(self) -> None:
        """Record the settings that the moves of top-level packages require."""
        moves = list_project_moves(self._recorder)
        for move in moves:
            self._add_explicit_package(move)
            self._rewrite_poetry_root(move)
        relocations = {move.new_root: move for move in moves if move.old_root != move.new_root}
        for move in relocations.values():
            self._rewrite_setuptools_root(move)
            self._extend_python_path(move)
            self._replace_vacated_root(move)

    def _add_explicit_package(self, move: TopLevelMove) -> None:
        backends = self._find_values(r"^build-system\.build-backend$")
        names = self._find_values(r"^(project|tool\.poetry)\.name$")
        backend = self._get_text(backends[0]).partition(".")[0] if backends else ""
        if backend not in _EXPLICIT_PACKAGE_SETTINGS or not names:
            return
        explicit_key, table, template = _EXPLICIT_PACKAGE_SETTINGS[backend]
        is_implicit = re.sub(r"[-.]", "_", self._get_text(names[0])).lower() == move.old_name.lower()
        root, name_range = self._get_new_root(move), (names[0].start, names[0].end)
        is_default_root = root == "src" or (root == "." and backend != "uv_build")
        needs_entry = is_implicit and (move.old_name != move.new_name or not is_default_root)
        if not is_default_root and backend in ("flit_core", "uv_build") and move.old_root != move.new_root:
            self._recorder.record_hold(move.move, name_range, FileConflict.PACKAGE_DISCOVERY)
        elif needs_entry and not self._find_values(explicit_key):
            path = compute_relative_path(move.move.new, self._directory)
            if backend == "hatchling" and not path.endswith(".py"):
                template = 'packages = ["{path}"]'
            entry = template.format(name=move.new_name, path=path, root=root, basename=posixpath.basename(path))
            entry = entry.replace(', from = "."', "").replace('\nsources = ["."]', "")
            self._recorder.record_edits(move.move, name_range, self._create_insertion(table, entry))

    def _rewrite_poetry_root(self, move: TopLevelMove) -> None:
        if move.old_root == move.new_root:
            return
        content, root = self._source.content, self._get_new_root(move)
        for include in self._find_values(r"^tool\.poetry\.packages\.include$"):
            if self._get_text(include) != move.old_name:
                continue
            start, end = content.rfind(b"{", 0, include.start), content.find(b"}", include.end)
            origins = [value for value in self._find_values(r"poetry\.packages\.from$") if start < value.start < end]
            if b"\n" in content[start:end] or start < 0:
                self._recorder.record_hold(move.move, (include.start, include.end), FileConflict.PACKAGE_DISCOVERY)
            elif origins:
                self._recorder.record_replacement(move.move, (origins[0].start, origins[0].end), root)
            else:
                self._recorder.record_replacement(move.move, (include.end + 1, include.end + 1), f', from = "{root}"')

    def _rewrite_setuptools_root(self, move: TopLevelMove) -> None:
        table = self._setuptools_table
        declarations = [
            setting
            for setting in list_settings(self._source)
            if re.match(rf"{table}\.(packages|py-modules)", setting.dotted_key)
        ]
        mappings = self._find_values(rf"^{table}\.package-dir")
        is_mapped = any(
            value.key[-1] == move.old_name or re.search(rf"\b{re.escape(move.old_name)}\s*=", self._get_text(value))
            for value in mappings
        )
        if not declarations or is_mapped:
            return
        is_search = any(".find" in value.dotted_key or "find" in self._get_text(value) for value in declarations)
        edits = self._create_root_edits(move, mappings, is_search=is_search)
        text_range = declarations[0].start, declarations[0].end
        if edits:
            self._recorder.record_edits(move.move, text_range, *edits)
        else:
            self._recorder.record_hold(move.move, text_range, FileConflict.PACKAGE_DISCOVERY)

    def _create_root_edits(self, move: TopLevelMove, mappings: list[Setting], *, is_search: bool) -> list[TextEdit]:
        """Return the edits after which setuptools finds the package of `move`, or none if that is not possible."""
        listed = self._find_values(rf"^{self._setuptools_table}\.packages(\.find\.include)?$")
        names = [name for value in listed for name in re.findall(r"[\w.*]+(?![\w:])", self._get_text(value))]
        root = self._get_new_root(move)
        if has_remaining_packages(move, self._recorder, names or None):
            return [] if is_search or mappings else [self._create_mapping(move.new_name, f"{root}/{move.new_name}")]
        if len(mappings) > 1 or len(self._find_values(_SEARCH_ROOT_KEY)) > 1:
            return []
        edits = [self._replace_last_word(value, root) for value in mappings]
        if not mappings and not (self._is_toml and is_search):
            edits.append(self._create_mapping("", root))
        return edits + self._create_search_edits(move) if is_search else edits

    def _create_mapping(self, package: str, directory: str) -> TextEdit:
        if self._is_toml:
            entry = f'package-dir = {{ "{package}" = "{directory}" }}'
        else:
            entry = "package_dir =\n    " + f"{package} = {directory}".lstrip()
        return self._create_insertion(self._setuptools_table, entry)

    def _create_search_edits(self, move: TopLevelMove) -> list[TextEdit]:
        root = self._get_new_root(move)
        edits = [self._replace_last_word(value, root) for value in self._find_values(_SEARCH_ROOT_KEY)]
        options = {} if edits else {"where": root}
        # In the project directory, the search would also find the tests and the documentation.
        if root == "." and not self._find_values(r"packages\.find\.include$"):
            options["include"] = f"{move.new_name}*"
        entries = [f'{key} = ["{value}"]' if self._is_toml else f"{key} = {value}" for key, value in options.items()]
        if not entries:
            return edits
        inline_table = re.search(rb"\bfind\s*=\s*\{ *(?=(\})?)", self._source.content)
        if inline_table is None:
            return [*edits, self._create_insertion(f"{self._setuptools_table}.packages.find", "\n".join(entries))]
        text = ", ".join(entries) if inline_table[1] else ", ".join([*entries, ""])
        return [*edits, TextEdit(inline_table.end(), inline_table.end(), encode(text))]

    def _extend_python_path(self, move: TopLevelMove) -> None:
        root = self._get_new_root(move)
        values = self._find_values(r"pytest.*\.pythonpath$")
        entries = {
            join_path(self._directory, word): value for value in values for word in self._get_text(value).split()
        }
        if move.old_root in entries and move.new_root not in entries:
            value = entries[move.old_root]
            if not self._is_toml:
                end = value.start + len(self._source.content[value.start : value.end].rstrip())
                self._recorder.record_replacement(move.move, (end, end), f" {root}")
            elif self._source.content[: value.start - 1].rstrip().endswith(b"="):
                self._recorder.record_replacement(move.move, (value.end, value.end), f" {root}")
            else:
                self._recorder.record_replacement(move.move, (value.end + 1, value.end + 1), f', "{root}"')

    def _replace_vacated_root(self, move: TopLevelMove) -> None:
        """Replace a source root such as `src`, of which nothing remains, in the settings that select files."""
        moves, prefix = self._recorder.moves, f"{move.old_root}/"
        if not move.old_root or any(moves.get_new_file_path(path).startswith(prefix) for path in moves.project.files):
            return
        old_word = re.escape(encode(compute_relative_path(move.old_root, self._directory)))
        pattern = re.compile(rb"(?<![\w./-])%s(?=/?(?![\w./*-]))" % old_word)
        new_path = compute_relative_path(move.move.new, self._directory)
        for value in self._find_values(r"(?:\.source|\.files|(?:pyright|sdist)\.include|\.testpaths)$"):
            for word in pattern.finditer(self._source.content, value.start, value.end):
                self._recorder.record_replacement(move.move, word.span(), new_path)

    def _get_new_root(self, move: TopLevelMove) -> str:
        return compute_relative_path(move.new_root, self._directory)

    def _find_values(self, key_pattern: str) -> list[Setting]:
        settings = list_settings(self._source)
        return [setting for setting in settings if not setting.is_key and re.search(key_pattern, setting.dotted_key)]

    def _get_text(self, setting: Setting) -> str:
        return decode(self._source.content[setting.start : setting.end])

    def _replace_last_word(self, setting: Setting, text: str) -> TextEdit:
        value = self._source.content[setting.start : setting.end].rstrip()
        end = setting.start + len(value)
        return TextEdit(end - len(re.split(rb"[\s=]", value)[-1]), end, encode(text))

    def _find_header(self, table: str) -> re.Match[bytes] | None:
        return re.search(rb"(?m)^\[%s\][^\r\n]*" % re.escape(encode(table)), self._source.content)

    def _create_insertion(self, table: str, entry: str) -> TextEdit:
        """Return the edit that adds `entry` to `table`, which is appended to the file if it is missing."""
        header = self._find_header(table)
        offset = header.end() if header else len(self._source.content.rstrip())
        text = f"\n{entry}" if header else f"\n\n[{table}]\n{entry}"
        return TextEdit(offset, offset, encode(text).replace(b"\n", self._source.newline))

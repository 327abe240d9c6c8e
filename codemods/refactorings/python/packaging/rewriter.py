"""The entry point: combine the Python-specific occurrences of the moves with the textual ones."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.limits import MAX_PARSED_BYTES
from codemods.base.text import RangeSet
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.files.move_map import FileMoveMap
from codemods.refactorings.python.packaging.discovery import DiscoveryRewriter
from codemods.refactorings.python.packaging.import_roots import SEARCH_PATH_ACCESS, rewrite_import_roots
from codemods.refactorings.python.packaging.path_rewriter import PathExpressionRewriter
from codemods.refactorings.python.packaging.pythonpath import extend_pythonpath
from codemods.refactorings.python.packaging.results import MoveRecorder, iter_top_level_moves
from codemods.refactorings.python.packaging.setting_paths import rewrite_setting_path
from codemods.refactorings.python.packaging.setup_script import rewrite_setup_script
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.external_directories import is_external_directory
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.python.tool_settings import list_settings
from codemods.syntax.source_file import SourceFile

_OWN_LOCATION = re.compile(rb"__file__|(?<=\()__(?:package|name)__\s*[,)]")
_ATTACHED_MODULE_OPTION = re.compile(rb"""(?:python[\d.]*|executable)["',\s]+-m(\w+)""")
_STRING_COMPONENT_END = re.compile(rb"""(?:\.\w+)?["'/]""")


class PackagingRewriter:
    def __init__(self, moves: FileMoveMap, database: SemanticDatabase) -> None:
        self._moves, self._database = moves, database

    def refine_occurrences(
        self, source: SourceFile, match_ends: Sequence[int], textual_occurrences: Iterable[Occurrence]
    ) -> list[Occurrence]:
        """Return the occurrences in settings and path expressions, and the `textual_occurrences` outside them."""
        recorder = MoveRecorder(source, self._moves)
        _rewrite_attached_module_options(recorder)
        extend_pythonpath(recorder)
        if source.language is Language.PYTHON:
            self._rewrite_python_file(recorder, match_ends)
        elif source.language is Language.OTHER:
            for end in match_ends:
                rewrite_setting_path(end - 1, self._database.get_model(ModuleResolver), recorder)
            if list_settings(source):
                DiscoveryRewriter(recorder).rewrite_settings()
        resolved_ranges = RangeSet(recorder.resolved_ranges)
        return list(dict.fromkeys(recorder.occurrences)) + [
            occurrence
            for occurrence in textual_occurrences
            if not resolved_ranges.overlaps(occurrence.start, occurrence.end)
            and not is_external_directory(source, occurrence.start, occurrence.old)
        ]

    def _rewrite_python_file(self, recorder: MoveRecorder, match_ends: Sequence[int]) -> None:
        source = recorder.source
        offsets = [end - 1 for end in match_ends if _STRING_COMPONENT_END.match(source.content, end)]
        if self._moves.get_new_file_path(source.path) != source.path:
            offsets += (match.start() for match in _OWN_LOCATION.finditer(source.content))
        is_setup_script = posixpath.basename(source.path) == "setup.py"
        needs_parsing = offsets or is_setup_script or SEARCH_PATH_ACCESS.search(source.content)
        if not needs_parsing or len(source.content) > MAX_PARSED_BYTES:
            return
        try:
            module = get_module_syntax(source)
        except PythonSyntaxError:
            # The refactoring of the imports reports the syntax error.
            return
        modules = self._database.get_model(ModuleResolver)
        paths = PathExpressionRewriter(module, modules, recorder)
        paths.rewrite_expressions(offsets)
        rewrite_import_roots(module, paths, recorder)
        if is_setup_script:
            rewrite_setup_script(module, modules, recorder)


def _rewrite_attached_module_options(recorder: MoveRecorder) -> None:
    """Record the edit of each `python -mshop`, in which the module name is not a whole identifier."""
    for option in _ATTACHED_MODULE_OPTION.finditer(recorder.source.content):
        for top_level in iter_top_level_moves(recorder.moves):
            if option[1] == encode(top_level.old_name) and top_level.old_name != top_level.new_name:
                recorder.record_replacement(top_level.move, option.span(1), top_level.new_name)

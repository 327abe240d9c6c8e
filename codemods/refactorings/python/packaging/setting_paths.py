"""Update the paths in tool settings, including a directory that is written as a plain word."""

import posixpath
import re

from codemods.base.encoding import decode
from codemods.refactorings.python.packaging.results import MoveRecorder, Range, compute_relative_path
from codemods.semantic.path_index import join_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.path_references import find_path_range
from codemods.syntax.python.tool_settings import SettingRole, find_setting, find_setting_role


def rewrite_setting_path(offset: int, modules: ModuleResolver, recorder: MoveRecorder) -> None:
    """Record the edit of the word at `offset`, if its setting takes a path and that path moves."""
    source = recorder.source
    start, end = find_path_range(source.content, offset, offset)
    role = find_setting_role(source, start)
    is_name = role in (SettingRole.MODULE, SettingRole.DISTRIBUTION)
    if is_name and not re.search(rb"/|\.py\Z", source.content[start:end]):
        recorder.resolved_ranges.append((start, end))
    elif role is SettingRole.PATH:
        is_workflow = source.path.endswith((".yml", ".yaml"))
        _rewrite_relative_path((start, end), "" if is_workflow else posixpath.dirname(source.path), recorder)
    elif role is SettingRole.PACKAGE_DATA and (setting := find_setting(source, start)):
        rewrite_package_data(setting.key[-1], (start, end), modules, recorder)


def rewrite_package_data(package: str, text_range: Range, modules: ModuleResolver, recorder: MoveRecorder) -> None:
    """Record the edit of the path at `text_range`, which is relative to the directory of `package`."""
    if initializer := modules.get_module_file(tuple(package.split("."))):
        _rewrite_relative_path(text_range, posixpath.dirname(initializer), recorder)


def _rewrite_relative_path(text_range: Range, directory: str, recorder: MoveRecorder) -> None:
    moves, start = recorder.moves, text_range[0]
    raw_text = recorder.source.content[slice(*text_range)].rstrip(b"/")
    text = decode(raw_text)
    target = join_path(directory, text)
    move = moves.find_move(target)
    if text.startswith(("/", ".")) or move is None or not moves.exists(target) or moves.is_excluded_from_move(target):
        return
    recorder.resolved_ranges.append(text_range)
    new_text = compute_relative_path(moves.map_reference_path(target), moves.map_reference_path(directory))
    if new_text != text:
        recorder.record_replacement(move, (start, start + len(raw_text)), new_text)

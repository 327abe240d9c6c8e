"""The labels of Bazel and Buck, which split a path into a package and a name."""

import posixpath
import re

from codemods.base.encoding import decode, encode
from codemods.base.paths import iter_parent_directories
from codemods.project.project import Project
from codemods.refactorings.files.move_map import FileMoveMap
from codemods.syntax.path_literals import BAZEL_FILES, PathBase, PathKind, PathLiteral
from codemods.syntax.source_file import SourceFile

_MAX_PACKAGE_BYTES = 300
_PACKAGE_PREFIX = re.compile(rb"//([\w./+-]*):\Z")
_FILE_NAME_SUFFIX = re.compile(rb":([\w./+-]+\.\w+)")


def expand_bazel_label(source: SourceFile, literal: PathLiteral, moves: FileMoveMap) -> PathLiteral:
    """Return the whole label if `literal` is either half of a file label such as `//a:b.h`, or else `literal`."""
    content = source.content
    if content.endswith(b":", 0, literal.start):
        package = _PACKAGE_PREFIX.search(content, max(0, literal.start - _MAX_PACKAGE_BYTES), literal.start)
        if package and moves.exists(path := posixpath.join(decode(package[1]), literal.text)):
            return PathLiteral(package.start(1), literal.end, path, PathBase.ROOT, PathKind.BAZEL_FILE)
    if literal.kind is PathKind.BAZEL_PACKAGE:
        file_name = _FILE_NAME_SUFFIX.match(content, literal.end)
        if file_name and moves.exists(path := f"{literal.text}/{decode(file_name[1])}"):
            return PathLiteral(literal.start, file_name.end(), path, PathBase.ROOT, PathKind.BAZEL_FILE)
    return literal


def find_new_packages(moves: FileMoveMap) -> set[str]:
    """Return the directories that contain a build file after the moves."""
    old_paths = (path for name in BAZEL_FILES for path in moves.project.paths_by_basename.get(name, ()))
    new_paths = map(moves.get_new_file_path, old_paths)
    return {posixpath.dirname(path) for path in new_paths if posixpath.basename(path) in BAZEL_FILES}


def format_file_label(path: str, packages: set[str]) -> str:
    """Return the label of `path` in the innermost of `packages` that contains it, without the leading `//`."""
    enclosing_packages = (directory for directory in (*iter_parent_directories(path), "") if directory in packages)
    package = next(enclosing_packages, posixpath.dirname(path))
    return f"{package}:{path.removeprefix(package).lstrip('/')}"


def has_default_target(package: str, project: Project) -> bool:
    """Return whether `package` declares a target of its own name, for which `//a/b` abbreviates `//a/b:b`."""
    pattern = rb'name\s*=\s*"%s"' % re.escape(encode(posixpath.basename(package)))
    build_files = (project.get_file(f"{package}/{name}") for name in (*BAZEL_FILES, "targets.bzl"))
    return any(source and re.search(pattern, source.content) for source in build_files)

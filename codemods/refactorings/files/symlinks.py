"""Update the target of a symbolic link when the link or its target moves."""

import posixpath
from collections import Counter
from collections.abc import Mapping

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.base.paths import iter_parent_directories
from codemods.project.project import Project


def retarget_symlink(link: str, target: str, moves: Mapping[str, str], project: Project) -> tuple[TextEdit, ...]:
    """Return the edit of `target` after which the symbolic link `link` resolves to the same file, if it needs one."""
    root = project.tree.root
    new_path = _resolve_new_path(resolve_link_target(link, target, project), moves, project)
    link_directory = posixpath.join(root, posixpath.dirname(moves.get(link, link)))
    if posixpath.relpath(posixpath.join(link_directory, target), root) == new_path:
        return ()
    new_target = posixpath.join(root, new_path)
    if not posixpath.isabs(target):
        new_target = posixpath.relpath(new_target, link_directory)
    if target.endswith("/"):
        new_target += "/"
    return (TextEdit(0, len(encode(target)), encode(new_target)),)


def resolve_link_target(link: str, target: str, project: Project) -> str:
    """Return the `target` of the symbolic link `link` as a path relative to the root."""
    root = project.tree.root
    return posixpath.relpath(posixpath.join(root, posixpath.dirname(link), target), root)


def find_listed_prefix(path: str, project: Project) -> str:
    """Return the longest prefix of `path` that is a file or a directory of `project`, or "" if there is none."""
    prefixes = (path, *iter_parent_directories(path))
    return next((prefix for prefix in prefixes if prefix in project.files or prefix in project.directories), "")


def _resolve_new_path(path: str, moves: Mapping[str, str], project: Project) -> str:
    """Return the path after `moves` of a file, a directory, or an unlisted entry in a directory."""
    prefix = find_listed_prefix(path, project)
    suffix = path[len(prefix) :]
    if not prefix or prefix in project.files:
        return moves.get(prefix, prefix) + suffix
    files = [file for file in project.tree.paths if file.startswith(f"{prefix}/")]
    directories = [moves.get(file, file).rsplit("/", file.count("/", len(prefix)))[0] for file in files]
    return Counter(directories).most_common(1)[0][0] + suffix

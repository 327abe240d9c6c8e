"""The owners of a path, according to CODEOWNERS in GitHub's or GitLab's dialect."""

import glob
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.errors import CodemodsError

_GITHUB_PATH, _GITLAB_PATH = ".github/CODEOWNERS", ".gitlab/CODEOWNERS"
CODEOWNERS_PATHS = (_GITHUB_PATH, "CODEOWNERS", "docs/CODEOWNERS", _GITLAB_PATH)
"""Consistent with the lookup order of both hosts."""

_SECTION_HEADER = re.compile(r"\^?\[(?P<name>[^]]+)\](?:\[\d+\])?(?P<owners>\s.*)?")
_FIELD_SEPARATOR = re.compile(r"(?<!\\)\s+")
_UNSUPPORTED_ON_GITHUB = re.compile(r"^!|^\\#|(?<!\\)\[")
_ANY_DEPTH = "**"


class _Entry(NamedTuple):
    globs: Sequence[Sequence[str]]
    """Alternatives, each with one glob for each path component."""
    owners: Sequence[str]
    is_exclusion: bool = False


def read_owners(read_file: Callable[[str], bytes | None]) -> Callable[[str], str]:
    """Return a function from a path to its owners, sorted and joined by spaces. `read_file` reads a file."""
    for codeowners_path in CODEOWNERS_PATHS:
        if (content := read_file(codeowners_path)) is not None:
            break
    else:
        raise CodemodsError(f"--split owner needs one of {', '.join(CODEOWNERS_PATHS)}. Nothing was written.")
    if b"\0" in content:
        raise CodemodsError(f"{codeowners_path}: contains NUL bytes. Save it as UTF-8. Nothing was written.")
    lines = [line.strip() for line in decode(content).removeprefix("\ufeff").split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    sections = _parse_gitlab(lines) if _is_gitlab(codeowners_path, lines, read_file) else [_parse_github(lines)]

    def get_owners(path: str) -> str:
        components = path.split("/")
        return " ".join(sorted({owner for entries in sections for owner in _find_owners(entries, components)}))

    return get_owners


def _is_gitlab(codeowners_path: str, lines: Sequence[str], read_file: Callable[[str], bytes | None]) -> bool:
    if codeowners_path == _GITHUB_PATH:
        return False
    has_gitlab_file = any(read_file(path) is not None for path in (_GITLAB_PATH, ".gitlab-ci.yml"))
    return has_gitlab_file or any(_SECTION_HEADER.fullmatch(line) for line in lines)


def _parse_github(lines: Iterable[str]) -> list[_Entry]:
    entries = []
    for line in lines:
        pattern, *owners = _FIELD_SEPARATOR.split(re.sub(r"\s+#.*", "", line))
        if _UNSUPPORTED_ON_GITHUB.search(pattern):
            continue
        components = _split_pattern(pattern, is_anchored="/" in pattern.rstrip("/"))
        directory_contents = [*components, _ANY_DEPTH, "*"]
        if pattern.endswith("/"):
            entries.append(_Entry([directory_contents], owners))
        elif pattern.endswith("/*"):
            # Unlike in a .gitignore, `docs/*` excludes nested files.
            entries.append(_Entry([components], owners))
        else:
            entries.append(_Entry([components, directory_contents], owners))
    return entries


def _parse_gitlab(lines: Iterable[str]) -> list[list[_Entry]]:
    """Return the entries of each section. Sections whose names differ only in case are combined."""
    sections: dict[str, list[_Entry]] = defaultdict(list)
    section_name = ""
    default_owners: list[str] = []
    for line in lines:
        if header := _SECTION_HEADER.fullmatch(line):
            section_name, default_owners = header["name"].lower(), _select_owners((header["owners"] or "").split())
            continue
        pattern, *fields = _FIELD_SEPARATOR.split(line.removeprefix("!"))
        components = _split_pattern(pattern, is_anchored=pattern.startswith("/"))
        if pattern.endswith("/"):
            components += [_ANY_DEPTH, "*"]
        owners = _select_owners(fields) if fields else default_owners
        sections[section_name].append(_Entry([components], owners, is_exclusion=line.startswith("!")))
    # An exclusion overrides every entry of its section, even a later one.
    return [sorted(entries, key=lambda entry: entry.is_exclusion) for entries in sections.values()]


def _select_owners(fields: Iterable[str]) -> list[str]:
    """GitLab has no inline comments: it ignores each field that is not a user, group, role or email address."""
    return [field for field in fields if "@" in field]


def _split_pattern(pattern: str, *, is_anchored: bool) -> list[str]:
    """Return an fnmatch glob for each component of `pattern`."""
    unescaped = re.sub(r"\\(.)", lambda match: glob.escape(match[1]), pattern)
    components = [component for component in unescaped.split("/") if component]
    if components[-1:] == [_ANY_DEPTH]:
        components.append("*")
    return components if is_anchored else [_ANY_DEPTH, *components]


def _find_owners(entries: Sequence[_Entry], path_components: Sequence[str]) -> Sequence[str]:
    """Return the owners in the last entry that matches."""
    for entry in reversed(entries):
        if any(_matches_path(globs, path_components) for globs in entry.globs):
            return () if entry.is_exclusion else entry.owners
    return ()


def _matches_path(globs: Sequence[str], path_components: Sequence[str]) -> bool:
    # pathspec implements gitignore, where a match of a directory always includes its contents; neither host does.
    length = len(path_components)
    matched_lengths = [0]
    for component_glob in globs:
        if component_glob == _ANY_DEPTH:
            matched_lengths = list(range(matched_lengths[0], length + 1))
        else:
            indexes = (index for index in matched_lengths if index < length)
            matched_lengths = [index + 1 for index in indexes if fnmatchcase(path_components[index], component_glob)]
        if not matched_lengths:
            return False
    return length in matched_lengths

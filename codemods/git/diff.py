"""The lines that a branch, or the index, adds to an earlier commit."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.errors import CodemodsError
from codemods.git.attributes import find_filtered_paths
from codemods.git.process import Checkout, GitCommandError, GitProcess
from codemods.git.quoting import quote_path
from codemods.git.registry import create_temporary_directory

_PATCH_OPTIONS = ("--patch", "--unified=0", "--text", "--ignore-cr-at-eol")


class AddedLines(NamedTuple):
    old_path: str
    """Empty for a new file."""
    lines: frozenset[int] | None
    """None if every line is added."""
    patch: bytes = b""
    """The file's hunks, in terms of its content after the clean filter."""


_NEW_FILE = AddedLines("", None)


def find_merge_base(root: str, ref: str) -> str:
    """Return the merge base of `ref` and HEAD. If there is none, the error says how to fetch it."""
    try:
        return GitProcess(root, "merge-base", "--end-of-options", ref, "HEAD").read_text()
    except GitCommandError:
        is_shallow = GitProcess(root, "rev-parse", "--is-shallow-repository").read_text() == "true"
    branch = ref.removeprefix("origin/")
    refspec = f"{branch}:refs/remotes/origin/{branch}"
    if is_shallow:
        raise CodemodsError(
            f"{ref}: this clone is shallow, and lacks the history that it shares with HEAD. "
            f"Run `git fetch --unshallow origin {refspec}`, and name it origin/{branch}. "
            "In GitHub Actions, give the checkout `fetch-depth: 0`."
        )
    raise CodemodsError(
        f"{ref}: this repository has no such revision, or none of the history that it shares with HEAD. "
        f"Run `git fetch origin {refspec}`, and name it origin/{branch}."
    )


def list_staged_paths(root: str) -> list[str]:
    """Return the paths that the index adds to HEAD or modifies."""
    options = ("--cached", "--name-only", "--no-renames", "--no-relative", "--diff-filter=d", "-z")
    return GitProcess(root, "diff", *options).read_records()


def find_added_lines(root: str, base: str, *, staged: bool) -> dict[str, AddedLines]:
    """Return, by path, the lines that the working tree, or the index if `staged`, adds to the commit `base`."""
    untracked = None if staged else GitProcess(root, "ls-files", "-z", "--others", "--exclude-standard")
    options = ["-z", "--raw", "--find-renames", "-l0", *_PATCH_OPTIONS]
    if staged:
        options.append("--cached")
    output = GitProcess(root, "-c", "core.quotePath=true", "diff-index", *options, base, "--").read_bytes()
    additions = dict.fromkeys(untracked.read_records(), _NEW_FILE) if untracked else {}
    return additions | _parse_additions(output)


def _parse_additions(output: bytes) -> dict[str, AddedLines]:
    """Parse the output of `git diff-index -z --raw --patch`."""
    records, _, patch = output.partition(b"\0\0")
    if not records:
        return {}
    sections = (section.partition(b"\n") for section in re.split(rb"(?m)^diff --git ", patch))
    body_by_header = {decode(header): body for header, _, body in sections}
    additions = {}
    fields = iter(decode(records).split("\0"))
    for metadata in fields:
        status, old_path = metadata.split()[-1][0], next(fields)
        new_path = next(fields) if status == "R" else old_path
        if status == "A":
            additions[new_path] = _NEW_FILE
        elif status != "D":
            body = body_by_header.get(f"{quote_path(f'a/{old_path}')} {quote_path(f'b/{new_path}')}", b"")
            additions[new_path] = AddedLines(old_path, _parse_added_lines(body), body)
    return additions


def renumber_filtered_files(
    checkout: Checkout, base: str, additions: Mapping[str, AddedLines]
) -> dict[str, AddedLines]:
    """Return the `additions` of the files that have a filter driver, with the line numbers of `checkout`.

    Git numbers the lines after the clean filter, which can remove, insert or rewrite lines.
    """
    paths = [path for path, addition in additions.items() if addition.lines is not None]
    renumbered = {}
    for path in find_filtered_paths(checkout.root, paths):
        absolute_path = os.path.join(checkout.root, path)
        if os.path.islink(absolute_path) or not os.path.isfile(absolute_path):
            continue
        with open(absolute_path, "rb") as file:
            content = file.read()
        addition = additions[path]
        base_content = GitProcess(checkout.root, "cat-file", "--filters", f"{base}:{addition.old_path}").read_bytes()
        renumbered[path] = addition._replace(lines=_find_unfiltered_lines(base_content, content, addition.patch))
    return renumbered


def _find_unfiltered_lines(base_content: bytes, content: bytes, filtered_patch: bytes) -> frozenset[int]:
    """Return the numbers of the lines that `content` adds to `base_content`, except those that the filter removes."""
    line_numbers = _parse_added_lines(_diff_contents(base_content, content))
    lines = [line.strip() for line in content.split(b"\n")]
    hunks = filtered_patch.partition(b"\n@@")[2]
    filtered_lines = {line.strip() for line in re.findall(rb"(?m)^\+(.*)", hunks)}
    if not filtered_lines.issubset(lines):
        # The filter rewrites lines, so any changed line may reach the commit.
        return line_numbers
    return frozenset(number for number in line_numbers if lines[number - 1] in filtered_lines)


def _diff_contents(old_content: bytes, new_content: bytes) -> bytes:
    with create_temporary_directory() as directory:
        for name, content in (("old", old_content), ("new", new_content)):
            with open(os.path.join(directory, name), "wb") as file:
                file.write(content)
        options = ("--no-index", "--no-color", "--no-ext-diff", "--no-textconv", "--inter-hunk-context=0")
        return GitProcess(directory, "diff", *options, *_PATCH_OPTIONS, "old", "new").read_bytes(
            expected_statuses=(0, 1)
        )


def _parse_added_lines(patch: bytes) -> frozenset[int]:
    hunks = re.findall(rb"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@", patch)
    return frozenset(int(start) + offset for start, count in hunks for offset in range(int(count or 1)))

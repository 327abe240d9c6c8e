"""Build plans for files that exist only in memory."""

import re

from codemods.planner.pipeline import build_plan
from codemods.rules.model import RuleSet
from codemods.workspace.file_tree import EntryKind, FileAttributes, UnreadableEntry
from codemods.workspace.path_filter import PathFilter


class MemoryTree:
    root = "/project"

    def __init__(self, files):
        self._files = files
        self.paths = sorted(files)

    def read(self, path):
        return (
            self._files[path].encode(errors="surrogateescape")
            if path in self._files
            else UnreadableEntry(EntryKind.MISSING)
        )

    def get_attributes(self, path):
        return FileAttributes()


def build_test_plan(files, *rules):
    """Return the plan of `rules` for `files`, which maps paths to text."""
    return build_plan(RuleSet(rules), MemoryTree(files), PathFilter())


def apply_plan(files, plan):
    """Return `files` after the changes of `plan`."""
    changed_paths = {change.path for change in plan.changes}
    unchanged_files = {path: text for path, text in files.items() if path not in changed_paths}
    written_files = {
        change.new_path: change.after.decode(errors="surrogateescape") if change.edits else files[change.path]
        for change in plan.changes
        if change.new_path
    }
    return unchanged_files | written_files


def migrate(files, *rules):
    """Return `files` after applying `rules`, none of which may be held."""
    plan = build_test_plan(files, *rules)
    assert plan.holds == []
    return apply_plan(files, plan)


def get_held_names(files, *rules):
    """Return the names of the renames that have a conflict."""
    return {hold.name for hold in build_test_plan(files, *rules).holds}


def split_before_after(marked_text):
    """Return the text before and after, where «old|new» in `marked_text` marks each change."""
    return [re.sub(r"«([^|]*)\|([^»]*)»", group, marked_text) + "\n" for group in (r"\1", r"\2")]

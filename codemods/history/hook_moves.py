"""Make the files that `apply --whole-names` moves visible to git, and clean up if pre-commit reverts the run.

A move target gets an intent-to-add entry, so `git commit -a` includes it. If unstaged edits conflict with the run,
pre-commit calls `git checkout -- .`, which restores each source and truncates each target to that empty entry.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress

from codemods.base.errors import CodemodsError
from codemods.git.objects import EXECUTABLE_MODE, REGULAR_MODE
from codemods.git.repository import GitRepository
from codemods.history.index import add_with_intent, read_index, write_index
from codemods.history.move_record import is_reverted_move, read_move_record, write_move_record
from codemods.workspace.working_tree import WorkingTree


class MoveTargetTracker:
    def __init__(self, working_tree: WorkingTree) -> None:
        self._working_tree = working_tree
        self._repository = GitRepository(working_tree)

    def track_targets(self, source_by_target: Mapping[str, str]) -> None:
        """Add each target whose source is tracked to the index as intent-to-add.

        The files are already written, so a locked index is no error: the summary names each target in any case.
        """
        with suppress(CodemodsError, OSError):
            index = read_index(self._repository)
            recorded_moves = read_move_record(self._working_tree)
            pending_moves = {target: source for target, source in recorded_moves.items() if source in index}
            mode_by_target = {}
            for target, source in source_by_target.items():
                entry = index.get(source)
                # The content of an untracked file, and hidden local edits, must not reach `git commit -a`.
                if entry is None or entry.hides_local_edits or target in index:
                    continue
                mode_by_target[target] = EXECUTABLE_MODE if entry.mode == EXECUTABLE_MODE else REGULAR_MODE
                # An empty target beside an alias must not be taken for a reverted move later.
                if not is_reverted_move(self._working_tree, target, source):
                    pending_moves[target] = source
            write_move_record(self._working_tree, pending_moves)
            add_with_intent(self._repository, mode_by_target)
            self._add_to_locked_index(mode_by_target)

    def remove_targets(self, candidates: Collection[str]) -> list[str]:
        """Delete those of the empty files `candidates` that the user has not staged, and return their paths."""
        # pre-commit removes intent-to-add entries while hooks run, so a target may be absent from the index.
        index = read_index(self._repository)
        targets = [target for target in candidates if target not in index or index[target].intent_to_add]
        for target in targets:
            path = os.path.join(self._working_tree.root, target)
            os.unlink(path)
            with suppress(OSError):
                os.removedirs(os.path.dirname(path))
        if targets:
            self.untrack_targets(set(targets))
        return targets

    def untrack_targets(self, targets: Collection[str]) -> None:
        """Remove the intent-to-add entries that `track_targets` made for `targets`, whose files are gone."""
        with suppress(CodemodsError, OSError):
            index = read_index(self._repository)
            added_targets = [target for target in targets if target in index and index[target].intent_to_add]
            write_index(self._repository, dict.fromkeys(added_targets))
            moves = read_move_record(self._working_tree).items()
            write_move_record(self._working_tree, {target: source for target, source in moves if target not in targets})

    def _add_to_locked_index(self, mode_by_target: Mapping[str, str]) -> None:
        """`git commit -a` gives hooks a temporary index, and discards it if a hook fails, so update the real one."""
        index_path = os.path.join(self._working_tree.git_directory, "index")
        has_temporary_index = self._repository.get_git_path("index").endswith(".lock")
        if has_temporary_index and os.path.exists(f"{index_path}.lock"):
            copy_path = shutil.copy2(index_path, f"{index_path}.codemods")
            add_with_intent(self._repository, mode_by_target, copy_path)
            os.replace(copy_path, index_path)

"""Substitute the rewritten commits in git's todo list, and report the original ones when the rebase ends.

Git runs this file as a script, so it imports only the standard library. The list remains git's own, with its
`update-ref` lines. All state is in git's rebase directory, so `git rebase --continue` works too.
"""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

_PICK = re.compile(rb"(?m)^(?:pick|p) ([0-9a-f]+)\b(.*)")
_REPLACEMENTS_FILE = "codemods-replacements.json"
_MIN_ID_LENGTH = 4


def build_editor_command(replacements: dict[str, str], temporary_directory: str) -> str:
    """Return a GIT_SEQUENCE_EDITOR that picks each value of `replacements` instead of its key. Both are commit ids."""
    replacements_path = Path(temporary_directory, _REPLACEMENTS_FILE)
    replacements_path.write_text(json.dumps(replacements), encoding="ascii")
    return _build_command("edit", str(replacements_path))


def _build_command(*arguments: str) -> str:
    return shlex.join([sys.executable, "-I", "-S", __file__, *arguments])


def _edit_todo_list(replacements_path: Path, todo_path: Path) -> None:
    replacements: dict[str, str] = json.loads(replacements_path.read_bytes())
    if not replacements:
        return
    ids_by_prefix: dict[str, list[str]] = {}
    for commit_id in replacements:
        ids_by_prefix.setdefault(commit_id[:_MIN_ID_LENGTH], []).append(commit_id)

    def replace_pick(match: re.Match[bytes]) -> bytes:
        abbreviated_id, subject = match[1].decode(), match[2]
        for commit_id in ids_by_prefix.get(abbreviated_id[:_MIN_ID_LENGTH], ()):
            if commit_id.startswith(abbreviated_id):
                # The explicit `drop` satisfies rebase.missingCommitsCheck.
                return b"drop %s%s\npick %s%s" % (match[1], subject, replacements[commit_id].encode(), subject)
        return match[0]

    todo_path.with_name(_REPLACEMENTS_FILE).write_bytes(replacements_path.read_bytes())
    last_command = f"\nexec {_build_command('finish')}\n".encode(errors="surrogateescape")
    todo_path.write_bytes(_PICK.sub(replace_pick, todo_path.read_bytes()) + last_command)


def _restore_original_ids() -> None:
    """Put the original ids in the list from which git copies notes and feeds the post-rewrite hook."""
    output = subprocess.check_output(["git", "rev-parse", "--git-path", "rebase-merge"])
    state_directory = Path(output.decode(errors="surrogateescape").removesuffix("\n"))
    list_path = state_directory / "rewritten-list"
    if not list_path.exists():
        return
    replacements = json.loads((state_directory / _REPLACEMENTS_FILE).read_bytes())
    original_ids = {replacement: original for original, replacement in replacements.items()}
    records = [line.split() for line in list_path.read_text(encoding="ascii").split("\n") if line]
    list_path.write_bytes("".join(f"{original_ids.get(old, old)} {new}\n" for old, new in records).encode())


if __name__ == "__main__":
    if sys.argv[1] == "edit":
        _edit_todo_list(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        _restore_original_ids()

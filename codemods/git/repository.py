"""Read and write git's objects, refs and index through GitPython."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import git

from codemods.base.encoding import decode
from codemods.base.errors import CodemodsError
from codemods.git.objects import Entries, TreeEntry
from codemods.git.process import Checkout, build_git_error, join_records, split_records
from codemods.git.quoting import quote_path

Environment = Mapping[str, str] | None
LITERAL_INDEX_CONFIG = ("core.ignoreCase=false", "core.ignoreStat=false")
"""Settings with which git stores index entries as given: it keeps the case of directories, and sets no bit."""
TEMPORARY_INDEX_CONFIG = (
    *LITERAL_INDEX_CONFIG,
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=",
    "core.safecrlf=false",
)
"""Settings for an index that is one complete file, independent of the state of the user's index."""
_TEMPORARY_REF = "refs/codemods/scratch"
_OPERATION_BY_REF = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_REBASE_DIRECTORIES = ("rebase-merge", "rebase-apply")


class GitResult(NamedTuple):
    status: int
    stdout: bytes
    stderr: str


class GitRepository:
    def __init__(self, checkout: Checkout) -> None:
        if not checkout.has_git:
            raise CodemodsError(f"{checkout.root}: not a git repository, so it has no history to work on.")
        self.root = checkout.root
        self._git = git.Git(checkout.root)
        self._listed_revision: str | None = None
        self._listed_entries: dict[str, TreeEntry] = {}

    def run_unchecked(
        self, *arguments: str, stdin: bytes = b"", env: Environment = None, config: Sequence[str] = ()
    ) -> GitResult:
        """Return git's exit status, stdout and stderr. Each `key=value` in `config` overrides a setting."""
        options = [option for setting in config for option in ("-c", setting)]
        with tempfile.TemporaryFile() as stream:
            stream.write(stdin)
            stream.seek(0)
            status, stdout, stderr = self._git.execute(
                ["git", *options, *arguments],
                istream=stream,
                env=env,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        return GitResult(status, stdout, stderr)

    def read_bytes(
        self, *arguments: str, stdin: bytes = b"", env: Environment = None, config: Sequence[str] = ()
    ) -> bytes:
        """Return git's stdout. Raise GitCommandError if git fails."""
        result = self.run_unchecked(*arguments, stdin=stdin, env=env, config=config)
        if result.status:
            raise build_git_error(arguments[0], result.stderr)
        return result.stdout

    def run(self, *arguments: str, stdin: bytes = b"", env: Environment = None, config: Sequence[str] = ()) -> str:
        """Return git's stdout as text, without its final newline. Raise GitCommandError if git fails."""
        return decode(self.read_bytes(*arguments, stdin=stdin, env=env, config=config)).removesuffix("\n")

    def list_records(self, command_name: str, *arguments: str, env: Environment = None) -> list[str]:
        """Return the records that `git command_name -z` prints."""
        return split_records(self.read_bytes(command_name, "-z", *arguments, env=env))

    def resolve_commit(self, revision: str) -> str | None:
        """Return the id of the commit that `revision` names, or None."""
        status, output, _ = self.run_unchecked(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )
        return None if status else output.decode().strip()

    @property
    def operation(self) -> str | None:
        """The name of the git operation in progress, or None. A rebase has priority over the pick that it runs."""
        if any(os.path.exists(self.get_git_path(name)) for name in _REBASE_DIRECTORIES):
            return "rebase"
        for ref, operation in _OPERATION_BY_REF.items():
            # A branch or tag of the same name has a longer full name.
            _, full_name, _ = self.run_unchecked("rev-parse", "--verify", "--quiet", "--symbolic-full-name", ref)
            if self.resolve_commit(ref) and not full_name.startswith(b"refs/"):
                return operation
        return None

    def get_git_path(self, name: str) -> str:
        """Return the absolute path of `name` in the git directory, also in a linked worktree."""
        return os.path.join(self.root, self.run("rev-parse", "--git-path", name))

    def ensure_can_commit(self) -> None:
        """Raise if a git operation is in progress, or git has no committer identity."""
        if operation := self.operation:
            raise CodemodsError(f"a {operation} is in progress. Finish it or abort it first. Nothing was written.")
        self.run("var", "GIT_COMMITTER_IDENT")

    def list_tree(self, revision: str) -> dict[str, TreeEntry]:
        """Return the files of `revision` by path. Later calls read only the difference from the first revision."""
        if self._listed_revision is None:
            for record in self.list_records("ls-tree", "-r", revision):
                metadata, _, path = record.partition("\t")
                mode, _, object_id = metadata.split()
                self._listed_entries[path] = TreeEntry(mode, object_id)
            self._listed_revision = revision
            return self._listed_entries
        entries = dict(self._listed_entries)
        fields = self.list_records("diff-tree", "-r", "--no-renames", self._listed_revision, revision)
        for metadata, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, object_id, status = metadata.split()
            if status == "D":
                del entries[path]
            else:
                entries[path] = TreeEntry(mode, object_id)
        return entries

    def read_blob(self, entry: TreeEntry) -> bytes:
        """Return the content of `entry` as git stores it."""
        return self.read_bytes("cat-file", "blob", entry.id)

    def write_blobs(self, contents: Sequence[bytes]) -> list[str]:
        """Store each of `contents`, and return the object ids."""
        if not contents:
            return []
        requests = (b"blob\nmark :1\ndata %d\n%s\nget-mark :1\n" % (len(data), data) for data in contents)
        return self.run("fast-import", "--quiet", stdin=b"".join(requests)).split()

    def stage(self, entries: Entries, env: Environment = None) -> None:
        """Write `entries` to the index. Git clears their skip-worktree and assume-unchanged bits."""
        deletion = TreeEntry("0", "0" * len(self.run("hash-object", "--stdin")))
        deletions_first = sorted(entries.items(), key=lambda entry: entry[1] is not None)
        records = (f"{' '.join(blob or deletion)}\t{path}" for path, blob in deletions_first)
        self.run(
            "update-index", "-z", "--index-info", stdin=join_records(records), env=env, config=LITERAL_INDEX_CONFIG
        )

    @contextmanager
    def open_temporary_index(self, base: str) -> Iterator[dict[str, str]]:
        """Yield the environment in which git uses a temporary index with the files of the commit `base`."""
        with tempfile.TemporaryDirectory() as directory:
            env = {"GIT_INDEX_FILE": os.path.join(directory, "index")}
            self.run("read-tree", base, env=env, config=TEMPORARY_INDEX_CONFIG)
            yield env

    def get_config(self, key: str, value_type: str | None = None) -> str | None:
        """Return the value of the git setting `key`, or None if it is not set."""
        type_options = [f"--type={value_type}"] if value_type else []
        status, output, _ = self.run_unchecked("config", *type_options, "--get", key)
        return None if status else decode(output).removesuffix("\n")

    def write_tree(self, base: str, entries: Entries) -> str:
        """Store the tree of the commit `base` with `entries` applied, and return its id."""
        # fast-import reads only the directories that change, where an index would read all. Its commit is discarded.
        header = f"commit {_TEMPORARY_REF}", "committer <> 0 +0000", "data 0", f"from {base}"
        deletions = (f"D {quote_path(path)}" for path, blob in entries.items() if not blob)
        updates = (f"M {blob.mode} {blob.id} {quote_path(path)}" for path, blob in entries.items() if blob)
        script = "\n".join([*header, *deletions, *updates, 'ls ""', "", f"reset {_TEMPORARY_REF}", ""])
        _, _, tree_id, *_ = self.run(
            "fast-import", "--quiet", stdin=script.encode(), config=LITERAL_INDEX_CONFIG
        ).split()
        return tree_id

"""Commit a migration, and nothing else that is in the working tree or the index.

Git reads a file with no local edits from the working tree, after the formatters. For any other file the migration is
replayed on the blobs of HEAD and of the index, so local edits reach neither.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property, partial
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.errors import CodemodsError
from codemods.changes.plan import Change, FileOperation, Plan
from codemods.git.attributes import find_filtered_paths
from codemods.git.codeowners import read_owners
from codemods.git.objects import Entries, TreeEntry
from codemods.git.process import join_records
from codemods.git.repository import TEMPORARY_INDEX_CONFIG
from codemods.history.blame import (
    BLAME_COMMIT_MESSAGE,
    BLAME_FILE,
    build_blame_change,
    read_blame_file,
    store_blame_blob,
)
from codemods.history.commit_record import CommitRecord, publish_commits
from codemods.history.filters import DecodedTree, is_encoded, reject_unencoded_blob
from codemods.history.index import IndexEntry, find_modified_paths, read_index, reject_unmerged_paths
from codemods.history.partial_migration import PartialMigration
from codemods.history.registry import recover_serialized_commit
from codemods.history.replay import replay_migration
from codemods.history.repository import Repository, move_entries, writes_content
from codemods.history.splitting import (
    CommitSpec,
    SplitMode,
    format_message,
    has_name_with_several_owners,
    split_by_owner,
    split_by_rule,
)
from codemods.rules.model import RuleSet
from codemods.transaction.writer import Writer
from codemods.workspace.path_filter import PathFilter


class Commit(NamedTuple):
    id: str
    subject: str


class CommitResult(NamedTuple):
    plan: Plan
    commits: Sequence[Commit] = ()
    are_interdependent: bool = False
    is_blame_configured: bool = True
    """False if `git blame` does not read the list of commits to ignore."""


class PendingCommits(NamedTuple):
    """Commits that exist in the object database, and what remains to be written."""

    result: CommitResult
    blame_changes: Sequence[Change]
    record: CommitRecord


def commit_plan(
    writer: Writer,
    rules: RuleSet,
    path_filter: PathFilter,
    plan: Plan,
    *,
    formatters: Sequence[str] = (),
    split: SplitMode | None = None,
) -> CommitResult:
    """Write and commit `plan` in one transaction, and return the commits."""
    repository = Repository(writer.working_tree)
    committer = Committer(repository, rules, path_filter, plan, split)
    committer.prepare()
    with writer.begin(plan.changes, formatters, partial(recover_serialized_commit, writer.working_tree)) as transaction:
        pending = committer.create_commits()
        if pending is None:
            return CommitResult(plan)
        transaction.write(pending.blame_changes)
        transaction.set_commit_record(pending.record.serialize())
        publish_commits(repository, pending.record)
    return pending.result


class Committer:
    """Call `prepare` before the plan is written, and `create_commits` afterwards."""

    def __init__(
        self, repository: Repository, rules: RuleSet, path_filter: PathFilter, plan: Plan, split: SplitMode | None
    ) -> None:
        self._repository = repository
        self._rules = rules
        self._path_filter = path_filter
        self._plan = plan
        self._split = split

    def prepare(self) -> None:
        """Read HEAD, the index and the user's local edits. Raise if git cannot commit."""
        repository = self._repository
        reject_unmerged_paths(repository)
        head = repository.resolve_commit("HEAD")
        if head is None:
            raise CodemodsError("this repository has no commit yet. Commit the files as they are first.")
        self._head, self._head_blobs = head, repository.list_tree(head)
        is_split_by_owner = self._split is SplitMode.OWNER
        self._get_owners = read_owners(repository.working_tree.read_config_file) if is_split_by_owner else None
        read_blame_file(repository, self._head_blobs.get(BLAME_FILE))
        self._index = read_index(repository)
        existing_file_changes = [
            change for change in self._plan.changes if change.operation is not FileOperation.CREATE
        ]
        edited_paths = [change.path for change in existing_file_changes if change.edits]
        self._filtered_paths = find_filtered_paths(repository.root, edited_paths)
        self._replayed_paths = self._find_replayed_paths(existing_file_changes)

        decoded_paths = self._filtered_paths & self._replayed_paths
        index_blobs = {path: entry.blob for path, entry in self._index.items()}
        self._index_tree = DecodedTree(repository, index_blobs, decoded_paths)
        # Splitting by rule replays the migration on every file.
        head_decoded_paths = self._filtered_paths if self._split is SplitMode.RULE else decoded_paths
        self._head_tree = DecodedTree(repository, self._head_blobs, head_decoded_paths)
        # The plan may change .gitattributes, which must still describe the old paths here.
        self._head_plan = self._replay_on_tree(self._head_tree)
        self._index_plan = self._replay_on_tree(self._index_tree)

    def create_commits(self) -> PendingCommits | None:
        """Create the commits after the plan is written, or return None if no committed file changes.

        HEAD, the index and the working tree do not change.
        """
        clean_changes = [change for change in self._plan.changes if change.primary_path not in self._replayed_paths]
        clean_entries = self._read_working_tree(clean_changes)
        head_entries = self._head_tree.store_changes(self._head_plan.changes) | clean_entries
        index_entries = self._index_tree.store_changes(self._index_plan.changes) | clean_entries
        with closing(self._head_tree):
            specs = self._split_commits(clean_changes, head_entries) if head_entries else []
        are_interdependent = bool(
            self._get_owners and len(specs) > 1 and has_name_with_several_owners(self._plan, self._get_owners)
        )
        commits = self._chain_commits(specs, are_interdependent)
        blame_changes: list[Change] = []
        if commits:
            blame_lines = [line for commit in commits for line in (f"# {commit.subject}", commit.id)]
            head_blame = store_blame_blob(self._repository, self._head_blobs.get(BLAME_FILE), blame_lines)
            commits.append(self._create_commit({BLAME_FILE: head_blame}, commits[-1].id, BLAME_COMMIT_MESSAGE))
            index_blame = self._index_tree.entries.get(BLAME_FILE)
            index_entries[BLAME_FILE] = store_blame_blob(self._repository, index_blame, blame_lines)
            blame_changes = self._build_blame_changes(blame_lines)
        if not index_entries:
            return None
        record = CommitRecord(
            old_head=self._head,
            new_head=commits[-1].id if commits else self._head,
            old_entries={path: self._index.get(path) for path in index_entries},
            new_entries=self._build_index_entries(index_entries, [*clean_changes, *self._index_plan.changes]),
        )
        is_blame_configured = self._repository.get_config("blame.ignoreRevsFile") is not None
        result = CommitResult(self._plan, commits, are_interdependent, is_blame_configured)
        return PendingCommits(result, blame_changes, record)

    def _find_replayed_paths(self, existing_file_changes: Sequence[Change]) -> frozenset[str]:
        """Return the paths whose content in the working tree must not be committed."""
        paths = find_modified_paths(self._repository, self._head, self._index)
        paths |= {change.path for change in existing_file_changes} - self._head_blobs.keys()
        for change in existing_file_changes:
            if change.path in self._filtered_paths and change.path not in paths:
                blob_content = self._repository.read_blob(self._head_blobs[change.path])
                if not is_encoded(blob_content, change.before):
                    paths.add(change.path)
        if paths & self._plan.coupled_paths:
            paths |= self._plan.coupled_paths
        return frozenset(paths)

    def _replay_on_tree(self, tree: DecodedTree) -> Plan:
        if not self._replayed_paths:
            return Plan()
        with closing(tree):
            return replay_migration(
                self._rules, tree, self._path_filter._replace(analyzed_paths=self._replayed_paths), self._plan.holds
            )

    def _read_working_tree(self, changes: Sequence[Change]) -> Entries:
        """Return the entries that `git mv` followed by `git add` would produce."""
        repository = self._repository
        entries = move_entries(changes, self._head_blobs)
        written_changes = [change for change in changes if writes_content(change)]
        edited_paths = [change.new_path for change in written_changes]
        if not edited_paths:
            return entries
        # The previous entry gives git the mode and the line endings, where the file system does not.
        with repository.open_temporary_index(self._head) as env:
            repository.stage(entries, env)
            arguments = "update-index", "--add", "--replace", "-z", "--stdin"
            repository.run(*arguments, stdin=join_records(edited_paths), env=env, config=TEMPORARY_INDEX_CONFIG)
            blobs = repository.list_tree(
                repository.run("write-tree", "--missing-ok", env=env, config=TEMPORARY_INDEX_CONFIG)
            )
        for change in written_changes:
            if change.path in self._filtered_paths:
                reject_unencoded_blob(repository.read_blob(blobs[change.new_path]), change.after, change)
        return entries | {path: blobs[path] for path in edited_paths}

    def _split_commits(self, clean_changes: Sequence[Change], entries: Entries) -> list[CommitSpec]:
        applied_files = *self._plan.applied_occurrences, *self._head_plan.applied_occurrences
        rule_ids = {occurrence.rule.id for _, occurrences in applied_files for occurrence in occurrences}
        applied_rules = tuple(rule for rule in self._rules.rules if rule.id in rule_ids)
        if self._split is SplitMode.RULE:
            rules = self._rules._replace(rules=applied_rules)
            migration = PartialMigration(rules, self._head_tree, self._path_filter, self._plan, self._head_plan)
            return list(split_by_rule(applied_rules, migration, entries))
        if self._get_owners:
            changes = [*clean_changes, *self._head_plan.changes]
            return list(split_by_owner(applied_rules, self._get_owners, changes, self._plan, entries))
        return [CommitSpec(entries, applied_rules)]

    def _chain_commits(self, specs: Sequence[CommitSpec], are_interdependent: bool) -> list[Commit]:
        commits: list[Commit] = []
        parent = self._head
        parent_entries: Entries = {}
        for spec in specs:
            if spec.entries != parent_entries:
                message = format_message(spec, is_interdependent=are_interdependent)
                commits.append(
                    self._create_commit(self._subtract_entries(spec.entries, parent_entries), parent, message)
                )
                parent, parent_entries = commits[-1].id, spec.entries
        return commits

    def _subtract_entries(self, entries: Entries, parent_entries: Entries) -> Entries:
        """Return the difference from `parent_entries` to `entries`, which are both differences from HEAD."""
        reverted_entries = {path: self._head_blobs.get(path) for path in parent_entries.keys() - entries.keys()}
        return reverted_entries | dict(entries.items() - parent_entries.items())

    @cached_property
    def _signing_options(self) -> list[str]:
        return ["-S"] if self._repository.get_config("commit.gpgsign", "bool") == "true" else []

    @cached_property
    def _message_encoding(self) -> str | None:
        return self._repository.get_config("i18n.commitEncoding")

    def _create_commit(self, entries: Entries, parent: str, message: str) -> Commit:
        """Return a new child of `parent` that changes `entries`."""
        repository = self._repository
        encoding, message_data = _encode_message(f"{message}\n", self._message_encoding)
        commit_id = repository.run(
            *("commit-tree", repository.write_tree(parent, entries), "-p", parent, *self._signing_options),
            stdin=message_data,
            config=[f"i18n.commitEncoding={encoding}"],
        )
        return Commit(commit_id, message.partition("\n")[0])

    def _build_blame_changes(self, lines: Sequence[str]) -> list[Change]:
        data = read_blame_file(self._repository, None)
        is_intentionally_absent = data is None and BLAME_FILE in self._index
        return [] if is_intentionally_absent else [build_blame_change(data, lines)]

    def _build_index_entries(self, entries: Entries, changes: Sequence[Change]) -> Mapping[str, IndexEntry | None]:
        """Return index entries for `entries`, each with the bits that the file had, also at its previous path."""
        old_paths = {change.new_path: change.path for change in changes}

        def build_entry(path: str, blob: TreeEntry) -> IndexEntry:
            old_entry = self._index.get(old_paths.get(path, path))
            return old_entry._replace(mode=blob.mode, id=blob.id) if old_entry else IndexEntry(*blob)

        return {path: build_entry(path, blob) if blob else None for path, blob in entries.items()}


def _encode_message(message: str, encoding: str | None) -> tuple[str, bytes]:
    """Return an encoding and the encoded message: `git commit-tree` labels the message and does not convert it."""
    if encoding:
        with suppress(LookupError, UnicodeEncodeError):
            return encoding, message.encode(encoding)
    return "UTF-8", encode(message)

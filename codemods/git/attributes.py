"""The git attributes of paths, as `git check-attr` reports them."""

import os
import posixpath
import re
from collections.abc import Collection
from functools import cached_property

from codemods.base.encoding import decode, encode
from codemods.git.objects import FileAttributes
from codemods.git.process import GitBatchProcess, GitProcess, build_git_error, join_records
from codemods.git.registry import create_temporary_directory

_ATTRIBUTE_NAMES = ("binary", "linguist-generated", "gitlab-generated", "linguist-vendored", "working-tree-encoding")
_FIELDS_PER_ATTRIBUTE = 3  # Path, attribute name and value.
_FALSE_VALUES = ("unspecified", "unset", "false")
_MIN_QUERIES_FOR_PREFILTER = 100  # Locating the global attribute files costs about as much as these queries.
_DEFAULT_ATTRIBUTES = FileAttributes()


class AttributeReader:
    """Queries one path at a time, since few files contain an old name."""

    def __init__(self, root: str, *, from_index: bool = False, is_repository: bool = True) -> None:
        self._root = root
        self._is_repository = is_repository
        self._query_count = 0
        self._prefilter = _AttributePrefilter(root) if is_repository and not from_index else None
        arguments = ["check-attr", "--stdin", "-z"]
        environment = {"GIT_FLUSH": "1"}
        if from_index:
            arguments.append("--cached")
        else:
            # Git reads the index only for a .gitattributes that is absent from disk, and that takes most of its time.
            environment["GIT_INDEX_FILE"] = ""
        self._process = GitBatchProcess(root, *arguments, *_ATTRIBUTE_NAMES, environment=environment)

    def get_attributes(self, path: str) -> FileAttributes:
        """Return the attributes of `path`, which is relative to the root and need not exist."""
        self._query_count += 1
        is_bulk_query = self._query_count > _MIN_QUERIES_FOR_PREFILTER
        if is_bulk_query and self._prefilter and not self._prefilter.may_have_attributes(path.rpartition("/")[0]):
            return _DEFAULT_ATTRIBUTES
        if not (self._is_repository or self._process.is_started):
            self._start_without_repository()
        binary, linguist_generated, gitlab_generated, vendored, encoding = self._query_values(path)
        return FileAttributes(
            is_binary=binary not in _FALSE_VALUES,
            is_generated=linguist_generated not in _FALSE_VALUES or gitlab_generated not in _FALSE_VALUES,
            is_vendored=vendored not in _FALSE_VALUES,
            working_tree_encoding=None if encoding in _FALSE_VALUES else encoding,
        )

    def close(self) -> None:
        """Stop the git process."""
        self._process.stop()

    def _start_without_repository(self) -> None:
        # Git needs a repository only until it has answered its first query.
        with create_temporary_directory() as git_directory:
            GitProcess(git_directory, "init", "--bare", "--template=").read_bytes()
            self._process.start(GIT_DIR=git_directory, GIT_WORK_TREE=".")
            self._query_values(".gitattributes")

    def _query_values(self, path: str) -> list[str]:
        # `./` keeps git from reading a leading colon as pathspec magic.
        stream = self._process.send(b"./%s\0" % encode(path))
        response = b""
        while response.count(0) < _FIELDS_PER_ATTRIBUTE * len(_ATTRIBUTE_NAMES):
            if not (chunk := stream.read1()):
                raise build_git_error("check-attr", f"no response for {path}. Run it on that path to see the cause.")
            response += chunk
        return decode(response).split("\0")[2::_FIELDS_PER_ATTRIBUTE]


class _AttributePrefilter:
    """Avoids the round trip to git where no attribute file names one of `_ATTRIBUTE_NAMES`, even in a macro."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._result_by_directory: dict[str, bool] = {}

    def may_have_attributes(self, directory: str) -> bool:
        """Return False only if every file in `directory` has the default attributes."""
        if directory not in self._result_by_directory:
            parent = posixpath.dirname(directory)
            is_inherited = self._has_global_attributes if parent == directory else self.may_have_attributes(parent)
            attribute_file = posixpath.join(directory, ".gitattributes")
            self._result_by_directory[directory] = is_inherited or self._file_mentions_attribute(attribute_file)
        return self._result_by_directory[directory]

    @cached_property
    def _has_global_attributes(self) -> bool:
        config = GitProcess(self._root, "config", "-z", "--path", "--get-regexp", r"^(core.attributesfile|attr.tree)$")
        info_path = GitProcess(self._root, "rev-parse", "--git-path", "info/attributes")
        exec_path = GitProcess(self._root, "--exec-path")
        settings = dict(record.partition("\n")[::2] for record in config.read_records(expected_statuses=(0, 1)))
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        paths = (
            info_path.read_text(),
            settings.get("core.attributesfile", f"{config_home}/git/attributes"),
            f"{exec_path.read_text()}/../../etc/gitattributes",
            "/etc/gitattributes",
        )
        reads_commit = "attr.tree" in settings or "GIT_ATTR_SOURCE" in os.environ
        return reads_commit or any(map(self._file_mentions_attribute, paths))

    def _file_mentions_attribute(self, path: str) -> bool:
        try:
            with open(os.path.join(self._root, path), "rb") as file:
                return re.search("|".join(_ATTRIBUTE_NAMES), decode(file.read())) is not None
        except OSError:
            return False


def find_filtered_paths(root: str, paths: Collection[str]) -> frozenset[str]:
    """Return those of `paths` that have a `filter` attribute."""
    if not paths:
        return frozenset()
    fields = GitProcess(root, "check-attr", "-z", "--stdin", "filter").read_records(join_records(paths))
    drivers = zip(paths, fields[2::_FIELDS_PER_ATTRIBUTE], strict=True)
    return frozenset(path for path, driver in drivers if driver not in ("unspecified", "unset"))

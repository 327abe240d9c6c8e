"""A rule, and the set of rules of one run."""

import re
from enum import StrEnum
from typing import NamedTuple

from codemods.base.enums import Language, LexicalContext
from codemods.base.globs import compile_globs
from codemods.rules.kinds import RULE_KIND_SPECS, RuleKind, RuleKindSpec
from codemods.rules.parameter_names import parse_parameter_name
from codemods.rules.validators import RETIRED_VALUES

COMMAND_LINE_SOURCE = "the command line"


class UnresolvedPolicy(StrEnum):
    """What happens to an occurrence that may or may not refer to the rule's symbol."""

    HOLD = "hold"
    RENAME = "rename"
    SKIP = "skip"


class Rule(NamedTuple):
    """An entry of a rule file. `options.OPTIONS` describes the fields that options set."""

    kind: RuleKind
    old: str
    new: str | None
    """None for a ban."""
    source_name: str = COMMAND_LINE_SOURCE
    why: str = ""
    keep: tuple[str, ...] = ()
    includes: tuple[tuple[str, ...], ...] = ()
    """Lists of gitignore patterns, the file's and the rule's own. A path must match each list."""
    excludes: tuple[tuple[str, ...], ...] = ()
    force_includes: tuple[tuple[str, ...], ...] = ()
    contexts: frozenset[LexicalContext] = frozenset(LexicalContext)
    languages: frozenset[Language] = frozenset(Language)
    merge: bool = False
    alias: bool = False
    camel: str = ""
    anywhere: bool = False
    external: bool = False
    move: bool = True
    unresolved: UnresolvedPolicy = UnresolvedPolicy.HOLD
    own_settings: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The name and value of each setting in the rule's inline table, without the items of its file."""
    where: tuple[tuple[str, str], ...] = ()
    """Pairs of a metavariable and a regular expression."""
    types: tuple[tuple[str, str], ...] = ()
    imports: tuple[str, ...] = ()
    script: str = ""
    """The absolute path of the script of a `[scripts]` rule."""
    build_directory: str = ""
    """The absolute path of the run's `--compile-commands` directory. No rule file can set it."""

    def __hash__(self) -> int:
        return hash(self.old)

    @property
    def spec(self) -> RuleKindSpec:
        """The traits of the rule's kind."""
        return RULE_KIND_SPECS[self.kind]

    @property
    def id(self) -> str:
        """The identifier of the rule in JSON, SARIF and GitLab output."""
        return f"{self.kind}/{self.old}"

    @property
    def label(self) -> str:
        """The name of the rule in messages."""
        return f"[{self.kind}] {self.old}"

    @property
    def may_name_cpp_symbol(self) -> bool:
        """Whether neither name has the `.` of a Python name."""
        return "." not in self.old + (self.new or "")

    @property
    def may_name_python_symbol(self) -> bool:
        """Whether neither name has the `::` of a C++ name."""
        return "::" not in self.old + (self.new or "")

    @property
    def names_parameter(self) -> bool:
        """Whether the rule has the form `function(old) = function(new)`."""
        return self.kind is RuleKind.SYMBOLS and parse_parameter_name(self.old) is not None

    @property
    def retired_value(self) -> bool | None:
        """The constant that replaces a retired flag. None for any other rule."""
        return RETIRED_VALUES.get(self.new or "") if self.spec.accepts_boolean else None

    @property
    def is_retirement(self) -> bool:
        """Whether the rule has the form `FLAG = true` or `FLAG = false`."""
        return self.retired_value is not None

    def get_rename_key(self, variant: str) -> str:
        """Return the name that is applied or held as a unit: `variant` under a word rule, `old` otherwise."""
        return variant if RULE_KIND_SPECS[self.kind].renames_each_variant else self.old

    def matches_path(self, path: str) -> bool:
        """Return whether `path` matches every `include` list and no `exclude` list."""
        if not (self.includes or self.excludes):
            return True
        return all(compile_globs(patterns)(path) for patterns in self.includes) and not self.is_excluded(path)

    def is_force_included(self, path: str) -> bool:
        """Return whether a `force_include` list matches `path`."""
        return any(compile_globs(patterns)(path) for patterns in self.force_includes)

    def is_excluded(self, path: str) -> bool:
        """Return whether an `exclude` list matches `path`. The path of a directory ends with a slash."""
        return any(compile_globs(patterns)(path) for patterns in self.excludes)


class RuleSet(NamedTuple):
    """The rules of one run, and the files that configure it."""

    rules: tuple[Rule, ...]
    files: frozenset[str] = frozenset()
    """The rule files, scripts and baseline, relative to the root. They contain old names and are never edited."""


def split_python_name(name: str) -> tuple[str, ...]:
    """Return the components of a dotted name or of `function(parameter)`."""
    return tuple(re.findall(r"\w+", name))


def get_unqualified_name(name: str) -> str:
    """Return the last component of `name`, a qualified name, a `function(parameter)` or an inverted flag."""
    return re.split(r"::|[.!(]", name.removesuffix(")"))[-1]

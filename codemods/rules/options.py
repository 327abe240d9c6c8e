"""The option table, from which the parser, the JSON Schema and the reference in docs/rules.md derive.

To add an option, add a row to `OPTIONS` and a field to `Rule`.
"""

from collections.abc import Callable
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from codemods.base.enums import Language, LexicalContext
from codemods.rules.kinds import RuleKind
from codemods.rules.model import UnresolvedPolicy
from codemods.rules.validators import validate_camel_word, validate_name_lengths, validate_patterns

OptionValue = bool | str | tuple[str, ...]
"""The value of an option as a rule file has it."""


class OptionType(Enum):
    """The TOML type of an option, and its representation in a `Rule`."""

    STRING = auto()
    BOOLEAN = auto()
    CHOICE = auto()
    """A member of `Option.choices`."""
    STRING_LIST = auto()
    """A tuple of the file's items, followed by the rule's."""
    STRING_TABLE = auto()
    """A tuple of pairs of a key and a string."""
    PATTERN_LIST = auto()
    """A tuple of the file's list and the rule's list, which stay separate because a pattern can negate another."""
    CHOICE_LIST = auto()
    """A frozenset of members of `Option.choices`."""


class Option(NamedTuple):
    """A key in the inline table of a rule."""

    name: str
    field: str
    """The field of `Rule` that stores the value."""
    type: OptionType
    description: str
    choices: tuple[StrEnum, ...] = ()
    kinds: tuple[RuleKind, ...] = tuple(RuleKind)
    is_setting: bool = False
    """It is also a top-level setting, which applies to every rule of the file."""
    is_sufficient: bool = False
    """A rule requires at least one option that has this trait."""
    validate: Callable[[Any], None] | None = None
    """Raises `RuleValidationError` for an invalid value of the right type."""


_OPTION_ROWS = (
    Option("to", "new", OptionType.STRING, "The new name. Without it, the rule is a ban.", is_sufficient=True),
    Option("why", "why", OptionType.STRING, "The reason, shown with each finding.", is_sufficient=True),
    Option(
        "keep",
        "keep",
        OptionType.STRING_LIST,
        "Text that is not changed where it matches at identifier boundaries.",
        is_setting=True,
        validate=validate_name_lengths,
    ),
    Option(
        "include",
        "includes",
        OptionType.PATTERN_LIST,
        "The only files to search.",
        is_setting=True,
        validate=validate_patterns,
    ),
    Option(
        "exclude",
        "excludes",
        OptionType.PATTERN_LIST,
        "The files to skip.",
        is_setting=True,
        validate=validate_patterns,
    ),
    Option(
        "force_include",
        "force_includes",
        OptionType.PATTERN_LIST,
        "The lock files, changelogs, and binary, generated or vendored files to edit.",
        is_setting=True,
        validate=validate_patterns,
    ),
    Option(
        "in",
        "contexts",
        OptionType.CHOICE_LIST,
        "The contexts in which the rule applies. Default: all.",
        choices=tuple(LexicalContext),
    ),
    Option(
        "languages",
        "languages",
        OptionType.CHOICE_LIST,
        "The languages in which the rule applies. Default: all.",
        choices=tuple(Language),
    ),
    Option(
        "merge",
        "merge",
        OptionType.BOOLEAN,
        "If true, the new name already exists, inside or outside the repository, and denotes the same entity.",
    ),
    Option(
        "alias",
        "alias",
        OptionType.BOOLEAN,
        "If true, the old name remains as a deprecated alias.",
        kinds=(RuleKind.PATHS, RuleKind.SYMBOLS, RuleKind.FLAGS, RuleKind.NAMES, RuleKind.WORDS),
    ),
    Option(
        "move",
        "move",
        OptionType.BOOLEAN,
        "If false, only the references are updated.",
        kinds=(RuleKind.PATHS, RuleKind.SYMBOLS),
    ),
    Option(
        "unresolved",
        "unresolved",
        OptionType.CHOICE,
        "The action for an occurrence that may or may not refer to the symbol. Default: `hold`.",
        choices=tuple(UnresolvedPolicy),
        kinds=(RuleKind.SYMBOLS,),
    ),
    Option(
        "where",
        "where",
        OptionType.STRING_TABLE,
        "For each metavariable, a regular expression that its whole text must match.",
        kinds=(RuleKind.PATTERNS,),
    ),
    Option(
        "types",
        "types",
        OptionType.STRING_TABLE,
        "For each metavariable, the qualified name of the type that it must have.",
        kinds=(RuleKind.PATTERNS,),
    ),
    Option(
        "imports",
        "imports",
        OptionType.STRING_LIST,
        "The import statements or the headers that the replacement needs.",
        kinds=(RuleKind.PATTERNS,),
    ),
    Option(
        "camel",
        "camel",
        OptionType.STRING,
        "The form of the new word inside CamelCase.",
        kinds=(RuleKind.WORDS,),
        validate=validate_camel_word,
    ),
    Option(
        "anywhere",
        "anywhere",
        OptionType.BOOLEAN,
        "If true, partial-word matches are replaced too.",
        kinds=(RuleKind.WORDS,),
    ),
    Option(
        "external",
        "external",
        OptionType.BOOLEAN,
        "If true, the names of dependencies are replaced too.",
        kinds=(RuleKind.WORDS,),
    ),
)
OPTIONS = {option.name: option for option in _OPTION_ROWS}
SETTINGS = {option.name: option for option in _OPTION_ROWS if option.is_setting}
SUFFICIENT_OPTION_NAMES = tuple(option.name for option in _OPTION_ROWS if option.is_sufficient)

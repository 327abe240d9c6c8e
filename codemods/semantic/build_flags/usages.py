"""The description of one usage of a build flag."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.syntax.boolean_expression import Condition
from codemods.syntax.conditionals import Statement
from codemods.syntax.source_file import SourceFile

BOOLEAN_LITERAL = rb"(?i:on|off|true|false|yes|no|y|n|1|0)(?![\w$]|\.\w)"
MACRO_LITERALS = (b"0", b"1", b"false", b"true")
TRUE_MACRO_VALUES = (b"", b"1", b"true")
PRESENCE_DIRECTIVES = ("ifdef", "ifndef", "elifdef", "elifndef")
_MAX_LINE_PREFIX_BYTES = 500


class FlagUsageKind(Enum):
    MENTION = auto()
    """Documentation, a command line, or a statement that neither tests nor changes the flag."""
    READ_VARIABLE = auto()
    SET_VARIABLE = auto()
    TEST_PRESENCE = auto()
    TEST_TRUTH = auto()
    DEFINE = auto()
    DEFINE_CONDITIONALLY = auto()
    """By `#cmakedefine` or a generator expression, which contains its own condition."""
    UNDEFINE = auto()
    GUARD_DEFAULT = auto()
    """The `#ifndef` around the definition of a default value."""


class MacroDefinitionSite(NamedTuple):
    """The statement that defines or undefines a macro."""

    statement: Statement
    target: bytes
    """The CMake target or variable that receives the definition. Empty for a directory or a directive."""
    item_range: tuple[int, int]
    """The part of the statement that concerns this macro."""
    definition_count: int
    """The number of items in the statement."""
    standalone_prefix: bytes
    """The text before the item in an equivalent statement with no other item."""
    standalone_suffix: bytes


@dataclass(frozen=True, eq=False)
class FlagUsage:
    """One occurrence of a flag's name, and the surrounding syntax that depends on the flag's value."""

    source: SourceFile
    start: int
    end: int
    kind: FlagUsageKind = FlagUsageKind.MENTION
    opaque_reason: OpaqueReason | None = None
    has_description: bool = False
    """Whether natural-language text, such as a help string, accompanies the name."""
    condition: Condition | None = None
    definition: MacroDefinitionSite | None = None
    macro_value_range: tuple[int, int] | None = None
    literal_ranges: tuple[tuple[int, int], ...] = ()
    """The boolean literals that are assigned to the variable."""
    omitted_default_offset: int | None = None
    """The end of the arguments of an `option()` that has no value, and therefore defaults to OFF."""
    variable_default_range: tuple[int, int] | None = None
    """The `${NAME}` that is the default value of an option. Either the option or the variable is the flag."""
    generator_condition_range: tuple[int, int] | None = None
    """A boolean generator expression that reads the flag or determines its definition."""
    presence_keyword_range: tuple[int, int] | None = None
    """The one of `PRESENCE_DIRECTIVES` that tests the flag, in a directive or in a comment that repeats it."""
    negation_word_range: tuple[int, int] | None = None
    """The `not ` of a comment such as `#endif  // not FLAG`."""

    @property
    def name(self) -> bytes:
        """The name of the flag."""
        return self.source.content[self.start : self.end]

    @property
    def macro_value(self) -> bytes:
        """The value that the macro is defined with. Empty if it has none."""
        return self.source.content[slice(*self.macro_value_range)] if self.macro_value_range else b""

    @property
    def line_prefix(self) -> bytes:
        """The text before the name on its line, truncated at the start if the line is very long."""
        return self.source.get_line_prefix(self.start, _MAX_LINE_PREFIX_BYTES)

    def is_preceded_by(self, *prefixes: bytes) -> bool:
        """Return whether one of `prefixes` ends at the start of the name."""
        return self.source.content.endswith(prefixes, 0, self.start)

    def match_following(self, pattern: bytes) -> re.Match[bytes] | None:
        """Return the match of `pattern` that starts at the end of the name, or None."""
        return re.compile(pattern).match(self.source.content, self.end)


def is_true_literal(literal: bytes) -> bool:
    """Return whether `literal` is a boolean literal with the value true."""
    return literal.lower() in (b"on", b"true", b"yes", b"y", b"1")


def filter_usages(
    usages: Iterable[FlagUsage], *kinds: FlagUsageKind, language: Language | None = None
) -> list[FlagUsage]:
    """Return the `usages` that are of one of `kinds`, and in a file of `language` if that is given."""
    return [usage for usage in usages if usage.kind in kinds and language in (None, usage.source.language)]


def get_definition_site(usage: FlagUsage) -> MacroDefinitionSite:
    """Return the definition site of `usage`, whose kind is `DEFINE` or `UNDEFINE`."""
    assert usage.definition
    return usage.definition

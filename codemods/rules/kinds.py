"""The rule kinds and their traits."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from codemods.rules import validators


class RuleKind(StrEnum):
    """A table of the rule file. Where two rules match the same text, the earlier kind takes precedence."""

    PATHS = "paths"
    SYMBOLS = "symbols"
    FLAGS = "flags"
    PATTERNS = "patterns"
    SCRIPTS = "scripts"
    TEXT = "text"
    REGEX = "regex"
    NAMES = "names"
    WORDS = "words"


class RuleKindSpec(NamedTuple):
    """What the parser, the planner and the checks need to know about a kind, so that they name none."""

    description: str
    """For the JSON Schema and the manual."""
    normalize: Callable[[str, str | None], tuple[str, str | None]] | None = None
    """Returns the old and the new name in canonical form. Runs before `validate`."""
    validate: Callable[[str, str | None], None] | None = None
    """Raises `RuleValidationError` for an invalid old or new name."""
    is_textual: bool = False
    """It replaces the matched text only. Other kinds also restructure the surrounding code."""
    replaces_identifier: bool = False
    """Each occurrence is one whole identifier, which another identifier replaces."""
    renames_each_variant: bool = False
    """Each identifier that it matches is a separate rename. Otherwise the whole rule is one."""
    has_independent_matches: bool = False
    """The tree stays consistent if only some matches are replaced."""
    applies_in_data: bool = False
    """It also matches in text that has the form of a URL or of encoded data."""
    has_literal_key: bool = True
    """Its key is text that occurs in the files, and not a pattern."""
    accepts_boolean: bool = False
    """Its value can be `true` or `false`, which the rule stores as text."""
    has_single_language: bool = False
    """Its key is code, so its option `languages` names one language that has a parser."""
    is_explicit_move: bool = False
    """Its key is a path, which moves even if a directive or its file type would keep its name."""
    composes_with_other_rules: bool = False
    """Its edits depend on which other such rules are applied, as in a shared import statement."""


RULE_KIND_SPECS = {
    RuleKind.PATHS: RuleKindSpec(
        "A file or directory to move. References to it are updated.",
        normalize=validators.normalize_path_rule,
        is_explicit_move=True,
        composes_with_other_rules=True,
    ),
    RuleKind.SYMBOLS: RuleKindSpec(
        "A qualified name, resolved by scope: with `::` for C++, with dots for Python, or `function(parameter)`.",
        validate=validators.validate_symbol_rule,
        composes_with_other_rules=True,
    ),
    RuleKind.FLAGS: RuleKindSpec(
        'A build flag to replace by its inverse: `OLD = "!NEW"`, or to retire: `OLD = true` or `OLD = false`.',
        validate=validators.validate_flag_rule,
        accepts_boolean=True,
    ),
    RuleKind.PATTERNS: RuleKindSpec(
        "Code with metavariables, matched by its structure. It has exactly one of `languages`.",
        has_literal_key=False,
        has_independent_matches=True,
        has_single_language=True,
        applies_in_data=True,
    ),
    RuleKind.SCRIPTS: RuleKindSpec(
        "A LibCST codemod or a Bowler query. It runs only with `--allow-scripts`.",
        validate=validators.validate_script_rule,
        has_independent_matches=True,
    ),
    RuleKind.TEXT: RuleKindSpec(
        "Literal text, URLs included. A line ending matches LF, CRLF or CR.",
        is_textual=True,
        has_independent_matches=True,
        applies_in_data=True,
    ),
    RuleKind.REGEX: RuleKindSpec(
        "A pattern in Python's syntax. `^` and `$` match at each line, in CRLF files too.",
        validate=validators.validate_regex_rule,
        has_literal_key=False,
        is_textual=True,
        has_independent_matches=True,
        applies_in_data=True,
    ),
    RuleKind.NAMES: RuleKindSpec(
        "One whole identifier in its exact case: in code, comments, strings and paths, and after `-D` or `\\n`.",
        validate=validators.validate_name_rule,
        is_textual=True,
        replaces_identifier=True,
    ),
    RuleKind.WORDS: RuleKindSpec(
        "A word or phrase inside identifiers and paths, in every case style.",
        validate=validators.validate_word_rule,
        is_textual=True,
        replaces_identifier=True,
        renames_each_variant=True,
    ),
}
TEXTUAL_KINDS = frozenset(kind for kind, spec in RULE_KIND_SPECS.items() if spec.is_textual)

"""A [patterns] rule with its parsed templates and its constraints."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.errors import CodemodsError
from codemods.refactorings.patterns.matcher import Matcher, PatternMatch
from codemods.refactorings.patterns.registry import is_valid_type_name, load_code_class
from codemods.refactorings.patterns.template import Template
from codemods.refactorings.patterns.terms import TemplateSyntaxError, Term, TermRole
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase


class Pattern(NamedTuple):
    rule: Rule
    old: Template
    new: Template | None
    """None for a ban."""
    text_constraints: dict[str, re.Pattern[str]]
    duplicated_names: frozenset[str]
    """The metavariables that the replacement has more often than the pattern."""
    matches_own_result: bool
    """Whether the replacement has a match, so that code which is already in the new form must be skipped."""

    def iter_non_positional_captures(self, match: PatternMatch) -> Iterator[tuple[str, Term]]:
        """Yield each `$NAME` that has captured a keyword or unpacked argument in `match`, with that argument."""
        for name, terms in match.captures.items():
            if terms and terms[0].role is TermRole.KEYWORD_ARGUMENT:
                is_variadic = any(variable.is_variadic for variable in self.old.metavariables if variable.name == name)
                if name == "_" or not is_variadic:
                    yield name, terms[0]


def compile_pattern(rule: Rule) -> Pattern:
    """Return the pattern of `rule`. Raises CodemodsError, with the rule and the column, if it is invalid."""
    old = _parse_template(rule, rule.old, "the pattern")
    new = None if rule.new is None else _parse_template(rule, rule.new, "the replacement")
    if all(map(old.find_metavariable, old.roots)):
        raise _create_error(
            rule, "the pattern is only a metavariable, and would match all code. Add what surrounds it."
        )
    for text in rule.imports:
        if not old.code.is_valid_import(text):
            raise _create_error(rule, f"`imports` has `{text}`, which is not an import statement.")
    old_counts = Counter(variable.name for variable in old.metavariables if variable.is_capturing)
    for option, constraints in (("where", rule.where), ("types", rule.types)):
        for name, _ in constraints:
            if name not in old_counts:
                raise _create_error(rule, f"`{option}` names ${name}, which the pattern does not capture.")
    if new is None:
        return Pattern(rule, old, None, _compile_constraints(rule), frozenset(), matches_own_result=False)
    _validate_replacement(rule, old, new)
    duplicated_names = frozenset(Counter(variable.name for variable in new.metavariables) - old_counts)
    matches_own_result = any(map(Matcher(old, new.code).match_at, new.iter_terms()))
    is_constrained = bool(rule.where or rule.types)
    if matches_own_result and not is_constrained and Matcher(new, old.code).match_at(old.roots[0]):
        raise _create_error(
            rule,
            "the replacement has the same form, so each run would change the code again. Use a new name.",
        )
    return Pattern(rule, old, new, _compile_constraints(rule), duplicated_names, matches_own_result)


def validate_type_names(rule: Rule, database: SemanticDatabase) -> None:
    """Raise CodemodsError if the option `types` of `rule` names an unknown type."""
    (language,) = rule.languages
    for name, type_name in rule.types:
        # A pack may run on a project that does not import its library.
        library, separator, _ = type_name.partition(".")
        is_library_of_rule = bool(separator) and (rule.new or "").startswith(library + separator)
        if not (is_library_of_rule or is_valid_type_name(language, type_name, database)):
            advice = "Use the qualified name of a type in this project's code, without template arguments."
            raise _create_error(rule, f"`types` of ${name} is the unknown type `{type_name}`. {advice}")


def _parse_template(rule: Rule, text: str, description: str) -> Template:
    (language,) = rule.languages
    try:
        template = Template(text, language, load_code_class(language))
    except TemplateSyntaxError as error:
        position = _format_position(text.strip().encode(), error.offset)
        raise _create_error(rule, f"{description} is not valid {language} at {position}.") from None
    whole_variables = set(map(template.find_metavariable, template.iter_terms()))
    for variable in template.metavariables:
        if variable not in whole_variables:
            position = _format_position(template.text, variable.start)
            message = f"{variable}, at {position} of {description}, is only part of an expression, type or argument."
            raise _create_error(rule, message)
    return template


def _validate_replacement(rule: Rule, old: Template, new: Template) -> None:
    captured = {str(variable) for variable in old.metavariables if variable.is_capturing}
    for variable in new.metavariables:
        if str(variable) not in captured:
            position = _format_position(new.text, variable.start)
            raise _create_error(rule, f"{variable}, at {position} of the replacement, is not captured by the pattern.")
    for variable in new.list_quoted_metavariables():
        if str(variable) in captured:
            position = _format_position(new.text, variable.start)
            message = f"{variable}, at {position} of the replacement, is inside a string, where nothing is substituted."
            raise _create_error(rule, message)


def _compile_constraints(rule: Rule) -> dict[str, re.Pattern[str]]:
    constraints = {}
    for name, expression in rule.where:
        try:
            constraints[name] = re.compile(expression, re.DOTALL)
        except re.error as error:
            raise _create_error(rule, f"`where` of ${name} is invalid at column {error.colno}: {error.msg}.") from None
    return constraints


def _format_position(text: bytes, offset: int) -> str:
    lines = text[:offset].decode(errors="replace").split("\n")
    column = f"column {len(lines[-1]) + 1}"
    return f"line {len(lines)}, {column}" if b"\n" in text else column


def _create_error(rule: Rule, message: str) -> CodemodsError:
    return CodemodsError(f"{rule.source_name}: {rule.label}: {message}")

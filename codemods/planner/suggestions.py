"""For a rule that matches nothing: the similar names that do occur."""

import re
from collections.abc import Collection, Sequence

from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.base.registry import find_close_matches
from codemods.planner.registry import load_qualified_name_lister
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.source_file import SourceFile

_MAX_EXPLAINED_RULES = 10
_MAX_MATCHES_PER_FILE = 200
_MAX_SUGGESTIONS = 3
_MIN_NAME_LENGTH = 4
_MAX_LENGTH_DIFFERENCE = 3


def suggest_similar_names(rules: Sequence[Rule], database: SemanticDatabase) -> dict[Rule, list[str]]:
    """Return the names in the project that resemble the old name of each of `rules`, qualified for a symbol."""
    project = database.project
    names_by_rule = {
        rule: _get_last_word(rule.old) for rule in rules[:_MAX_EXPLAINED_RULES] if rule.spec.has_literal_key
    }
    # A single typing error leaves one half of the name intact.
    halves = [half for name in names_by_rule.values() if len(name) >= _MIN_NAME_LENGTH for half in _split_halves(name)]
    patterns = [
        create_literal_pattern(half, ignore_case=True, first_match_only=len(half) < _MIN_NAME_LENGTH) for half in halves
    ]
    identifiers = set[str]().union(*project.search(patterns, project.tree.paths, _collect_identifiers))
    suggestions: dict[Rule, list[str]] = {rule: [] for rule in rules}
    for rule, name in names_by_rule.items():
        similar_names = _find_similar_identifiers(name, rule, identifiers)
        if rule.kind is RuleKind.SYMBOLS:
            similar_names = _find_similar_symbols(rule, [name, *similar_names], database)
        suggestions[rule] = similar_names
    return suggestions


def _find_similar_symbols(rule: Rule, identifiers: list[str], database: SemanticDatabase) -> list[str]:
    new_identifier = _get_last_word(rule.new or "")
    searched_identifiers = list(filter(str.isidentifier, {*identifiers, new_identifier}))
    symbols_by_language = load_qualified_name_lister()(database, searched_identifiers) if searched_identifiers else {}
    is_migrated = any(rule.new in symbols for symbols in symbols_by_language.values())
    if is_migrated:
        return []
    rule_languages = _infer_symbol_languages(rule)
    candidates: set[str] = set()
    for language, symbols in symbols_by_language.items():
        # In another language, only the exact identifier suggests a mistake: the wrong separator.
        accepted_identifiers = identifiers if language in rule_languages else [_get_last_word(rule.old)]
        candidates.update(symbol for symbol in symbols if _get_last_word(symbol) in accepted_identifiers)
    return find_close_matches(rule.old, sorted(candidates - {rule.old}), count=_MAX_SUGGESTIONS, cutoff=0)


def _infer_symbol_languages(rule: Rule) -> Collection[Language]:
    names = rule.old + (rule.new or "")
    if "::" in names:
        return {Language.CPP}
    return {Language.PYTHON} if "." in names else rule.languages


def _get_last_word(name: str) -> str:
    return re.split(r"\W", name.removesuffix(")"))[-1]


def _collect_identifiers(source: SourceFile, matches: list[SearchMatch]) -> set[str]:
    ranges = (find_identifier_range(source, end - 1, end) for _, end in matches[:_MAX_MATCHES_PER_FILE])
    return {decode(source.content[start:end]) for start, end in ranges}


def _split_halves(name: str) -> tuple[str, ...]:
    middle = len(name) // 2
    return (name[:middle], name[middle:]) if middle > 2 else (name,)


def _find_similar_identifiers(name: str, rule: Rule, identifiers: Collection[str]) -> list[str]:
    by_lower_case = {
        identifier.lower(): identifier
        for identifier in sorted(identifiers)
        if abs(len(identifier) - len(name)) <= _MAX_LENGTH_DIFFERENCE
    }
    close_matches = find_close_matches(name.lower(), list(by_lower_case), count=_MAX_SUGGESTIONS, cutoff=0.8)
    similar_names = [by_lower_case[match] for match in close_matches]
    is_migrated = any(_get_last_word(rule.new or "").endswith(similar_name) for similar_name in similar_names)
    return [] if is_migrated else [similar_name for similar_name in similar_names if similar_name != name]

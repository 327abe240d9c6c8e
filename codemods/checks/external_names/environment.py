"""The environment variables that the repository sets and never reads. Only another program can read them."""

import re
from collections.abc import Iterable

from codemods.base.enums import Language, LexicalContext
from codemods.checks.external_names.name_index import ExternalUsage, Mention, NameIndex, Reference
from codemods.semantic.name_words import is_distinctive_name
from codemods.syntax.reference_roles import is_documentation_file

_VARIABLE_NAME = re.compile(r"[A-Z][A-Z\d]*_\w+")
_ASSIGNMENT = re.compile(
    rb"""(?:\b(?:environ\.setdefault|_?putenv(?:_s)?|setenv)\(\s*["']|\benviron\[["'](?=\w+["']\]\s*=[^=])"""
    rb"|(?i:\bset\s*\(\s*)ENV\{|^[ \t]*(?:export|ENV)[ \t]+)(\w+)",
    re.MULTILINE,
)
_MAX_CONTEXT_BYTES = 200


def find_external_usages(references: Iterable[Reference], index: NameIndex) -> list[ExternalUsage]:
    """Return those of `references` that assign an environment variable which nothing in the repository reads."""
    is_external_by_name: dict[str, bool] = {}
    usages = []
    for source, occurrence in references:
        name = occurrence.old
        if name not in is_external_by_name:
            is_external_by_name[name] = bool(_VARIABLE_NAME.fullmatch(name)) and _is_external(
                name, occurrence.rule.old, index
            )
        if is_external_by_name[name] and _is_assignment((source, occurrence.start, occurrence.end)):
            usages.append(ExternalUsage(source, occurrence))
    return usages


def _is_external(name: str, word: str, index: NameIndex) -> bool:
    mentions = index.mentions[name]
    if not any(map(_is_assignment, mentions)):
        return False
    is_only_assigned = all(_is_assignment(mention) or _is_prose(mention) for mention in mentions)
    return is_only_assigned and not _is_derived(name, index) and not _has_own_prefix(name, word, index)


def _has_own_prefix(name: str, word: str, index: NameIndex) -> bool:
    """Return whether C++ code uses other names with the prefix of `name`, such as `FLAGS_`. `word` is no evidence."""
    prefix = name[: name.index("_") + 1]
    if word.upper() in prefix:
        return False
    return any(other.startswith(prefix) and any(index.iter_mentions(other, Language.CPP)) for other in index.mentions)


def _is_assignment(mention: Mention) -> bool:
    source, start, end = mention
    content = source.content
    if content[start - 1] not in b"\"'{" and not content.endswith((b"export ", b"ENV "), 0, start):
        return False
    matches = _ASSIGNMENT.finditer(content, max(0, start - _MAX_CONTEXT_BYTES), end + _MAX_CONTEXT_BYTES)
    return any(match.start(1) == start for match in matches) and not is_documentation_file(source)


def _is_prose(mention: Mention) -> bool:
    source, start, _ = mention
    if source.language is Language.OTHER:
        line_prefix = source.get_line_prefix(start)
        return is_documentation_file(source) or line_prefix.lstrip().startswith(b"#")
    return source.get_lexical_context(start) is LexicalContext.COMMENTS


def _is_derived(name: str, index: NameIndex) -> bool:
    """Return whether the repository may compute `name`: from a prefix, or from a setting that it ends with."""
    folded_name = name.lower()
    for other_name, mentions in index.mentions.items():
        folded_other_name = other_name.lower()
        if other_name == name:
            continue
        if folded_name.endswith(folded_other_name) and is_distinctive_name(other_name):
            return True
        if folded_name.startswith(folded_other_name) and (other_name.endswith("_") or any(map(_is_prefix, mentions))):
            return True
    return False


def _is_prefix(mention: Mention) -> bool:
    source, start, _ = mention
    return b"prefix" in source.get_line_prefix(start).lower()

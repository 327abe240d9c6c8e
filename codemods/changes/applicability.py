"""Whether a rule applies at an offset."""

from codemods.base.enums import LexicalContext
from codemods.changes.registry import load_include_finder
from codemods.rules.model import Rule
from codemods.syntax.source_file import SourceFile

_CONTEXT_COUNT = len(LexicalContext)
_INCLUDE_CONTEXTS = (LexicalContext.CODE, LexicalContext.PATHS)


def rule_applies_at(rule: Rule, source: SourceFile, offset: int) -> bool:
    """Return whether the options `languages`, `in`, `include` and `exclude` of `rule` allow an edit at `offset`."""
    if source.language not in rule.languages or not rule.matches_path(source.path):
        return False
    if len(rule.contexts) == _CONTEXT_COUNT:
        return True
    if load_include_finder()(source, offset):
        return not rule.contexts.isdisjoint(_INCLUDE_CONTEXTS)
    return source.get_lexical_context(offset) in rule.contexts


def is_inside_replacement(content: bytes, start: int, old: bytes, new: bytes) -> bool:
    """Return whether the `old` at `start` is part of an occurrence of `new`."""
    offset = new.find(old)
    while offset >= 0:
        if start >= offset and content.startswith(new, start - offset):
            return True
        offset = new.find(old, offset + 1)
    return False

"""Identifiers in code whose scopes are not analysed."""

from codemods.base.encoding import encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.mention_edits import build_mention_edit
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.rules.model import Rule, get_unqualified_name
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.source_file import SourceFile


def list_code_offsets(source: SourceFile, name: str, lexer_language: Language) -> list[int]:
    """Return the offsets at which `name` is an identifier or a whole string, by the lexer of `lexer_language`."""
    lexed_source = SourceFile(source.path, source.content, language=lexer_language)
    offsets = []
    for start, end in find_whole_identifiers(source, name):
        context = lexed_source.get_lexical_context(start)
        if context is LexicalContext.CODE or (context is LexicalContext.STRINGS and is_quoted(source, start, end)):
            offsets.append(start)
    return offsets


def is_quoted(source: SourceFile, start: int, end: int) -> bool:
    """Return whether the text at `start:end` is directly between two equal quotes."""
    quote = source.content[end : end + 1]
    return quote in (b'"', b"'") and source.content.endswith(quote, 0, start)


def create_unresolved_occurrence(source: SourceFile, start: int, rule: Rule) -> Occurrence:
    """Return the unqualified old name of `rule` at `start`: held, renamed or skipped, as `unresolved` specifies."""
    end = start + len(encode(get_unqualified_name(rule.old)))
    return apply_unresolved_policy(build_mention_edit(source, start, end, rule, get_unqualified_name(rule.new or "")))

"""The occurrences of a textual rule in the names that a tool derives from a renamed name."""

from collections.abc import Callable

from codemods.base.edits import TextEdit, apply_edits_in_range
from codemods.base.encoding import decode, encode
from codemods.changes.applicability import rule_applies_at
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.textual.registry import load_derived_name_resolver
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.derived_names import iter_stems, may_have_stem
from codemods.syntax.mangled_names import list_mangled_components, mangle_name, may_be_mangled
from codemods.syntax.source_file import SourceFile, is_cmake_file

NameRewriter = Callable[[str], str]
"""Returns a name after the rule. The name itself means that the rule does not apply."""


def build_occurrence(source: SourceFile, start: int, end: int, rule: Rule, edits: list[TextEdit]) -> list[Occurrence]:
    """Return the occurrence of `edits` in the identifier at `start:end`, or none if they change nothing."""
    content = source.content
    edits = [edit for edit in edits if content[edit.start : edit.end] != edit.replacement]
    if not edits:
        return []
    start, end = min(start, edits[0].start), max(end, edits[-1].end)
    old, new = content[start:end], apply_edits_in_range(content, start, end, edits)
    return [Occurrence(start, end, rule, decode(old), decode(new), tuple(edits))]


def may_be_derived(source: SourceFile, start: int, end: int) -> bool:
    """Return False if the text around the identifier at `start:end` shows that no tool derives it."""
    has_stem = may_have_stem(source.content, start, end) and any(iter_stems(source, start, end))
    return has_stem or may_be_mangled(source, start) or is_cmake_file(source)


def rewrite_derived_name(
    database: SemanticDatabase, source: SourceFile, start: int, end: int, rule: Rule, rewrite_name: NameRewriter
) -> list[Occurrence] | None:
    """Return the occurrences in the identifier at `start:end`, or None if no tool derives it.

    There are none if the rule leaves the original name as it is.
    """
    if components := list_mangled_components(source, start, end):
        edits = [
            TextEdit(part.length_start, part.end, mangle_name(encode(rewrite_name(part.qualified_name[-1]))))
            for part in components
        ]
        return build_occurrence(source, start, end, rule, edits)
    names = load_derived_name_resolver(database).resolve_identifier(source, start, end)
    edits = [
        TextEdit(name.start, name.end, encode(name.conversion.convert_name(rewrite_name(name.original_name))))
        for name in names
        if rule_applies_at(rule, name.declaring_source, name.offset)
    ]
    return build_occurrence(source, start, end, rule, edits) if edits else None


def replace_name(rule: Rule, name: str) -> str:
    """Return `name`, which may be hyphenated, after the [names] rule `rule`."""
    new_names = {rule.old: rule.new or rule.old}
    return "-".join(new_names.get(part, part) for part in name.split("-"))

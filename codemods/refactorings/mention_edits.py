"""The edit of a name that a comment or a document mentions."""

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.occurrences import Occurrence
from codemods.rules.model import Rule
from codemods.syntax.source_file import SourceFile


def build_mention_edit(source: SourceFile, start: int, end: int, rule: Rule, new_name: str | None) -> Occurrence:
    """Return the occurrence that replaces the mention at `start:end` with `new_name`, which is None for a ban."""
    if new_name is None:
        return Occurrence(start, end, rule, rule.old, rule.new)
    return Occurrence(start, end, rule, rule.old, rule.new, (TextEdit(start, end, encode(new_name)),))

"""The types and the text that the deprecation shims of all languages share."""

from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM, encode
from codemods.base.paths import is_internal_test_path
from codemods.changes.conflict_kinds.files import DeprecationConflict
from codemods.changes.conflicts import ConflictExtent, create_conflict
from codemods.changes.occurrences import Location, Occurrence
from codemods.rules.model import get_unqualified_name
from codemods.syntax.source_file import SourceFile


class AliasCandidate(NamedTuple):
    """An occurrence of a rule that has `alias = true`. It needs a shim if it is a definition."""

    source: SourceFile
    occurrence: Occurrence

    @property
    def old(self) -> str:
        """The unqualified old name."""
        return _get_identifier(self.occurrence.old)

    @property
    def new(self) -> str:
        """The unqualified new name."""
        return _get_identifier(self.occurrence.new or "")

    @property
    def start(self) -> int:
        """The start offset of the unqualified name."""
        return self.end - len(encode(self.old))

    @property
    def end(self) -> int:
        """The end offset of the name."""
        return self.occurrence.end

    @property
    def is_public(self) -> bool:
        """False for a private name or a test that a rule matches only as one of many variants."""
        if not self.occurrence.rule.spec.renames_each_variant:
            return True
        return not (self.old.startswith("_") or is_internal_test_path(self.source.path))


class DeprecationShim(NamedTuple):
    """Code to insert into `source`, a C++ or CMake file."""

    source: SourceFile
    edit: TextEdit


class UnsupportedAliasError(Exception):
    """No shim can be generated for the definition at `candidate`."""

    def __init__(self, kind: DeprecationConflict, candidate: AliasCandidate, **arguments: str) -> None:
        super().__init__(kind)
        self.conflict = create_conflict(kind, extent=ConflictExtent.RENAME, **arguments)
        self.location = Location.from_offset(candidate.source, candidate.start)


def _get_identifier(name: str) -> str:
    """Return the last component of a qualified `name`, or the parameter in `function(parameter)`."""
    return get_unqualified_name(name.removesuffix(")").rpartition("(")[2])


def format_deprecation_marker(old_name: str) -> str:
    """Return the text by which a later run recognizes the shim of `old_name`."""
    return f"({old_name} is deprecated)"


def find_line_start(source: SourceFile, offset: int) -> int:
    """Return the start of the line that contains `offset`, after any byte order mark."""
    first_offset = len(BOM) if source.content.startswith(BOM) else 0
    return max(first_offset, source.get_line_range(offset)[0])


def build_suppressed_block(
    source: SourceFile,
    offset: int,
    old_name: str,
    lines: list[str],
    comment_template: str = "# {}",
    indentation: bytes = b"",
) -> TextEdit:
    """Return the edit that inserts `lines` between suppression comments. `offset` starts a line or ends the file."""
    opening = comment_template.format(f"codemods: off {format_deprecation_marker(old_name)}")
    closing = comment_template.format("codemods: on")
    block = [indentation + encode(line) if line else b"" for line in (opening, *lines, closing)]
    if offset == len(source.content) and not source.content.endswith(b"\n"):
        block.insert(0, b"")
    return TextEdit(offset, offset, b"".join(line + source.newline for line in block))

"""Names that are derived from a symbol's name: mangled private members, visitor methods and computed lookups."""

import re
from collections.abc import Iterator

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Location, Occurrence
from codemods.changes.remediations import SetOption
from codemods.refactorings.python.name_evidence import NameEvidence
from codemods.refactorings.python.name_observation import NameObservation
from codemods.refactorings.python.occurrence_recorder import build_identifier_occurrence
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import Rename
from codemods.refactorings.unresolved import Classification, apply_unresolved_policy
from codemods.rules.model import UnresolvedPolicy
from codemods.semantic.python.copied_docstrings import CopiedDocstrings
from codemods.semantic.python.dynamic_lookups import DynamicLookup
from codemods.semantic.python.overrides import find_member_declarations
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.source_file import SourceFile

_STANDARD_VISITOR_IMPORT = re.compile(rb"(?m)^(?:import|from) (?:ast|libcst)\b")
_MIN_HANDLER_COUNT = 4


class DerivedNames:
    def __init__(self, renames: PythonRenameMap, evidence: NameEvidence) -> None:
        self._renames, self._evidence = renames, evidence

    def iter_occurrences(self, source: SourceFile, start: int, name: str) -> Iterator[Occurrence]:
        """Yield the occurrence of the class `name` at `start`, which is inside a longer identifier, if it is one."""
        content, end = source.content, start + len(encode(name))
        if source.language is not Language.PYTHON or not (content.endswith(b"_", 0, start) or name.startswith("_")):
            return
        identifier_start, identifier_end = find_identifier_range(source, start, end)
        prefix, suffix = content[identifier_start:start], content[end:identifier_end]
        is_mangled = suffix.startswith(b"__") and decode(content[identifier_start:end]) == _get_mangled_prefix(name)
        may_be_dispatched = not suffix and prefix.endswith(b"_") and bool(prefix.strip(b"_"))
        rename = self._find_class_rename(name) if is_mangled or may_be_dispatched else None
        if rename is None:
            return
        if is_mangled:
            occurrence = build_identifier_occurrence(
                rename, (identifier_start, end), _get_mangled_prefix(rename.new[-1])
            )
            yield occurrence if self._evidence.is_only_definition(name) else apply_unresolved_policy(occurrence)
        elif self._is_dispatch_prefix(decode(prefix), rename):
            occurrence = build_identifier_occurrence(rename, (start, end), rename.new[-1])
            classification = self._classify_handler(source, prefix, rename)
            if classification is not Classification.OTHER:
                yield occurrence if classification is Classification.TARGET else apply_unresolved_policy(occurrence)

    def find_computed_name_conflict(self, rename: Rename) -> Conflict | None:
        """Return a conflict if code builds the old name of `rename` or a derived one, or copies it, at run time."""
        rule = rename.rule
        if rule.unresolved is not UnresolvedPolicy.HOLD:
            return None
        remediation = SetOption.from_rule(rule, "unresolved", UnresolvedPolicy.SKIP)
        if location := next(self._iter_computing_locations(rename), None):
            return create_conflict(PythonConflict.COMPUTED_GLOBAL_NAME, remediation, location=str(location))
        if location := self._find_copied_doctest(rename):
            return create_conflict(PythonConflict.COPIED_DOCTEST, remediation, location=str(location))
        return None

    def _find_copied_doctest(self, rename: Rename) -> Location | None:
        if rename.old[-1] == rename.new[-1]:
            return None
        model = self._renames.model
        for symbol in self._evidence.find_symbols(rename):
            copy = model.database.get_model(CopiedDocstrings).find_ambiguous_copy(symbol)
            if copy and (source := model.project.get_file(copy.path)):
                return Location.from_offset(source, copy.offset)
        return None

    def _iter_computing_locations(self, rename: Rename) -> Iterator[Location]:
        model = self._renames.model
        lookups = [*self._evidence.find_computed_lookups(rename), self._evidence.find_mirroring_lookup(rename)]
        for lookup in filter(None, lookups):
            source = model.project.get_file(lookup.path)
            if source and not self._has_renamed_handler(lookup, rename):
                yield Location.from_offset(source, lookup.start)
        name, observation = rename.old[-1], model.database.get_model(NameObservation)
        if name != rename.new[-1] and any(map(observation.has_case_converted_key, self._evidence.find_symbols(rename))):
            for key in sorted({name.lower(), name.upper()} - {name}):
                for site in self._evidence.iter_whole_strings(key):
                    yield Location.from_offset(site.module.source, site.start)

    def _find_class_rename(self, name: str) -> Rename | None:
        for rename in self._renames.list_renames(name):
            if rename.removes_definition and rename.new[-1] != name and self._evidence.is_class(rename):
                return rename
        return None

    def _classify_handler(self, source: SourceFile, prefix: bytes, rename: Rename) -> Classification:
        """Decide by the other handlers in `source` whether they visit the classes of the module of `rename`."""
        names = set(map(decode, re.findall(rb"\b%s(\w+)" % re.escape(prefix), source.content))) - {rename.old[-1]}
        sibling_count = sum(bool(self._renames.reexports.get_definitions((*rename.old[:-1], name))) for name in names)
        visits_standard_nodes = _STANDARD_VISITOR_IMPORT.search(source.content) is not None
        if sibling_count * 2 > len(names):
            return Classification.TARGET
        if self._evidence.is_only_definition(rename.old[-1]) and not visits_standard_nodes:
            return Classification.TARGET
        is_foreign = len(names) >= _MIN_HANDLER_COUNT and sibling_count * _MIN_HANDLER_COUNT < len(names)
        return Classification.OTHER if is_foreign else Classification.UNRESOLVED

    def _is_dispatch_prefix(self, prefix: str, rename: Rename) -> bool:
        lookups = self._evidence.find_computed_lookups(rename)
        return any(lookup.uses_class_name and lookup.prefix == prefix for lookup in lookups)

    def _has_renamed_handler(self, lookup: DynamicLookup, rename: Rename) -> bool:
        """Return whether `lookup` dispatches on the class to methods that `iter_occurrences` renames."""
        if not (lookup.uses_class_name and lookup.prefix.endswith("_")) or lookup.suffix:
            return False
        return bool(find_member_declarations(self._renames.model, lookup.prefix + rename.old[-1]))


def _get_mangled_prefix(class_name: str) -> str:
    """Return the prefix that Python gives to the private members of the class."""
    return f"_{class_name.lstrip('_')}"

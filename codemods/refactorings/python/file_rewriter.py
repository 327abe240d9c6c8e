"""The occurrences of renamed Python symbols in one file: in its code, its embedded code and its text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_PARSED_BYTES
from codemods.base.text import RangeSet
from codemods.changes.applicability import rule_applies_at
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import Conflict, ConflictExtent, create_conflict
from codemods.changes.occurrences import EditGroup, Occurrence, deduplicate_edits
from codemods.changes.remediations import ExcludePath
from codemods.changes.skip_filter import SkipFilter
from codemods.refactorings.python.debug_labels import preserve_debug_labels
from codemods.refactorings.python.derived_names import DerivedNames
from codemods.refactorings.python.doc_references import find_doc_occurrence, is_in_absolute_name
from codemods.refactorings.python.module_context import ModuleContext, NameLookup
from codemods.refactorings.python.module_rewriter import rewrite_module
from codemods.refactorings.python.name_evidence import NameEvidence
from codemods.refactorings.python.occurrence_recorder import build_identifier_occurrence, build_occurrence
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import Rename
from codemods.refactorings.python.unqualified_names import UnqualifiedNameRewriter
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.identifiers import is_whole_identifier
from codemods.syntax.python.docstrings import find_docstring_range
from codemods.syntax.python.documents import DocumentSite, find_document_sites
from codemods.syntax.python.embedded_code import EmbeddedCode
from codemods.syntax.python.embedded_modules import get_embedded_module
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.symbol_table import ModuleSyntax, get_module_syntax
from codemods.syntax.source_file import SourceFile

Candidate = tuple[int, str]
"""The offset of an unqualified old name, which may be inside a longer identifier, and that name."""

_LOCAL_CONFLICTS = (PythonConflict.NAME_CAPTURE, PythonConflict.STRING_LOOKUP)
_MIN_NAMES_FOR_SHARED_EVIDENCE = 20


class PythonRewriter:
    """The state that all files share."""

    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self.renames = PythonRenameMap(rules, database)
        self.evidence = NameEvidence(self.renames)
        self.unqualified_names = UnqualifiedNameRewriter(self.renames, self.evidence)
        self.derived_names = DerivedNames(self.renames, self.evidence)

    def prepare(self) -> None:
        """Resolve all rules."""
        has_many_names = len(self.renames.old_names) >= _MIN_NAMES_FOR_SHARED_EVIDENCE
        if has_many_names:
            project = self.renames.model.project
            project.retain_contents(project.list_paths_by_language(Language.PYTHON))
        for name in sorted(self.renames.old_names):
            self.renames.list_renames(name)
        if has_many_names:
            self.evidence.prepare()

    def find_occurrences(self, source: SourceFile, candidates: Sequence[Candidate]) -> list[Occurrence]:
        """Return the occurrences of renamed symbols in `source`, with their edits."""
        occurrences: list[Occurrence] = []
        offsets_by_name: dict[str, int] = {}
        for start, name in candidates:
            if not is_whole_identifier(source, start, start + len(encode(name))):
                occurrences += self.derived_names.iter_occurrences(source, start, name)
            elif name not in offsets_by_name and self.renames.list_renames(name):
                offsets_by_name[name] = start
        is_moving = source.language is Language.PYTHON and self.renames.find_file_move(source.path) is not None
        if not (offsets_by_name or is_moving):
            return occurrences
        try:
            return occurrences + _FileRewriter(self, source).find_occurrences(list(offsets_by_name))
        except PythonSyntaxError as error:
            return list(self._iter_syntax_holds(source, offsets_by_name, error.line))

    def _iter_syntax_holds(
        self, source: SourceFile, offsets_by_name: dict[str, int], line: int
    ) -> Iterator[Occurrence]:
        path = source.path
        conflict = create_conflict(PythonConflict.UNPARSABLE_FILE, ExcludePath(path), path=path, line=str(line))
        has_implicit_import = re.search(rb"from\s*\.|import \*", source.content) is not None
        for name, start in offsets_by_name.items():
            for rename in self.renames.list_renames(name):
                names_module = any(encode(part) in source.content for part in (rename.old[0], *rename.old[-2:-1]))
                if has_implicit_import or names_module or self.renames.modules.get_module_file(rename.old[:-1]) == path:
                    breaks_references = rename.removes_definition or rename.is_module
                    extent = ConflictExtent.RENAME if breaks_references else ConflictExtent.OCCURRENCE
                    occurrence = build_occurrence(rename, (start, start + len(encode(name))))
                    yield occurrence._replace(conflict=conflict._replace(extent=extent))
        move = self.renames.find_file_move(path)
        if move and (relative_import := re.search(rb"\bfrom\s*\.\.", source.masked_code)):
            yield Occurrence(*relative_import.span(), move.rule, move.rule.old, move.rule.new, (), conflict)


class _FileRewriter:
    def __init__(self, shared: PythonRewriter, source: SourceFile) -> None:
        self._shared, self._renames, self._source = shared, shared.renames, source
        self._skip_filter = SkipFilter(source)
        self._occurrences: list[Occurrence] = []

    def find_occurrences(self, names: Sequence[str]) -> list[Occurrence]:
        source = self._source
        if source.language is Language.PYTHON and len(source.content) > MAX_PARSED_BYTES:
            raise CodemodsError(
                f"{source.path}: larger than the limit of {MAX_PARSED_BYTES >> 20} MB for Python that must be "
                "parsed. List it under `exclude`, or use a [names] rule."
            )
        host = get_module_syntax(source) if source.language is Language.PYTHON else None
        sites_by_module: dict[ModuleSyntax | None, list[DocumentSite]] = defaultdict(list, {host: []})
        for document_site in sorted((site for name in names for site in self._find_sites(host, name)), key=_get_start):
            sites_by_module[document_site.site.module if document_site.site else None].append(document_site)
        remaining_sites = sites_by_module.pop(None, [])
        for module, sites in sites_by_module.items():
            assert module is not None
            remaining_sites += self._rewrite_module(module, sites)
        self._rewrite_remaining_sites(remaining_sites, host)
        occurrences = preserve_debug_labels(source, self._occurrences, self._shared.unqualified_names.renames_prose)
        return [*occurrences, *(self._iter_definition_holds(host, names) if host else ())]

    def _find_sites(self, host: ModuleSyntax | None, name: str) -> list[DocumentSite]:
        """Return the sites of `name`, except in the docstring of an old definition that `merge = true` retains."""
        sites, renames = find_document_sites(self._source, name), self._renames.list_renames(name)
        if host is None or not all(rename.rule.merge and not rename.removes_definition for rename in renames):
            return sites
        definitions = host.scope.get_definitions(name)
        docstring_range = find_docstring_range(host.tree, definitions[-1].node) if definitions else None
        if docstring_range is None:
            return sites
        own_name = (*self._create_context(host).name, name)
        if any(self._renames.reexports.resolve_definition(rename.old) != own_name for rename in renames):
            return sites
        start, end = docstring_range
        return [site for site in sites if not start <= site.start < end]

    def _iter_definition_holds(self, host: ModuleSyntax, names: Sequence[str]) -> Iterator[Occurrence]:
        """Yield a held occurrence for each definition in `host` whose old name is computed or whose new name exists."""
        for rename in (rename for name in names for rename in self._renames.list_renames(name)):
            name = rename.old[-1]
            is_defined_here = self._renames.modules.get_module_file(rename.old[:-1]) == self._source.path
            definitions = host.scope.get_definitions(name) if is_defined_here else []
            if definitions and (conflict := self._find_definition_conflict(rename)):
                start = definitions[0].name_start
                occurrence = build_identifier_occurrence(rename, (start, start + len(encode(name))), rename.new[-1])
                yield occurrence._replace(conflict=conflict)

    def _find_definition_conflict(self, rename: Rename) -> Conflict | None:
        if rename.removes_definition:
            return self._shared.derived_names.find_computed_name_conflict(rename)
        is_collision = rename.conflict is not None and rename.conflict.kind is GeneralConflict.NAME_COLLISION
        return rename.conflict if is_collision and not rename.is_module else None

    def _rewrite_module(self, module: ModuleSyntax, sites: Sequence[DocumentSite]) -> list[DocumentSite]:
        """Record the occurrences in the imports and dotted names of `module`, and return the other sites."""
        code = sites[0].embedded_code if sites else None

        def is_allowed(rule: Rule, start: int, end: int) -> bool:
            return self._is_allowed(rule, *(code.map_range(start, end) if code else (start, end)))

        context = self._create_context(module)
        result = rewrite_module(context, [site.site for site in sites if site.site], is_allowed)
        if code:
            self._occurrences += _map_occurrences(result.occurrences, code, is_example=sites[0].is_example)
        else:
            self._occurrences += result.occurrences
        return [site for site in sites if site.site and site.site.start not in result.explained_offsets]

    def _create_context(self, module: ModuleSyntax) -> ModuleContext:
        return ModuleContext(module, self._renames, self._shared.evidence.find_unique_definition)

    def _is_allowed(self, rule: Rule, start: int, end: int) -> bool:
        occurrence = Occurrence(start, end, rule, rule.old, rule.new)
        return rule_applies_at(rule, self._source, start) and not self._skip_filter.find_skip_reason(occurrence)

    def _rewrite_remaining_sites(self, sites: Sequence[DocumentSite], host: ModuleSyntax | None) -> None:
        if not sites:
            return
        occurrence_ranges = (occurrence[:2] for occurrence in self._occurrences)
        rewritten = RangeSet([*occurrence_ranges, *(edit[:2] for edit in deduplicate_edits(self._occurrences))])
        look_up_name = self._create_name_lookup(host)
        covered_end = 0
        for site in sorted(sites, key=_get_start):
            if site.start < covered_end or rewritten.overlaps(site.start, site.end):
                continue
            if occurrence := self._find_site_occurrence(site, look_up_name):
                covered_end = occurrence.end
                self._occurrences.append(occurrence)

    def _find_site_occurrence(self, site: DocumentSite, look_up_name: NameLookup) -> Occurrence | None:
        source, shared = self._source, self._shared
        if site.site and site.site.is_code:
            return shared.unqualified_names.find_occurrence(source, site)
        if site.site is None and source.is_python_or_cpp_code(site.start):
            return None
        occurrence = find_doc_occurrence(source, site, self._renames, shared.evidence, look_up_name)
        if occurrence and occurrence.end > site.start:
            return occurrence
        # Such a name does not reach the symbol, or reaches it through an import that keeps the old name.
        if is_in_absolute_name(source, site.start, self._renames):
            return None
        return shared.unqualified_names.find_occurrence(source, site)

    def _create_name_lookup(self, host: ModuleSyntax | None) -> NameLookup:
        """Return the lookup of the names that the text of the file can use without qualification."""
        source, module = self._source, host
        if source.language is Language.OTHER and (embedded := get_embedded_module(source, 0)):
            module = embedded.syntax
        if module is None:
            return lambda _: None
        return self._create_context(module).resolve_global


def _get_start(site: DocumentSite) -> int:
    return site.start


def _map_occurrences(
    occurrences: Sequence[Occurrence], code: EmbeddedCode, *, is_example: bool
) -> Iterator[Occurrence]:
    """Yield the occurrences in the file that correspond to `occurrences` in the embedded `code`."""
    groups = {occurrence.shared_edits for occurrence in occurrences}
    mapped_groups = {group: EditGroup(map(code.map_edit, group.edits)) if group else None for group in groups}
    for occurrence in occurrences:
        start, end = code.map_range(occurrence.start, occurrence.end)
        conflict = occurrence.conflict
        # An example that cannot be rewritten breaks nothing else.
        if conflict and is_example and conflict.kind in _LOCAL_CONFLICTS:
            conflict = conflict._replace(extent=ConflictExtent.OCCURRENCE)
        edits, group = tuple(map(code.map_edit, occurrence.edits)), mapped_groups[occurrence.shared_edits]
        yield occurrence._replace(start=start, end=end, edits=edits, conflict=conflict, shared_edits=group)

"""The occurrence for an old name that neither an import nor a dotted name explains."""

from codemods.base.encoding import decode
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.python.mention_classifier import MentionClassifier
from codemods.refactorings.python.name_evidence import NameEvidence
from codemods.refactorings.python.occurrence_recorder import build_identifier_occurrence, build_occurrence
from codemods.refactorings.python.prose import build_prose_occurrence
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import Rename, RenameKind, is_code_like_name
from codemods.refactorings.python.site_classifier import SiteClassifier
from codemods.refactorings.unresolved import Classification, apply_unresolved_policy
from codemods.rules.model import Rule, get_unqualified_name
from codemods.syntax.python.documents import DocumentSite
from codemods.syntax.python.sites import SiteRole
from codemods.syntax.source_file import SourceFile


class UnqualifiedNameRewriter:
    def __init__(self, renames: PythonRenameMap, evidence: NameEvidence) -> None:
        self._renames = renames
        self._sites = SiteClassifier(renames, evidence)
        self._mentions = MentionClassifier(renames, evidence, self._sites)

    def find_occurrence(self, source: SourceFile, site: DocumentSite) -> Occurrence | None:
        """Return the occurrence at `site`: edited, held or skipped. None means that it is another symbol."""
        name = site.site.name if site.site else decode(source.content[site.start : site.end])
        results = [(rename, self._classify_site(source, site, rename)) for rename in self._renames.list_renames(name)]
        for rename, classification in results:
            if classification is Classification.TARGET:
                return self._build_target_occurrence(site, rename)
        for rename, classification in results:
            if classification is Classification.UNRESOLVED and not site.is_example:
                return apply_unresolved_policy(self._build_target_occurrence(site, rename))
        for rename, classification in results:
            if rename.removes_definition and rename.new[-1] != name:
                return self._find_text_occurrence(source, site, rename, is_prose=classification is None)
        return None

    def renames_prose(self, rule: Rule) -> bool:
        """Return whether `rule` also edits the mentions of its unqualified old name in comments and longer strings."""
        renames = self._renames.list_renames(get_unqualified_name(rule.old))
        return any(
            rename.rule == rule and rename.removes_definition and self._mentions.should_rename_prose(rename)
            for rename in renames
        )

    def _classify_site(self, source: SourceFile, site: DocumentSite, rename: Rename) -> Classification | None:
        classification = self._sites.classify_site(site.site, rename) if site.site else None
        if classification is None and rename.removes_definition and rename.old[-1] != rename.new[-1]:
            return self._mentions.classify_mention(source, (site.start, site.end), site.site, rename)
        return classification

    @staticmethod
    def _build_target_occurrence(site: DocumentSite, rename: Rename) -> Occurrence:
        text_range = site.start, site.end
        occurrence = build_identifier_occurrence(rename, text_range, rename.new[-1])
        if rename.keeps_parent or rename.rule.new is None:
            return occurrence
        if rename.kind is RenameKind.DEFINITION_MOVE and not (site.site and site.site.role is SiteRole.ATTRIBUTE):
            return occurrence
        # The unqualified name alone cannot express the new module.
        return build_occurrence(rename, text_range)._replace(conflict=create_conflict(PythonConflict.STRING_LOOKUP))

    def _find_text_occurrence(
        self, source: SourceFile, site: DocumentSite, rename: Rename, *, is_prose: bool
    ) -> Occurrence | None:
        name = rename.old[-1]
        if site.site and site.site.is_whole_string and is_code_like_name(name):
            return Occurrence(site.start, site.end, rename.rule, name, None, skip_reason=SkipReason.UNQUALIFIED_STRING)
        if not is_prose or not is_code_like_name(name):
            return None
        should_rename = self._mentions.should_rename_prose(rename)
        occurrence = build_prose_occurrence(
            source, site.start, site.end, rename.rule, rename.new[-1], should_rename=should_rename
        )
        return occurrence._replace(is_identifier_rename=True)

"""Classify an unqualified old name in a comment, a document, a longer string or a file of another language."""

import re

from codemods.base.encoding import encode
from codemods.base.enums import Language, LexicalContext
from codemods.refactorings.python.expected_text import ExpectedTextClassifier
from codemods.refactorings.python.name_evidence import NameEvidence
from codemods.refactorings.python.references import Range, find_reference
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import Rename, is_code_like_name
from codemods.refactorings.python.site_classifier import SiteClassifier
from codemods.refactorings.unresolved import Classification
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_CONFIGURATION_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".cfg", ".ini", ".conf", ".xml")
_VALUE_PREFIX = re.compile(rb"""(?:[:=,\[-] *|["'])\Z""")
_VALUE_SUFFIX = re.compile(rb"""["']| *(?:[\r\n,\]#]|\Z)""")
_CPP_ATTRIBUTE_PREFIX = re.compile(rb'(?:attr\(|AttrString\([^()]*,)\s*"\Z')
_MAX_PREFIX_LENGTH = 80


class MentionClassifier:
    def __init__(self, renames: PythonRenameMap, evidence: NameEvidence, sites: SiteClassifier) -> None:
        self._renames, self._evidence, self._sites = renames, evidence, sites
        self._expected_text = ExpectedTextClassifier(renames.model, evidence)
        self._should_rename_by_name: dict[str, bool] = {}

    def should_rename_prose(self, rename: Rename) -> bool:
        """Return whether every mention of the unqualified old name means the symbol, so that all change together."""
        name = rename.old[-1]
        if name not in self._should_rename_by_name:
            is_unique = self._evidence.is_unique(rename)
            strings = self._evidence.iter_whole_strings(name)
            self._should_rename_by_name[name] = is_unique and not any(
                self._is_other_string(site, rename) for site in strings
            )
        return self._should_rename_by_name[name]

    def classify_mention(
        self, source: SourceFile, text_range: Range, site: Site | None, rename: Rename
    ) -> Classification | None:
        """Return the result for a mention on which behaviour may depend, or None if it is only prose."""
        if site is None:
            return self._classify_foreign_mention(source, text_range, rename)
        if site.role is not SiteRole.STRING or self.should_rename_prose(rename):
            return None
        return self._expected_text.classify_string(site, rename)

    def _is_other_string(self, site: Site, rename: Rename) -> bool:
        """Return whether the string `site` gives the name a second meaning, such as that of an environment variable."""
        is_reference = find_reference(self._renames.model, site) is not None
        return not is_reference and self._sites.classify_site(site, rename) is Classification.OTHER

    def _classify_foreign_mention(self, source: SourceFile, text_range: Range, rename: Rename) -> Classification | None:
        (start, end), content = text_range, source.content
        prefix_start = max(0, start - _MAX_PREFIX_LENGTH)
        if source.language is Language.CPP:
            is_lookup = content.startswith(b'"', end) and _CPP_ATTRIBUTE_PREFIX.search(content, prefix_start, start)
            names_module = is_lookup and b'"%s"' % encode(".".join(rename.old[:-1])) in content
            is_string = source.get_lexical_context(start) is LexicalContext.STRINGS
            return Classification.UNRESOLVED if names_module and is_string else None
        if is_documentation_file(source) or not source.path.endswith(_CONFIGURATION_SUFFIXES):
            return None
        is_value = _VALUE_PREFIX.search(content, prefix_start, start) and _VALUE_SUFFIX.match(content, end)
        # A lower-case word in a configuration file is more likely a coincidence than the name of a function.
        if not (is_value and is_code_like_name(rename.old[-1])):
            return None
        return self._sites.classify_data_mention(rename, source.path)

"""The mentions of a parameter's distinctive name in documentation and messages."""

from collections.abc import Iterator

from codemods.refactorings.python.parameters.keyword_classifier import KeywordClassifier
from codemods.refactorings.python.parameters.parameter_rename import LocatedOccurrence
from codemods.refactorings.python.prose import build_prose_occurrence, should_rename_prose
from codemods.semantic.python.keyword_sites import KeywordIndex, KeywordSiteKind
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol, SymbolKind

_DATA_KINDS = (KeywordSiteKind.STRING, KeywordSiteKind.TEXT, KeywordSiteKind.TEXT_ARGUMENT)


def iter_prose_occurrences(model: PythonModel, classifier: KeywordClassifier) -> Iterator[LocatedOccurrence]:
    """Yield the mentions of the old name: edited if only the renamed functions declare it, and otherwise skipped."""
    rename = classifier.rename
    renames_documentation = _should_rename_documentation(model, classifier)
    renames_messages = should_rename_messages(model, classifier)
    for site in model.database.get_model(KeywordIndex).find_sites(rename.old_name).sites:
        is_message = site.kind is KeywordSiteKind.MESSAGE
        if (is_message or site.kind is KeywordSiteKind.DOCUMENTATION) and (source := model.project.get_file(site.path)):
            is_renamed = renames_messages if is_message else renames_documentation
            occurrence = build_prose_occurrence(
                source, site.start, site.end, rename.rule, rename.new_name or None, should_rename=is_renamed
            )
            yield LocatedOccurrence(site.path, occurrence)


def should_rename_messages(model: PythonModel, classifier: KeywordClassifier) -> bool:
    """Return whether run-time strings mention the old name, and are edited."""
    old_name = classifier.rename.old_name
    sites = model.database.get_model(KeywordIndex).find_sites(old_name).sites
    if not any(site.kind is KeywordSiteKind.MESSAGE for site in sites):
        return False
    return _should_rename_documentation(model, classifier) and not _has_data_strings(model, old_name)


def _should_rename_documentation(model: PythonModel, classifier: KeywordClassifier) -> bool:
    old_name = classifier.rename.old_name
    parameters = [
        Symbol(SymbolKind.PARAMETER, function.path, (*function.name, old_name))
        for function in classifier.equivalent_functions
    ]
    return classifier.is_unique_keyword and should_rename_prose(model, old_name, parameters)


def _has_data_strings(model: PythonModel, name: str) -> bool:
    """Return whether a message may be built from a string `name` that is not changed, or be compared with one."""
    sites = model.database.get_model(KeywordIndex).find_sites(name).sites
    return any(site.kind in _DATA_KINDS and site.path.endswith(".py") for site in sites)

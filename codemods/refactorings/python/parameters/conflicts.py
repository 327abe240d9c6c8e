"""The conflicts of a parameter rename that lie outside the function's own body."""

from collections.abc import Sequence

from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python_parameters import ParameterConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.python.parameters.keyword_classifier import KeywordClassifier
from codemods.refactorings.python.parameters.parameter_rename import ParameterRename
from codemods.semantic.python.calls import CallResolver
from codemods.semantic.python.keyword_sites import KeywordIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol


def find_rename_conflict(
    model: PythonModel, classifier: KeywordClassifier, related_renames: Sequence[ParameterRename]
) -> Conflict | None:
    """Return a conflict of the classifier's rename. `related_renames` concern one of its functions."""
    return (
        _find_contradiction(classifier.rename, related_renames)
        or _find_unparsable_caller(model, classifier)
        or _find_keyword_capture(model, classifier, related_renames)
    )


def _find_contradiction(rename: ParameterRename, related_renames: Sequence[ParameterRename]) -> Conflict | None:
    for other_rename in related_renames:
        has_same_old_name = other_rename.old_name == rename.old_name
        has_same_new_name = other_rename.new_name == rename.new_name
        if other_rename.rule.new and has_same_old_name != has_same_new_name:
            return create_conflict(ParameterConflict.CONTRADICTORY_RULES, other_rule=other_rename.rule.old)
    return None


def _find_unparsable_caller(model: PythonModel, classifier: KeywordClassifier) -> Conflict | None:
    rename = classifier.rename
    for path, line in model.database.get_model(KeywordIndex).find_sites(rename.old_name).syntax_error_lines.items():
        source = model.project.get_file(path)
        names_function = source is not None and any(encode(name) in source.content for name in classifier.list_names())
        if names_function and rename.rule.matches_path(path):
            return create_conflict(ParameterConflict.UNPARSABLE_CALLER, path=path, line=str(line))
    return None


def _find_keyword_capture(
    model: PythonModel, classifier: KeywordClassifier, related_renames: Sequence[ParameterRename]
) -> Conflict | None:
    """Return the conflict if a function that takes the old keyword through `**` already takes the new one."""
    rename, calls = classifier.rename, model.database.get_model(CallResolver)
    if any(other_rename.old_name == rename.new_name for other_rename in related_renames):
        return None
    receivers = sorted(classifier.receivers, key=lambda function: (function.path, function.name))
    variadic_functions = [
        function for function in receivers if any(signature.kwargs_name for signature in calls.get_signatures(function))
    ]
    for function in variadic_functions:
        if function not in rename.functions and calls.declares_keyword(function, rename.new_name):
            return _create_conflict(ParameterConflict.PARAMETER_EXISTS, function, rename)
    if not variadic_functions:
        return None
    sites = model.database.get_model(KeywordIndex).find_sites(rename.new_name).sites
    reached_functions = {destination.callee.symbol for site in sites for destination in site.destinations}
    for function in variadic_functions:
        if function in reached_functions and not calls.declares_keyword(function, rename.new_name):
            return _create_conflict(ParameterConflict.KEYWORD_CAPTURE, function, rename)
    return None


def _create_conflict(kind: ParameterConflict, function: Symbol, rename: ParameterRename) -> Conflict:
    return create_conflict(kind, function=".".join(function.name), new_name=rename.new_name)

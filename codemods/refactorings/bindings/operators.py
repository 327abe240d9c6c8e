"""PyTorch operators. `torch.ops.ns.op` is a Python symbol that strings declare, and is no C++ symbol."""

import re
from collections.abc import Iterable, Iterator

from codemods.base.encoding import encode
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.mention_edits import build_mention_edit
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.rules.model import Rule, split_python_name
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.operator_names import LIBRARY_PREFIX_PATTERN, OperatorPart, list_operator_names
from codemods.syntax.source_file import SourceFile

OPERATORS_PREFIX = "torch.ops."
# `re` searches for a pattern that starts with a literal many times faster than for an alternation.
_OPERATOR_MENTIONS = tuple(map(re.compile, (rb"TORCH_LIBRARY", rb""""\w++::\w++["'.(]""", rb"""'\w++::\w++["'.(]""")))


def find_operator_occurrences(source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
    """Yield the registrations and the qualified strings in `source` of the part of `torch.ops` that `rule` names."""
    old_name, new_name = split_python_name(rule.old)[2:], split_python_name(rule.new or "")[2:]
    is_in_place = (rule.new or "").startswith(OPERATORS_PREFIX) and old_name[:-1] == new_name[:-1]
    if not is_in_place or rule.merge or not rule.move:
        return
    for start, operator in list_operator_names(source).items():
        is_namespace_unknown = not operator.name[0]
        if operator.name == old_name or (is_namespace_unknown and operator.name[1:] == old_name[1:]):
            occurrence = build_mention_edit(source, start, start + len(encode(old_name[-1])), rule, new_name[-1])
            yield apply_unresolved_policy(occurrence) if is_namespace_unknown else occurrence


def exclude_operator_names(
    source: SourceFile, occurrences: Iterable[Occurrence], database: SemanticDatabase
) -> Iterable[Occurrence]:
    """Return the `occurrences` of C++ rules, without those in the name of an operator or of its library."""
    occurrences = list(occurrences)
    if not occurrences or not any(pattern.search(source.content) for pattern in _OPERATOR_MENTIONS):
        return occurrences
    names = list_operator_names(source)

    def is_operator_name(occurrence: Occurrence) -> bool:
        operator = names.get(occurrence.start)
        if operator is None or operator.part is OperatorPart.PARAMETER:
            return False
        return operator.is_registration or database.get_model(_OperatorLibraries).is_registered(operator.name[0])

    return [occurrence for occurrence in occurrences if not is_operator_name(occurrence)]


class _OperatorLibraries:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._is_registered_by_namespace: dict[str, bool] = {}

    def is_registered(self, namespace: str) -> bool:
        if namespace not in self._is_registered_by_namespace:
            pattern = SearchPattern(LIBRARY_PREFIX_PATTERN + encode(namespace) + rb"\b", first_match_only=True)
            paths = self._project.find_matching_paths([pattern], self._project.tree.paths)
            self._is_registered_by_namespace[namespace] = bool(paths)
        return self._is_registered_by_namespace[namespace]

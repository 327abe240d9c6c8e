"""Which rules may name a part of an extension module. Only those pay for the analysis of the bindings."""

import re
import sys
from collections.abc import Sequence

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule, split_python_name
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.model import PythonModel
from codemods.syntax.cpp.binding_patterns import BINDING_FILE_PATTERN, MODULE_PREFIX_PATTERN
from codemods.syntax.python.definitions import QualifiedName


def is_python_rule(rule: Rule) -> bool:
    """Return whether `rule` can name a Python symbol."""
    return rule.kind is RuleKind.SYMBOLS and rule.may_name_python_symbol


def select_extension_rules(rules: Sequence[Rule], database: SemanticDatabase) -> list[Rule]:
    """Return the `rules` whose old name has no definition in a `.py` file, and occurs in a file with bindings."""
    model = database.get_model(PythonModel)
    patterns = {rule: pattern for rule in filter(is_python_rule, rules) if (pattern := _create_pattern(rule, model))}
    matching_patterns = database.get_model(_BindingFileSearch).select_matching_patterns(set(patterns.values()))
    return [rule for rule, pattern in patterns.items() if pattern in matching_patterns]


def _create_pattern(rule: Rule, model: PythonModel) -> bytes | None:
    """Return a pattern that a file with bindings matches if `rule` names a part of an extension module."""
    name = split_python_name(rule.old)
    if not name or not rule.old.isascii() or name[0] in sys.stdlib_module_names:
        return None
    if not model.names.modules.is_module(name[:1]):
        return rb"%s%s\b" % (MODULE_PREFIX_PATTERN, encode(name[0]))
    symbols = model.resolve_qualified_name(name[:-1] if rule.names_parameter else name)
    if any(symbol.path.endswith(".py") for symbol in symbols) or len(name) == 1:
        return None
    searched_name = next(
        (name[length - 1] for length in range(2, len(name)) if not _is_defined(name[:length], model)), name[-1]
    )
    return rb'(?:["(,.]\s*|PyInit_)%s\s*["(),]' % encode(searched_name)


def _is_defined(name: QualifiedName, model: PythonModel) -> bool:
    return model.names.modules.is_module(name) or any(symbol.path for symbol in model.resolve_qualified_name(name))


class _BindingFileSearch:
    """Caches the results, which each Python refactoring requests."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._searched_patterns: set[bytes] = set()
        self._matching_patterns: set[bytes] = set()

    def select_matching_patterns(self, patterns: set[bytes]) -> set[bytes]:
        new_patterns = sorted(patterns - self._searched_patterns)

        def list_patterns(_path: str, text: bytes, matches: list[SearchMatch]) -> list[bytes] | None:
            return [new_patterns[index] for index, _ in matches] if re.search(BINDING_FILE_PATTERN, text) else None

        search_patterns = [SearchPattern(pattern, first_match_only=True) for pattern in new_patterns]
        paths = self._project.list_paths_by_language(Language.CPP)
        self._matching_patterns.update(*self._project.search_texts(search_patterns, paths, list_patterns))
        self._searched_patterns |= patterns
        return self._matching_patterns & patterns

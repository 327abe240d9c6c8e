"""Mappings that supply the arguments of a function which the project does not call by name."""

import ast
import re
from collections.abc import Iterator

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.refactorings.python.parameters.parameter_rename import (
    LocatedOccurrence,
    ParameterRename,
    get_constructed_class,
)
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.search.scanner import SearchPattern
from codemods.semantic.python.conventions.expressions import is_call_of
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_scope_symbol
from codemods.semantic.python.symbols import Value
from codemods.syntax.python.nodes import get_string
from codemods.syntax.python.sites import Site, find_sites
from codemods.syntax.python.syntax_tree import FUNCTIONS
from codemods.syntax.source_file import SourceFile

_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+")


def iter_table_occurrences(model: PythonModel, rename: ParameterRename) -> Iterator[LocatedOccurrence]:
    """Yield an unresolved occurrence for each key of a mapping literal that may be passed as the parameter."""
    callees = frozenset(get_constructed_class(function) or function for function in rename.functions)
    pattern = SearchPattern(rb"""["']%s["'] *:""" % re.escape(encode(rename.old_name)), first_match_only=True)
    python_paths = model.project.list_paths_by_language(Language.PYTHON)
    markers = [b"signature", *(encode("." + callee.name[-1]) for callee in callees)]

    def find_key_ranges(source: SourceFile) -> list[tuple[str, int, int]]:
        path = source.path
        module = model.names.get_module(path) if any(marker in source.content for marker in markers) else None
        sites = find_sites(module, rename.old_name) if module else []
        return [(path, site.start, site.end) for site in sites if _may_supply_argument(model, site, callees)]

    for ranges in model.project.search([pattern], python_paths, lambda source, _: find_key_ranges(source)):
        for path, start, end in ranges:
            yield LocatedOccurrence(path, apply_unresolved_policy(rename.create_occurrence(start, end)))


def _may_supply_argument(model: PythonModel, site: Site, callees: Symbols) -> bool:
    table = site.get_ancestor(1)
    if not (site.is_whole_string and isinstance(table, ast.Dict) and site.node in table.keys):
        return False
    dotted_names = filter(_DOTTED_NAME.fullmatch, (get_string(value) or "" for value in table.values))
    names_callee = any(callees & model.resolve_qualified_name(tuple(name.split("."))) for name in dotted_names)
    return names_callee or _is_in_injector(model, site, callees)


def _is_in_injector(model: PythonModel, site: Site, callees: Symbols) -> bool:
    """Return whether the function at `site` calls `inspect.signature`, and is called with one of `callees`."""
    function = site.scope.node
    if not isinstance(function, FUNCTIONS) or b"signature" not in site.module.source.content:
        return False
    if not any(is_call_of(model, site.scope, node, ("inspect.signature",)) for node in ast.walk(function)):
        return False
    injector = Value(get_scope_symbol(site.scope))
    references = model.database.get_model(ReferenceIndex)
    for reference in references.search_code_sites(function.name, rb"%s\(" % encode(function.name)):
        call = reference.get_ancestor(1)
        if isinstance(call, ast.Call) and injector in (model.evaluate_node(reference.scope, call.func) or ()):
            arguments = (value for node in call.args for value in model.evaluate_node(reference.scope, node) or ())
            if any(argument.symbol in callees for argument in arguments):
                return True
    return False

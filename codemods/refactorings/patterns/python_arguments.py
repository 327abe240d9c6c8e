"""Keyword and unpacked arguments in the position of a `$NAME`, which stands for one positional argument."""

import ast
from collections.abc import Iterator, Sequence

from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.patterns.matcher import PatternMatch
from codemods.refactorings.patterns.pattern import Pattern
from codemods.refactorings.patterns.python_terms import Part
from codemods.refactorings.patterns.template import Template
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.calls import Callee, CalleeKind, CallResolver
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.signatures import Signature
from codemods.semantic.python.standard_classes import find_standard_parameters
from codemods.semantic.python.symbols import SymbolKind, ValueKind
from codemods.syntax.python.symbol_table import Scope

ParameterNames = tuple[str | None, ...]
"""The keyword of each parameter that a positional argument can bind, in order. None if it is positional-only."""


def find_parameter_names(database: SemanticDatabase, scope: Scope, call: ast.Call) -> ParameterNames | None:
    """Return the parameters that the positional arguments of `call` bind, or None if its signature is unknown."""
    resolver = database.get_model(CallResolver)
    alternatives: set[ParameterNames | None] = set()
    for callee in resolver.resolve_expression(scope, call.func):
        if callee.kind is CalleeKind.FUNCTION:
            is_unbound = _is_accessed_through_class(database.get_model(PythonModel), scope, call, callee)
            signatures = resolver.get_signatures(callee.symbol)
            alternatives.update(_list_parameter_names(signature, is_unbound=is_unbound) for signature in signatures)
        elif callee.kind is CalleeKind.EXTERNAL:
            alternatives.add(_find_external_parameter_names(database.get_model(PythonModel), scope, call, callee))
        else:
            return None
    return alternatives.pop() if len(alternatives) == 1 else None


def _find_external_parameter_names(
    model: PythonModel, scope: Scope, call: ast.Call, callee: Callee
) -> ParameterNames | None:
    """Return the parameters of a function of the standard library, or of a method that an instance has from it."""
    receivers = model.evaluate_node(scope, call.func.value) if isinstance(call.func, ast.Attribute) else None
    if not (receivers and isinstance(call.func, ast.Attribute)):
        return find_standard_parameters(callee.symbol.name)
    alternatives = set()
    for receiver in receivers:
        if receiver.kind is ValueKind.OBJECT:
            return find_standard_parameters(callee.symbol.name)
        is_project_class = receiver.symbol.kind is SymbolKind.CLASS
        classes = model.classes.get_ancestors(receiver.symbol) if is_project_class else [receiver.symbol]
        base = next((symbol for symbol in classes if symbol.kind is SymbolKind.EXTERNAL), None)
        names = find_standard_parameters((*base.name, call.func.attr)) if base else None
        alternatives.add(names[1:] if names and names[0] == "self" else None)
    return alternatives.pop() if len(alternatives) == 1 else None


def _is_accessed_through_class(model: PythonModel, scope: Scope, call: ast.Call, callee: Callee) -> bool:
    if callee.is_constructor or not isinstance(call.func, ast.Attribute):
        return False
    receivers = model.evaluate_node(scope, call.func.value) or ()
    return any(value.symbol.kind is SymbolKind.CLASS and value.kind is ValueKind.OBJECT for value in receivers)


def _list_parameter_names(signature: Signature, *, is_unbound: bool) -> ParameterNames:
    names = signature.positional_names
    passes_receiver = is_unbound and signature.receiver_name == "self"
    if signature.receiver_name and not passes_receiver:
        names = names[1:]
    return tuple(name if name in signature.keyword_names else None for name in names)


def find_argument_conflict(pattern: Pattern, match: PatternMatch) -> Conflict | None:
    """Return a conflict if a `$NAME` has captured a keyword or unpacked argument that the replacement cannot pass."""
    assert pattern.new
    for name, argument in pattern.iter_non_positional_captures(match):
        if isinstance(argument.node, ast.keyword):
            return create_conflict(PatternConflict.KEYWORD_CAPTURE, name=name)
        if not _forwards_arguments(pattern.old, pattern.new, name):
            return create_conflict(PatternConflict.UNPACKED_CAPTURE, name=name)
    return None


def _forwards_arguments(old: Template, new: Template, name: str) -> bool:
    """Return whether `new` has the metavariable `name` only once, among the same positional arguments as in `old`."""
    if [variable.name for variable in new.metavariables].count(name) != 1:
        return False
    old_lists = [arguments for arguments in _iter_positional_arguments(old) if f"${name}".encode() in arguments]
    return any(arguments in old_lists for arguments in _iter_positional_arguments(new))


def _iter_positional_arguments(template: Template) -> Iterator[Sequence[bytes]]:
    """Yield the texts of the positional arguments of each call in `template`."""
    for term in template.iter_terms():
        if isinstance(term.node, Part) and isinstance(term.node.owner, ast.Call):
            arguments = [child for child in term.node.children if not isinstance(child.node, ast.keyword)]
            yield [template.text[argument.start : argument.end] for argument in arguments]

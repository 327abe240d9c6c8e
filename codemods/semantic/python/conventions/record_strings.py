"""Strings that name a field of a record or an enum: validators, generated reprs, functional definitions, lookups."""

import re

from codemods.semantic.python.conventions.expressions import create_instances, get_text_around, resolve_library_name
from codemods.semantic.python.conventions.functional_classes import find_functional_field
from codemods.semantic.python.conventions.records import is_enum_class, is_record_class
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_scope_symbol
from codemods.semantic.python.symbols import Value, ValueKind
from codemods.semantic.python.usages import AttributeUsage, SymbolUsage, Usage
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import find_call_argument, get_string
from codemods.syntax.python.sites import Site

_VALIDATORS = frozenset({"pydantic.validator", "pydantic.field_validator", "pydantic.field_serializer"})
_RECORD_REPR_START = re.compile(r"(\w+)\((?:(?:[^()]|\([^()]*\))*, )?$")
_REPR_MEMBER = re.compile(r"\((?P<field>\w+)=|\.(?P<member>\w+)")
_ENUM_REPR_START = re.compile(r"(?<![\w.])(\w+)\.$")


def explain_validated_field(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `@field_validator("name")`."""
    argument = find_call_argument(site.nodes) if site.is_whole_string and site.scope.kind is ScopeKind.CLASS else None
    if argument is None or not isinstance(argument.key, int):
        return None
    if resolve_library_name(model, site.scope, argument.call.func).replace(".v1.", ".") not in _VALIDATORS:
        return None
    return AttributeUsage(frozenset({Value(get_scope_symbol(site.scope), ValueKind.INSTANCE)}))


def explain_functional_field(model: PythonModel, site: Site) -> Usage | None:
    """Explain `x` in `Point = namedtuple("Point", "x y")`, and in other calls that create a class with fields."""
    field = find_functional_field(site)
    return SymbolUsage(frozenset({field})) if field else None


def explain_repr_class(model: PythonModel, site: Site) -> Usage | None:
    """Explain `Name` in "Name(field=1)" and in "Name.MEMBER", which Python generates for a record and an enum."""
    before, after = get_text_around(site) if get_string(site.node) else ("", "")
    match = _REPR_MEMBER.match(after)
    if match is None or before.endswith("."):
        return None
    classes = model.names.resolve_variable(site.scope, site.name)
    is_repr = _has_generated_repr(model, classes, match["field"] or match["member"], is_field=bool(match["field"]))
    return SymbolUsage(classes) if is_repr else None


def explain_generated_repr(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in "Record(name=1)" and in "State.name", which Python generates for those classes."""
    if get_string(site.node) is None:
        return None
    before, after = get_text_around(site)
    is_field = after.startswith("=")
    match = (_RECORD_REPR_START if is_field else _ENUM_REPR_START).search(before.rpartition("\n")[2])
    classes = model.names.resolve_variable(site.scope, match[1]) if match else frozenset()
    if _has_generated_repr(model, classes, site.name, is_field=is_field):
        return AttributeUsage(create_instances(frozenset(map(Value, classes))))
    return None


def _has_generated_repr(model: PythonModel, classes: Symbols, member_name: str, *, is_field: bool) -> bool:
    is_generated = is_record_class if is_field else is_enum_class
    return bool(classes) and all(
        is_generated(model, symbol)
        and model.resolve_attribute(symbol, member_name)
        and not (is_field and model.resolve_attribute(symbol, "__repr__"))
        for symbol in classes
    )

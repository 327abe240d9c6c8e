"""Strings that repeat the name of a definition: `T = TypeVar("T")`, and a comparison with `__name__`."""

import ast

from codemods.semantic.python.conventions.expressions import resolve_library_name
from codemods.semantic.python.conventions.top_level_index import TopLevelIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_variable_symbol
from codemods.semantic.python.symbols import SymbolKind, ValueKind
from codemods.semantic.python.usages import OpaqueUsage, SymbolUsage, Usage
from codemods.syntax.python.nodes import find_assigned_name, find_call_argument
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import find_assigned_value

_TYPING_FACTORIES = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "NamedTuple", "TypedDict", "TypeAliasType")
_FACTORIES = frozenset(
    {
        *(f"typing.{name}" for name in _TYPING_FACTORIES),
        *(f"enum.{name}" for name in ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")),
        *("collections.namedtuple", "dataclasses.make_dataclass", "attr.make_class", "type", "types.new_class"),
    }
)


def explain_type_name(model: PythonModel, site: Site) -> Usage | None:
    """Explain the string in `Name = TypeVar("Name")`, and in other calls that create a type."""
    argument = find_call_argument(site.nodes) if site.is_whole_string else None
    if argument is None or argument.key not in (0, "name", "typename"):
        return None
    if resolve_library_name(model, site.scope, argument.call.func) not in _FACTORIES:
        return None
    call_nodes = site.nodes[: site.nodes.index(argument.call) + 1]
    is_base_class = getattr(call_nodes[-2], "name", None) == site.name
    binding_scope = site.scope.find_binding_scope(site.name)
    if binding_scope and (is_base_class or find_assigned_name(call_nodes) == site.name):
        return SymbolUsage(frozenset({get_variable_symbol(binding_scope, site.name)}))
    return OpaqueUsage.DATA


def find_compared_definition(model: PythonModel, scope: Scope, operand: ast.expr, name: str) -> Usage | None:
    """Return the definition that the string `name` denotes if it is compared with `operand`, a `__name__`."""
    scope, operand = find_assigned_value(scope, operand)
    if not isinstance(operand, ast.Attribute) or operand.attr not in ("__name__", "__qualname__"):
        return None
    symbols = frozenset(
        value.symbol
        for value in model.evaluate_node(scope, operand.value) or ()
        if value.kind is ValueKind.OBJECT and value.symbol.name[-1] == name
    )
    if not symbols:
        visible_symbols = model.names.resolve_variable(scope, name)
        symbols = frozenset(symbol for symbol in visible_symbols if symbol.kind is not SymbolKind.PARAMETER)
    symbols = symbols or model.database.get_model(TopLevelIndex).find_definitions(name)
    return SymbolUsage(symbols) if symbols else OpaqueUsage.UNKNOWN

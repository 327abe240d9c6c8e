"""The abstract objects that flow through a program."""

from typing import NamedTuple

from codemods.base.sets import union_sets
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind, Values

MAX_LITERAL_ELEMENTS = 50
_MAX_NESTING = 3


class Type(NamedTuple):
    symbol: Symbol
    kind: ValueKind = ValueKind.INSTANCE
    arguments: "tuple[Types, ...]" = ()
    """The items of a tuple, the keys and values of a mapping, or the elements of another container."""
    is_assumed: bool = False
    """Whether only an annotation or ty gives this type, so that an object of another class may take its place."""


Types = frozenset[Type]

UNKNOWN_TYPE = Type(Symbol(SymbolKind.EXTERNAL, "", ("<unknown>",)))
"""Any object."""
CLIENT_TYPE = Type(Symbol(SymbolKind.EXTERNAL, "", ("<client>",)))
"""What code outside the repository passes to a public function."""
INSERTED_TYPE = Type(Symbol(SymbolKind.EXTERNAL, "", ("<inserted>",)))
"""An unknown element that code adds to a container after its creation. ty does not account for it."""
UNKNOWN: Types = frozenset({UNKNOWN_TYPE})
NOTHING: Types = frozenset()
TUPLE = Symbol.create_builtin("tuple")
DICT = Symbol.create_builtin("dict")
LIST = Symbol.create_builtin("list")
CONTEXT_MANAGER = Symbol(SymbolKind.EXTERNAL, "", ("typing", "ContextManager"))
CALLABLE = Symbol(SymbolKind.EXTERNAL, "", ("collections", "abc", "Callable"))
"""Its one argument is the result of a call."""


def convert_values(values: Values) -> Types:
    """Return the types of what the evaluator has found."""
    return UNKNOWN if values is None else frozenset(Type(value.symbol, value.kind) for value in values)


def create_builtin(name: str) -> Types:
    """Return an instance of the builtin class `name`."""
    return frozenset({Type(Symbol.create_builtin(name))})


def create_container(symbol: Symbol, *arguments: Types) -> Types:
    """Return an instance of `symbol` with `arguments`. Their nesting is bounded, so that recursion converges."""
    return _limit_nesting(frozenset({Type(symbol, arguments=arguments)}), _MAX_NESTING)


def assume_types(types: Types) -> Types:
    """Return `types`, marked as assumed."""
    return frozenset(type_ if type_ == UNKNOWN_TYPE else type_._replace(is_assumed=True) for type_ in types)


def get_iterated_types(container: Type) -> Types:
    """Return the types that iteration over the external `container` yields."""
    if container.symbol == Symbol.create_builtin("str"):
        return frozenset({container})
    if container == CLIENT_TYPE:
        return frozenset({CLIENT_TYPE})
    if not container.arguments:
        return UNKNOWN
    return union_sets(container.arguments) if container.symbol == TUPLE else container.arguments[0]


def _limit_nesting(types: Types, depth: int) -> Types:
    if depth == 0:
        return frozenset(type_._replace(arguments=()) for type_ in types)
    return frozenset(
        type_._replace(arguments=tuple(_limit_nesting(argument, depth - 1) for argument in type_.arguments))
        for type_ in types
    )

"""The identities of Python declarations, and the values of expressions. Neither refers to a syntax tree."""

from enum import auto
from typing import NamedTuple

from codemods.base.key_enum import KeyEnum
from codemods.syntax.python.definitions import QualifiedName


class SymbolKind(KeyEnum):
    MODULE = auto()
    CLASS = auto()
    FUNCTION = auto()
    VARIABLE = auto()
    """Also a class attribute, an instance attribute or a local variable."""
    PARAMETER = auto()
    EXTERNAL = auto()
    """Anything that the project does not define: a builtin, or a part of a dependency."""


class Symbol(NamedTuple):
    kind: SymbolKind
    path: str
    """The defining file. Empty for an external symbol and for a namespace package."""
    name: QualifiedName
    """For a module or an external symbol, the full dotted name. Otherwise the name within the file."""

    @classmethod
    def create_builtin(cls, name: str) -> "Symbol":
        """Return the symbol of the builtin `name`."""
        return cls(SymbolKind.EXTERNAL, "", ("builtins", name))


class ValueKind(KeyEnum):
    OBJECT = auto()
    """The module, class, function or external object itself."""
    INSTANCE = auto()
    """An instance of the class or of a subclass. For an external symbol, also the result of calling it."""
    SUPER = auto()
    """`super()` in a method of the class."""


class Value(NamedTuple):
    symbol: Symbol
    kind: ValueKind = ValueKind.OBJECT


Values = frozenset[Value] | None
"""Everything that an expression can evaluate to, or None if that is not known."""

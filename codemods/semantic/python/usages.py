"""What a site denotes, independently of any rule."""

import ast
from enum import Enum, auto
from typing import NamedTuple

from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.symbols import Values


class SymbolUsage(NamedTuple):
    """The site declares or refers to one of `symbols`, of which there is at least one."""

    symbols: Symbols


class AttributeUsage(NamedTuple):
    """The site names an attribute of `receivers`: `x.name`, `getattr(x, "name")`, a dataclass keyword, and so on."""

    receivers: Values
    receiver_node: ast.expr | None = None
    """The expression whose type a language server can supply if `receivers` is None."""


class KeywordUsage(NamedTuple):
    """The site names a parameter of `callees`."""

    callees: Values
    call: ast.Call | None = None


class OpaqueUsage(Enum):
    DATA = auto()
    """A string that provably names no declaration."""
    PROSE = auto()
    """A comment, a docstring or a part of a longer string."""
    EVALUATED_CODE = auto()
    """A name in a string of code that runs in a namespace that is not known."""
    UNKNOWN = auto()
    """The default for every construct that nothing explains."""


Usage = SymbolUsage | AttributeUsage | KeywordUsage | OpaqueUsage

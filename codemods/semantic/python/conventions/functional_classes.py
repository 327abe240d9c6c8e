"""The fields of a class that a call creates, as in `Point = namedtuple("Point", "x y")`. This needs no model."""

import ast

from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site, SiteRole

_FACTORY_NAMES = frozenset(
    {"namedtuple", "NamedTuple", "make_dataclass", "make_class", "Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"}
)


def find_functional_field(site: Site) -> Symbol | None:
    """Return the field that the string at `site` declares. Its class is anonymous, so no rule can name it."""
    calls = (node for node in reversed(site.nodes) if isinstance(node, ast.Call))
    call = next(calls, None) if site.role is SiteRole.STRING else None
    if call is None or site.node in call.args[:1]:
        return None
    callee_name = get_unqualified_name(call.func)
    if callee_name not in _FACTORY_NAMES:
        return None
    return Symbol(SymbolKind.VARIABLE, site.module.source.path, (f"<{callee_name} at line {call.lineno}>", site.name))

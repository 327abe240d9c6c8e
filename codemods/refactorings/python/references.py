"""The dotted name that contains a site."""

import ast
import re
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.semantic.python.conventions.annotations import is_in_quoted_type
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.usage_finder import UsageCache
from codemods.semantic.python.usages import AttributeUsage
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.export_list import is_export_entry
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import VARIABLE_ROLES

_DOTTED_NAME = re.compile(rb"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+(?!=[^=])")
_TYPE_COMMENT = re.compile(rb"#\s*type:(?!\s*ignore)")

Range = tuple[int, int]


class ReferenceKind(Enum):
    READ = auto()
    WRITE = auto()
    """The variable itself is bound or deleted."""
    EXPORT = auto()
    """A string in `__all__`."""
    LOOKUP = auto()
    """The final component is a string, as in `getattr`."""


class Reference(NamedTuple):
    """A variable, and the attributes that follow it."""

    scope: Scope
    parts: QualifiedName
    ranges: tuple[Range, ...]
    kind: ReferenceKind = ReferenceKind.READ

    @property
    def start(self) -> int:
        """The offset of the variable."""
        return self.ranges[0][0]

    def find_binding_scope(self) -> Scope | None:
        """Return the scope of the variable."""
        return self.scope.find_binding_scope(self.parts[0], None if self.kind is ReferenceKind.WRITE else self.start)


def find_reference(model: PythonModel, site: Site) -> Reference | None:
    """Return the dotted name of which `site` is a component, if it starts with a variable."""
    own_range = site.start, site.end
    if site.is_code and (site.is_variable_read or site.role is SiteRole.ATTRIBUTE):
        depth = 0
        while isinstance(site.get_ancestor(depth + 1), ast.Attribute):
            depth += 1
        return _build_reference(site.scope, site.nodes[-1 - depth])
    if site.role in VARIABLE_ROLES:
        return Reference(site.scope, (site.name,), (own_range,), ReferenceKind.WRITE)
    if _is_in_type_comment(site) or (site.role is SiteRole.STRING and is_in_quoted_type(model, site)):
        return _parse_reference(site)
    if not site.is_whole_string:
        return None
    if is_export_entry(site):
        return Reference(site.module.scope, (site.name,), (own_range,), ReferenceKind.EXPORT)
    usage = model.database.get_model(UsageCache).get_usage(site)
    receiver_node = usage.receiver_node if isinstance(usage, AttributeUsage) else None
    receiver = _build_reference(site.scope, receiver_node) if receiver_node else None
    if receiver is None:
        return None
    return Reference(site.scope, (*receiver.parts, site.name), (*receiver.ranges, own_range), ReferenceKind.LOOKUP)


def _is_in_type_comment(site: Site) -> bool:
    source = site.module.source
    comment = source.find_non_code_range(site.start) if site.role is SiteRole.COMMENT else None
    return comment is not None and _TYPE_COMMENT.match(source.content, comment[0]) is not None


def _parse_reference(site: Site) -> Reference | None:
    """Return the dotted name at `site`, which is in a type that has no syntax tree."""
    content, offset = site.module.source.content, site.start
    match = _DOTTED_NAME.match(content, scan_backward(content, offset, IDENTIFIER_BYTES + b"."))
    if match is None or match.end() <= offset:
        return None
    ranges = tuple(part.span() for part in re.compile(rb"\w+").finditer(content, *match.span()))
    return Reference(site.scope, tuple(decode(match[0]).split(".")), ranges)


def _build_reference(scope: Scope, node: ast.AST) -> Reference | None:
    parts, ranges = [], []
    get_range = scope.module.tree.get_range
    while isinstance(node, ast.Attribute):
        _, end = get_range(node)
        parts.append(node.attr)
        ranges.append((end - len(encode(node.attr)), end))
        node = node.value
    if not isinstance(node, ast.Name):
        return None
    return Reference(scope, (node.id, *reversed(parts)), (get_range(node), *reversed(ranges)))

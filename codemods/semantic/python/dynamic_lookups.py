"""The expressions of one file that access attributes or globals by a name that is not a literal."""

import ast
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.semantic.python.constant_strings import fold_string
from codemods.semantic.python.conventions.expressions import (
    evaluate_module,
    evaluate_receiver,
    find_module_name_argument,
    is_call_of,
)
from codemods.semantic.python.conventions.namespaces import NAMESPACE_METHODS, find_namespace_usage
from codemods.semantic.python.conventions.records import find_field_keyword_usage
from codemods.semantic.python.conventions.reflection import ATTRIBUTE_HOOKS, find_attribute_lookup
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.symbols import Value, ValueKind, Values
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.definitions import DefinitionKind
from codemods.syntax.python.nodes import get_string, get_unqualified_name
from codemods.syntax.python.sites import Site, SiteRole, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope, find_enclosing_class
from codemods.syntax.python.variables import find_assigned_value

_ACCESS_FUNCTIONS = ("getattr", "setattr", "hasattr", "delattr", "getattr_static")
_ACCESSOR_VALUES = ("getattr", "setattr", "__getattribute__")
_NAMESPACE_ATTRIBUTES = ("__dict__", "__members__")
_NULLARY_FUNCTIONS = ("globals", "locals", "vars", "dir", *sorted(NAMESPACE_METHODS))
_OTHER_FUNCTIONS = (
    *("attrgetter", "methodcaller", "__getattr__", "__getattribute__", "__setattr__"),
    *("getmembers", "asdict", "fields", "fields_dict", "eval", "exec"),
)
_LOOKUP_IDENTIFIERS = (*_ACCESS_FUNCTIONS, *_NAMESPACE_ATTRIBUTES, *_NULLARY_FUNCTIONS, *_OTHER_FUNCTIONS)
LOOKUP = re.compile(
    encode(
        rf"\b(({'|'.join(_NAMESPACE_ATTRIBUTES)})\b|({'|'.join(_NULLARY_FUNCTIONS)})\s*\("
        rf"|({'|'.join(_OTHER_FUNCTIONS)})\s*\(\s*[^\s)]|({'|'.join(_ACCESSOR_VALUES)})\s*[,)])"
    )
)
"""Matches in each file with a dynamic lookup, other than one that `has_computed_access` finds."""
ACCESS_CALL = re.compile(encode(rf"\b({'|'.join(_ACCESS_FUNCTIONS)})\s*\("))
_LITERAL_ACCESS_ARGUMENTS = re.compile(rb"""\s*[\w.]+(?:\[\w+\])?,\s*["']\w+["']\s*[,)]""")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[sdr]")
_UNPACKED_ARGUMENT = re.compile(rb"[(,]\s*(\*\*)")
_STATE_METHODS = ("__eq__", "__hash__", "__copy__", "__deepcopy__", "__reduce__", "__getstate__", "__setstate__")
_UNKNOWN_TEXT = "\0"


class LookupKind(Enum):
    NAME = auto()
    """`getattr(x, name)` or `globals()[name]`."""
    ENUMERATION = auto()
    """`dir(x)`, `vars(x)` used as a whole, or `Record(**mapping)`."""
    UNRESOLVED_ENUMERATION = auto()
    """An enumeration whose receiver scopes do not determine. It counts only for the classes that flow there."""
    EVALUATION = auto()
    """`eval` or `exec`."""
    FALLBACK = auto()
    """The definition of `__getattr__`."""
    IMPLICIT = auto()
    """The definition of a class whose attributes a library accesses by name, such as an enum or a `TypedDict`."""


class DynamicLookup(NamedTuple):
    path: str
    start: int
    end: int
    kind: LookupKind
    receivers: Values
    is_imported_receiver: bool = False
    """Whether the receiver is a module that is imported by a computed name."""
    prefix: str = ""
    suffix: str = ""
    """The constant start and end of the name."""
    uses_class_name: bool = False
    """Whether the name is built from a `__name__`."""
    is_lowercased: bool = False
    is_uppercased: bool = False
    receiver_range: tuple[int, int] | None = None
    name_range: tuple[int, int] | None = None
    """The name's expression, unless it is built from several parts."""
    folded_name: str | None = None
    """The value of the name's expression, if operations on constants produce it."""

    def matches_name(self, name: str) -> bool:
        """Return whether `name` is the folded name, or has the constant prefix and suffix."""
        return name == self.folded_name or (name.startswith(self.prefix) and name.endswith(self.suffix))

    def get_variable_part(self, name: str) -> str:
        """Return `name` without the constant prefix and suffix."""
        return name.removeprefix(self.prefix).removesuffix(self.suffix)


def has_computed_access(content: bytes, call_offsets: Iterable[int]) -> bool:
    """Return whether a match of `ACCESS_CALL`, which ends at one of `call_offsets`, may compute a name."""
    return not all(_LITERAL_ACCESS_ARGUMENTS.match(content, offset) for offset in call_offsets)


def find_dynamic_lookups(model: PythonModel, module: ModuleSyntax) -> list[DynamicLookup]:
    """Return the dynamic lookups of `module`, in source order."""
    source = module.source
    names = (name for name in _LOOKUP_IDENTIFIERS if encode(name) in source.content)
    ranges = (text_range for name in names for text_range in find_whole_identifiers(source, name))
    sites = (get_site(module, start, end) for start, end in ranges if _may_start_lookup(source.content, start))
    lookups = [*(_create_lookup(model, site) for site in sites), *_find_unpacking_constructors(model, module)]
    return sorted(filter(None, lookups), key=lambda lookup: lookup.start)


def _may_start_lookup(content: bytes, offset: int) -> bool:
    """Judge by the text at `offset`, so that the body of a function without a lookup is not parsed."""
    if call := ACCESS_CALL.match(content, offset):
        return has_computed_access(content, [call.end()])
    return LOOKUP.match(content, offset) is not None


def find_expression(module: ModuleSyntax, text_range: tuple[int, int]) -> tuple[Scope, ast.expr]:
    """Return the expression at `text_range`, the name or the receiver of a lookup, with its scope."""
    site = get_site(module, *text_range)
    expressions = (node for node in site.nodes if isinstance(node, ast.expr))
    return site.scope, next(node for node in expressions if module.tree.get_range(node) == text_range)


def _find_unpacking_constructors(model: PythonModel, module: ModuleSyntax) -> Iterator[DynamicLookup]:
    """Yield each `Record(**mapping)`, which turns the keys of `mapping` into fields."""
    for match in _UNPACKED_ARGUMENT.finditer(module.source.content):
        site = get_site(module, *match.span(1))
        call = site.get_ancestor(1)
        if isinstance(site.node, ast.keyword) and isinstance(call, ast.Call):
            usage = find_field_keyword_usage(model, site.scope, call, "")
            if usage and usage.receivers:
                yield DynamicLookup(module.source.path, *match.span(1), LookupKind.ENUMERATION, usage.receivers)


def _create_lookup(model: PythonModel, site: Site) -> DynamicLookup | None:
    scope = site.scope
    lookup = DynamicLookup(site.module.source.path, site.start, site.end, LookupKind.NAME, None)
    if site.role is SiteRole.DEFINITION and site.name == "__getattr__":
        return lookup._replace(kind=LookupKind.FALLBACK, receivers=_evaluate_container(model, scope))
    if site.role not in (SiteRole.VARIABLE, SiteRole.ATTRIBUTE):
        return None
    parent = site.get_ancestor(1)
    if site.name in _ACCESSOR_VALUES and isinstance(parent, ast.Call) and site.node in parent.args:
        # In `reduce(getattr, names, x)`, neither the name nor the receiver is known.
        return lookup
    call = site.find_call()
    if call is None:
        return _create_namespace_lookup(model, site, lookup, 0)
    if call.args and is_call_of(model, scope, call, ("eval", "exec")):
        is_source_text = get_string(call.args[0]) or _is_source_text(scope, call.args[0])
        return None if is_source_text else lookup._replace(kind=LookupKind.EVALUATION)
    access = find_attribute_lookup(model, scope, call)
    if access is None:
        return _create_namespace_lookup(model, site, lookup, 1)
    if access.receiver:
        lookup = _add_receiver(model, scope, access.receiver, lookup)
    return next(filter(None, (_add_name(scope, name, lookup) for name in access.names)), None)


def _is_source_text(scope: Scope, argument: ast.expr) -> bool:
    """Return whether the `argument` of `eval` is a longer string or comes from a file, and so is no whole literal."""
    scope, argument = find_assigned_value(scope, argument)
    match argument:
        case ast.Call(func=ast.Name(id="compile"), args=[ast.Call() as text, *_]):
            return _is_source_text(scope, text)
        case ast.Call(func=ast.Attribute(attr="read" | "read_text" | "read_bytes")):
            return True
    # A build script extracts the version from a file that it cannot import yet.
    return scope.module.source.path == "setup.py" or " " in _get_name_template(argument)


def _create_namespace_lookup(model: PythonModel, site: Site, lookup: DynamicLookup, depth: int) -> DynamicLookup | None:
    """Return the lookup in the namespace that is `depth` nodes above `site`."""
    mapping = site.get_ancestor(depth)
    usage = find_namespace_usage(model, site.scope, mapping) if isinstance(mapping, ast.Call | ast.Attribute) else None
    if usage is None:
        return None
    lookup = lookup._replace(receivers=usage.receivers)
    if usage.receiver_node:
        lookup = _add_receiver(model, site.scope, usage.receiver_node, lookup)
    match site.get_ancestor(depth + 1), site.get_ancestor(depth + 2):
        case (
            (ast.Subscript(slice=key), _)
            | (ast.Compare(left=key, ops=[ast.In() | ast.NotIn()]), _)
            | (ast.Attribute(attr="get" | "pop" | "setdefault"), ast.Call(args=[key, *_]))
        ):
            return _add_name(site.scope, key, lookup)
    if _is_state_copy(site):
        return None
    if lookup.receivers is None:
        return lookup._replace(kind=LookupKind.UNRESOLVED_ENUMERATION)
    prefix, suffix = (_find_selecting_affix(site, method) for method in ("startswith", "endswith"))
    return lookup._replace(kind=LookupKind.ENUMERATION, prefix=prefix, suffix=suffix)


def _find_selecting_affix(site: Site, method: str) -> str:
    """Return the argument of the string `method` with which a loop over the namespace at `site` selects names."""
    loops = (node for node in reversed(site.nodes) if isinstance(node, ast.For | ast.comprehension))
    loop = next((loop for loop in loops if loop.iter in site.nodes), None)
    if loop is None:
        return ""
    for node in ast.walk(loop):
        if isinstance(node, ast.Call) and node.args and get_unqualified_name(node.func) == method:
            affix = get_string(node.args[0]) or ""
            # A test for underscores only excludes the private names.
            if affix.strip("_"):
                return affix
    return ""


def _is_state_copy(site: Site) -> bool:
    """Return whether the namespace at `site` is only copied to, or compared with, that of another instance."""
    if site.scope.name and site.scope.name[-1] in _STATE_METHODS:
        return True
    statement = site.get_statement()
    return sum(get_unqualified_name(node) == "__dict__" for node in ast.walk(statement)) > 1


def _evaluate_container(model: PythonModel, scope: Scope) -> Values:
    if class_scope := find_enclosing_class(scope):
        return frozenset({Value(get_scope_symbol(class_scope), ValueKind.INSTANCE)})
    return evaluate_module(model, scope)


def _add_receiver(model: PythonModel, scope: Scope, receiver: ast.expr, lookup: DynamicLookup) -> DynamicLookup:
    is_imported = find_module_name_argument(model, scope, receiver) is not None
    return lookup._replace(
        receivers=evaluate_receiver(model, scope, receiver),
        is_imported_receiver=is_imported,
        receiver_range=scope.module.tree.get_range(receiver),
    )


def _add_name(scope: Scope, name: ast.expr, lookup: DynamicLookup) -> DynamicLookup | None:
    """Return `lookup` with what is known of its `name`, or None if that is a literal."""
    if isinstance(name, ast.Constant):
        return None
    name_range = scope.module.tree.get_range(name)
    scope, name = find_assigned_value(scope, name)
    if not isinstance(name, ast.Constant | ast.Name):
        lookup = lookup._replace(folded_name=fold_string(scope, name))
    scope, name = _strip_case_conversion(scope, name)
    if _is_forwarded_name(scope, name):
        return None
    parts = _get_name_template(name).split(_UNKNOWN_TEXT)
    if len(parts) == 1:
        parts = ["", ""]
    variables = [node for node in ast.walk(name) if isinstance(node, ast.Name)]
    operands = [name, *(find_assigned_value(scope, variable)[1] for variable in variables)]
    identifiers = {get_unqualified_name(node) for operand in operands for node in ast.walk(operand)}
    return lookup._replace(
        prefix=parts[0],
        suffix=parts[-1],
        uses_class_name="__name__" in identifiers,
        is_lowercased=not identifiers.isdisjoint(("lower", "casefold")),
        is_uppercased="upper" in identifiers,
        name_range=None if any(parts) else name_range,
    )


def _strip_case_conversion(scope: Scope, node: ast.expr) -> tuple[Scope, ast.expr]:
    match node:
        case ast.Call(func=ast.Attribute(value=text, attr="lower" | "upper")):
            original_scope, original = find_assigned_value(scope, text)
            if _get_name_template(original) != _UNKNOWN_TEXT:
                return original_scope, original
    return scope, node


def _is_forwarded_name(scope: Scope, name: ast.expr) -> bool:
    """Return whether `name` is the parameter of a class's `__getattr__` or the like, which no string supplies."""
    if not (isinstance(name, ast.Name) and len(scope.name) > 1 and scope.name[-1] in ATTRIBUTE_HOOKS):
        return False
    return [definition.kind for definition in scope.get_definitions(name.id)] == [DefinitionKind.PARAMETER]


def _get_name_template(node: ast.expr) -> str:
    """Return the value of the string expression `node`, with `_UNKNOWN_TEXT` for each part that is not constant."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_get_name_template, parts))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _get_name_template(left) + _get_name_template(right)
        case ast.Call(
            func=ast.Attribute(value=ast.Constant(value=str(separator)), attr="join"),
            args=[ast.List(elts=parts) | ast.Tuple(elts=parts)],
        ):
            return separator.join(map(_get_name_template, parts))
        case ast.BinOp(left=template, op=ast.Mod()):
            return _PLACEHOLDER.sub(_UNKNOWN_TEXT, _get_name_template(template))
        case ast.Call(func=ast.Attribute(value=template) as method) if get_unqualified_name(method) == "format":
            return _PLACEHOLDER.sub(_UNKNOWN_TEXT, _get_name_template(template))
    return _UNKNOWN_TEXT

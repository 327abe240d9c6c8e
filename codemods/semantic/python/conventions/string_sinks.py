"""What a whole string denotes, judging by the expressions that consume it: an attribute, a keyword or mere data."""

import ast
import re
import sys
from enum import Enum, auto

from codemods.semantic.python.conventions.definition_names import find_compared_definition
from codemods.semantic.python.conventions.expressions import (
    create_instances,
    get_text_around,
    is_call_of,
    resolve_library_name,
)
from codemods.semantic.python.conventions.fixtures import find_fixture_request
from codemods.semantic.python.conventions.namespaces import find_namespace_usage
from codemods.semantic.python.conventions.records import find_field_keyword_usage, is_enum_class, is_typed_dict
from codemods.semantic.python.conventions.reflection import ATTRIBUTE_HOOKS, find_attribute_name_usage
from codemods.semantic.python.conventions.string_flow import Container, Flow, find_keyword_flows, find_sinks
from codemods.semantic.python.conventions.typed_dicts import evaluate_returned_mapping
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.signatures import get_receiver_parameter
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind, Values
from codemods.semantic.python.usages import AttributeUsage, KeywordUsage, OpaqueUsage, SymbolUsage, Usage
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import (
    CallArgument,
    find_assigned_name,
    find_call_argument,
    find_indexed_mapping,
    get_string,
    get_unqualified_name,
)
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope

_STRING_TYPE = Symbol.create_builtin("str")
_EQUALITY_ASSERTIONS = ("assertEqual", "assertNotEqual", "assertIn", "assertNotIn", "assertCountEqual")
_STRING_METHODS = frozenset(name for name in dir(str) if not name.startswith("_")) | {"write", "debug", "warning"}
_NON_REFLECTIVE_PACKAGES = (sys.stdlib_module_names | {"pytest", "numpy"}) - {"importlib", "pkgutil", "pydoc", "types"}
_REFLECTIVE_BUILTINS = frozenset(
    {"eval", "exec", "compile", "type", "map", "zip", "enumerate", "filter", "next", "getattr", "min", "max"}
)
_NAME_LIST = re.compile(r"[\w\s,.]+")
_MESSAGE_KEYWORDS = ("help", "metavar", "reason")
_TYPE_NAMESPACE_INDEX = 2
_CONTAINER_PACKAGES = ("functools", "itertools", "collections", "copy")


class _Consumer(Enum):
    TEXT = auto()
    """The string becomes part of a message, or only its truth value counts. Any name would do."""
    VALUE = auto()
    """The string is compared with others or used as a key."""
    ENUM_VALUE = auto()
    """The string is compared with the values of an enum, which do not depend on any name."""


_Result = Usage | _Consumer


def explain_by_sinks(model: PythonModel, site: Site) -> Usage | None:
    """Explain a whole string if all of its consumers agree."""
    if not site.is_whole_string:
        return None
    if find_assigned_name(site.nodes) == site.name:
        # `RED = "RED"` defines a value. Unlike other data, it is never compared with the variable's name.
        return SymbolUsage(frozenset({_STRING_TYPE}))
    sinks = find_sinks(model, [Flow(site.scope, site.nodes)])
    if sinks is None:
        return None
    results = {_classify_sink(model, site, flow) for flow in sinks} - {_Consumer.TEXT}
    if results == {_Consumer.ENUM_VALUE}:
        return SymbolUsage(frozenset({_STRING_TYPE}))
    if results <= {_Consumer.VALUE, _Consumer.ENUM_VALUE}:
        return OpaqueUsage.DATA
    return _merge_usages(results)


def explain_split_name(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in "name other" or "other.name" if the string is split, and the parts are not mere data."""
    if site.is_whole_string or site.is_docstring or not _NAME_LIST.fullmatch(get_string(site.node) or ""):
        return None
    sinks = find_sinks(model, [Flow(site.scope, site.nodes)]) or ()
    parts = [flow.get_parent((Container.ELEMENT,), 2) for flow in sinks if _is_split(flow)]
    results = {_classify_sink(model, site, flow) for flow in find_sinks(model, parts) or ()} - {_Consumer.TEXT}
    if all(isinstance(result, _Consumer) for result in results):
        return None
    return _merge_usages(results) or OpaqueUsage.UNKNOWN


def explain_indirect_code(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in "name(1)" if a variable or a parameter carries the string to `eval` in the same file."""
    has_evaluation = any(call in site.module.source.content for call in (b"eval(", b"exec("))
    if site.is_whole_string or site.is_docstring or not (has_evaluation and get_string(site.node)):
        return None
    before, after = get_text_around(site)
    if before.endswith(".") or not after.startswith(("(", ".")):
        return None
    sinks = find_sinks(model, [Flow(site.scope, site.nodes)]) or ()
    is_evaluated = any(flow.nodes[-1] is not site.node and _is_evaluated(model, flow) for flow in sinks)
    return OpaqueUsage.EVALUATED_CODE if is_evaluated else None


def _is_split(flow: Flow) -> bool:
    match flow.nodes[-3:-1]:
        case [ast.Call(), ast.Attribute(attr="split")]:
            return not flow.containers
    return False


def _is_evaluated(model: PythonModel, flow: Flow) -> bool:
    argument = find_call_argument(flow.nodes)
    return argument is not None and argument.key == 0 and is_call_of(model, flow.scope, argument.call, ("eval", "exec"))


def explain_stored_keyword(model: PythonModel, site: Site) -> Usage | None:
    """Explain a keyword that the callee turns into an attribute, as in `self.__dict__.update(kwargs)`."""
    sinks = find_sinks(model, find_keyword_flows(model, site)) or ()
    results = {_classify_sink(model, site, flow) for flow in sinks} - {_Consumer.TEXT}
    if not any(isinstance(result, AttributeUsage) for result in results):
        return None
    return _merge_usages(results) or OpaqueUsage.UNKNOWN


def _merge_usages(results: set[_Result]) -> Usage | None:
    usages = [result for result in results if not isinstance(result, _Consumer)]
    if len(results) == 1:
        return usages[0]
    attributes = [usage for usage in usages if isinstance(usage, AttributeUsage)]
    if len(attributes) < len(results):
        # A key that is also passed with `**` names no attribute.
        return OpaqueUsage.DATA if all(isinstance(usage, KeywordUsage) for usage in usages) else None
    if all(usage.receivers for usage in attributes):
        return AttributeUsage(frozenset(value for usage in attributes for value in usage.receivers or ()))
    return AttributeUsage(None)


def _classify_sink(model: PythonModel, site: Site, flow: Flow) -> _Result:
    result = _classify_consumer(model, flow, site.name)
    # A consumer of a usage looks its nodes up in the module of the site.
    if flow.scope.module is not site.module and isinstance(result, AttributeUsage | KeywordUsage):
        return type(result)(result[0])
    # A key is data wherever its mapping goes, unless an object's attributes are converted to or from a mapping.
    is_key = flow.containers[-1:] == (Container.KEY,)
    return _Consumer.VALUE if result is OpaqueUsage.UNKNOWN and is_key else result


def _classify_consumer(model: PythonModel, flow: Flow, name: str) -> _Result:
    node, parent = flow.nodes[-1], flow.nodes[-2]
    if not flow.containers and (mapping := find_indexed_mapping(flow.nodes)):
        return _classify_key(model, flow, mapping, name)
    if argument := find_call_argument(flow.nodes):
        return _classify_argument(model, flow, argument, name)
    match parent:
        case ast.Compare(left=left, comparators=comparators):
            return _classify_comparison(model, flow, comparators[0] if node is left else left, name)
        case ast.MatchValue():
            subject = next(outer.subject for outer in reversed(flow.nodes) if isinstance(outer, ast.Match))
            return _classify_comparison(model, flow, subject, name)
        case ast.MatchMapping() | ast.Subscript():
            return _Consumer.VALUE
        case ast.Attribute(attr=method):
            return _Consumer.VALUE if method in _STRING_METHODS else OpaqueUsage.UNKNOWN
        case ast.JoinedStr() | ast.BinOp():
            return _classify_text(model, flow)
        case ast.Expr() | ast.If() | ast.While() | ast.Assert() | ast.UnaryOp():
            return _Consumer.TEXT
        case ast.Return() if flow.scope.name[-1] in ("__repr__", "__str__"):
            return _Consumer.TEXT
    is_enum_value = flow.scope.kind is ScopeKind.CLASS and is_enum_class(model, get_scope_symbol(flow.scope))
    return _Consumer.VALUE if is_enum_value else OpaqueUsage.UNKNOWN


def _classify_text(model: PythonModel, flow: Flow) -> _Result:
    """Return TEXT for a part of a message. A string without spaces may be a key or another name."""
    if _is_evaluated(model, flow.get_parent(())):
        return OpaqueUsage.EVALUATED_CODE
    constants = (node.value for node in ast.walk(flow.nodes[-2]) if isinstance(node, ast.Constant))
    return _Consumer.TEXT if any(isinstance(text, str) and " " in text for text in constants) else _Consumer.VALUE


def _classify_key(model: PythonModel, flow: Flow, mapping: ast.expr, name: str) -> _Result:
    if usage := find_namespace_usage(model, flow.scope, mapping):
        return usage
    values = model.evaluate_node(flow.scope, mapping) or evaluate_returned_mapping(model, flow.scope, mapping)
    receivers = frozenset(value for value in values or () if _has_named_keys(model, value))
    if receivers:
        return AttributeUsage(receivers)
    return _find_custom_subscript(model, values) or _Consumer.VALUE


def _find_custom_subscript(model: PythonModel, values: Values) -> Usage | None:
    """Return UNKNOWN if the `__getitem__` of one of `values` looks up attributes."""
    dynamic_access = model.database.get_model(DynamicAccess)
    classes = (value.symbol for value in values or () if value.symbol.kind is SymbolKind.CLASS)
    methods = (method for symbol in classes for method in model.resolve_attribute(symbol, "__getitem__"))
    return OpaqueUsage.UNKNOWN if any(map(dynamic_access.contains_lookup, methods)) else None


def _has_named_keys(model: PythonModel, value: Value) -> bool:
    has_named_keys = is_enum_class if value.kind is ValueKind.OBJECT else is_typed_dict
    return has_named_keys(model, value.symbol)


def _evaluate_enum(model: PythonModel, scope: Scope, node: ast.expr) -> Values:
    """Return the enum classes that `node` is, or of which it is a member."""
    values = model.evaluate_node(scope, node)
    if values is None and isinstance(node, ast.Attribute):
        classes = model.evaluate_node(scope, node.value) or ()
        is_member = node.attr.isupper() and all(value.kind is ValueKind.OBJECT for value in classes)
        values = create_instances(frozenset(classes)) if is_member else None
    return values if values and all(is_enum_class(model, value.symbol) for value in values) else None


def _is_enum_value_lookup(model: PythonModel, flow: Flow, call: ast.Call) -> bool:
    """Return whether `call` is `Color(value)`, and no `_missing_` may look `value` up among the names instead."""
    classes = _evaluate_enum(model, flow.scope, call.func) if call.args == [flow.nodes[-1]] else None
    return bool(classes) and not any(model.resolve_attribute(value.symbol, "_missing_") for value in classes or ())


def _classify_comparison(model: PythonModel, flow: Flow, operand: ast.expr, name: str) -> _Result:
    scope = flow.scope
    if usage := find_compared_definition(model, scope, operand, name):
        return usage
    if flow.containers and (usage := find_namespace_usage(model, scope, operand)):
        return usage
    match operand:
        case ast.Attribute(value=member, attr="value") if _evaluate_enum(model, scope, member):
            return _Consumer.ENUM_VALUE
        case ast.Attribute(value=member, attr="name" | "_name_") if members := _evaluate_enum(model, scope, member):
            return AttributeUsage(members)
    is_hook_parameter = isinstance(operand, ast.Name) and getattr(scope.node, "name", "") in ATTRIBUTE_HOOKS
    if not is_hook_parameter:
        return _Consumer.VALUE
    if get_receiver_parameter(scope) and scope.declaring_scope:
        return AttributeUsage(frozenset({Value(get_scope_symbol(scope.declaring_scope), ValueKind.INSTANCE)}))
    return OpaqueUsage.UNKNOWN


def _classify_argument(model: PythonModel, flow: Flow, argument: CallArgument, name: str) -> _Result:
    scope, call = flow.scope, argument.call
    if flow.containers == (Container.KEY,) and (usage := _find_mapping_argument_usage(model, flow, argument, name)):
        return usage
    if not flow.containers:
        usage = find_attribute_name_usage(model, scope, flow.nodes)
        if usage := usage or find_fixture_request(model, scope, flow.nodes, name):
            return usage
    method = get_unqualified_name(call.func)
    if method in _EQUALITY_ASSERTIONS and len(call.args) > 1:
        return _classify_comparison(model, flow, call.args[1 if argument.key == 0 else 0], name)
    if argument.key in _MESSAGE_KEYWORDS or isinstance(flow.nodes[flow.nodes.index(call) - 1], ast.Raise):
        return _Consumer.TEXT
    receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
    if receiver and isinstance(definition := find_compared_definition(model, scope, receiver, name), SymbolUsage):
        # In `cls.__name__.endswith("Name")`, the string may also be a part of other names.
        return SymbolUsage(definition.symbols | {_STRING_TYPE})
    return _classify_callee(model, flow, call)


def _classify_callee(model: PythonModel, flow: Flow, call: ast.Call) -> _Result:
    if _is_enum_value_lookup(model, flow, call):
        return _Consumer.ENUM_VALUE
    method, callee = get_unqualified_name(call.func), resolve_library_name(model, flow.scope, call.func)
    is_string_method = callee.startswith(".") and isinstance(call.func, ast.Attribute) and method in _STRING_METHODS
    return _Consumer.VALUE if is_string_method or _is_non_reflective(model, flow, call, callee) else OpaqueUsage.UNKNOWN


def _is_non_reflective(model: PythonModel, flow: Flow, call: ast.Call, callee: str) -> bool:
    """Return whether `call` is of a standard function that neither looks up nor returns its arguments."""
    package, _, attribute = callee.partition(".")
    if not (package and attribute):
        is_builtin = model.evaluate_node(flow.scope, call.func) == frozenset({Value(Symbol.create_builtin(callee))})
        return is_builtin and callee not in _REFLECTIVE_BUILTINS
    is_external = not model.names.modules.is_module((package,))
    return is_external and package in _NON_REFLECTIVE_PACKAGES and package not in _CONTAINER_PACKAGES


def _find_mapping_argument_usage(model: PythonModel, flow: Flow, argument: CallArgument, name: str) -> Usage | None:
    """Return what the key `name` of a mapping denotes in `f(**mapping)`, `vars(x).update(mapping)` and `type`."""
    call = argument.call
    if isinstance(call.func, ast.Attribute) and call.func.attr == "update":
        return find_namespace_usage(model, flow.scope, call.func.value)
    if argument.key == _TYPE_NAMESPACE_INDEX and is_call_of(model, flow.scope, call, ("type",)):
        return AttributeUsage(None)
    if argument.key is not None:
        return None
    usage = find_field_keyword_usage(model, flow.scope, call, name)
    return usage or KeywordUsage(model.evaluate_node(flow.scope, call.func), call)

"""The results of the builtins and container methods through which objects commonly flow."""

import sys
from collections.abc import Callable, Sequence

from codemods.base.sets import union_sets
from codemods.semantic.python.flow.types import (
    CLIENT_TYPE,
    LIST,
    TUPLE,
    UNKNOWN,
    Type,
    Types,
    create_builtin,
    create_container,
)
from codemods.semantic.python.standard_classes import find_standard_members
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind

_SEQUENCE_FUNCTIONS = frozenset({"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "deque"})
_ELEMENT_FUNCTIONS = frozenset({"next", "min", "max"})
_IDENTITY_FUNCTIONS = frozenset({"copy", "deepcopy", "replace"})
_OPAQUE_CLASSES = frozenset({"super", "partial", "proxy", "ref", "property", "cached_property", "object"})
_RESULT_CLASS_BY_FUNCTION = {"len": "int", "repr": "str", "vars": "dict", "import_module": "object"}
_FILE = Symbol(SymbolKind.EXTERNAL, "", ("io", "TextIOWrapper"))
_STRING_LIST_METHODS = frozenset({"split", "rsplit", "splitlines", "partition", "rpartition"})
_LOOKUP_METHODS = frozenset({"get", "pop", "popleft", "setdefault"})

IterationInference = Callable[[Types], Types]


def infer_library_call(
    function: Symbol, get_arguments: Callable[[], Sequence[Types]], infer_iteration: IterationInference
) -> Types:
    """Return the result of calling the external `function` with the positional arguments of `get_arguments()`."""
    name = function.name[-1]
    if function.name[0] not in sys.stdlib_module_names:
        return frozenset({Type(function)}) if name[:1].isupper() else UNKNOWN
    if name == "open":
        return frozenset({Type(_FILE)})
    if name in _RESULT_CLASS_BY_FUNCTION:
        return create_builtin(_RESULT_CLASS_BY_FUNCTION[name])
    is_generic = name in (*_SEQUENCE_FUNCTIONS, *_ELEMENT_FUNCTIONS, *_IDENTITY_FUNCTIONS, "enumerate", "zip", "type")
    if is_generic and (arguments := get_arguments()):
        return _infer_generic_call(name, arguments, infer_iteration)
    is_class = name not in _OPAQUE_CLASSES and find_standard_members(function.name) is not None
    return frozenset({Type(function)}) if is_class else UNKNOWN


def infer_library_method_call(receiver: Type, name: str, get_arguments: Callable[[], Sequence[Types]]) -> Types:
    """Return the result of calling the method `name` on the external instance `receiver`."""
    if receiver == CLIENT_TYPE or name == "copy":
        return frozenset({receiver})
    if receiver.symbol in (Symbol.create_builtin("str"), Symbol.create_builtin("bytes")):
        text = create_builtin("str")
        return create_container(LIST, text) if name in _STRING_LIST_METHODS else text
    if not receiver.arguments:
        return UNKNOWN
    if name in _LOOKUP_METHODS:
        return receiver.arguments[-1] | union_sets(get_arguments()[1:])
    elements_by_view = {
        "keys": receiver.arguments[0],
        "values": receiver.arguments[-1],
        "items": create_container(TUPLE, *receiver.arguments),
    }
    return create_container(LIST, elements_by_view[name]) if name in elements_by_view else UNKNOWN


def _infer_generic_call(name: str, arguments: Sequence[Types], infer_iteration: IterationInference) -> Types:
    if name in _IDENTITY_FUNCTIONS:
        return arguments[0]
    if name == "type":
        return union_sets(map(_get_class, arguments[0])) if len(arguments) == 1 else UNKNOWN
    if name == "zip":
        return create_container(LIST, create_container(TUPLE, *map(infer_iteration, arguments)))
    if name in ("min", "max") and len(arguments) > 1:
        return union_sets(arguments)
    elements = infer_iteration(arguments[0])
    if name == "enumerate":
        return create_container(LIST, create_container(TUPLE, create_builtin("int"), elements))
    return elements | union_sets(arguments[1:]) if name in _ELEMENT_FUNCTIONS else create_container(LIST, elements)


def _get_class(instance: Type) -> Types:
    is_project_instance = instance.symbol.kind is SymbolKind.CLASS and instance.kind is ValueKind.INSTANCE
    return frozenset({instance._replace(kind=ValueKind.OBJECT)}) if is_project_instance else UNKNOWN

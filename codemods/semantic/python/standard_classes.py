"""The members of external classes. Those of the standard library are read from the running interpreter."""

import inspect
import re
import sys
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module

from codemods.semantic.python.symbols import Symbol
from codemods.syntax.python.definitions import QualifiedName

_MODULES_WITH_SIDE_EFFECTS = frozenset({"antigravity", "this", "idlelib", "turtledemo", "test", "__main__"})
_CLASSES_WITHOUT_MEMBERS = frozenset({"Generic", "Protocol", "TypedDict"})
NAMED_TUPLE_MEMBERS = ("_asdict", "_field_defaults", "_fields", "_make", "_replace")
_ATTRIBUTE_OF_SELF = re.compile(r"\bself\.(\w+)")


def may_declare_member(class_symbol: Symbol, name: str) -> bool:
    """Return whether the external class may declare or use the member `name`. Any class of a dependency may."""
    member_names = find_standard_members(class_symbol.name)
    return member_names is None or name in member_names


@cache
def find_standard_members(class_name: QualifiedName) -> frozenset[str] | None:
    """Return the attributes that a class of the standard library has or uses, or None for any other class."""
    if class_name[0] in ("typing", "typing_extensions"):
        if class_name[-1] in _CLASSES_WITHOUT_MEMBERS:
            return frozenset(dir(object))
        if class_name[-1] == "NamedTuple":
            return frozenset({*dir(tuple), *NAMED_TUPLE_MEMBERS})
    standard_class = find_standard_class(class_name)
    if standard_class is None:
        return None
    used_names = (name for base in standard_class.__mro__ for name in _list_used_attributes(base))
    return frozenset({*used_names, *(name for base in standard_class.__mro__ for name in vars(base))})


def may_pass_keyword(class_name: QualifiedName, method_name: str, keyword: str) -> bool:
    """Return whether a class of the standard library calls its method `method_name` with `keyword`."""
    standard_class = _load_standard_object(class_name)
    call = re.compile(rf"\.{method_name}\((?:[^()]|\([^()]*\))*\b{keyword}=")
    for base in getattr(standard_class, "__mro__", ()):
        with suppress(OSError, TypeError):
            if call.search(inspect.getsource(inspect.getmodule(base) or base)):
                return True
    return False


@cache
def find_standard_parameters(name: QualifiedName) -> tuple[str | None, ...] | None:
    """Return the keyword of each positional parameter of a function or class of the standard library, if it is known.

    A positional-only parameter has the keyword None. A method's parameters include `self`.
    """
    declaring_class = find_standard_class(name[:-1]) if len(name) > 2 else None
    function = getattr(declaring_class, name[-1], None) if declaring_class else _load_standard_object(name)
    if not callable(function):
        return None
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return tuple(
        None if parameter.kind is parameter.POSITIONAL_ONLY else parameter.name
        for parameter in parameters
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    )


def find_standard_class(name: QualifiedName) -> type | None:
    """Return the class of the standard library with the dotted `name`. For `typing.List` it is `list`."""
    standard_object = _load_standard_object(name)
    standard_class = getattr(standard_object, "__origin__", standard_object)
    return standard_class if isinstance(standard_class, type) else None


def _load_standard_object(name: QualifiedName) -> object:
    if name[0] not in sys.stdlib_module_names or not _MODULES_WITH_SIDE_EFFECTS.isdisjoint(name) or len(name) < 2:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return getattr(import_module(".".join(name[:-1])), name[-1], None)
    except ImportError:
        return None


@cache
def _list_used_attributes(standard_class: type) -> list[str]:
    if not any(map(inspect.isfunction, vars(standard_class).values())):
        # The source that `inspect` finds for a native class, such as `date`, is that of an unused fallback.
        return []
    try:
        return _ATTRIBUTE_OF_SELF.findall(inspect.getsource(standard_class))
    except (OSError, TypeError):
        return []

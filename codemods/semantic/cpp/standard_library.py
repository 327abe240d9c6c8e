"""The types that the standard library's templates yield. Namesakes in Abseil, Boost and the like behave alike."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from codemods.semantic.cpp.symbols import FUNDAMENTAL_TYPE, UNKNOWN_TYPE, Type, TypeKind, get_function_result

STANDARD_MEMBER_NAMES = frozenset(
    "append assign at back bad base before_begin begin bucket_count c_str capacity cbegin cend clear close code "
    "compare contains copy count crbegin crend data detach element_type emplace emplace_back emplace_front empty end "
    "ends_with eof equal_range erase exchange exists expired extension extract fail fetch_add fetch_sub filename fill "
    "find first flags flush front get good has_value id ignore imag index insert is_open iterator join joinable key "
    "length load lock lower_bound max max_size merge message min name native next notify_all notify_one npos open "
    "param path peek pop pop_back pop_front position precision prefix push push_back push_front put rbegin rdbuf read "
    "real release remove rend replace reserve reset resize reverse second seed set shrink_to_fit size sort splice "
    "starts_with status stem store str string substr suffix swap test to_string top try_lock type unique unlock "
    "upper_bound use_count valid value value_or value_type wait wait_for what width write".split()
)
"""Names that a receiver of unknown type may have from a standard class."""


class _Family(Enum):
    SEQUENCE = auto()
    MAP = auto()
    POINTER = auto()
    """A smart pointer, or any other wrapper of one value."""
    PAIR = auto()
    FUNCTION = auto()


_FAMILY_PATTERNS = {
    _Family.MAP: re.compile(r"\w*(?:map|Map)"),
    _Family.SEQUENCE: re.compile(r"\w*(?:[vV]ector|[sS]et|list|[qQ]ueue|[aA]rray|[sS]pan|ArrayRef)|deque|stack"),
    _Family.POINTER: re.compile(r"\w+_ptr|[oO]ptional|expected|StatusOr|atomic|reference_wrapper|(?:shared_)?future"),
    _Family.PAIR: re.compile("pair"),
    _Family.FUNCTION: re.compile(r"function|function_ref|FunctionRef|move_only_function"),
}
_ELEMENT_MEMBERS = frozenset("operator[] at front back top emplace_back value_type reference const_reference".split())
_ITERATOR_MEMBERS = frozenset(
    "begin end cbegin cend rbegin rend crbegin crend find lower_bound upper_bound erase data iterator const_iterator "
    "reverse_iterator const_reverse_iterator pointer const_pointer".split()
)
_CONTAINER_TYPE_NAMES = frozenset(
    "value_type key_type mapped_type element_type reference const_reference pointer const_pointer iterator "
    "const_iterator reverse_iterator const_reverse_iterator ParamType".split()
)
_INSERTION_MEMBERS = frozenset("insert emplace try_emplace insert_or_assign".split())
_VALUE_MEMBERS = frozenset("operator* operator[] value value_or load exchange element_type value_type emplace".split())
_OPAQUE_MEMBERS = frozenset("size length empty count capacity c_str substr str has_value size_type use_count".split())
_IDENTITY_TRAITS = frozenset("decay remove_reference remove_cv remove_const remove_cvref add_const".split())
_IDENTITY_FUNCTIONS = frozenset("move forward as_const next prev min max clamp exchange".split())
_MOCK_WRAPPERS = frozenset({"NiceMock", "NaggyMock", "StrictMock"})
"""GoogleMock's templates that derive from their argument."""
_TUPLES = frozenset({"pair", "tuple", "variant"})
_ITERATOR_FUNCTIONS = frozenset("begin end cbegin cend rbegin rend data".split())
_RESULT_FUNCTIONS = frozenset("declval any_cast bit_cast make_from_tuple".split())
_RESULT_MEMBERS = {("TestWithParam", "GetParam"), ("TestWithParam", "ParamType"), ("WithParamInterface", "GetParam")}
"""The templates and their members that yield the first template argument."""
ELEMENT_ALGORITHMS = frozenset(
    "all_of any_of none_of count_if find_if find_if_not for_each remove_if partition stable_partition sort stable_sort "
    "is_sorted min_element max_element adjacent_find unique".split()
)
"""The algorithms `f(first, last, callback)` that pass only elements of the range to the callback."""
STANDARD_NAMESPACES = frozenset({"std", "absl", "boost"})
_ITERATOR_ALGORITHMS = frozenset(
    "find find_if find_if_not lower_bound upper_bound min_element max_element adjacent_find remove remove_if".split()
)
_POINTER_FACTORIES = frozenset(
    "make_shared make_unique make_optional allocate_shared static_pointer_cast dynamic_pointer_cast "
    "const_pointer_cast".split()
)


def _find_family(name: str) -> _Family | None:
    return next((family for family, pattern in _FAMILY_PATTERNS.items() if pattern.fullmatch(name)), None)


def is_container_type_name(name: str) -> bool:
    """Return whether `name` is that of a nested type which depends on the elements of a container or a test."""
    return name in _CONTAINER_TYPE_NAMES


def is_modelled_template(name: str) -> bool:
    """Return whether `name` is a class template whose members are modelled."""
    return name in _TUPLES or _find_family(name) is not None


def may_derive_from_argument(external_type: Type) -> bool:
    """Return whether `external_type` may be an alias or a subclass of a project class that is its template argument."""
    if not any(argument.kind is TypeKind.CLASS for argument in external_type.arguments):
        return False
    return external_type.name[0] not in ("std", "testing") and not is_modelled_template(external_type.name[-1])


def _create_standard(name: str, *arguments: Type) -> Type:
    return Type(TypeKind.EXTERNAL, ("std", name), arguments=arguments)


def create_initializer_list(element: Type) -> Type:
    """Return `std::initializer_list<element>`."""
    return _create_standard("initializer_list", element)


def get_tuple_element(aggregate: Type, index: int) -> Type:
    """Return the type at `index` in a standard pair, tuple, variant or array."""
    if aggregate.kind is not TypeKind.EXTERNAL or not aggregate.arguments:
        return UNKNOWN_TYPE
    if aggregate.name[-1] == "array":
        return aggregate.arguments[0]
    is_element = aggregate.name[-1] in _TUPLES and index < len(aggregate.arguments)
    return aggregate.arguments[index] if is_element else UNKNOWN_TYPE


def _create_pair(first: Type, second: Type) -> Type:
    return _create_standard("pair", first, second)


def is_opaque(value: Type) -> bool:
    """Return whether no member or operator of `value` can yield a type of the project."""
    is_standard = not value.name or value.name[0] == "std"
    return value.kind is TypeKind.EXTERNAL and is_standard and all(map(is_opaque, value.arguments))


def infer_member_type(owner: Type, name: str) -> Type:
    """Return the type of the member `name` of the external `owner`: its result, its value, or the type that it is."""
    if not owner.arguments:
        return FUNDAMENTAL_TYPE if is_opaque(owner) else UNKNOWN_TYPE
    if (owner.name[-1], name) in _RESULT_MEMBERS:
        return owner.arguments[0]
    if name == "shared_from_this":
        return _create_standard("shared_ptr", owner.arguments[0])
    family = _find_family(owner.name[-1])
    if family is _Family.PAIR and name in ("first", "second"):
        return get_tuple_element(owner, ("first", "second").index(name))
    if family is _Family.FUNCTION and name == "operator()":
        return get_function_result(owner.arguments[0])
    if family is _Family.POINTER:
        return _infer_wrapper_member(owner, name)
    if family is _Family.SEQUENCE or (family is _Family.MAP and len(owner.arguments) > 1):
        return _infer_container_member(owner, name, is_map=family is _Family.MAP)
    return FUNDAMENTAL_TYPE if is_opaque(owner) else UNKNOWN_TYPE


def _infer_wrapper_member(wrapper: Type, name: str) -> Type:
    value = wrapper.arguments[0]
    is_smart_pointer = wrapper.name[-1].endswith("_ptr")
    if is_smart_pointer and value.pointer_depth and name == "operator[]":
        return value.add_pointers(-1)
    if name in _VALUE_MEMBERS or (name == "get" and not is_smart_pointer):
        return value
    if name in ("operator->", "get", "get_ptr", "release"):
        return value.add_pointers(1)
    if name == "lock":
        return wrapper
    return FUNDAMENTAL_TYPE if name in _OPAQUE_MEMBERS else UNKNOWN_TYPE


def _infer_container_member(container: Type, name: str, *, is_map: bool) -> Type:
    element = _create_pair(*container.arguments[:2]) if is_map else container.arguments[0]
    if is_map and name in ("operator[]", "at", "mapped_type"):
        return container.arguments[1]
    if name == "key_type":
        return container.arguments[0]
    if name == "equal_range":
        return _create_pair(element.add_pointers(1), element.add_pointers(1))
    if name in _ELEMENT_MEMBERS:
        return element
    if name in _ITERATOR_MEMBERS:
        return element.add_pointers(1)
    if name in _INSERTION_MEMBERS:
        returns_pair = is_map or container.name[-1].lower().endswith("set")
        return _create_pair(element.add_pointers(1), FUNDAMENTAL_TYPE) if returns_pair else element.add_pointers(1)
    return FUNDAMENTAL_TYPE if name in _OPAQUE_MEMBERS or is_opaque(container) else UNKNOWN_TYPE


def resolve_nested_type(owner: Type, name: str, arguments: Sequence[Type]) -> Type:
    """Return `owner::name<arguments>`, where `owner` is an external namespace or class."""
    is_identity_trait = name.endswith("_t") and name.removesuffix("_t") in _IDENTITY_TRAITS
    if arguments and (is_identity_trait or name in _MOCK_WRAPPERS):
        return arguments[0]
    if not owner.arguments:
        candidate_names = tuple((*candidate, name) for candidate in owner.candidate_names)
        is_type_trait = name.endswith("_t") and bool(arguments)
        kind = TypeKind.UNKNOWN if is_type_trait else TypeKind.EXTERNAL
        if not arguments and owner.name == ("std",) and is_modelled_template(name):
            # The compiler deduces the class template's arguments from the initializer.
            arguments = (UNKNOWN_TYPE, UNKNOWN_TYPE)
        return Type(kind, (*owner.name, name), arguments=tuple(arguments), candidate_names=candidate_names)
    if name == "type" and owner.name[-1] in _IDENTITY_TRAITS:
        return owner.arguments[0]
    return infer_member_type(owner, name)


def infer_function_result(name: str, template_arguments: Sequence[Type], arguments: Sequence[Type]) -> Type | None:
    """Return the result of the standard function `name`, or None if it is not among those that are modelled."""
    if template_arguments:
        return _infer_explicit_result(name, template_arguments[0], arguments)
    if not arguments:
        return None
    if name in ("make_pair", "make_tuple", "tie", "forward_as_tuple"):
        return _create_standard("pair" if name == "make_pair" else "tuple", *arguments)
    if name in ("ref", "cref", "make_optional"):
        return _create_standard("optional" if name == "make_optional" else "reference_wrapper", arguments[0])
    if name == "addressof":
        return arguments[0].add_pointers(1)
    if name in _ITERATOR_FUNCTIONS:
        return arguments[0] if arguments[0].pointer_depth else infer_member_type(arguments[0], name)
    # `move(first, last, output)` and `min({a, b})` do not return the type of their first argument.
    is_other_overload = (name, len(arguments)) in (("move", 3), ("min", 1), ("max", 1))
    if not is_other_overload and (name in _IDENTITY_FUNCTIONS or name in _ITERATOR_ALGORITHMS):
        return arguments[0]
    return None


def _infer_explicit_result(name: str, template_argument: Type, arguments: Sequence[Type]) -> Type | None:
    if name in _POINTER_FACTORIES:
        return _create_standard("optional" if name == "make_optional" else "shared_ptr", template_argument)
    if name in _IDENTITY_FUNCTIONS:
        return arguments[0] if arguments and template_argument.kind is TypeKind.UNKNOWN else template_argument
    is_selected_by_type = name in ("get", "get_if") and template_argument.kind is TypeKind.CLASS
    if name in _RESULT_FUNCTIONS or is_selected_by_type:
        return template_argument.add_pointers(arguments[0].pointer_depth if arguments else 0)
    return None

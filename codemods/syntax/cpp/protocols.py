"""The names by which the language or a library finds a declaration."""

from typing import NamedTuple


class MemberProtocol(NamedTuple):
    """Members that the language or the standard library finds by name, in a class that has all of `markers`."""

    markers: tuple[str, ...]
    functions: str = ""
    types: str = ""


PROTOCOLS = (
    MemberProtocol(("begin", "end"), functions="begin end", types="value_type iterator const_iterator"),
    MemberProtocol(("push_back",), types="value_type"),
    MemberProtocol(("push_front",), types="value_type"),
    MemberProtocol(
        ("operator++",),
        types="value_type difference_type iterator_category iterator_concept pointer reference",
    ),
    MemberProtocol(
        ("allocate", "deallocate"),
        functions="allocate deallocate construct destroy max_size select_on_container_copy_construction",
        types="value_type pointer const_pointer reference const_reference size_type difference_type rebind "
        "is_always_equal propagate_on_container_copy_assignment propagate_on_container_move_assignment "
        "propagate_on_container_swap",
    ),
    MemberProtocol(("operator()",), types="is_transparent pointer result_type"),
    MemberProtocol(("operator()", "min", "max"), functions="min max"),
    MemberProtocol(("operator->",), types="element_type rebind"),
    MemberProtocol(("now", "time_point"), functions="now", types="rep period duration time_point"),
    MemberProtocol(("await_ready",), functions="await_ready await_suspend await_resume"),
    MemberProtocol(
        ("get_return_object",),
        functions="get_return_object initial_suspend final_suspend return_value return_void yield_value "
        "unhandled_exception await_transform",
    ),
    MemberProtocol((), types="promise_type iterator_category is_transparent"),
    MemberProtocol(
        ("MatchAndExplain",), functions="MatchAndExplain DescribeTo DescribeNegationTo", types="is_gtest_matcher"
    ),
)
CUSTOMIZATION_FUNCTIONS = frozenset(
    "swap begin end make_error_code make_error_condition hash_value PrintTo AbslHashValue AbslStringify to_json "
    "from_json format_as intrusive_ptr_add_ref intrusive_ptr_release tag_invoke".split()
)
"""The functions that the language or a library calls through argument-dependent lookup."""
PROTOCOL_NAMES = CUSTOMIZATION_FUNCTIONS.union(
    *(f"{protocol.functions} {protocol.types}".split() for protocol in PROTOCOLS)
)

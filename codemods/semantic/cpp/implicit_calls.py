"""The declarations that the language, the standard library or a dependency finds by name, with no reference to them."""

from codemods.base.enums import Language
from codemods.search.scanner import SearchPattern
from codemods.semantic.cpp.calls import accepts_argument_count
from codemods.semantic.cpp.class_hierarchy import is_declared_virtual
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration, Type, TypeKind
from codemods.syntax.cpp.declarations import DeclarationKind, find_specifiers, find_template_parameters
from codemods.syntax.cpp.protocols import CUSTOMIZATION_FUNCTIONS, PROTOCOLS

_NULLARY_MEMBERS = frozenset({"begin", "end", "min", "max", "now"})
_INSERTION_MEMBERS = frozenset({"push_back", "push_front", "insert"})
"""An insert iterator or a container adaptor calls these only in a class that has a `value_type`."""
_ENTRY_POINTS = frozenset({"main", "LLVMFuzzerTestOneInput"})
_TEST_FIXTURE_MEMBERS = frozenset(
    "SetUp TearDown TestBody SetUpTestSuite TearDownTestSuite SetUpTestCase TearDownTestCase".split()
)
_TEST_BASES = ("Test", "TestWithParam", "WithParamInterface")
_LOCK_TYPES = rb"lock_guard|unique_lock|scoped_lock|shared_lock|condition_variable_any"
# The second argument does not start with `std::`. Hyperscan has no lookahead.
_CONTAINER_ADAPTOR = rb"std::(?:stack|queue|priority_queue)<[^,;()]+, *(?:[^\Ws]|s[^t]|st[^d]|std[^:])"
# A member of these names is called by the library only if the project uses the matching adaptor.
_ADAPTORS_BY_MEMBER = {
    **dict.fromkeys(("lock", "unlock", "try_lock", "lock_shared", "unlock_shared"), _LOCK_TYPES),
    **dict.fromkeys(("size", "data", "empty"), rb"std::(?:s?size|data|empty)\(|std::span"),
    **dict.fromkeys(("front", "back", "pop_back", "pop_front"), _CONTAINER_ADAPTOR),
    "push_back": rb"back_insert|" + _CONTAINER_ADAPTOR,
    "push_front": rb"front_insert",
    "insert": rb"std::insert",
}
_POLYMORPHIC_STANDARD_SUFFIXES = ("buf", "category", "resource", "facet", "punct")


def is_called_implicitly(declaration: Declaration, model: CppModel) -> bool:
    """Return whether code outside the project requires `declaration` to have its name."""
    name = declaration.name
    if declaration.qualified_name[:1] == ("std",):
        return True
    if not declaration.is_member:
        is_reserved = name in CUSTOMIZATION_FUNCTIONS or name in _ENTRY_POINTS
        return declaration.kind is DeclarationKind.FUNCTION and is_reserved
    if _is_protocol_member(declaration, model):
        return True
    if declaration.kind is not DeclarationKind.FUNCTION:
        return False
    bases = model.hierarchy.iter_ancestors(model.hierarchy.get_declaring_class(declaration))
    if name in _TEST_FIXTURE_MEMBERS:
        return any(map(_is_test_base, bases))
    if name == "what":
        return any(base.kind is not TypeKind.CLASS for base in bases)
    if name in _INSERTION_MEMBERS and not _may_have_member(declaration, "value_type", model):
        return False
    return _is_called_by_adaptor(declaration, model)


def _is_called_by_adaptor(method: Declaration, model: CppModel) -> bool:
    """Return whether the project uses a part of the standard library that calls a member with the name of `method`."""
    # A structured binding calls `get<I>()`.
    is_tuple_accessor = method.name == "get" and find_template_parameters(method.declaring_node) is not None
    adaptor = rb"tuple_size" if is_tuple_accessor else _ADAPTORS_BY_MEMBER.get(method.name)
    if adaptor is None:
        return False
    paths = model.project.list_paths_by_language(Language.CPP)
    return bool(model.project.find_matching_paths([SearchPattern(adaptor, first_match_only=True)], paths))


def _is_protocol_member(member: Declaration, model: CppModel) -> bool:
    if member.kind is DeclarationKind.VARIABLE or (
        member.name in _NULLARY_MEMBERS and not accepts_argument_count(member, 0)
    ):
        return False
    for protocol in PROTOCOLS:
        is_function = member.kind is not DeclarationKind.ALIAS and member.name in protocol.functions.split()
        is_type = member.kind is not DeclarationKind.FUNCTION and member.name in protocol.types.split()
        if (is_function or is_type) and all(_may_have_member(member, marker, model) for marker in protocol.markers):
            return True
    return False


def _may_have_member(member: Declaration, name: str, model: CppModel) -> bool:
    """Return whether a class that has `member` may have a member `name` too."""
    hierarchy = model.hierarchy
    class_type = hierarchy.get_declaring_class(member)
    if any(model.declarations.find_members(node, name) for node in class_type.definitions):
        return True
    has_unknown_base = any(base.kind is not TypeKind.CLASS for base in hierarchy.iter_ancestors(class_type))
    return has_unknown_base or bool(hierarchy.list_related(member, name))


def may_override_unknown_method(method: Declaration, model: CppModel) -> bool:
    """Return whether `method` may override a function of a base class that the project does not define."""
    specifiers = find_specifiers(method.declaring_node) if method.kind is DeclarationKind.FUNCTION else None
    if specifiers is None or not method.is_member or specifiers.has_keyword("static"):
        return False
    if find_template_parameters(method.declaring_node):
        return False
    hierarchy = model.hierarchy
    overrides_known_method = any(map(is_declared_virtual, hierarchy.list_inherited(method, method.name)))
    bases = hierarchy.iter_ancestors(hierarchy.get_declaring_class(method))
    return not overrides_known_method and any(map(_may_have_virtual_methods, bases))


def _is_test_base(base: Type) -> bool:
    return base.kind is not TypeKind.CLASS and bool(base.name) and base.name[-1] in _TEST_BASES


def _may_have_virtual_methods(base: Type) -> bool:
    if base.kind is TypeKind.CLASS or _is_test_base(base):
        return False
    if base.name[:1] == ("std",):
        return base.name[-1].endswith(_POLYMORPHIC_STANDARD_SUFFIXES)
    return base.name[-1:] != ("noncopyable",)

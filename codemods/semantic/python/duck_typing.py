"""Which classes fit the way in which an object is used: its other attributes, and the arguments of a call."""

import ast
from typing import NamedTuple

from codemods.base.paths import is_test_path
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.flow.callers import TRANSPARENT_DECORATORS
from codemods.semantic.python.flow.control_flow import find_accompanying_attributes, list_local_nodes
from codemods.semantic.python.libraries import list_builtin_members
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.overrides import find_member_declarations
from codemods.semantic.python.signatures import get_receiver_parameter
from codemods.semantic.python.standard_classes import find_standard_members, may_declare_member
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.nodes import list_decorator_names, list_positional_parameters
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS

_MAX_ATTRIBUTES = 4


class UsageProfile(NamedTuple):
    """What one access of a member requires of its receiver."""

    other_attributes: tuple[str, ...] = ()
    call: ast.Call | None = None
    is_operand: bool = False
    """Whether the member is subscripted, iterated, tested or used in arithmetic, unlike a method."""


def read_usage_profile(site: Site) -> UsageProfile:
    """Return what the attribute access at `site` requires. Any other site requires nothing."""
    node, parent = site.node, site.get_ancestor(1)
    if not isinstance(node, ast.Attribute):
        return UsageProfile()
    names = find_accompanying_attributes(site.scope, list_local_nodes(site.scope, node.value)) - {site.name}
    # A longer name is more likely to distinguish classes.
    other_attributes = sorted(
        (name for name in names if not name.startswith("__")), key=lambda name: (-len(name), name)
    )
    return UsageProfile(tuple(other_attributes[:_MAX_ATTRIBUTES]), site.find_call(), _is_operand(node, parent))


class DuckTyping:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._subclasses = database.get_model(SubclassIndex)
        self._builtin_members = list_builtin_members()
        self._attribute_answers: dict[tuple[Symbol, str], bool] = {}

    def matches_profile(self, member: Symbol, profile: UsageProfile) -> bool:
        """Return False if an access with `profile` would fail on every object whose member is `member`."""
        scopes = self._model.names.find_scopes(member) if member.kind is SymbolKind.FUNCTION else []
        if scopes and all(TRANSPARENT_DECORATORS.issuperset(list_decorator_names(scope.node)) for scope in scopes):
            if profile.is_operand:
                return False
            if profile.call and not any(_accepts_call(scope, profile.call) for scope in scopes):
                return False
        return all(self.may_have_attribute(get_declaring_class(member), name) for name in profile.other_attributes)

    def may_have_attribute(self, class_symbol: Symbol, name: str) -> bool:
        """Return whether an instance of the class or of a subclass may have the attribute `name`."""
        if (class_symbol, name) not in self._attribute_answers:
            self._attribute_answers[class_symbol, name] = self._find_attribute(class_symbol, name)
        return self._attribute_answers[class_symbol, name]

    def may_substitute(self, class_symbol: Symbol, declared_class: Symbol) -> bool:
        """Return whether the class informally implements the unrelated `declared_class`, or is a stub of it."""
        if self._have_common_base(class_symbol, declared_class):
            # Within one hierarchy, an annotation would name the shared base.
            return False
        own_names, declared_names = self._list_public_methods(class_symbol), self._list_public_methods(declared_class)
        smaller, larger = sorted((own_names, declared_names), key=len)
        # Unrelated classes often share `copy` or `clear`.
        is_coincidence = len(smaller) == 1 and len(larger) > 1 and smaller <= self._builtin_members
        return bool(smaller) and smaller <= larger and (not is_coincidence or is_test_path(class_symbol.path))

    def have_common_interface(self, first_class: Symbol, second_class: Symbol, name: str) -> bool:
        """Return whether it is by design that two classes both have the member `name`."""
        if self._have_common_base(first_class, second_class):
            return True
        smaller, larger = sorted(map(self._list_interface, (first_class, second_class)), key=len)
        common_names = smaller & larger
        return len(common_names) > 1 and (smaller <= larger or any(map(is_distinctive_name, (name, *common_names))))

    def is_proxy(self, class_symbol: Symbol) -> bool:
        """Return whether the class computes the attributes that it does not declare."""
        find_member = self._model.classes.find_member
        return any(find_member(class_symbol, name) for name in ("__getattr__", "__getattribute__"))

    def _have_common_base(self, first_class: Symbol, second_class: Symbol) -> bool:
        get_ancestors = self._model.classes.get_ancestors
        return any(
            base.kind is SymbolKind.CLASS for base in set(get_ancestors(first_class)) & set(get_ancestors(second_class))
        )

    def _list_interface(self, class_symbol: Symbol) -> set[str]:
        names = self._list_public_methods(class_symbol)
        return names | {"__call__"} if self._model.classes.find_member(class_symbol, "__call__") else names

    def _find_attribute(self, class_symbol: Symbol, name: str) -> bool:
        classes = self._model.classes
        if class_symbol.kind is not SymbolKind.CLASS or classes.find_member(class_symbol, name):
            return True
        ancestors = classes.get_ancestors(class_symbol)
        if self.is_proxy(class_symbol) or any(self._may_add_attribute(ancestor, name) for ancestor in ancestors):
            return True
        declaring_classes = {get_declaring_class(member) for member in find_member_declarations(self._model, name)}
        return not declaring_classes.isdisjoint(self._subclasses.find_related_classes(class_symbol)) or any(
            class_symbol in classes.get_member_providers(declaring_class) for declaring_class in declaring_classes
        )

    def _may_add_attribute(self, class_symbol: Symbol, name: str) -> bool:
        if class_symbol.kind is SymbolKind.EXTERNAL:
            return may_declare_member(class_symbol, name)
        for scope in self._model.names.find_scopes(class_symbol):
            text = scope.module.source.content[slice(*scope.module.tree.get_range(scope.node))]
            if b"setattr(self" in text or b"self.__dict__" in text:
                return True
        return False

    def _list_public_methods(self, class_symbol: Symbol) -> set[str]:
        if class_symbol.kind is SymbolKind.EXTERNAL:
            return {name for name in find_standard_members(class_symbol.name) or () if not name.startswith("_")}
        return {
            node.name
            for ancestor in self._model.classes.get_ancestors(class_symbol)
            for scope in self._model.names.find_scopes(ancestor)
            for node in scope.bindings.nested_definitions
            if not node.name.startswith("_")
        }


def _is_operand(node: ast.expr, parent: ast.AST | None) -> bool:
    match parent:
        case ast.BinOp() | ast.AugAssign() | ast.UnaryOp() | ast.BoolOp(op=ast.And()):
            return True
        case ast.Subscript(value=container):
            return node is container
    return node in (getattr(parent, "iter", None), getattr(parent, "test", None))


def _accepts_call(scope: Scope, call: ast.Call) -> bool:
    """Return whether the method of `scope` accepts the arguments of `call`, on an instance."""
    assert isinstance(scope.node, FUNCTIONS)
    signature = scope.node.args
    positional_names = [parameter.arg for parameter in list_positional_parameters(signature)]
    required_names = positional_names[: len(positional_names) - len(signature.defaults)]
    receiver_count = 1 if get_receiver_parameter(scope) else 0
    argument_count = receiver_count + sum(not isinstance(argument, ast.Starred) for argument in call.args)
    keywords = {keyword.arg for keyword in call.keywords}
    unpacks = None in keywords or any(isinstance(argument, ast.Starred) for argument in call.args)
    known_keywords = {None, *positional_names, *(parameter.arg for parameter in signature.kwonlyargs)}
    return (
        (signature.vararg is not None or argument_count <= len(positional_names))
        and (signature.kwarg is not None or keywords <= known_keywords)
        and (unpacks or keywords.issuperset(required_names[argument_count:]))
    )

"""The values of the C++ model: declarations, types, and the result of a name lookup."""

from collections.abc import Sequence
from enum import auto
from typing import NamedTuple

from codemods.base.key_enum import KeyEnum
from codemods.syntax.cpp.declarations import DeclarationKind, get_declaring_node
from codemods.syntax.cpp.nodes import Node
from codemods.syntax.cpp.qualified_names import QualifiedName


class Position(NamedTuple):
    """A location in a file. That of an expansion is the macro call's."""

    path: str
    offset: int


class Declaration(NamedTuple):
    name: str
    kind: DeclarationKind
    node: Node
    """The component that is declared, in a file or in a macro's expansion."""
    position: Position
    scope: QualifiedName | None
    """None for a local. Inline and unnamed namespaces are omitted."""
    class_node: Node | None = None
    """The class or the enumeration of which it is a member."""
    outer_scope: QualifiedName | None = None
    """For an enumerator of an unscoped enumeration, the scope that encloses that."""

    @property
    def qualified_name(self) -> QualifiedName:
        """The name of the symbol. It is empty for a local."""
        return () if self.scope is None else (*self.scope, self.name)

    @property
    def is_member(self) -> bool:
        """Whether it is a member of a class, which `.` can access."""
        return self.class_node is not None and self.kind is not DeclarationKind.ENUMERATOR

    @property
    def declaring_node(self) -> Node:
        """The DECLARATOR, CLASS, ALIAS or the like that has the name."""
        return get_declaring_node(self.node)


class TypeKind(KeyEnum):
    NAMESPACE = auto()
    CLASS = auto()
    """A class or an enumeration of the project."""
    EXTERNAL = auto()
    """A fundamental type, or one from a dependency. It has none of the project's members."""
    UNDECLARED = auto()
    """A name that the project may generate, or may have removed."""
    UNKNOWN = auto()


ParameterKey = tuple[Position, str]
"""The position and the name of a template parameter. Other templates have parameters of the same name."""
Bindings = tuple[tuple[ParameterKey, "Type"], ...]
"""The argument of each template parameter."""


class Type(NamedTuple):
    """A type, or a namespace: anything that may precede `::`. Qualifiers and references are ignored."""

    kind: TypeKind
    name: QualifiedName = ()
    pointer_depth: int = 0
    """An array and a standard iterator count as a pointer."""
    definitions: tuple[Node, ...] = ()
    """The nodes of a class that have a body. Specializations and `#if` branches make several."""
    bindings: Bindings = ()
    arguments: tuple["Type", ...] = ()
    """The template arguments of a type that the project does not declare."""
    candidate_names: tuple[QualifiedName, ...] = ()
    """The symbols that an undeclared name could denote, and the name of the alias through which it was written."""

    def add_pointers(self, count: int) -> "Type":
        """Return the type with `count` more levels of indirection."""
        return self._replace(pointer_depth=self.pointer_depth + count) if count else self

    def list_template_arguments(self) -> list["Type"]:
        """Return `arguments` and the types in `bindings`."""
        return [*self.arguments, *(argument for _, argument in self.bindings)]


UNKNOWN_TYPE = Type(TypeKind.UNKNOWN)
FUNDAMENTAL_TYPE = Type(TypeKind.EXTERNAL)
"""Also any external type from which no expression leads to a type of the project."""
BOOLEAN_TYPE = Type(TypeKind.EXTERNAL, ("std", "bool"))
"""The result that is assumed for a comparison. A member access on it shows that the operator is overloaded."""
GLOBAL_NAMESPACE = Type(TypeKind.NAMESPACE)
_FUNCTION_TYPE_NAME = ("std", "()")


def create_function_type(result: Type) -> Type:
    """Return the type of a function that returns `result`."""
    return Type(TypeKind.EXTERNAL, _FUNCTION_TYPE_NAME, arguments=(result,))


def get_function_result(function: Type) -> Type:
    """Return the result of a function or of a pointer to one, and the unknown type for any other type."""
    return function.arguments[0] if function.name == _FUNCTION_TYPE_NAME else UNKNOWN_TYPE


def get_identity(value: Type) -> object:
    """Return a value that is equal for all spellings of the type `value`."""
    return value.kind, value.name, value.pointer_depth, tuple(map(get_identity, value.list_template_arguments()))


def is_partly_unknown(value: Type) -> bool:
    """Return whether `value` or one of its template arguments, at any depth, is unknown."""
    return value.kind is TypeKind.UNKNOWN or any(map(is_partly_unknown, value.list_template_arguments()))


class Resolution(NamedTuple):
    """What a name denotes. With no declaration and no uncertainty, the project does not declare it."""

    declarations: Sequence[Declaration] = ()
    candidate_names: tuple[QualifiedName, ...] = ()
    """The symbols that it would denote if they were declared, or its spelling through an alias."""
    is_uncertain: bool = False
    """Whether the receiver, the qualifier or an enclosing scope is unknown."""
    owner: Type | None = None
    """The scope in which it was found."""
    depth: int = 0
    """The number of scopes that an unqualified lookup searched before that one."""
    is_injected: bool = False
    """Whether it was found as a class's own name among its members."""


UNCERTAIN = Resolution(is_uncertain=True)

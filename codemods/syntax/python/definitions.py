"""What a Python scope binds: definitions and imports."""

import ast
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.key_enum import KeyEnum

QualifiedName = tuple[str, ...]

MEMBER_ALIAS_DECORATOR = "_DeprecatedAttribute"
"""Marks the deprecation shim of a member. A shim is not a declaration: its users still have to be migrated."""


class ScopeKind(KeyEnum):
    MODULE = auto()
    CLASS = auto()
    FUNCTION = auto()
    """A `def` or a lambda."""
    COMPREHENSION = auto()
    TYPE_PARAMETERS = auto()


class DefinitionKind(Enum):
    CLASS = auto()
    FUNCTION = auto()
    PARAMETER = auto()
    IMPORT = auto()
    ASSIGNMENT = auto()
    """`name = value`, `name: annotation` or `name := value`."""
    OTHER = auto()
    """A loop, `with`, `except`, `match`, unpacking, augmented assignment, `del` or type parameter."""


class ImportAlias(NamedTuple):
    name: QualifiedName
    alias: str | None
    start: int
    name_end: int
    end: int

    @property
    def bound_name(self) -> str:
        """The variable that the import binds."""
        return self.alias or self.name[0]


class Suite:
    """The statements of one block. Compared by identity."""

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.size = len(body)
        self.is_nested = bool(body) and body[0].col_offset > 0


class Import:
    """An `import` or `from` statement. Compared by identity."""

    def __init__(self, start: int, end: int, suite: Suite, names: list[ImportAlias]) -> None:
        self.start = start
        self.end = end
        self.suite = suite
        self.names = names
        self.level = 0
        self.module: QualifiedName | None = None
        """None for a plain `import`."""
        self.module_range = (0, 0)

    @property
    def is_wildcard(self) -> bool:
        """Whether this is `from module import *`."""
        return self.names[0].name == ("*",)


class Definition(NamedTuple):
    kind: DefinitionKind
    name_start: int
    binding_offset: int
    """The offset from which the name is bound."""
    node: ast.AST
    """The statement, the parameter or the expression that binds the name."""
    value: ast.expr | None = None
    """The assigned value. A parameter's default is not one."""
    annotation: ast.expr | None = None
    statement: Import | None = None
    import_alias: ImportAlias | None = None


class ScopeBindings(NamedTuple):
    definitions: dict[str, list[Definition]]
    """In source order."""
    imports: list[Import]
    global_names: set[str]
    nonlocal_names: set[str]
    nested_definitions: list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]


def is_private_name(name: str) -> bool:
    """Return whether Python mangles `name` inside a class."""
    return name.startswith("__") and not name.endswith("__")


def mangle_name(class_name: str, name: str) -> str:
    """Return the name that the compiler uses for `name` inside the class: `_C__name` for `__name` in class `C`."""
    prefix = class_name.lstrip("_")
    return f"_{prefix}{name}" if prefix and is_private_name(name) else name


def has_private_component(name: QualifiedName) -> bool:
    """Return whether a component of `name` starts with an underscore, and is not a special name."""
    return any(part.startswith("_") and not part.endswith("__") for part in name)

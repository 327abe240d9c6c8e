"""The scopes of a module. Each scope is bound completely, but only when a query first needs it."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from weakref import WeakValueDictionary

from codemods.base.text import RangeSet
from codemods.syntax.python.binder import bind_scope
from codemods.syntax.python.definitions import Definition, Import, QualifiedName, ScopeBindings, ScopeKind, mangle_name
from codemods.syntax.python.parser import ParseResult, parse_python_file
from codemods.syntax.python.syntax_tree import COMPREHENSIONS, FUNCTIONS, SyntaxTree
from codemods.syntax.source_file import SourceFile, cache_per_file

_MAX_INDENTATION = 80
"""A keyword after more white space is assumed to start a statement."""


class Scope:
    """A module, class, function, lambda, comprehension or type parameter list."""

    def __init__(self, module: "ModuleSyntax", kind: ScopeKind, node: ast.AST, parent: "Scope | None") -> None:
        self.module = module
        self.kind = kind
        self.node = node
        self.parent = parent
        self.name: QualifiedName = module.scope_name
        """The names of the enclosing classes and functions, and its own."""
        if declaring_scope := self.declaring_scope:
            own_name = getattr(node, "name", f"<{type(node).__name__}>")
            self.name = (*declaring_scope.name, "<type parameters>" if kind is ScopeKind.TYPE_PARAMETERS else own_name)
        self._class_name: str = parent._class_name if parent else ""
        if kind is ScopeKind.CLASS:
            self._class_name = self.name[-1]

    @cached_property
    def bindings(self) -> ScopeBindings:
        """What the statements of this scope bind, without the assignments of inner scopes."""
        return self.module.get_bindings(self.node, self.kind)

    @property
    def declaring_scope(self) -> "Scope | None":
        """The scope that contains this one's definition, which is not its own type parameter list."""
        parent = self.parent
        return parent.parent if parent and parent.kind is ScopeKind.TYPE_PARAMETERS else parent

    def get_definitions(self, name: str) -> list[Definition]:
        """Return the definitions of this scope's variable `name`, those under `global` or `nonlocal` included."""
        bindings = self.bindings
        if self.parent and (name in bindings.global_names or name in bindings.nonlocal_names):
            return []
        definitions = bindings.definitions.get(name, [])
        inner_definitions = self.get_inner_definitions(name)
        return definitions + inner_definitions if inner_definitions else definitions

    def get_inner_definitions(self, name: str) -> list[Definition]:
        """Return the definitions of this scope's variable `name` that are under `global` or `nonlocal`."""
        return self.module.inner_definitions.get((self.node, self.kind, name), [])

    def iter_visible_scopes(self) -> Iterator["Scope"]:
        """Yield this scope, then the enclosing scopes whose variables it can read."""
        yield self
        is_class_scope_visible = self.kind is ScopeKind.TYPE_PARAMETERS
        scope = self.parent
        while scope:
            if scope.kind is not ScopeKind.CLASS or is_class_scope_visible:
                yield scope
            is_class_scope_visible = False
            scope = scope.parent

    def find_binding_scope(self, name: str, offset: int | None = None) -> "Scope | None":
        """Return the scope of the variable `name`, or None for a builtin, a wildcard import or an undefined name.

        `offset` is where the variable is read. Until it has bound its own variable, a class body reads the global one,
        and an example reads that of its host.
        """
        mangled_name = self.mangle_name(name)
        module_scope = self.module.scope
        for scope in self.iter_visible_scopes():
            bindings = scope.bindings
            if scope.mangle_name(name) != mangled_name:
                return None
            if name in bindings.global_names or scope is module_scope:
                break
            if name in bindings.definitions and name not in bindings.nonlocal_names:
                if scope.kind is not ScopeKind.CLASS or not _is_unbound_at(bindings.definitions[name], offset):
                    return scope
                break
        definitions = module_scope.get_definitions(name)
        reads_host = self is module_scope and self.module.host and _is_unbound_at(definitions, offset)
        return module_scope if definitions and mangled_name == name and not reads_host else None

    def mangle_name(self, name: str) -> str:
        """Return the name that the compiler uses for `name` in this scope."""
        return mangle_name(self._class_name, name) if name.startswith("__") else name

    def iter_child_scopes(self) -> Iterator["Scope"]:
        """Yield the scopes of the classes and functions that this scope defines with a statement."""
        for node in self.bindings.nested_definitions:
            yield self.module.get_scope(node, self)


class ModuleSyntax:
    """One parsed module. It depends only on the bytes of `source`."""

    def __init__(
        self,
        source: SourceFile,
        parsed: ParseResult,
        scope_name: QualifiedName = (),
        host: "ModuleSyntax | None" = None,
    ) -> None:
        self.source = source
        self.scope_name = scope_name
        """Empty for a file. For an embedded module, the prefix that distinguishes its symbols from the file's."""
        self.host = host
        """For an example in a docstring, the module whose globals it can read."""
        self.tree = SyntaxTree(source.content, parsed)
        # A scope refers to its module. Without a reference cycle, an evicted tree is freed immediately.
        self._scopes: WeakValueDictionary[tuple[ast.AST, ScopeKind], Scope] = WeakValueDictionary()
        self._bindings: dict[tuple[ast.AST, ScopeKind], ScopeBindings] = {}

    @property
    def scope(self) -> Scope:
        """The global scope."""
        return self._intern_scope(self.tree.root, ScopeKind.MODULE, None)

    def get_bindings(self, node: ast.AST, kind: ScopeKind) -> ScopeBindings:
        """Return the bindings of the scope of that `kind` which `node` opens. They are computed once."""
        if (node, kind) not in self._bindings:
            self._bindings[node, kind] = bind_scope(self.tree, kind, node)
        return self._bindings[node, kind]

    def get_scope(self, node: ast.AST, enclosing_scope: Scope) -> Scope:
        """Return the scope that `node` opens: a class, function, lambda or comprehension in `enclosing_scope`."""
        kind = ScopeKind.CLASS
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            kind = ScopeKind.FUNCTION
        elif isinstance(node, COMPREHENSIONS):
            kind = ScopeKind.COMPREHENSION
        return self._intern_scope(node, kind, self.get_annotation_scope(node, enclosing_scope))

    def get_annotation_scope(self, node: ast.AST, enclosing_scope: Scope) -> Scope:
        """Return the scope of the type parameters of `node`, or `enclosing_scope` if it has none."""
        if not getattr(node, "type_params", None):
            return enclosing_scope
        return self._intern_scope(node, ScopeKind.TYPE_PARAMETERS, enclosing_scope)

    def find_scopes(self, name: QualifiedName) -> list[Scope]:
        """Return the class and function scopes with that `name`: several for overloads and redefinitions."""
        scopes = [self.scope]
        for part in name[len(self.scope_name) :]:
            scopes = [
                self.get_scope(definition.node, scope)
                for scope in scopes
                for definition in scope.bindings.definitions.get(part, ())
                if isinstance(definition.node, (*FUNCTIONS, ast.ClassDef))
            ]
        return scopes

    def iter_scopes_containing(self, text: bytes) -> Iterator[Scope]:
        """Yield the module's scope, and each class and function scope whose source contains `text`."""
        return self._iter_scopes_where(lambda start, end: self.source.content.find(text, start, end) >= 0)

    def _iter_scopes_with_statement(self, *keywords: bytes) -> Iterator[Scope]:
        """Yield the module's scope, and each scope that may contain a statement that starts with one of `keywords`."""
        keyword_ranges = RangeSet(_iter_leading_keywords(self.source.content, keywords))
        return self._iter_scopes_where(keyword_ranges.overlaps)

    def _iter_scopes_where(self, is_selected_range: Callable[[int, int], bool]) -> Iterator[Scope]:
        pending = [self.scope]
        while pending:
            scope = pending.pop()
            yield scope
            for node in reversed(scope.bindings.nested_definitions):
                if is_selected_range(*self.tree.get_range(node)):
                    pending.append(self.get_scope(node, scope))

    def list_imports(self) -> list[tuple[Scope, Import]]:
        """Return every import statement, at any depth, with its scope, in source order."""
        scopes = self._iter_scopes_with_statement(b"import", b"from", b"lazy")
        imports = [(scope, statement) for scope in scopes for statement in scope.bindings.imports]
        return sorted(imports, key=lambda pair: pair[1].start)

    @cached_property
    def inner_definitions(self) -> dict[tuple[ast.AST, ScopeKind, str], list[Definition]]:
        """The definitions under `global` and `nonlocal`, by the node and kind of the scope, and the variable's name."""
        definitions: dict[tuple[ast.AST, ScopeKind, str], list[Definition]] = {}
        for scope in self._iter_scopes_with_statement(b"global"):
            if scope.parent is None:
                continue
            for name in scope.bindings.global_names:
                key = self.tree.root, ScopeKind.MODULE, name
                definitions.setdefault(key, []).extend(scope.bindings.definitions.get(name, ()))
        for scope in self._iter_scopes_with_statement(b"nonlocal"):
            for name in scope.bindings.nonlocal_names:
                if declaring_scope := _find_nonlocal_scope(scope, name):
                    declaring_key = declaring_scope.node, declaring_scope.kind, name
                    definitions.setdefault(declaring_key, []).extend(scope.bindings.definitions.get(name, ()))
        return definitions

    def _intern_scope(self, node: ast.AST, kind: ScopeKind, parent: Scope | None) -> Scope:
        scope = self._scopes.get((node, kind))
        if scope is None:
            scope = self._scopes[node, kind] = Scope(self, kind, node, parent)
        return scope


@cache_per_file
def get_module_syntax(source: SourceFile) -> ModuleSyntax:
    """Return the scopes of the Python file `source`, or raise `PythonSyntaxError`."""
    return ModuleSyntax(source, parse_python_file(source))


def _iter_leading_keywords(content: bytes, keywords: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    """Yield the ranges at which one of `keywords` may start a statement. Some are in strings."""
    for keyword in keywords:
        for match in re.finditer(keyword + rb"\b", content):
            preceding_text = content[max(0, match.start() - _MAX_INDENTATION) : match.start()].rstrip(b" \t\f")
            if not preceding_text or preceding_text.endswith((b"\n", b"\r", b";", b":")):
                yield match.span()


def _is_unbound_at(definitions: list[Definition], offset: int | None) -> bool:
    if offset is None:
        return False
    # An annotation without a value declares a variable, and does not bind it.
    bound_definitions = (
        definition for definition in definitions if definition.value or not isinstance(definition.node, ast.AnnAssign)
    )
    return all(offset < definition.binding_offset for definition in bound_definitions)


def _find_nonlocal_scope(scope: Scope, name: str) -> Scope | None:
    for outer_scope in scope.iter_visible_scopes():
        if name in outer_scope.bindings.definitions and name not in outer_scope.bindings.nonlocal_names:
            return outer_scope
    return None


def find_enclosing_class(scope: Scope) -> Scope | None:
    """Return the innermost class scope that is or contains `scope`."""
    current: Scope | None = scope
    while current and current.kind is not ScopeKind.CLASS:
        current = current.parent
    return current

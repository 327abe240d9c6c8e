"""Find every name that one scope binds. Inner scopes are not entered."""

import ast
import re
from collections.abc import Iterator, Sequence

from codemods.syntax.python.definitions import (
    MEMBER_ALIAS_DECORATOR,
    Definition,
    DefinitionKind,
    Import,
    ImportAlias,
    ScopeBindings,
    ScopeKind,
    Suite,
)
from codemods.syntax.python.nodes import list_parameters
from codemods.syntax.python.parser import normalize_identifier
from codemods.syntax.python.syntax_tree import COMPREHENSIONS, FUNCTIONS, SyntaxTree

_FROM_CLAUSE = re.compile(rb"(?:lazy[\s\\]+)?from[\s\\]*(.*?)[\s\\]*\bimport\b", re.DOTALL)
_AS_KEYWORD = re.compile(rb"(?<=[^\s\\])(?:\s|\\|#[^\r\n]*)++as(?:\s|\\|#[^\r\n]*)++")
_COMMENT_OR_IDENTIFIER = re.compile(rb"#[^\r\n]*|[\w\x80-\xff]+")


def bind_scope(tree: SyntaxTree, kind: ScopeKind, node: ast.AST) -> ScopeBindings:
    """Return the bindings of the scope of that `kind` which `node` opens."""
    binder = _Binder(tree)
    if kind is ScopeKind.TYPE_PARAMETERS:
        binder.bind_type_parameters(node)
    elif isinstance(node, COMPREHENSIONS):
        for generator in node.generators:
            binder.bind_target(generator.target, generator, 0)
    else:
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            binder.bind_parameters(node.args)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Module)):
            binder.bind_block(node.body)
        binder.bind_assignment_expressions(node)
    return binder.bindings


class _Binder:
    def __init__(self, tree: SyntaxTree) -> None:
        self._tree = tree
        self.bindings = ScopeBindings({}, [], set(), set(), [])

    def bind_type_parameters(self, node: ast.AST) -> None:
        """Bind the type parameters of a function, class or `type` statement."""
        for parameter in getattr(node, "type_params", ()):
            self._bind_by_text(parameter.name, parameter, 0)

    def bind_parameters(self, arguments: ast.arguments) -> None:
        """Bind the parameters of a function or lambda."""
        for parameter in list_parameters(arguments):
            start, _ = self._tree.get_range(parameter)
            self._add_definition(
                parameter.arg, Definition(DefinitionKind.PARAMETER, start, 0, parameter, None, parameter.annotation)
            )

    def bind_block(self, body: Sequence[ast.stmt]) -> None:
        """Bind the statements of `body` and of its nested blocks."""
        # An `elif` chain nests as deep as it is long, so the blocks are on a stack.
        pending = [(Suite(body), iter(body))]
        while pending:
            suite, statements = pending[-1]
            statement = next(statements, None)
            if statement is None:
                pending.pop()
            elif isinstance(statement, ast.Expr | ast.Return):
                continue
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                self._bind_import(statement, suite)
            elif isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                self._bind_definition(statement)
            else:
                self._bind_statement(statement)
                pending += [(Suite(block), iter(block)) for block in reversed(list(_iter_blocks(statement)))]

    def bind_assignment_expressions(self, scope_node: ast.AST) -> None:
        """Bind the targets of `:=`, which belong to this scope even inside a comprehension."""
        content = self._tree.content
        start, end = (0, len(content)) if isinstance(scope_node, ast.Module) else self._tree.get_range(scope_node)
        if content.find(b":=", start, end) < 0:
            return
        pending = [(node, False) for node in _list_body(scope_node)]
        while pending:
            node, is_in_comprehension = pending.pop()
            has_complete_range = isinstance(node, ast.stmt) and not isinstance(node, (*FUNCTIONS, ast.ClassDef))
            if has_complete_range and content.find(b":=", *self._tree.get_range(node)) < 0:
                continue
            if isinstance(node, ast.NamedExpr):
                # The value may read the variables of the comprehension, which this scope does not have.
                value = None if is_in_comprehension else node.value
                self.bind_target(node.target, node, self._tree.get_range(node)[1], value)
            is_in_comprehension = is_in_comprehension or isinstance(node, COMPREHENSIONS)
            pending += [(child, is_in_comprehension) for child in _list_children_in_scope(node)]
        for definitions in self.bindings.definitions.values():
            definitions.sort(key=lambda definition: definition.name_start)

    def bind_target(self, target: ast.AST, node: ast.AST, binding_offset: int, value: ast.expr | None = None) -> None:
        """Bind the names in `target`, to which `node` assigns `value` if that is known."""
        if isinstance(target, ast.Name):
            annotation = node.annotation if isinstance(node, ast.AnnAssign) else None
            kind = DefinitionKind.ASSIGNMENT if value or annotation else DefinitionKind.OTHER
            start, _ = self._tree.get_range(target)
            self._add_definition(target.id, Definition(kind, start, binding_offset, node, value, annotation))
        elif isinstance(target, ast.Tuple | ast.List):
            for element in target.elts:
                self.bind_target(element, node, binding_offset)
        elif isinstance(target, ast.Starred):
            self.bind_target(target.value, node, binding_offset)

    def _bind_statement(self, statement: ast.stmt) -> None:
        start, end = self._tree.get_range(statement)
        match statement:
            case ast.Assign(targets=targets) | ast.Delete(targets=targets):
                for target in targets:
                    self.bind_target(target, statement, end, getattr(statement, "value", None))
            case ast.AnnAssign() if statement.simple or statement.value:
                self.bind_target(statement.target, statement, end, statement.value)
            case ast.AugAssign():
                self.bind_target(statement.target, statement, end)
            case ast.For() | ast.AsyncFor():
                self.bind_target(statement.target, statement, self._tree.get_range(statement.iter)[1])
            case ast.Global(names=names):
                self.bindings.global_names.update(names)
            case ast.Nonlocal(names=names):
                self.bindings.nonlocal_names.update(names)
            case _:
                self._bind_clauses(statement, start)

    def _bind_clauses(self, statement: ast.stmt, start: int) -> None:
        """Bind the names of `with` items, `except` clauses, `case` patterns and a `type` statement."""
        for item in getattr(statement, "items", ()):
            self.bind_target(item.optional_vars, statement, self._tree.get_range(item.context_expr)[1])
        for handler in getattr(statement, "handlers", ()):
            if handler.name:
                self._bind_by_text(handler.name, handler, self._tree.get_range(handler.type)[1])
        for case in getattr(statement, "cases", ()):
            for pattern in ast.walk(case.pattern):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    subpattern_ends = [self._tree.get_range(child)[1] for child in ast.iter_child_nodes(pattern)]
                    self._bind_by_text(name, pattern, max(subpattern_ends, default=0))
        if isinstance(alias_name := getattr(statement, "name", None), ast.Name):
            self.bind_target(alias_name, statement, start)

    def _bind_by_text(self, name: str, node: ast.AST, search_start: int) -> None:
        """Bind `name`, which has no node of its own, at its first occurrence in `node` from `search_start`."""
        start, end = self._tree.get_range(node)
        tokens = _COMMENT_OR_IDENTIFIER.finditer(self._tree.content, max(start, search_start), end)
        name_start = next((token.start() for token in tokens if normalize_identifier(token[0]) == name), start)
        self._add_definition(name, Definition(DefinitionKind.OTHER, name_start, name_start, node))

    def _bind_definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        if node.decorator_list and getattr(node.decorator_list[0], "id", None) == MEMBER_ALIAS_DECORATOR:
            return
        kind = DefinitionKind.CLASS if isinstance(node, ast.ClassDef) else DefinitionKind.FUNCTION
        self._add_definition(
            node.name, Definition(kind, self._tree.get_name_start(node), self._tree.get_range(node)[1], node)
        )
        self.bindings.nested_definitions.append(node)

    def _bind_import(self, node: ast.Import | ast.ImportFrom, suite: Suite) -> None:
        content = self._tree.content
        statement = Import(*self._tree.get_range(node), suite, [])
        if isinstance(node, ast.ImportFrom):
            statement.level = node.level
            statement.module = tuple(node.module.split(".")) if node.module else ()
            if from_clause := _FROM_CLAUSE.match(content, statement.start):
                statement.module_range = from_clause.span(1)
        for alias in node.names:
            start, end = self._tree.get_range(alias)
            as_keyword = _AS_KEYWORD.search(content, start, end) if alias.asname else None
            name_end = as_keyword.start() if as_keyword else end
            imported = ImportAlias(tuple(alias.name.split(".")), alias.asname, start, name_end, end)
            statement.names.append(imported)
            if alias.name != "*":
                name_start = as_keyword.end() if as_keyword else start
                definition = Definition(DefinitionKind.IMPORT, name_start, statement.end, node)
                self._add_definition(
                    imported.bound_name, definition._replace(statement=statement, import_alias=imported)
                )
        self.bindings.imports.append(statement)

    def _add_definition(self, name: str, definition: Definition) -> None:
        self.bindings.definitions.setdefault(name, []).append(definition)


def _list_body(node: ast.AST) -> list[ast.AST]:
    body = getattr(node, "body", [])
    return body if isinstance(body, list) else [body]


def _list_children_in_scope(node: ast.AST) -> list[ast.AST]:
    """Return the children of `node` except the body of a definition, whose decorators and defaults run outside it."""
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Lambda)):
        return list(ast.iter_child_nodes(node))
    values = (getattr(node, field) for field in node._fields if field != "body")
    children = (child for value in values for child in (value if isinstance(value, list) else [value]))
    return [child for child in children if isinstance(child, ast.AST)]


def _iter_blocks(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    if body := getattr(statement, "body", None):
        yield body
    for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield clause.body
    for field in ("orelse", "finalbody"):
        if block := getattr(statement, field, None):
            yield block

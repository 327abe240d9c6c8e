"""The statements that complete a definition, and move with it: `Node.ROOT = Node()`, `@show.register`."""

import ast
from collections.abc import Sequence

from codemods.semantic.python.global_references import GlobalReference, find_global_references
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_accesses import find_module_accesses
from codemods.syntax.python.execution import iter_import_time_nodes
from codemods.syntax.python.export_list import is_listed_export
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.statement_ranges import is_function_or_class
from codemods.syntax.python.symbol_table import ModuleSyntax

# Another method, such as `run`, may be the purpose of its module.
_POPULATING_METHODS = frozenset({"add", "append", "extend", "insert", "register", "setdefault", "update"})
_CONTAINER_TYPES = frozenset({"dict", "list", "set", "defaultdict", "deque", "Counter", "OrderedDict"})
_CONTAINER_NODES = (ast.Dict, ast.List, ast.Set, ast.DictComp, ast.ListComp, ast.SetComp)


def find_initializers(
    model: PythonModel, module: ModuleSyntax, name: str, moved_statements: Sequence[ast.stmt]
) -> list[ast.stmt]:
    """Return the statements that populate the global `name` before any code that does not move can read it."""
    definitions = module.scope.get_definitions(name)
    if not definitions or not _creates_object(definitions[-1].node):
        return []
    initializers: list[ast.stmt] = []
    remaining_references: list[GlobalReference] = []
    for reference in find_global_references(model, module, name):
        statement = reference.statement
        if not isinstance(statement, ast.stmt) or statement in moved_statements or statement in initializers:
            continue
        is_initializer = reference.start > definitions[-1].name_start and (
            _populates_variable(statement, name) or _is_private_registration(model, module, statement, name)
        )
        if not is_initializer:
            remaining_references.append(reference)
        elif not _may_run_before(module, remaining_references, statement, [*moved_statements, *initializers]):
            initializers.append(statement)
    return initializers


def _creates_object(definition: ast.AST) -> bool:
    """Return whether no other module has the value of `definition`, as it may have that of `logging.getLogger()`."""
    value = getattr(definition, "value", None)
    if isinstance(value, ast.Call):
        return get_unqualified_name(value.func) in _CONTAINER_TYPES
    return is_function_or_class(definition) or isinstance(value, _CONTAINER_NODES)


def _populates_variable(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Assign(targets=targets):
            return all(find_mutated_variable(target) == name for target in targets)
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            return find_mutated_variable(target) == name
        case ast.Expr(value=ast.Call(func=callee)):
            is_populating = get_unqualified_name(callee) in (*_POPULATING_METHODS, "setattr")
            return is_populating and find_mutated_variable(statement) == name
    return False


def _is_private_registration(model: PythonModel, module: ModuleSyntax, statement: ast.stmt, name: str) -> bool:
    """Return whether `statement` is a function that is only reached through its decorators, all `@name.register`."""
    if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) or not statement.decorator_list:
        return False
    callees = (getattr(decorator, "func", decorator) for decorator in statement.decorator_list)
    return (
        all(ast.unparse(callee) == f"{name}.register" for callee in callees)
        and not is_listed_export(module, statement.name)
        and not find_global_references(model, module, statement.name)
        and not find_module_accesses(model, module.source.path, [statement.name])
    )


def _may_run_before(
    module: ModuleSyntax,
    references: Sequence[GlobalReference],
    statement: ast.stmt,
    moved_statements: Sequence[ast.stmt],
) -> bool:
    """Return whether importing `module` may evaluate one of `references`, which precede `statement`, before it."""
    references = [reference for reference in references if reference.site.is_code and not reference.is_example]
    if not references or any(reference.is_eager for reference in references):
        return bool(references)
    end, _ = module.tree.get_range(statement)
    calls = (node for node in iter_import_time_nodes(module) if isinstance(node, ast.Call))
    offsets = (module.tree.get_range(call)[0] for call in calls)
    return any(
        references[0].start < offset < end and module.tree.find_enclosing_nodes(offset)[1] not in moved_statements
        for offset in offsets
    )


def find_mutated_variable(node: ast.AST) -> str | None:
    """Return the variable whose item or attribute `node` assigns, or whose method it calls for its side effect."""
    receiver: ast.expr | None = None
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        receiver = node.value
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        if isinstance(call.func, ast.Attribute):
            receiver = call.func.value
        elif isinstance(call.func, ast.Name) and call.func.id in ("setattr", "delattr") and call.args:
            receiver = call.args[0]
    while isinstance(receiver, ast.Attribute | ast.Subscript):
        receiver = receiver.value
    return receiver.id if isinstance(receiver, ast.Name) else None

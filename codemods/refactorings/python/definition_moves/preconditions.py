"""The conditions under which code behaves the same in another module."""

import ast
from collections.abc import Sequence

from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.refactorings.python.definition_moves.initializers import find_mutated_variable
from codemods.refactorings.python.definition_moves.model import UnsafeMoveError
from codemods.refactorings.python.definition_moves.moved_code import MovedCode
from codemods.semantic.python.global_references import GlobalReference, find_global_references
from codemods.semantic.python.module_accesses import ModuleAccess
from codemods.semantic.python.name_resolver import NameResolver
from codemods.semantic.python.symbols import SymbolKind
from codemods.syntax.python.definitions import DefinitionKind, ScopeKind
from codemods.syntax.python.execution import is_main_block
from codemods.syntax.python.nodes import list_decorator_names
from codemods.syntax.python.statement_ranges import get_statement_lines, is_function_or_class
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS

_MODULE_DEPENDENT_NAMES = frozenset(
    {"__name__", "__file__", "__package__", "__path__", "__spec__", "__doc__", "globals"}
)
# Registering a virtual subclass only matters to code that has loaded that subclass.
_ABSTRACT_CLASS_MODULES = frozenset({"collections", "numbers", "typing"})
_MODULE_PROTOCOL_NAMES = frozenset({"__getattr__", "__dir__", "__all__", "__path__"})
_CLASS_CREATION_METHODS = frozenset({"__new__", "__init__", "__init_subclass__", "__prepare__"})
_EVALUATING_BUILTINS = frozenset({"eval", "exec"})


def check_moved_code(code: MovedCode) -> None:
    """Raise `UnsafeMoveError` if `code` is not separable from its module."""
    for name in code.names:
        if not _is_single_definition(code, name):
            raise UnsafeMoveError(DefinitionMoveConflict.NOT_SINGLE_DEFINITION, name)
        if name in _MODULE_PROTOCOL_NAMES:
            raise UnsafeMoveError(DefinitionMoveConflict.MODULE_DEPENDENT, name, variable=name)
        _check_moved_variable(code, name)
        _check_class_creation(code, name)
    for variable, references in code.dependencies.items():
        for reference in references:
            _check_dependency(code, variable, reference)


def check_patches(
    code: MovedCode, source_accesses: Sequence[ModuleAccess], target_accesses: Sequence[ModuleAccess]
) -> None:
    """Raise `UnsafeMoveError` if another file replaces a global that one of the two modules would import."""
    kind = DefinitionMoveConflict.PATCHED_GLOBAL
    for access in source_accesses:
        if access.is_write and access.name in code.dependencies:
            name = code.get_moved_name(code.dependencies[access.name][0])
            raise UnsafeMoveError(kind, name, path=access.path, variable=access.name)
    for access in target_accesses:
        if access.is_write and code.list_remaining_references(access.name):
            raise UnsafeMoveError(kind, access.name, path=access.path, variable=access.name)


def check_registered_functions(code: MovedCode, target: ModuleSyntax) -> None:
    """Raise `UnsafeMoveError` if a function that moves with its registry would replace a global of `target`."""
    for statement, name in code.initializers.items():
        if not isinstance(statement, FUNCTIONS):
            continue
        definitions = target.scope.get_definitions(statement.name)
        is_placeholder = statement.name == "_" and all(
            is_function_or_class(definition.node) for definition in definitions
        )
        if (definitions and not is_placeholder) or find_global_references(code.model, target, statement.name):
            kind = DefinitionMoveConflict.TARGET_NAME_COLLISION
            raise UnsafeMoveError(kind, name, variable=statement.name, path=target.source.path)


def check_decorators(code: MovedCode) -> None:
    """Raise `UnsafeMoveError` if a decorator may register `code`, which its old module no longer loads."""
    for statement, name in code.names_by_statement.items():
        for decorator in getattr(statement, "decorator_list", ()):
            callee = decorator.func if isinstance(decorator, ast.Call) else decorator
            is_registry_moved = ast.unparse(callee).rpartition(".")[0] in code.names
            if not is_registry_moved and _may_register(code, callee):
                kind = DefinitionMoveConflict.REGISTERING_DECORATOR
                raise UnsafeMoveError(kind, name, decorator=ast.unparse(callee), path=code.module.source.path)


def _may_register(code: MovedCode, callee: ast.expr) -> bool:
    """Return whether the decorator `callee` is a method of an object, or a function that modifies a global."""
    names, scope = code.model.names, code.module.scope
    values = code.model.evaluate_node(scope, callee) or ()
    if "register" in ast.unparse(callee).lower():
        return not any(value.symbol.name[0] in _ABSTRACT_CLASS_MODULES for value in values)
    if isinstance(callee, ast.Attribute) and isinstance(callee.value, ast.Name):
        symbols = names.resolve_variable(scope, callee.value.id)
        if any(symbol.kind in (SymbolKind.VARIABLE, SymbolKind.FUNCTION) for symbol in symbols):
            return True
    functions = (value.symbol for value in values if value.symbol.kind is SymbolKind.FUNCTION)
    return any(_mutates_global(names, body) for function in functions for body in names.find_scopes(function))


def _mutates_global(names: NameResolver, function_scope: Scope) -> bool:
    for variable in filter(None, map(find_mutated_variable, ast.walk(function_scope.node))):
        binding_scope = function_scope.find_binding_scope(variable)
        if binding_scope and binding_scope.kind is ScopeKind.MODULE:
            symbols = names.resolve_variable(binding_scope, variable)
            if any(symbol.kind is SymbolKind.VARIABLE for symbol in symbols):
                return True
    return False


def _is_single_definition(code: MovedCode, name: str) -> bool:
    module, statements = code.module, code.statements[name]
    definitions = module.scope.bindings.definitions.get(name, [])
    is_top_level = all(
        definition.node in statements and definition.kind is not DefinitionKind.IMPORT for definition in definitions
    )
    initializers = [statement for statement, moved_name in code.initializers.items() if moved_name == name]
    shares_lines = any(_shares_lines(code, statement) for statement in (*statements, *initializers))
    if not (statements and is_top_level) or shares_lines:
        return False
    implementations = [definition for definition in definitions if not _is_declaration(definition.node)]
    bound_names = {
        node.id
        for statement in statements
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        for node in ast.walk(target)
        if isinstance(node, ast.Name)
    }
    return len(implementations) <= 1 and bound_names <= {name}


def _shares_lines(code: MovedCode, statement: ast.stmt) -> bool:
    _, end = code.module.tree.get_range(statement)
    _, lines_end = get_statement_lines(code.module, statement)
    return statement.col_offset > 0 or bool(code.module.source.masked_code[end:lines_end].strip())


def _is_declaration(node: ast.AST) -> bool:
    """Return whether `node` is an overload, or an annotation without a value."""
    if isinstance(node, FUNCTIONS):
        return "overload" in list_decorator_names(node)
    return isinstance(node, ast.AnnAssign) and node.value is None


def _check_moved_variable(code: MovedCode, name: str) -> None:
    remaining_references = code.list_remaining_references(name)
    if remaining_references and code.module.scope.get_inner_definitions(name):
        raise UnsafeMoveError(DefinitionMoveConflict.REBOUND_GLOBAL, name, variable=name)
    for reference in remaining_references:
        _check_mutation(name, name, reference)


def _check_class_creation(code: MovedCode, name: str) -> None:
    """Raise `UnsafeMoveError` if a later statement changes how the bases or the metaclass of `name` create classes."""
    class_names, (_, end) = [name], code.module.tree.get_range(code.statements[name][-1])
    for class_name in class_names:
        for definition in code.module.scope.get_definitions(class_name):
            if isinstance(node := definition.node, ast.ClassDef):
                header = (child for argument in (*node.bases, *node.keywords) for child in ast.walk(argument))
                class_names += sorted({child.id for child in header if isinstance(child, ast.Name)} - {*class_names})
    for class_name in class_names[1:]:
        for reference in code.list_remaining_references(class_name):
            if reference.start > end and reference.get_dotted_name()[-1] in _CLASS_CREATION_METHODS:
                _check_mutation(name, class_name, reference)


def _check_dependency(code: MovedCode, variable: str, reference: GlobalReference) -> None:
    module, name = code.module, code.get_moved_name(reference)
    if reference.is_example:
        return
    parent = reference.site.get_ancestor(1)
    evaluates_globals = variable in _EVALUATING_BUILTINS and isinstance(parent, ast.Call) and len(parent.args) == 1
    if evaluates_globals or variable in _MODULE_DEPENDENT_NAMES:
        raise UnsafeMoveError(DefinitionMoveConflict.MODULE_DEPENDENT, name, variable=variable)
    definitions = module.scope.get_definitions(variable)
    is_deleted = any(
        isinstance(other_reference.statement, ast.Delete)
        for other_reference in code.list_references(variable)
        if other_reference.is_eager
    )
    is_set_by_script = any(
        is_main_block(module.tree.find_enclosing_nodes(definition.name_start)[1]) for definition in definitions
    )
    is_reassigned_later = reference.is_eager and any(
        definition.name_start > reference.start and definition.kind is not DefinitionKind.IMPORT
        for definition in definitions
    )
    if is_deleted or is_set_by_script or is_reassigned_later or module.scope.get_inner_definitions(variable):
        raise UnsafeMoveError(DefinitionMoveConflict.REBOUND_GLOBAL, name, variable=variable)
    if reference.is_eager and any(definition.kind is DefinitionKind.ASSIGNMENT for definition in definitions):
        for remaining_reference in code.list_remaining_references(variable):
            if remaining_reference.start > reference.start:
                _check_mutation(name, variable, remaining_reference)


def _check_mutation(name: str, variable: str, reference: GlobalReference) -> None:
    """Raise `UnsafeMoveError` for the moved `name` if `reference` modifies `variable` while the module is imported."""
    if not reference.is_eager or reference.statement is None or is_main_block(reference.statement):
        return
    for node in reversed(reference.site.nodes):
        decorators = [
            decorator for decorator in getattr(node, "decorator_list", ()) if decorator in reference.site.nodes
        ]
        is_registration = bool(decorators) and isinstance(reference.site.get_ancestor(1), ast.Attribute)
        if is_registration or find_mutated_variable(node) == variable:
            statement = ast.unparse(reference.site.get_statement()).partition("\n")[0]
            raise UnsafeMoveError(DefinitionMoveConflict.LATER_MUTATION, name, variable=variable, statement=statement)

"""The types of variables, parameters, members and the results of functions."""

import ast
from collections.abc import Sequence

from codemods.base.paths import is_internal_test_path
from codemods.base.sets import union_sets
from codemods.semantic.python.classes import find_assigning_class, get_declaring_class
from codemods.semantic.python.flow.annotations import AnnotationReader
from codemods.semantic.python.flow.callers import (
    TRANSPARENT_DECORATORS,
    CallerFinder,
    find_argument,
    find_parametrized_values,
)
from codemods.semantic.python.flow.contents import ContainerContents
from codemods.semantic.python.flow.control_flow import find_reaching_definitions, iter_own_nodes
from codemods.semantic.python.flow.expressions import ExpressionInference
from codemods.semantic.python.flow.fixtures import list_subclass_fixtures
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.flow.solver import Solver
from codemods.semantic.python.flow.types import (
    CLIENT_TYPE,
    CONTEXT_MANAGER,
    DICT,
    LIST,
    NOTHING,
    TUPLE,
    UNKNOWN,
    UNKNOWN_TYPE,
    Type,
    Types,
    assume_types,
    convert_values,
    create_builtin,
    create_container,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.signatures import find_default_value, get_receiver_parameter
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind
from codemods.semantic.python.usage_finder import find_usage
from codemods.semantic.python.usages import SymbolUsage
from codemods.syntax.python.definitions import Definition, DefinitionKind, has_private_component, is_private_name
from codemods.syntax.python.nodes import is_property, list_decorator_names
from codemods.syntax.python.sites import Site, SiteRole, find_sites, get_definition_site
from codemods.syntax.python.symbol_table import Scope, find_enclosing_class
from codemods.syntax.python.syntax_tree import FUNCTIONS

_ACCESSOR_DECORATORS = frozenset({"setter", "deleter"})
_CONTEXT_DECORATORS = frozenset({"contextmanager", "asynccontextmanager"})
_RESULT_PRESERVING_DECORATORS = TRANSPARENT_DECORATORS | _CONTEXT_DECORATORS | {"fixture"}


class ValueFlow:
    """Flow-insensitive across functions. A result contains `UNKNOWN_TYPE` unless it lists every possible object."""

    def __init__(self, model: PythonModel) -> None:
        self.model = model
        self._solver = Solver()
        self._expressions = ExpressionInference(self)
        self._contents = ContainerContents(self)
        self._callers = CallerFinder(model, self.infer_types)
        self._references = model.database.get_model(ReferenceIndex)

    def infer_types(self, scope: Scope, node: ast.expr) -> Types:
        """Return the types of the expression `node` in `scope`."""
        return self._expressions.infer_types(scope, node)

    def infer_variable(self, scope: Scope, node: ast.Name, nodes: Sequence[ast.AST]) -> Types:
        """Return the types of the variable that `node`, the last of `nodes`, reads."""
        offset, _ = scope.module.tree.get_range(node)
        if binding_scope := scope.find_binding_scope(node.id, offset):
            definitions = find_reaching_definitions(binding_scope, node.id, nodes)
            return union_sets(self._infer_definition(binding_scope, node.id, definition) for definition in definitions)
        symbols = self.model.names.resolve_variable(scope, node.id, offset)
        return union_sets(map(self.infer_symbol, symbols)) if symbols else UNKNOWN

    def infer_symbol(self, symbol: Symbol) -> Types:
        """Return the types of the global or class variable, or the definition, that `symbol` identifies."""
        if symbol.kind is not SymbolKind.VARIABLE:
            return frozenset({Type(symbol, ValueKind.OBJECT)})
        definitions = self.model.names.find_definitions(symbol)
        name = symbol.name[-1]
        return union_sets(self._infer_definition(scope, name, definition) for scope, definition in definitions)

    def infer_result(self, function: Symbol) -> Types:
        """Return the types that a call of `function` returns."""

        def compute_types() -> Types:
            return union_sets(map(self._infer_result, self.model.names.find_scopes(function)))

        return self._solver.solve_query(("result", function), compute_types)

    def infer_member(self, class_symbol: Symbol, name: str, *, skip_own: bool = False) -> Types:
        """Return the types of the attribute `name` of an instance of the class or of a subclass."""
        key = "member", class_symbol, name, skip_own
        return self._solver.solve_query(key, lambda: self._infer_member(class_symbol, name, skip_own))

    def infer_delegates(self, proxy: Symbol) -> Types:
        """Return the objects to which the `__getattr__` of the class `proxy` forwards every name."""
        method = self.model.classes.find_member(proxy, "__getattr__")
        scopes = self.model.names.find_scopes(method) if method else []
        if len(scopes) != 1 or self.model.classes.find_member(proxy, "__getattribute__"):
            return UNKNOWN
        returns = (node.value for node in iter_own_nodes(scopes[0].node) if isinstance(node, ast.Return))
        return union_sets(self._infer_delegate(scopes[0], value) for value in returns) or UNKNOWN

    def _infer_delegate(self, scope: Scope, result: ast.expr | None) -> Types:
        match result:
            case ast.Call(func=ast.Name(id="getattr"), args=[delegate, ast.Name(id=name), *_]):
                is_parameter = [definition.kind for definition in scope.get_definitions(name)] == [
                    DefinitionKind.PARAMETER
                ]
                return self.infer_types(scope, delegate) if is_parameter else UNKNOWN
        return UNKNOWN

    def _infer_definition(self, scope: Scope, name: str, definition: Definition) -> Types:
        def compute_types() -> Types:
            if definition.kind is DefinitionKind.PARAMETER:
                return self._infer_parameter(scope, name, definition)
            if definition.kind in (DefinitionKind.ASSIGNMENT, DefinitionKind.OTHER):
                site = get_definition_site(scope.module, name, definition)
                annotation = next(
                    filter(None, (definition.annotation for definition in scope.get_definitions(name))), None
                )
                types = self._infer_stored_value(site)
                return types if UNKNOWN_TYPE not in types else self._apply_annotation(types, scope, annotation)
            symbols = self.model.names.resolve_definitions(scope, name, [definition])
            return union_sets(map(self.infer_symbol, symbols)) if symbols else UNKNOWN

        return self._solver.solve_query((scope.module.source, definition.name_start), compute_types)

    def _infer_stored_value(self, site: Site) -> Types:
        """Return what is assigned to the variable or attribute at `site`."""
        if isinstance(site.node, ast.ExceptHandler) and site.node.type:
            classes = site.node.type.elts if isinstance(site.node.type, ast.Tuple) else [site.node.type]
            return union_sets(map(AnnotationReader(self.model, site.scope).read_types, classes))
        return self._contents.infer_new_container(site) or self.infer_target(site.scope, site.nodes)

    def infer_target(self, scope: Scope, nodes: Sequence[ast.AST]) -> Types:
        """Return what is assigned to the last of the nested `nodes`."""
        target, parent = nodes[-1], nodes[-2]
        match parent:
            case ast.Assign(value=value) | ast.NamedExpr(value=value):
                return self.infer_types(scope, value)
            case ast.AnnAssign(value=value, annotation=annotation):
                is_field = isinstance(scope.node, ast.ClassDef)
                is_annotated = self._is_nominal(scope, annotation)
                types = self._infer_annotated(scope, value, is_annotated=is_annotated) if value else NOTHING
                return self._apply_annotation(types | UNKNOWN if is_field else types, scope, annotation)
            case ast.For(iter=iterable) | ast.AsyncFor(iter=iterable) | ast.comprehension(iter=iterable):
                return self.infer_elements(scope, iterable)
            case ast.withitem(context_expr=manager):
                return union_sets(map(self._enter_context, self.infer_types(scope, manager)))
            case ast.Tuple(elts=targets) | ast.List(elts=targets) if isinstance(target, ast.expr):
                has_star = any(isinstance(element, ast.Starred) for element in targets)
                return self._unpack_item(
                    self.infer_target(scope, nodes[:-1]), None if has_star else targets.index(target)
                )
            case ast.AugAssign(value=value):
                types = self.infer_types(scope, value)
                return types if types <= create_builtin("str") | create_builtin("int") else UNKNOWN
        return NOTHING if isinstance(parent, ast.Delete) else UNKNOWN

    def infer_elements(self, scope: Scope, iterable: ast.expr) -> Types:
        """Return the types that iteration over `iterable` yields."""
        if isinstance(iterable, ast.List | ast.Set):
            return union_sets(self.infer_types(scope, element) for element in iterable.elts)
        return self._expressions.infer_iteration(self.infer_types(scope, iterable))

    def _unpack_item(self, containers: Types, index: int | None) -> Types:
        tuples = frozenset(container for container in containers if container.symbol == TUPLE)
        return self._expressions.select_item(tuples, index) | self._expressions.infer_iteration(containers - tuples)

    def _enter_context(self, manager: Type) -> Types:
        if manager.symbol.kind is SymbolKind.CLASS:
            is_asynchronous = self.model.classes.find_member(manager.symbol, "__enter__") is None
            return self._expressions.call_method(frozenset({manager}), "__aenter__" if is_asynchronous else "__enter__")
        if manager.arguments:
            return manager.arguments[0]
        return frozenset({manager}) if manager.symbol.name[0] in ("builtins", "io", "tempfile") else UNKNOWN

    def _apply_annotation(self, types: Types, scope: Scope, annotation: ast.expr | None) -> Types:
        """Return the annotated classes, and those of `types` that the annotation does not cover."""
        declared = AnnotationReader(self.model, scope).read_types(annotation) if annotation else UNKNOWN
        if UNKNOWN_TYPE in declared:
            return types | (declared - UNKNOWN)
        get_ancestors = self.model.classes.get_ancestors
        declared_symbols = {type_.symbol for type_ in declared}
        declared_bases = {base for symbol in declared_symbols for base in get_ancestors(symbol)}
        informal = frozenset(
            type_
            for type_ in types
            if type_.symbol.kind is SymbolKind.CLASS
            and not type_.is_assumed
            and type_.symbol not in declared_bases
            and declared_symbols.isdisjoint(get_ancestors(type_.symbol))
        )
        if any(map(self.model.classes.is_protocol, declared_symbols)):
            # A module or an object of a library may implement a protocol too.
            informal |= {type_ for type_ in types - {UNKNOWN_TYPE, CLIENT_TYPE} if _is_module_or_external(type_)}
        is_open = UNKNOWN_TYPE in types or any(type_.is_assumed for type_ in types)
        return informal | (assume_types(declared) if is_open else declared)

    def _infer_parameter(self, scope: Scope, name: str, definition: Definition) -> Types:
        function = scope.node
        if not (isinstance(function, FUNCTIONS) and scope.parent):
            return UNKNOWN
        if definition.node is get_receiver_parameter(scope):
            return convert_values(self.model.evaluator.evaluate_parameter(scope, definition))
        if definition.node is function.args.kwarg and (keywords := _find_unpacked_type(definition.annotation)):
            return self._apply_annotation(UNKNOWN, scope.parent, keywords)
        if definition.node in (function.args.vararg, function.args.kwarg):
            elements = self._apply_annotation(UNKNOWN, scope.parent, definition.annotation)
            is_sequence = definition.node is function.args.vararg
            return create_container(LIST, elements) if is_sequence else create_container(DICT, UNKNOWN, elements)
        if values := find_parametrized_values(function, name):
            cases = union_sets(self.infer_types(scope.parent, value) for value in values)
            return self._apply_annotation(cases, scope.parent, definition.annotation) if cases == UNKNOWN else cases
        types = self._infer_fixture(scope, name, definition)
        if types is None and self._is_nominal(scope.parent, definition.annotation):
            types = self._evaluate_arguments(scope, function.args, name)
        elif types is None:
            types = self._infer_arguments(scope, function.args, name)
        return self._apply_annotation(types, scope.parent, definition.annotation)

    def _infer_fixture(self, scope: Scope, name: str, definition: Definition) -> Types | None:
        site = get_definition_site(scope.module, name, definition)
        usage = find_usage(self.model, site)
        symbols = usage.symbols if isinstance(usage, SymbolUsage) else ()
        fixtures = [symbol for symbol in symbols if symbol.kind is SymbolKind.FUNCTION]
        if not fixtures:
            return None
        return union_sets(map(self.infer_result, (*fixtures, *list_subclass_fixtures(self.model, scope, name))))

    def _evaluate_arguments(self, scope: Scope, signature: ast.arguments, name: str) -> Types:
        """Return the arguments of an annotated parameter as far as scopes determine them, which costs little."""
        types = NOTHING
        for call in self._callers.iter_calls_by_name(scope):
            if call is None:
                types |= UNKNOWN
            elif argument := find_argument(call, signature, name):
                types |= convert_values(self.model.evaluate_node(call.scope, argument))
        return types

    def _is_nominal(self, scope: Scope, annotation: ast.expr | None) -> bool:
        declared = AnnotationReader(self.model, scope).read_types(annotation) if annotation else UNKNOWN
        is_structural = any(self.model.classes.is_protocol(type_.symbol) for type_ in declared)
        return UNKNOWN_TYPE not in declared and not is_structural

    def _infer_annotated(self, scope: Scope, node: ast.expr, *, is_annotated: bool) -> Types:
        """Return the types of a value. Under an annotation, only the objects that scopes determine are sought."""
        return convert_values(self.model.evaluate_node(scope, node)) if is_annotated else self.infer_types(scope, node)

    def _infer_arguments(self, scope: Scope, signature: ast.arguments, name: str) -> Types:
        assert scope.parent
        default = find_default_value(scope, name)
        types = self.infer_types(scope.parent, default) if default else NOTHING
        calls = list(self._callers.iter_calls(scope))
        if not calls:
            return types | UNKNOWN
        for call in calls:
            if call is None:
                types |= UNKNOWN
            elif argument := find_argument(call, signature, name):
                types |= self.infer_types(call.scope, argument)
        is_public = not has_private_component(scope.name)
        has_clients = not is_internal_test_path(scope.module.source.path)
        return types | {CLIENT_TYPE} if is_public and has_clients else types

    def _infer_result(self, scope: Scope) -> Types:
        function = scope.node
        decorator_names = set(list_decorator_names(function))
        if not (isinstance(function, FUNCTIONS) and scope.parent) or decorator_names & _ACCESSOR_DECORATORS:
            return NOTHING
        nodes = list(iter_own_nodes(function))
        yields = [node for node in nodes if isinstance(node, ast.Yield | ast.YieldFrom)]
        if yields:
            types = create_container(LIST, union_sets(self._infer_yield(scope, node) for node in yields))
        else:
            returns = (node.value for node in nodes if isinstance(node, ast.Return) and node.value)
            is_annotated = self._is_nominal(scope.parent, function.returns)
            types = union_sets(self._infer_annotated(scope, value, is_annotated=is_annotated) for value in returns)
        if any(name not in _RESULT_PRESERVING_DECORATORS and "property" not in name for name in decorator_names):
            types |= UNKNOWN
        types = self._apply_annotation(types, scope.parent, function.returns)
        if yields and "fixture" in decorator_names:
            return self._expressions.infer_iteration(types)
        if decorator_names & _CONTEXT_DECORATORS:
            return create_container(CONTEXT_MANAGER, self._expressions.infer_iteration(types))
        return types

    def _infer_yield(self, scope: Scope, node: ast.Yield | ast.YieldFrom) -> Types:
        if node.value is None:
            return NOTHING
        return (
            self.infer_types(scope, node.value)
            if isinstance(node, ast.Yield)
            else self.infer_elements(scope, node.value)
        )

    def _infer_member(self, class_symbol: Symbol, name: str, skip_own: bool) -> Types:
        classes = self.model.classes
        ancestors = classes.get_ancestors(class_symbol)[1 if skip_own else 0 :]
        members = list(filter(None, (classes.find_own_member(ancestor, name) for ancestor in ancestors)))
        if members and members[0].kind is not SymbolKind.VARIABLE:
            members = members[:1]
            if skip_own:
                return self._infer_declaration(members[0])
        sites = self._references.find_code_sites(name)
        is_method = bool(members) and members[0].kind is SymbolKind.FUNCTION
        types = NOTHING if is_method or sites is not None else UNKNOWN
        if sites is None:
            modules = filter(None, map(self.model.names.get_module, sorted({member.path for member in members})))
            sites = [site for module in modules for site in find_sites(module, name)]
        members += self._list_overrides(class_symbol, sites)
        types |= union_sets(map(self._infer_declaration, members)) if members else UNKNOWN
        stores = [site for site in sites if self._may_store_in(site, class_symbol)]
        types |= union_sets(map(self._infer_stored_value, stores))
        return self._apply_member_annotation(types, members, stores)

    def _list_overrides(self, class_symbol: Symbol, sites: Sequence[Site]) -> list[Symbol]:
        classes = self.model.classes
        class_scopes = (
            site.scope if isinstance(site.scope.node, ast.ClassDef) else find_assigning_class(site) for site in sites
        )
        declaring_classes = dict.fromkeys(get_scope_symbol(scope) for scope in class_scopes if scope)
        descendants = (
            declaring_class
            for declaring_class in declaring_classes
            if class_symbol in classes.get_ancestors(declaring_class)[1:]
        )
        return list(
            filter(None, (classes.find_own_member(declaring_class, sites[0].name) for declaring_class in descendants))
        )

    def _infer_declaration(self, member: Symbol) -> Types:
        scopes = self.model.names.find_scopes(member) if member.kind is SymbolKind.FUNCTION else []
        if any(is_property(scope.node) for scope in scopes):
            return self.infer_result(member)
        types = self.infer_symbol(member)
        if any("Enum" in base.name[-1] for base in self.model.classes.get_ancestors(get_declaring_class(member))[1:]):
            return frozenset({Type(get_declaring_class(member))}) if member.kind is SymbolKind.VARIABLE else types
        return types | UNKNOWN if any(map(self._is_descriptor, types)) else types

    def _is_descriptor(self, type_: Type) -> bool:
        if type_.symbol.kind is SymbolKind.CLASS:
            return self.model.classes.find_member(type_.symbol, "__get__") is not None
        is_from_dependency = type_.symbol.name[0] != "builtins" and not type_.is_assumed
        return type_.symbol.kind is SymbolKind.EXTERNAL and is_from_dependency and not type_.arguments

    def _may_store_in(self, site: Site, class_symbol: Symbol) -> bool:
        node = site.node
        if not (
            site.role is SiteRole.ATTRIBUTE and isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        ):
            return False
        get_providers = self.model.classes.get_member_providers
        # Mangling gives a private attribute another name in each class.
        mangling_scope = find_enclosing_class(site.scope) if is_private_name(node.attr) else None
        if mangling_scope and all(base.name[-1] != mangling_scope.name[-1] for base in get_providers(class_symbol)):
            return False
        related_classes = self.model.database.get_model(SubclassIndex).find_related_classes(class_symbol)
        return any(
            receiver == UNKNOWN_TYPE
            or receiver.symbol in related_classes
            or class_symbol in get_providers(receiver.symbol)
            for receiver in self.infer_types(site.scope, node.value)
        )

    def _apply_member_annotation(self, types: Types, members: Sequence[Symbol], stores: Sequence[Site]) -> Types:
        annotations = [
            (scope, definition.annotation)
            for member in members
            for scope, definition in self.model.names.find_definitions(member)
            if definition.annotation
        ]
        statements = ((site.scope, site.get_ancestor(1)) for site in stores)
        annotations += [(scope, node.annotation) for scope, node in statements if isinstance(node, ast.AnnAssign)]
        return union_sets(self._apply_annotation(types, *annotation) for annotation in annotations) or types


def _find_unpacked_type(annotation: ast.expr | None) -> ast.expr | None:
    """Return `T` if `annotation` is `Unpack[T]`."""
    match annotation:
        case ast.Subscript(value=ast.Name(id="Unpack") | ast.Attribute(attr="Unpack"), slice=argument):
            return argument
    return None


def _is_module_or_external(type_: Type) -> bool:
    is_none = type_.symbol == Symbol.create_builtin("NoneType")
    return type_.symbol.kind in (SymbolKind.MODULE, SymbolKind.EXTERNAL) and not is_none

"""C++ name lookup: local scopes, classes and their bases, namespaces, using-declarations and using-directives."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.encoding import encode
from codemods.base.name_parts import is_prefix
from codemods.semantic.cpp.scopes import LocalScope
from codemods.semantic.cpp.symbols import (
    GLOBAL_NAMESPACE,
    UNCERTAIN,
    Bindings,
    Declaration,
    Position,
    Resolution,
    Type,
    TypeKind,
)
from codemods.semantic.cpp.syntax_trees import DefinitionTree, get_position
from codemods.syntax.cpp.declarations import (
    USING_DIRECTIVE_NAME,
    VALUE_KINDS,
    DeclarationKind,
    get_point_of_declaration,
    mentions_template_parameter,
)
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_MAX_INHERITANCE_DEPTH = 24
MAX_USING_DEPTH = 8
_END_OF_FILE = 1 << 62
_DELAYED_SCOPE_KINDS = (DeclarationKind.ALIAS, DeclarationKind.VARIABLE, DeclarationKind.ENUMERATOR)


class Query(NamedTuple):
    name: str
    position: Position
    types_only: bool = False
    """Whether only namespaces and types are considered, as before `::`."""
    skips_locals: bool = False
    assumes_all_headers: bool = False
    """Whether a declaration counts even if the file does not include its header."""
    excluded_name: QualifiedName = ()
    """A symbol that is treated as undeclared."""
    required_name: QualifiedName = ()
    """The only symbol that is considered, if there is one. No other declaration of `name` hides it."""


class _Nomination(NamedTuple):
    directive: Declaration
    target: Type


class NameLookup:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    def create_query(self, name: str, node: Node, offset: int, *, types_only: bool = False) -> Query:
        """Return the query for `name` at `offset` in `node`. A macro's body may use what is declared after it."""
        position = get_position(node, offset)
        if isinstance(node.enclosing_block.tree, DefinitionTree):
            position = position._replace(offset=_END_OF_FILE)
        return Query(name, position, types_only)

    def resolve_component(
        self, component: Node, bindings: Bindings = (), *, types_only: bool = False, name: str = ""
    ) -> Resolution:
        """Return what `component`, a part of a name in any position, refers to, or would if it were `name`."""
        return self._resolve_component(component, name or component.text, bindings, types_only)

    def find_symbol_from(self, component: Node, symbol_name: QualifiedName) -> Resolution:
        """Return how a lookup at `component` would find the symbol `symbol_name` if no namesake hid it."""
        return self._resolve_component(component, symbol_name[-1], (), False, symbol_name)

    def _resolve_component(
        self, component: Node, text: str, bindings: Bindings, types_only: bool, required_name: QualifiedName = ()
    ) -> Resolution:
        name = component.parent
        assert name and name.parent
        index = name.children.index(component)
        types_only = types_only or index < len(name.children) - 1 or _requires_type(name, component)
        query = self.create_query(text, component, component.start, types_only=types_only)
        if required_name:
            query = query._replace(required_name=required_name)
        if index:
            previous = name.children[index - 1]
            qualifier = self._model.type_resolver.resolve_component(previous, bindings)
            is_enumeration = any(node.kind is NodeKind.ENUM for node in qualifier.definitions)
            if previous.text == text and qualifier.kind is not TypeKind.NAMESPACE and not is_enumeration:
                # `A::A` is a constructor, even if `A` is an alias.
                return self.resolve_component(previous, bindings)._replace(is_injected=True)
            return self.lookup_qualified(qualifier, query)
        if name.text:
            return self.lookup_qualified(GLOBAL_NAMESPACE, query)
        return self._resolve_first_component(component, name, query, bindings)

    def _resolve_first_component(self, component: Node, name: Node, query: Query, bindings: Bindings) -> Resolution:
        parent, types = name.parent, self._model.types
        assert parent
        if parent.kind is NodeKind.DESIGNATED:
            return self.lookup_member(types.infer_designated_type(parent, name), query)
        if parent.kind is NodeKind.MEMBER_INITIALIZER:
            query = query._replace(skips_locals=True)
        if parent.kind is not NodeKind.MEMBER or parent.children[0] is name:
            return self.lookup_unqualified(query, component, component.start)
        if not query.types_only:
            return self.lookup_member(types.infer_receiver_type(parent, bindings), query)
        # In `p->~A()` and `p->A::f()`, both the enclosing scopes and the receiver's class are searched.
        resolution = self.lookup_unqualified(query, component, component.start)
        return resolution if resolution.declarations else self.lookup_member(types.infer_receiver_type(parent), query)

    def lookup_unqualified(self, query: Query, node: Node, offset: int) -> Resolution:
        """Return the declarations in the innermost scope around `node` that has any. Included ones take precedence."""
        first_resolution = None
        searched_names: list[QualifiedName] = []
        is_uncertain = False
        for resolution in self._iter_enclosing_resolutions(query, node, offset):
            if resolution is UNCERTAIN:
                return resolution
            is_uncertain |= resolution.is_uncertain
            searched_names += resolution.candidate_names
            if not resolution.declarations:
                continue
            if query.assumes_all_headers:
                return resolution
            if resolution.owner is None or resolution.owner.kind is not TypeKind.NAMESPACE:
                return (
                    first_resolution if first_resolution and self._is_included(first_resolution, query) else resolution
                )
            if first_resolution is None:
                first_resolution = resolution
            elif self._is_included(first_resolution, query):
                break
            elif self._is_included(resolution, query):
                return self._select_included(resolution, query)
        if first_resolution:
            return self._select_included(first_resolution, query)
        return Resolution(candidate_names=tuple(searched_names), is_uncertain=is_uncertain)

    def _iter_enclosing_resolutions(self, query: Query, node: Node, offset: int) -> Iterator[Resolution]:
        nominations: list[_Nomination] = []
        dependent_resolutions = []
        for depth, scope in enumerate(self._model.scopes.iter_scopes(node, offset)):
            if isinstance(scope, LocalScope):
                if _is_macro_parameter(scope.owner, query.name):
                    yield UNCERTAIN
                resolution = self._lookup_local(scope, query, nominations)
            elif scope.kind is TypeKind.NAMESPACE:
                nominations += self._add_transitive_nominations(self._list_nominations(scope.name, query), query)
                resolution = self._lookup_nominated(scope, query, nominations)
            else:
                resolution = self._lookup_in_enclosing_class(scope, query)
                if self._is_from_dependent_base(resolution, scope, query):
                    dependent_resolutions.append(resolution._replace(depth=depth, candidate_names=()))
                    continue
            if resolution:
                yield resolution._replace(
                    depth=depth, candidate_names=() if resolution.declarations else resolution.candidate_names
                )
        # The standard does not search a dependent base, but MSVC does if nothing else declares the name.
        yield from dependent_resolutions

    def _lookup_in_enclosing_class(self, scope: Type, query: Query) -> Resolution:
        resolution = self.lookup_qualified(scope, query)._replace(candidate_names=((*scope.name, query.name),))
        if scope.kind is not TypeKind.CLASS:
            return resolution._replace(is_uncertain=True)
        is_field = any(declaration.kind is DeclarationKind.VARIABLE for declaration in resolution.declarations)
        # In C, only `.` and `->` find a field.
        return Resolution() if is_field and self._model.scopes.dialects.is_only_c(query.position.path) else resolution

    def _is_from_dependent_base(self, resolution: Resolution, scope: Type, query: Query) -> bool:
        """Return whether `scope` inherits `resolution` only from bases that depend on its template parameters."""
        is_inherited = resolution.declarations and resolution.owner and resolution.owner.name != scope.name
        if not is_inherited or len(scope.definitions) != 1:
            return False
        class_node = scope.definitions[0]
        base_list = class_node.find_child(NodeKind.BASES)
        bases = base_list.children if base_list else ()
        independent_bases = [base for base in bases if not mentions_template_parameter(base)]
        if len(independent_bases) == len(bases):
            return False
        base_types = map(self._model.type_resolver.resolve_type, independent_bases)
        return not any(self.lookup_qualified(base_type, query).declarations for base_type in base_types)

    def _lookup_local(self, scope: LocalScope, query: Query, nominations: list[_Nomination]) -> Resolution | None:
        if not query.skips_locals and (
            declarations := self._select_declarations(self._list_locals(scope, query.name), query)
        ):
            return Resolution(declarations)
        for directive in self._list_local_directives(scope):
            target = self._resolve_directive(directive)
            if target.kind is not TypeKind.CLASS:
                nominations += self._add_transitive_nominations([_Nomination(directive, target)], query)
            elif (resolution := self.lookup_qualified(target, query)).declarations:
                return resolution
        return None

    def _list_local_directives(self, scope: LocalScope) -> list[Declaration]:
        if not isinstance(scope.owner, BlockNode):
            return []
        expanded = self._model.declarations.expanded_directives.get(None, ())
        path, start = get_position(scope.owner)
        own_expanded = [
            directive
            for directive in expanded
            if directive.position.path == path and start < directive.position.offset < scope.offset
        ]
        return [*self._list_locals(scope, USING_DIRECTIVE_NAME), *(own_expanded if scope.owner.parent else ())]

    def _list_locals(self, scope: LocalScope, name: str) -> list[Declaration]:
        local_declarations = self._model.declarations.find_locals(scope.owner, name)
        return [local.declaration for local in local_declarations if local.is_visible_at(scope.offset)]

    def _lookup_nominated(self, namespace: Type, query: Query, nominations: list[_Nomination]) -> Resolution:
        """A nominated name appears in the innermost namespace that contains both it and the directive."""
        declarations = self._find_in_namespace(namespace.name, query)
        candidate_names = [(*namespace.name, query.name)]
        for nomination in list(nominations):
            target = nomination.target
            if target.kind is TypeKind.CLASS or is_prefix(namespace.name, target.name):
                nominations.remove(nomination)
                resolution = self._lookup_through_directive(nomination, query)
                if resolution.declarations:
                    declarations = [*declarations, *resolution.declarations]
                if nomination.directive.position.path == query.position.path:
                    candidate_names += resolution.candidate_names
        return Resolution(declarations, tuple(candidate_names), owner=namespace)

    def _lookup_through_directive(self, nomination: _Nomination, query: Query) -> Resolution:
        """Return the declarations directly in the nominated scope, if the file includes the directive."""
        target = nomination.target
        if target.kind is TypeKind.UNKNOWN:
            return Resolution()
        if target.kind is TypeKind.NAMESPACE:
            spellings = tuple((*name, query.name) for name in (*target.candidate_names, target.name))
            resolution = Resolution(self._find_in_namespace(target.name, query), spellings)
        else:
            resolution = self.lookup_qualified(target, query)
        is_active = not resolution.declarations or self.is_included(nomination.directive, query.position.path)
        return resolution if is_active else Resolution()

    def _add_transitive_nominations(
        self, nominations: list[_Nomination], query: Query, *, stops_at_declaration: bool = False
    ) -> list[_Nomination]:
        """Return `nominations` and those in the namespaces that they nominate, recursively."""
        closure, pending = list(nominations), list(nominations)
        visited_names = set()
        while pending:
            directive, target = pending.pop()
            if target.kind is not TypeKind.NAMESPACE or target.name in visited_names:
                continue
            inner_nominations = self._list_nominations(target.name, query)
            if inner_nominations and not self.is_included(directive, query.position.path):
                continue
            visited_names.add(target.name)
            if not (stops_at_declaration and self._find_in_namespace(target.name, query)):
                closure += inner_nominations
                pending += inner_nominations
        return closure

    def _list_nominations(self, namespace: QualifiedName, query: Query) -> list[_Nomination]:
        directive_query = Query(USING_DIRECTIVE_NAME, query.position, types_only=True)
        expanded = self._model.declarations.expanded_directives.get(namespace, ())
        directives = [
            *self._find_in_namespace(namespace, directive_query),
            *(directive for directive in expanded if self.is_included(directive, query.position.path)),
        ]
        return [_Nomination(directive, self._resolve_directive(directive)) for directive in directives]

    def _resolve_directive(self, directive: Declaration) -> Type:
        analyses = directive.node.enclosing_block.tree.analyses
        if (directive.node, Type) not in analyses:
            analyses[directive.node, Type] = Type(TypeKind.UNKNOWN)  # The directive does not apply to its own name.
            name = directive.node.children[0]
            analyses[directive.node, Type] = self._model.type_resolver.resolve_component(name.children[-1])
        target: Type = analyses[directive.node, Type]
        return target

    def _find_in_namespace(self, namespace: QualifiedName, query: Query) -> Sequence[Declaration]:
        """Return the declarations directly in `namespace` that precede the query in its file, or are in headers."""
        path, offset = query.position
        table = self._model.index.get_visible_table(query.name, path, types_only=query.types_only)
        shared_declarations = table.shared_by_scope.get(namespace, ())
        if query.excluded_name == (*namespace, query.name):
            return ()
        if query.required_name:
            shared_declarations = self._select_declarations(shared_declarations, query)
        if shared_declarations and shared_declarations[0].kind is DeclarationKind.NAMESPACE:
            return shared_declarations
        file_declarations = self._model.index.list_own_declarations(query.name, path, types_only=query.types_only)
        if not file_declarations:
            return shared_declarations
        own_declarations = [
            declaration
            for declaration in self._select_declarations(file_declarations, query)
            if namespace in (declaration.scope, declaration.outer_scope) and _is_declared_before(declaration, offset)
        ]
        return own_declarations + [
            declaration for declaration in shared_declarations if declaration.position.path != path
        ]

    def _select_declarations(self, declarations: Sequence[Declaration], query: Query) -> list[Declaration]:
        if query.required_name:
            declarations = [
                declaration for declaration in declarations if self.denotes_symbol(declaration, query.required_name)
            ]
        return [
            declaration for declaration in declarations if not (query.types_only and declaration.kind in VALUE_KINDS)
        ]

    def lookup_qualified(self, scope: Type, query: Query) -> Resolution:
        """Return the declarations that `scope::name` denotes."""
        spellings = tuple((*name, query.name) for name in scope.candidate_names)
        if scope.kind is TypeKind.UNKNOWN:
            return Resolution(is_uncertain=True)
        if scope.kind is TypeKind.CLASS:
            resolution = self._lookup_in_class(scope, query, 0)
        elif scope.kind is TypeKind.NAMESPACE:
            resolution = self._lookup_in_namespace(scope, query)
        else:
            resolution = Resolution(owner=scope)
        if not resolution.declarations:
            spellings += ((*scope.name, query.name), *resolution.candidate_names)
        return resolution._replace(candidate_names=spellings)

    def _lookup_in_namespace(self, namespace: Type, query: Query) -> Resolution:
        declarations = self._find_in_namespace(namespace.name, query)
        if not declarations:
            nominations = self._list_nominations(namespace.name, query)
            nominations = self._add_transitive_nominations(nominations, query, stops_at_declaration=True)
            resolutions = [self._lookup_through_directive(nomination, query) for nomination in nominations]
            declarations = [declaration for resolution in resolutions for declaration in resolution.declarations]
        return Resolution(declarations, owner=namespace)

    def lookup_member(self, receiver: Type, query: Query) -> Resolution:
        """Return the member that `.name` denotes on an object of the type `receiver`."""
        resolution = self.lookup_qualified(receiver, query)
        if resolution.declarations:
            return resolution
        # Valid code finds the member, so it is a dependency's, or else the type is not fully known.
        return resolution._replace(is_uncertain=not self._model.hierarchy.has_external_members(receiver))

    def _lookup_in_class(self, class_type: Type, query: Query, depth: int) -> Resolution:
        model = self._model
        members = [
            member for node in class_type.definitions for member in model.declarations.find_members(node, query.name)
        ]
        if (members := self._select_declarations(members, query)) and query.excluded_name != (
            *class_type.name,
            query.name,
        ):
            return Resolution(members, owner=class_type)
        if injected := model.hierarchy.find_injected_declarations(class_type, query.name):
            return Resolution(injected, owner=class_type, is_injected=True)
        if depth >= _MAX_INHERITANCE_DEPTH:
            return Resolution()
        resolutions = []
        is_uncertain = False
        for base in model.hierarchy.list_bases(class_type):
            is_uncertain |= base.kind is TypeKind.UNKNOWN
            if base.kind is TypeKind.CLASS:
                resolutions.append(self._lookup_in_class(base, query, depth + 1))
        if inherited_members := [member for resolution in resolutions for member in resolution.declarations]:
            first_resolution = next(resolution for resolution in resolutions if resolution.declarations)
            return first_resolution._replace(declarations=inherited_members)
        return Resolution(is_uncertain=is_uncertain or any(resolution.is_uncertain for resolution in resolutions))

    def is_included(self, declaration: Declaration, path: str) -> bool:
        """Return whether `declaration` is in the file at `path`, or in one that it includes."""
        declaring_path = declaration.position.path
        return declaring_path == path or declaring_path in self._model.includes.get_transitive_includes(path)

    def _is_included(self, resolution: Resolution, query: Query) -> bool:
        return any(self.is_included(declaration, query.position.path) for declaration in resolution.declarations)

    def _select_included(self, resolution: Resolution, query: Query) -> Resolution:
        """Return `resolution` without the symbols that are declared only in headers that the file does not include."""
        declarations = resolution.declarations
        if declarations[0].kind is DeclarationKind.NAMESPACE and declarations[0].scope == declarations[-1].scope:
            return resolution
        if (
            len(
                {
                    (declaration.scope, declaration.kind is DeclarationKind.USING_DECLARATION)
                    for declaration in declarations
                }
            )
            == 1
        ):
            return resolution
        included = [declaration for declaration in declarations if self.is_included(declaration, query.position.path)]
        return resolution._replace(declarations=included or declarations)

    def denotes_symbol(self, declaration: Declaration, name: QualifiedName) -> bool:
        """Return whether `declaration` declares the symbol `name`, or is a using-declaration of it."""
        targets = declaration, *self.follow_using_declarations([declaration])
        return any(target.qualified_name == name for target in targets)

    def follow_using_declarations(self, declarations: Sequence[Declaration], depth: int = 0) -> list[Declaration]:
        """Return `declarations` with each using-declaration replaced by what it introduces."""
        targets = []
        for declaration in declarations:
            if declaration.kind is not DeclarationKind.USING_DECLARATION:
                targets.append(declaration)
            elif depth < MAX_USING_DEPTH:
                introduced = self.resolve_component(declaration.node).declarations
                targets += self.follow_using_declarations(
                    [target for target in introduced if target != declaration], depth + 1
                )
        return targets


def _is_declared_before(declaration: Declaration, offset: int) -> bool:
    if declaration.position.offset >= offset:
        return declaration.position.offset == offset
    has_delayed_scope = declaration.kind in _DELAYED_SCOPE_KINDS and declaration.node.enclosing_block.tree.is_file
    return not has_delayed_scope or get_point_of_declaration(declaration.node) <= offset


def _requires_type(name: Node, component: Node) -> bool:
    parent_kinds = (NodeKind.CLASS, NodeKind.ENUM, NodeKind.BASES, NodeKind.USING_DIRECTIVE, NodeKind.NAMESPACE_ALIAS)
    return name.parent_kind in (*parent_kinds, NodeKind.POINTER) or component.kind is NodeKind.DESTRUCTOR_NAME


def _is_macro_parameter(owner: Node, name: str) -> bool:
    if not (isinstance(owner, BlockNode) and owner.is_root and isinstance(owner.tree, DefinitionTree)):
        return False
    return "##" in name or encode(name) in owner.tree.macro.parameters

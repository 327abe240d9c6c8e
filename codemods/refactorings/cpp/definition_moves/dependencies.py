"""The edits that keep each name in a moved statement bound to its symbol."""

from collections.abc import Iterator

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.base.name_parts import is_prefix
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.cpp.definition_moves.friends import (
    format_forward_declaration,
    is_elaborated_type,
    is_friend_function,
    is_friend_name,
    list_prior_declarations,
)
from codemods.refactorings.cpp.definition_moves.spelling import count_common_components, is_declared_before, spell_name
from codemods.refactorings.cpp.definition_moves.statements import MovedStatement, find_move
from codemods.refactorings.cpp.namespace_contents import UNQUALIFIED_IDENTIFIER
from codemods.refactorings.cpp.rename_map import CppRenameMap
from codemods.semantic.cpp.symbols import Declaration, Resolution, TypeKind
from codemods.semantic.cpp.usages import Usage, UsageKind, find_usages, list_associated_scopes
from codemods.syntax.cpp.declarations import USING_DIRECTIVE_NAME, DeclarationKind, find_body, get_declaring_node
from codemods.syntax.cpp.file_kinds import is_header, is_translation_unit
from codemods.syntax.cpp.keywords import KEYWORDS
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName, format_qualified_name

_NAMESPACE_KINDS = (DeclarationKind.NAMESPACE, DeclarationKind.NAMESPACE_ALIAS)


class Dependencies:
    """Collects what the statements of one new block need. `common_block` encloses them before and after the move."""

    def __init__(self, common_block: BlockNode, renames: CppRenameMap) -> None:
        self._common_block = common_block
        self._source = common_block.tree.source
        self._renames = renames
        self._model = renames.model
        self.edits: list[TextEdit] = []
        self.using_declarations: dict[bytes, None] = {}
        """For the names that cannot be qualified where they are written."""
        self.forward_declarations: dict[bytes, None] = {}
        """The classes of the old namespace that the statements were the first to declare."""
        self.conflict: Conflict | None = None

    def add_statement(self, statement: MovedStatement) -> None:
        """Record the edits, the declarations and the conflict that `statement` requires."""
        node, macro_names = statement.node, set()
        matches = list(UNQUALIFIED_IDENTIFIER.finditer(self._source.masked_code, node.start, node.end))
        if self._depends_on_includer():
            self._model.index.index_names({decode(match[0]) for match in matches} - KEYWORDS)
        for match in matches:
            word, offset = decode(match[0]), match.start()
            directive = self._common_block.tree.find_directive(offset)
            if self._model.macros.is_macro(word):
                macro_names.add(word)
            elif word == "operator" and not directive:
                self._add_operator(statement, offset)
            elif word not in KEYWORDS and not directive:
                self._add_identifier(statement, word, offset)
        for word in sorted(self._iter_macro_words(macro_names)):
            self._add_using_declaration(statement, word)
        self._copy_using_directives(statement)

    def _depends_on_includer(self) -> bool:
        """Return whether the file may use names that only the headers of its includer declare."""
        path = self._source.path
        is_header_with_includes = is_header(path) and self._model.includes.get_direct_includes(path)
        return not (is_translation_unit(path) or is_header_with_includes)

    def _add_operator(self, statement: MovedStatement, offset: int) -> None:
        component = self._model.trees.find_node(self._source, offset)
        is_friend = component.kind is NodeKind.OPERATOR_NAME and is_friend_function(component)
        if is_friend and component.parent and len(component.parent.children) == 1:
            self._add_friend_function(statement, component)

    def _add_identifier(self, statement: MovedStatement, word: str, offset: int) -> None:
        written_node = self._model.trees.find_node(self._source, offset)
        usages = find_usages(self._model, self._source, offset, word)
        for usage in usages:
            if usage.kind is UsageKind.UNPARSED:
                self._add_using_declaration(statement, word)
            elif usage.has_qualifier or usage.is_member_access or usage.node.parent is statement.name:
                continue
            elif usage.node is written_node and not usage.is_qualifier and is_friend_function(usage.node):
                self._add_friend_function(statement, usage.node)
            elif usage.kind is UsageKind.REFERENCE and usage.node.kind is NodeKind.IDENTIFIER:
                self._add_reference(statement, usage, written_node)

    def _add_friend_function(self, statement: MovedStatement, component: Node) -> None:
        assert component.parent
        if find_body(get_declaring_node(component)) or find_move(component.parent, self._renames):
            return
        name = (*statement.rename.old[:-1], component.text)
        if component.kind is NodeKind.IDENTIFIER and list_prior_declarations(name, component, self._renames):
            self._insert_qualifier(component, self._spell_name(name, component, statement))
        else:
            self.conflict = create_conflict(CppConflict.SEPARATED_FRIEND, name=format_qualified_name(name))

    def _add_reference(self, statement: MovedStatement, usage: Usage, written_node: Node) -> None:
        node, name = usage.node, self._find_dependency(statement, usage.resolution)
        if is_elaborated_type(node) and self._introduces_class(statement, usage):
            name = (*statement.rename.old[:-1], node.text)
            self.forward_declarations[format_forward_declaration(node, self._renames.map_name(name)[-1])] = None
        spelling = self._spell_name(name, written_node, statement) if name else ()
        if len(spelling) < 2:
            return
        if _is_split_overload_set(usage.resolution):
            self._add_using_directives(statement, usage.resolution)
        elif self._is_rewritten_by_macro(written_node) or self._depends_on_argument_lookup(usage, name):
            self._add_using_declaration(statement, node.text)
        else:
            self._insert_qualifier(written_node, spelling)

    def _add_using_directives(self, statement: MovedStatement, resolution: Resolution) -> None:
        word = resolution.declarations[0].name
        scopes = self._model.index.get_table(word).by_scope
        # The overloads become visible in an outer namespace, where a nearer declaration would hide them.
        if not statement.changes_block or any(scope and is_prefix(scope, statement.namespace) for scope in scopes):
            self.conflict = create_conflict(CppConflict.MOVE_CHANGES_LOOKUP, name=word)
        for declaration in resolution.declarations:
            if declaration.scope:
                target = format_qualified_name(self._renames.map_name(declaration.scope))
                self.using_declarations[encode(f"using namespace ::{target};")] = None

    def _introduces_class(self, statement: MovedStatement, usage: Usage) -> bool:
        """Return whether the elaborated type is the first declaration of a class that stays in the old namespace."""
        name = (*statement.rename.old[:-1], usage.node.text)
        if self._renames.find_enclosing_move(name) or not self._model.index.find_declarations(name):
            return False
        is_other_symbol = any(declaration.qualified_name != name for declaration in usage.resolution.declarations)
        return not is_other_symbol and not list_prior_declarations(name, usage.node, self._renames)

    def _find_dependency(self, statement: MovedStatement, resolution: Resolution) -> QualifiedName:
        """Return the member of a namespace that `resolution` has, or () if the move cannot affect its lookup."""
        if not resolution.declarations or resolution.owner is None or resolution.owner.kind is not TypeKind.NAMESPACE:
            return ()
        declaration = self._select_declaration(statement, resolution)
        scope = declaration.scope if declaration.outer_scope is None else declaration.outer_scope
        name = (*(scope or ()), declaration.name)
        rename = self._renames.by_old_name.get(declaration.qualified_name)
        if rename and rename.rule.new and (rename.moves_definition or not rename.is_in_place):
            return ()  # Its own rule qualifies the reference.
        is_nominated = not (
            is_prefix(name[:-1], statement.rename.old[:-1]) or is_prefix(name[:-1], statement.namespace)
        )
        if (
            is_nominated
            and declaration in self._lookup_word(declaration.name, self._common_block, statement).declarations
        ):
            return ()
        return name

    def _select_declaration(self, statement: MovedStatement, resolution: Resolution) -> Declaration:
        """Return the first declaration, or its target if it is a using-declaration and the new namespace has that."""
        targets = self._model.lookup.follow_using_declarations(resolution.declarations)
        is_one_symbol = len({target.qualified_name for target in targets}) == 1
        is_enclosing = is_one_symbol and is_prefix(targets[0].qualified_name[:-1], statement.namespace)
        is_unaffected = is_enclosing and not self._renames.is_renamed(targets[0])
        return targets[0] if is_unaffected else resolution.declarations[0]

    def _lookup_word(self, word: str, node: Node, statement: MovedStatement) -> Resolution:
        lookup, offset = self._model.lookup, statement.node.start
        return lookup.lookup_unqualified(lookup.create_query(word, node, offset), node, offset)

    def _spell_name(self, old_name: QualifiedName, node: Node, statement: MovedStatement) -> QualifiedName:
        name, context = self._renames.map_name(old_name), statement.get_context(node.start)
        omitted_count = count_common_components(name[:-1], context)
        if name[:-1] != context and is_friend_name(node):
            # A friend declaration with an unqualified name does not search the outer namespaces.
            omitted_count = min(omitted_count, len(name) - 2)
        return spell_name(name, omitted_count, node, context, self._renames)

    def _insert_qualifier(self, node: Node, spelling: QualifiedName) -> None:
        edit = TextEdit(node.start, node.start, encode(format_qualified_name((*spelling[:-1], ""))))
        if edit not in self.edits[-1:]:
            self.edits.append(edit)

    def _is_rewritten_by_macro(self, node: Node) -> bool:
        """Return whether `node` is a whole argument of a macro that may paste or qualify it."""
        name = node.parent
        arguments = name.parent if name and node.kind is NodeKind.IDENTIFIER else None
        if arguments is None:
            return True
        call = arguments.parent if arguments.kind is NodeKind.ARGUMENTS else None
        callee = call.children[0] if call else None
        if callee is None or callee.kind is not NodeKind.NAME:
            return False
        return self._model.macros.may_qualify_argument(callee.children[0].text)

    def _depends_on_argument_lookup(self, usage: Usage, name: QualifiedName) -> bool:
        """Return whether a qualifier could exclude an overload that the arguments of the call find."""
        if usage.call is None or usage.resolution.declarations[0].kind is not DeclarationKind.FUNCTION:
            return False
        other_scopes = {
            declaration.scope
            for declaration in self._model.index.list_declarations(name[-1])
            if declaration.kind is DeclarationKind.FUNCTION
            and not declaration.is_member
            and declaration.scope != name[:-1]
        }
        if not other_scopes:
            return False
        scopes, is_complete = list_associated_scopes(self._model, usage.call)
        return not is_complete or not other_scopes.isdisjoint(scopes)

    def _iter_macro_words(self, macro_names: set[str]) -> Iterator[str]:
        """Yield the unqualified identifiers in the bodies of `macro_names`, and of the macros that they call."""
        pending, visited = list(macro_names), set(macro_names)
        while pending:
            for macro in self._model.macros.list_definitions(pending.pop()):
                tokens = set(UNQUALIFIED_IDENTIFIER.findall(macro.body)).difference(macro.parameters)
                words = set(map(decode, tokens)) - KEYWORDS - visited
                visited |= words
                pending += words
                yield from words

    def _add_using_declaration(self, statement: MovedStatement, word: str) -> None:
        # At the end of the statement, a qualified name has entered the old namespace.
        node = self._common_block.tree.find_node(statement.name.end) if not statement.changes_block else statement.node
        resolution = self._lookup_word(word, node, statement)
        name = self._find_dependency(statement, resolution)
        if not name or len(self._spell_name(name, node, statement)) == 1:
            return
        new_name = self._renames.map_name(name)
        if not statement.changes_block or self._model.index.find_declarations((*statement.namespace, new_name[-1])):
            self.conflict = create_conflict(CppConflict.MOVE_CHANGES_LOOKUP, name=word)
        self.using_declarations[_format_using_declaration(resolution.declarations[0], new_name)] = None

    def _copy_using_directives(self, statement: MovedStatement) -> None:
        """Repeat the directives of exited namespaces that nominate a dependency, whose names are unknown."""
        path, namespace = self._source.path, statement.rename.old[:-1]
        table = self._model.index.get_visible_table(USING_DIRECTIVE_NAME, path, types_only=True)
        own_directives = self._model.index.list_own_declarations(USING_DIRECTIVE_NAME, path, types_only=True)
        for length in range(count_common_components(namespace, statement.namespace) + 1, len(namespace) + 1):
            for directive in (*own_directives, *table.shared_by_scope.get(namespace[:length], ())):
                if directive.scope == namespace[:length] and is_declared_before(
                    directive, statement.node, self._renames
                ):
                    self._copy_using_directive(statement, directive.node.children[0])

    def _copy_using_directive(self, statement: MovedStatement, name: Node) -> None:
        target = format_qualified_name(tuple(component.text for component in name.children))
        is_declared = self._model.type_resolver.resolve_component(name.children[-1]).kind is TypeKind.NAMESPACE
        if is_declared and name.children[0].text != "std":
            return
        if not statement.changes_block:
            self.conflict = create_conflict(CppConflict.MOVE_CHANGES_LOOKUP, name=target)
        self.using_declarations[encode(f"using namespace {name.text}{target};")] = None


def _is_split_overload_set(resolution: Resolution) -> bool:
    """Return whether the functions of `resolution` are in several namespaces, so that no qualifier finds them all."""
    functions = [declaration for declaration in resolution.declarations if declaration.kind is DeclarationKind.FUNCTION]
    return len({(function.scope, _is_in_unnamed_namespace(function.node)) for function in functions}) > 1


def _is_in_unnamed_namespace(node: Node) -> bool:
    heads = (ancestor for ancestor in node.iter_ancestors() if ancestor.kind is NodeKind.NAMESPACE)
    return any(not head.text and head.find_child(NodeKind.NAME) is None for head in heads)


def _format_using_declaration(declaration: Declaration, name: QualifiedName) -> bytes:
    target = format_qualified_name(("", *name))
    return encode(f"namespace {name[-1]} = {target};" if declaration.kind in _NAMESPACE_KINDS else f"using {target};")

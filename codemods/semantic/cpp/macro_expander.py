"""What an identifier in a macro's argument or body becomes. Only the calls that concern a query are expanded."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.cpp.friend_tests import FRIEND_TEST_MACRO, find_fixture_arguments
from codemods.semantic.cpp.preprocessor import Preprocessor
from codemods.semantic.cpp.syntax_trees import DefinitionTree, ExpansionTree, find_including_directive, get_position
from codemods.syntax.cpp.blocks import Block
from codemods.syntax.cpp.declarations import COMPONENT_KINDS, classify_declaration, find_body, iter_identifier_offsets
from codemods.syntax.cpp.lexer import TOKEN_START
from codemods.syntax.cpp.macros import CopiedRange, Macro, parse_macro_arguments, substitute_arguments
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_OPENS_NAMED_SCOPE = re.compile(rb"\b(?:namespace|class|struct|enum)\b[^;{]*+\{")
_LEADING_USING_DIRECTIVE = re.compile(rb"[\s\\]*+(using)\s+namespace\b")
_WORD = re.compile(rb"\w*")
_MAX_EXPANSION_DEPTH = 16
_MAX_COPY_COUNT = 64
_STATEMENT_KINDS = (NodeKind.MACRO_STATEMENT, NodeKind.EXPRESSION_STATEMENT)


class MacroExpander:
    def __init__(self, model: "CppModel") -> None:
        self._model = model
        self._calling_paths: dict[bytes, list[str]] = {}
        self._calls: dict[bytes, list[Node]] = {}

    def expand_call(self, call: Node) -> list[ExpansionTree]:
        """Return the expansion of `call`, a CALL or a NAME, with each definition. It is empty if that is no macro."""
        if not self._model.macros.is_macro(_get_first_name(call)):
            return []
        analyses = call.enclosing_block.tree.analyses
        if (call, ExpansionTree) not in analyses:
            definitions = self._find_definitions(call)
            is_expandable = _is_expandable(call, definitions)
            analyses[call, ExpansionTree] = (
                [self._expand_definition(macro, call) for macro in definitions] if is_expandable else []
            )
        expansions: list[ExpansionTree] = analyses[call, ExpansionTree]
        return expansions

    def _find_definitions(self, call: Node) -> list[Macro]:
        """Return the macros that `call` invokes. Its callee may be another macro that expands to their name."""
        find_definitions = partial(
            self._model.macros.find_definitions, position=get_position(call), directive=find_including_directive(call)
        )
        if call.kind is not NodeKind.CALL:
            return [macro for macro in find_definitions(_get_first_name(call)) if not macro.is_function_like]
        callee = call.children[0]
        definitions = [macro for macro in find_definitions(_get_callee_name(call)) if macro.is_function_like]
        if definitions:
            return definitions
        callee_text = call.enclosing_block.tree.code[callee.start : callee.end]
        name = Preprocessor(find_definitions).expand_text(callee_text).strip(b" \t\r\n\\")
        return [macro for macro in find_definitions(decode(name)) if macro.is_function_like]

    def _expand_definition(self, macro: Macro, call: Node) -> ExpansionTree:
        block = call.enclosing_block
        argument_ranges = parse_macro_arguments(block.tree.code, call.children[-1].start) if macro.parameters else []
        substitution = substitute_arguments(macro, block.tree.code, argument_ranges, _read_member_prefix(call))
        is_statement = call.parent_kind in _STATEMENT_KINDS or call.parent is block
        body = find_body(call.parent) if call.parent and call.parent.kind is NodeKind.MACRO_STATEMENT else None
        if body and not body.block.opening_effect:
            substitution = substitution._replace(code=substitution.code + b" {}")
        if block.grammar is not NodeKind.ENUM_BODY and substitution.code.rstrip().endswith(b","):
            # An item of an initializer list, with its separator.
            substitution = substitution._replace(code=substitution.code.rstrip()[:-1])
        brace_macros = self._model.macros.select_brace_macros(block.tree.source, substitution.code)
        brace_macros.pop(macro.name, None)
        grammar = block.grammar if is_statement else NodeKind.COMPOUND
        return ExpansionTree(macro, call, substitution, grammar, brace_macros)

    def find_expanded_block(self, fragment: BlockNode) -> BlockNode | None:
        """Return the block that `fragment`, which follows a macro, is in that macro's expansion."""
        statement, level = fragment.parent, 0
        # A macro that opens several blocks gives nested fragments with one start.
        while isinstance(statement, BlockNode) and statement.start == fragment.start:
            statement, level = statement.parent, level + 1
        if statement is None or statement.kind is not NodeKind.MACRO_STATEMENT:
            return None
        for expansion in self.expand_call(statement.children[0]):
            if not fragment.block.opening_effect:
                placeholder = expansion.root.block.items[-1:]
                blocks = [item for item in placeholder if isinstance(item, Block) and item.end == len(expansion.code)]
            else:
                blocks = [*expansion.unclosed_blocks[level : level + 1]]
            if block_node := next(filter(None, map(expansion.find_block_node, blocks)), None):
                return block_node
        return None

    def expand_arguments(self, node: Node, offset: int) -> list[Node]:
        """Return the nodes that the identifier at `offset` in `node` becomes where it is a macro's argument.

        That is `node` itself if no macro affects its meaning, and nothing if it is only pasted or stringified.
        """
        call = self._find_affecting_call(node, offset)
        if call is None:
            return [node]
        word = _read_word(node, offset)
        if self._is_in_macro_callee(call):
            return []  # The argument only selects the macro, as in `SELECT(__VA_ARGS__, F2, F1)(__VA_ARGS__)`.
        arguments = call.children[-1].children
        if _get_callee_name(call) == FRIEND_TEST_MACRO and arguments[0].start == offset:
            test_name = _read_word(arguments[-1], arguments[-1].start)
            fixtures = find_fixture_arguments(self._model, word, test_name)
            return [copy for fixture in fixtures for copy in self.expand_arguments(fixture, fixture.start)]
        nodes: list[Node] = []
        is_consumed = False
        for expansion in self.expand_call(call):
            # The operand of `_Pragma` is stringified, and then compiled.
            is_consumed |= expansion.substitution.uses_argument_at(offset) and b"_Pragma" not in expansion.macro.body
            for copy, copy_offset in _iter_copies(expansion, expansion.substitution.argument_ranges, offset, word):
                is_misparsed = copy.kind is NodeKind.ERROR and not _follows_operator(expansion.code, copy_offset)
                nodes += [node] if is_misparsed else self.expand_arguments(copy, copy_offset)
                if len(nodes) >= _MAX_COPY_COUNT:
                    return nodes
        # An argument that a macro drops, as a disabled assertion does, is still written as code.
        return nodes if nodes or is_consumed else [node]

    def _is_in_macro_callee(self, node: Node) -> bool:
        while not isinstance(node, BlockNode) and (parent := node.parent):
            if parent.kind is NodeKind.CALL and parent.children[0] is node and self.expand_call(parent):
                return True
            node = parent
        return False

    def _find_affecting_call(self, node: Node, offset: int) -> Node | None:
        """Return the outermost macro call that may put a token before the identifier, or a scope around it."""
        affecting_call, child = None, node
        tree = node.enclosing_block.tree
        while child is not tree.root and (parent := child.parent):
            call = child.find_receiving_call()
            if call and self._may_affect(call, child, node, offset) and self.expand_call(call):
                affecting_call = call
            child = parent
        return affecting_call

    def _may_affect(self, call: Node, argument: Node, node: Node, offset: int) -> bool:
        """Return whether `call` may change the meaning of the identifier at `offset` in `node`, part of `argument`."""
        macros, macro_name = self._model.macros, _get_first_name(call)
        if not macros.is_macro(macro_name):
            return False
        is_qualifier = node.kind is NodeKind.IDENTIFIER and node.enclosing_block.tree.code.startswith(b"::", node.end)
        is_at_boundary = node.kind is NodeKind.ERROR or _is_at_boundary(argument, offset)
        if is_at_boundary and (not is_qualifier or macros.may_qualify_argument(macro_name)):
            return True
        words = {_read_word(node, offset), _read_receiver_name(node)}
        return self._opens_named_scope(call) or not words.isdisjoint(macros.get_declared_words(macro_name))

    def _opens_named_scope(self, call: Node) -> bool:
        definitions = self._model.macros.list_definitions(_get_callee_name(call))
        return any(_OPENS_NAMED_SCOPE.search(macro.body) for macro in definitions)

    def expand_body(self, tree: DefinitionTree, offset: int, word: bytes) -> list[Node]:
        """Return the nodes that `word`, at `offset` in a macro's body, becomes in all calls of that macro."""
        return [
            node
            for call in self._find_calls(tree.macro.name)
            for node in self.expand_body_at_call(call, tree.macro, offset, word)
        ]

    def expand_body_at_call(self, call: Node, macro: Macro, offset: int, word: bytes) -> Iterator[Node]:
        """Yield the nodes that `word`, at `offset` in the body of `macro`, becomes in `call`."""
        for expansion in self.expand_call(call):
            if (expansion.macro.path, expansion.macro.start) == (macro.path, macro.start):
                for copy, copy_offset in _iter_copies(expansion, expansion.substitution.body_ranges, offset, word):
                    # No scope has a parameter that a macro declares, so its uses cannot be resolved.
                    is_parameter = _is_in_parameter_list(call) and classify_declaration(copy) is not None
                    yield from [call] if is_parameter else self.expand_arguments(copy, copy_offset)

    def is_argument_of_misparsed_call(self, component: Node) -> bool:
        """Return whether `component` is an argument of a macro that was parsed as a declarator or an initializer."""
        name = component.parent
        if name is None or len(name.children) > 1:
            return False
        argument = name.parent.parent if name.parent and name.parent.kind is NodeKind.SPECIFIERS else name
        item_list = argument.parent if argument else None
        if item_list is None or item_list.kind not in (NodeKind.ARGUMENTS, NodeKind.PARAMETERS):
            return False
        parent = item_list.parent
        callee = parent.find_child(NodeKind.NAME) if parent else None
        if parent is None or callee is None or not self._model.macros.is_macro(macro_name := _get_first_name(callee)):
            return False
        if parent.kind is NodeKind.MEMBER_INITIALIZER:
            return True
        # In `NAME(a)(int b)`, only the first list has the arguments of the macro.
        is_first_list = not parent.enclosing_block.tree.code[callee.end : item_list.start].strip(b" \t\r\n\\")
        is_declarator_argument = parent.kind is NodeKind.DECLARATOR and is_first_list
        return is_declarator_argument and self._model.macros.may_qualify_argument(macro_name)

    def is_argument_of_unknown_macro(self, component: Node) -> bool:
        """Return whether `component` is an argument, after the first, of a dependency's macro outside function bodies.

        Such a macro may put the name in any scope, as `SERIALIZE(Point, x, y)` does.
        """
        name = component.parent
        call = name.find_receiving_call() if name and len(name.children) == 1 else None
        if call is None or call.parent_kind not in _STATEMENT_KINDS:
            return False
        is_declaration = call.enclosing_block.grammar is not NodeKind.COMPOUND
        is_first = call.children[-1].children[0] is name
        return is_declaration and not is_first and not self._model.macros.is_macro(_get_first_name(call))

    @cached_property
    def using_directives(self) -> list[Node]:
        """The using-directive in each expansion of a macro whose body starts with one."""
        nodes: list[Node] = []
        for macro in self._model.macros.find_mentioning_macros(["using"]):
            if directive := _LEADING_USING_DIRECTIVE.match(macro.body):
                for call in self._find_calls(macro.name):
                    nodes += self.expand_body_at_call(call, macro, macro.start + directive.start(1), b"using")
        return [node for node in nodes if node.kind is NodeKind.USING_DIRECTIVE]

    def is_mentioned_at_calls(self, macro: Macro, word: bytes) -> bool:
        """Return whether `word` occurs in a file that calls `macro`, other than once in its definition."""
        self.index_calls([decode(macro.name)])
        texts = map(self._model.project.read_text, self._calling_paths[macro.name])
        return sum(text.count(word) for text in texts) > macro.body.count(word)

    def _find_calls(self, name: bytes) -> list[Node]:
        """Return the calls of the macro `name` in files, and in the expansions of the macros that call it."""
        if name not in self._calls:
            self._calls[name] = []  # Terminates a recursive macro.
            self.index_calls([decode(name)])
            sources = filter(None, map(self._model.project.get_file, self._calling_paths[name]))
            self._calls[name] = [call for source in sources for call in self._iter_calls(source, name)]
        return self._calls[name]

    def _iter_calls(self, source: SourceFile, name: bytes) -> Iterator[Node]:
        for offset in iter_identifier_offsets(source.masked_code, name, 0, len(source.content)):
            node = self._model.trees.find_node(source, offset)
            if node.kind not in COMPONENT_KINDS:
                continue
            tree = node.enclosing_block.tree
            if isinstance(tree, DefinitionTree):
                yield from filter(None, map(find_macro_call, self.expand_body(tree, offset, name)))
            else:
                yield from filter(None, map(find_macro_call, self.expand_arguments(node, offset)))

    def index_calls(self, names: Iterable[str]) -> None:
        """Find, in one search, the files that mention the macros `names` or a macro that calls one of them."""
        all_names = self._model.macros.add_calling_macros(set(map(encode, names)) - self._calling_paths.keys())
        new_names = sorted(all_names - self._calling_paths.keys())
        paths = self._model.project.list_paths_by_language(Language.CPP)
        patterns = [create_literal_pattern(name, first_match_only=True) for name in new_names]
        path_lists = self._model.fact_search.list_paths_by_pattern(patterns, paths)
        self._calling_paths.update(zip(new_names, path_lists, strict=True))


def find_macro_call(component: Node) -> Node | None:
    """Return the CALL whose callee is `component`, or else its NAME: what `expand_call` takes."""
    name = component.parent
    if name is None or name.kind is not NodeKind.NAME:
        return None
    call = name.parent
    return call if call and call.kind is NodeKind.CALL and call.children[0] is name else name


def find_scope_end(call: Node) -> int:
    """Return the end of a nested scope of the expansion of `call`. A loop header extends to the next statement."""
    statement, block = call.parent, call.enclosing_block
    if statement is None or statement.kind is not NodeKind.MACRO_STATEMENT:
        return call.end
    token = TOKEN_START.search(block.tree.code, call.end)
    if find_body(statement) or token is None or token[0] in b";}":
        return statement.end
    successor = block.tree.find_node(token.start())
    while successor is not block and successor.parent and successor.parent is not block:
        successor = successor.parent
    return successor.end


def _get_callee_name(call: Node) -> str:
    callee = call.children[0]
    return _get_first_name(callee) if callee.kind is NodeKind.NAME else ""


def _get_first_name(node: Node) -> str:
    """Return the unqualified name `f` of `f`, `f(a)` or `f(a)(b)`. It is empty for any other `node`."""
    while node.kind is NodeKind.CALL:
        node = node.children[0]
    return node.children[0].text if node.kind is NodeKind.NAME and len(node.children) == 1 else ""


def _is_at_boundary(argument: Node, offset: int) -> bool:
    """Return whether `offset` starts `argument` or an item of a parenthesized list, or is in its declarator."""
    if argument.kind is NodeKind.PARAMETER:
        return offset in (argument.start, argument.children[-1].start) or argument.children[-1].start < offset
    code = argument.enclosing_block.tree.code
    if code.startswith(b"(", argument.start) and code.endswith(b")", 0, argument.end):
        item_ranges = parse_macro_arguments(code, argument.start)
        return any(not code[start:offset].strip() for start, end in item_ranges if start <= offset < end)
    return argument.start == offset


def _is_in_parameter_list(call: Node) -> bool:
    specifiers = call.parent.parent if call.parent and call.parent.kind is NodeKind.ATTRIBUTE else call.parent
    return specifiers is not None and specifiers.parent_kind is NodeKind.PARAMETER


def _read_member_prefix(call: Node) -> bytes:
    """Return the receiver and the operator of `object.MACRO`, or empty bytes if `call` is not a member name."""
    access = call.parent
    if access is None or access.kind is not NodeKind.MEMBER or access.children[0] is call:
        return b""
    return call.enclosing_block.tree.code[access.start : call.start]


def _read_receiver_name(component: Node) -> bytes:
    """Return the first word of the member access that `component` is in, or empty bytes if there is none."""
    access = component.parent.parent if component.parent else None
    return _read_word(access, access.start) if access and access.kind is NodeKind.MEMBER else b""


def _is_expandable(call: Node, definitions: list[Macro]) -> bool:
    """Return False inside the macro's own expansion, and below the depth limit."""
    tree, depth = call.enclosing_block.tree, 0
    while isinstance(tree, ExpansionTree):
        if tree.macro in definitions and not tree.is_from_argument(call.start):
            return False
        call, depth = tree.call, depth + 1
        tree = call.enclosing_block.tree
    return depth < _MAX_EXPANSION_DEPTH


def _read_word(node: Node, offset: int) -> bytes:
    word = _WORD.match(node.enclosing_block.tree.code, offset)
    assert word
    return word[0]


def _iter_copies(
    expansion: ExpansionTree, ranges: list[CopiedRange], offset: int, word: bytes
) -> Iterator[tuple[Node, int]]:
    """Yield the node and the offset of each copy of `word` that is not pasted to another token."""
    for start, source_start, source_end in ranges:
        copy_offset = start + offset - source_start
        is_copied = source_start <= offset < source_end
        if is_copied and copy_offset in iter_identifier_offsets(
            expansion.code, word, copy_offset, copy_offset + len(word)
        ):
            yield expansion.find_node(copy_offset), copy_offset


def _follows_operator(code: bytes, offset: int) -> bool:
    return code[:offset].rstrip().endswith((b".", b"->", b"::"))

"""A site is one occurrence of an identifier in a Python module, with its syntactic role and its scope."""

import ast
import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import LexicalContext
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.definitions import Definition, Import
from codemods.syntax.python.node_index import find_innermost_statement
from codemods.syntax.python.parser import normalize_identifier
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope
from codemods.syntax.python.syntax_tree import COMPREHENSIONS, FUNCTIONS
from codemods.syntax.source_file import SourceFile, cache_per_file


class SiteRole(Enum):
    VARIABLE = auto()
    """A read or write of a variable, also in `global`, `nonlocal`, `except ... as` and a capture pattern."""
    DEFINITION = auto()
    """The name of a `def` or `class`."""
    PARAMETER = auto()
    ATTRIBUTE = auto()
    KEYWORD_ARGUMENT = auto()
    """In a call, or among the bases of a class."""
    PATTERN_KEYWORD = auto()
    """The attribute in `case Point(x=0)`."""
    IMPORT = auto()
    """Any name in an import statement."""
    STRING = auto()
    COMMENT = auto()
    UNKNOWN = auto()


class Site(NamedTuple):
    name: str
    start: int
    end: int
    role: SiteRole
    nodes: Sequence[ast.AST]
    """The nodes that contain the site, from the module to the innermost."""
    scope: Scope
    """Where a variable at this site is looked up or bound. For a parameter, the function's own scope."""

    @property
    def module(self) -> ModuleSyntax:
        """The module to which the offsets refer."""
        return self.scope.module

    @property
    def node(self) -> ast.AST:
        """The innermost node."""
        return self.nodes[-1]

    @property
    def is_code(self) -> bool:
        """Whether the site is outside strings and comments."""
        return self.role not in (SiteRole.STRING, SiteRole.COMMENT)

    @property
    def is_whole_string(self) -> bool:
        """Whether the site is a string literal whose whole value is the name."""
        return self.role is SiteRole.STRING and isinstance(self.node, ast.Constant) and self.node.value == self.name

    @property
    def is_docstring(self) -> bool:
        """Whether the site is in a string that is a statement of its own."""
        return self.role is SiteRole.STRING and isinstance(self.get_ancestor(1), ast.Expr)

    @property
    def is_variable_read(self) -> bool:
        """Whether the site is an expression that loads a variable."""
        return isinstance(self.node, ast.Name) and isinstance(self.node.ctx, ast.Load)

    def get_statement(self) -> ast.AST:
        """Return the innermost statement that contains the site, or the module if there is none."""
        return find_innermost_statement(self.nodes)

    def get_import(self) -> Import:
        """Return the statement of a site whose role is `IMPORT`."""
        statements = self.scope.bindings.imports
        return next(statement for statement in statements if statement.start <= self.start < statement.end)

    def find_call(self) -> ast.Call | None:
        """Return the call whose callee is `node`."""
        parent = self.get_ancestor(1)
        return parent if isinstance(parent, ast.Call) and parent.func is self.node else None

    def get_ancestor(self, depth: int) -> ast.AST | None:
        """Return the parent of `node` for a `depth` of 1, its grandparent for 2, and so on."""
        return self.nodes[-1 - depth] if depth < len(self.nodes) else None


_NON_ASCII_IDENTIFIER = re.compile(rb"(?<!\w)\w*+[\x80-\xff][\w\x80-\xff]*")
_STRINGLESS_NODES = (ast.alias, ast.ImportFrom, ast.arg, ast.keyword, ast.ClassDef, *FUNCTIONS)
"""Their text outside their children is code or a comment."""
_ROLE_BY_NODE_TYPE: dict[type, SiteRole] = {
    ast.Attribute: SiteRole.ATTRIBUTE,
    ast.arg: SiteRole.PARAMETER,
    ast.keyword: SiteRole.KEYWORD_ARGUMENT,
    ast.MatchClass: SiteRole.PATTERN_KEYWORD,
    **dict.fromkeys((ast.alias, ast.ImportFrom), SiteRole.IMPORT),
    **dict.fromkeys((ast.Name, ast.Global, ast.Nonlocal, ast.ExceptHandler), SiteRole.VARIABLE),
    **dict.fromkeys((ast.MatchAs, ast.MatchStar, ast.MatchMapping), SiteRole.VARIABLE),
}


def find_sites(module: ModuleSyntax, name: str) -> list[Site]:
    """Return every site of the identifier `name` in `module`, in order: in code, strings and comments."""
    source = module.source
    ranges = {*find_whole_identifiers(source, name), *_find_unnormalized_identifiers(source).get(name, ())}
    if not ranges:
        return []
    sites = (get_site(module, start, end) for start, end in sorted(ranges))
    return [site for site in sites if not _is_keyword_or_prefix(site)]


def find_sites_in_node(module: ModuleSyntax, node: ast.AST, name: str) -> list[Site]:
    """Return the sites of `name` in `node`. The decorators of a definition are not part of it."""
    ranges = find_whole_identifiers(module.source, name, *module.tree.get_range(node))
    return [get_site(module, start, end) for start, end in ranges]


def get_site(module: ModuleSyntax, start: int, end: int) -> Site:
    """Return the site of the identifier at `start:end`."""
    nodes = module.tree.find_enclosing_nodes(start)
    role = _find_role(module, nodes, start)
    text = module.source.content[start:end]
    name = decode(text) if role in (SiteRole.STRING, SiteRole.COMMENT) else normalize_identifier(text)
    return Site(name, start, end, role, nodes, _find_scope(module, nodes))


def get_definition_site(module: ModuleSyntax, name: str, definition: Definition) -> Site:
    """Return the site at which `definition` binds `name`."""
    return get_site(module, definition.name_start, definition.name_start + len(encode(name)))


@cache_per_file
def _find_unnormalized_identifiers(source: SourceFile) -> dict[str, list[tuple[int, int]]]:
    """Return the ranges of the identifiers in code that NFKC normalization changes, by their normal form."""
    ranges: dict[str, list[tuple[int, int]]] = {}
    if source.content.isascii() or unicodedata.is_normalized("NFKC", decode(source.content)):
        return ranges
    for match in _NON_ASCII_IDENTIFIER.finditer(source.masked_code):
        ranges.setdefault(normalize_identifier(match[0]), []).append(match.span())
    return ranges


def _is_keyword_or_prefix(site: Site) -> bool:
    """Return whether `site` is a soft keyword such as `match`, or the prefix of a string."""
    is_statement_start = isinstance(site.node, ast.stmt) and site.module.tree.get_range(site.node)[0] == site.start
    return site.is_code and (is_statement_start or isinstance(site.node, ast.Match | ast.Constant | ast.JoinedStr))


def _find_role(module: ModuleSyntax, nodes: Sequence[ast.AST], start: int) -> SiteRole:
    node = nodes[-1]
    # A name or a single-line attribute has no room for a comment, so most files need no lexing.
    if isinstance(node, ast.Name | ast.Attribute) and node.lineno == node.end_lineno:
        return _ROLE_BY_NODE_TYPE[type(node)]
    is_code = isinstance(node, _STRINGLESS_NODES) and not _may_be_in_comment(module.source, start)
    context = LexicalContext.CODE if is_code else module.source.get_lexical_context(start)
    if context is not LexicalContext.CODE:
        return SiteRole.COMMENT if context is LexicalContext.COMMENTS else SiteRole.STRING
    if len(nodes) > 1 and node in getattr(nodes[-2], "type_params", ()):
        return SiteRole.VARIABLE
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        return SiteRole.DEFINITION
    return _ROLE_BY_NODE_TYPE.get(type(node), SiteRole.UNKNOWN)


def _may_be_in_comment(source: SourceFile, offset: int) -> bool:
    return source.content.find(b"#", source.get_line_range(offset)[0], offset) >= 0


def _find_scope(module: ModuleSyntax, nodes: Sequence[ast.AST]) -> Scope:
    scope = module.scope
    for index, (node, child) in enumerate(pairwise(nodes)):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Lambda)):
            scope = _find_scope_in_definition(scope, nodes[index:])
        elif isinstance(node, COMPREHENSIONS):
            # The first iterable is evaluated outside the comprehension.
            if child is not node.generators[0] or nodes[index + 2] is not node.generators[0].iter:
                scope = module.get_scope(node, scope)
        elif child is not getattr(node, "name", None):
            scope = module.get_annotation_scope(node, scope)
    return scope


def _find_scope_in_definition(scope: Scope, nodes: Sequence[ast.AST]) -> Scope:
    """Return the scope of the innermost of `nodes`, of which the first is a definition in `scope`."""
    node, child = nodes[0], nodes[1]
    module = scope.module
    is_in_body = isinstance(child, ast.stmt) or (isinstance(node, ast.Lambda) and child is node.body)
    is_in_signature = isinstance(child, ast.arguments)
    if is_in_body or (is_in_signature and len(nodes) == 3 and isinstance(nodes[2], ast.arg)):
        return module.get_scope(node, scope)
    is_default_value = is_in_signature and not isinstance(nodes[2], ast.arg)
    if is_default_value or child in getattr(node, "decorator_list", ()):
        return scope
    return module.get_annotation_scope(node, scope)

"""Every location in the project that may name one keyword: arguments, mapping keys, strings and documents."""

import ast
import re
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.keyword_flow import Destinations, KeywordFlow
from codemods.syntax.python.documents import DocumentSite, find_document_sites
from codemods.syntax.python.nodes import find_indexed_mapping, get_unqualified_name
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.syntax_tree import FUNCTIONS
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_CONFIGURATION_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg")
_CONFIGURATION_KEY_END = re.compile(rb"""["']?[ \t]*[:=]""")
_TEXT_CALL_START = re.compile(rb"(\w+)\((?:(?:[^()]|\([^()]*\))*,)?(?:\s|\\n)*\Z")
_TEXT_KEYWORD_END = re.compile(rb" ?=(?!=)")
_MAX_TEXT_CALL_BYTES = 300
_INTROSPECTION_ATTRIBUTES = frozenset(
    {"parameters", "arguments", "kwargs", "keywords", "__annotations__", "__kwdefaults__"}
)
_MESSAGE_FUNCTION = re.compile(r"(?i)warn|raises|^assert|^(?:debug|info|error|exception|critical)$")


class KeywordSiteKind(Enum):
    ARGUMENT = auto()
    """A keyword argument, or a key of a mapping."""
    INTROSPECTED_KEY = auto()
    """A key of a signature's parameters, or of recorded arguments."""
    STRING = auto()
    """Any other string that equals the keyword."""
    TEXT_ARGUMENT = auto()
    """`function(keyword=` in text that is not parsed as Python, such as a template."""
    CONFIGURATION_KEY = auto()
    DOCUMENTATION = auto()
    """A word of a comment, a docstring or a document."""
    MESSAGE = auto()
    """A word of an exception, a warning, a log entry or an assertion."""
    TEXT = auto()
    """A word of any other string or file."""
    DECLARATION = auto()
    """A parameter or a class attribute, which may take the keyword."""


class KeywordSite(NamedTuple):
    path: str
    start: int
    end: int
    kind: KeywordSiteKind
    is_documentation: bool = False
    destinations: Destinations = frozenset()
    keywords: frozenset[str] = frozenset()
    """The keywords of the same call, or the keys of the same literal."""
    callee_name: str = ""
    """For a text argument, the name before the parenthesis. Empty for a fragment of an argument list."""
    function_range: tuple[int, int] = (0, 0)
    """For a string, the enclosing function or top-level statement."""
    is_lookup: bool = False
    """Whether the site is a key with which an existing mapping is read."""
    mapping_name: str = ""
    """For a lookup, the unqualified name of the mapping."""


class KeywordSites(NamedTuple):
    sites: list[KeywordSite]
    syntax_error_lines: dict[str, int]
    """For each file that mentions the keyword and does not parse, the line of the error."""


class KeywordIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._database = database
        self._flows: dict[str, KeywordFlow] = {}
        self._sites: dict[str, KeywordSites] = {}

    def get_flow(self, keyword: str) -> KeywordFlow:
        """Return the one flow analysis of `keyword`."""
        if keyword not in self._flows:
            self._flows[keyword] = KeywordFlow(self._database, keyword)
        return self._flows[keyword]

    def find_sites(self, keyword: str) -> KeywordSites:
        """Return the sites of `keyword`. Prose is complete only if the keyword is distinctive."""
        if keyword not in self._sites:
            flow, project = self.get_flow(keyword), self._database.project

            def analyze_file(source: SourceFile, matches: list[SearchMatch]) -> KeywordSites:
                try:
                    document_sites = find_document_sites(source, keyword)
                except PythonSyntaxError as error:
                    return KeywordSites([], {source.path: error.line})
                sites = (_describe_site(flow, source, document_site) for document_site in document_sites)
                return KeywordSites(list(filter(None, sites)), {})

            results = project.search([_create_pattern(keyword)], project.tree.paths, analyze_file)
            self._sites[keyword] = KeywordSites(
                [site for result in results for site in result.sites],
                {path: line for result in results for path, line in result.syntax_error_lines.items()},
            )
        return self._sites[keyword]


def _create_pattern(keyword: str) -> SearchPattern:
    literal = create_literal_pattern(keyword, first_match_only=True)
    if is_distinctive_name(keyword):
        return literal
    return literal._replace(pattern=rb"""(?:^|\W)%s(?:\s*[=:]|\\?["'])""" % literal.pattern)


def _describe_site(flow: KeywordFlow, source: SourceFile, document_site: DocumentSite) -> KeywordSite | None:
    start, end, site = document_site[:3]
    result = KeywordSite(source.path, start, end, KeywordSiteKind.TEXT, document_site.is_example)
    if site is None:
        return _describe_foreign_text(source, result)
    if site.role is SiteRole.KEYWORD_ARGUMENT:
        keywords = frozenset(filter(None, (keyword.arg for keyword in getattr(site.nodes[-2], "keywords", ()))))
        destinations = flow.follow_argument(site.scope, site.nodes[:-1])
        return result._replace(kind=KeywordSiteKind.ARGUMENT, destinations=destinations, keywords=keywords)
    if site.is_code:
        is_field = isinstance(site.get_ancestor(2), ast.ClassDef) and isinstance(site.get_ancestor(1), ast.AnnAssign)
        is_declaration = is_field or site.role is SiteRole.PARAMETER
        return result._replace(kind=KeywordSiteKind.DECLARATION) if is_declaration else None
    if site.is_whole_string:
        return _describe_string(flow, site, result)
    if site.role is SiteRole.COMMENT or site.is_docstring:
        result = result._replace(kind=KeywordSiteKind.DOCUMENTATION, is_documentation=True)
    elif any(map(_is_message_context, site.nodes)):
        result = result._replace(kind=KeywordSiteKind.MESSAGE)
    return result if _is_output_text(site) else _describe_text(source, result)


def _describe_foreign_text(source: SourceFile, result: KeywordSite) -> KeywordSite | None:
    if source.language is not Language.OTHER:
        return None
    if is_documentation_file(source):
        result = result._replace(kind=KeywordSiteKind.DOCUMENTATION, is_documentation=True)
    elif source.path.endswith(_CONFIGURATION_SUFFIXES) and _CONFIGURATION_KEY_END.match(source.content, result.end):
        result = result._replace(kind=KeywordSiteKind.CONFIGURATION_KEY)
    return _describe_text(source, result)


def _describe_text(source: SourceFile, result: KeywordSite) -> KeywordSite:
    if _TEXT_KEYWORD_END.match(source.content, result.end):
        preceding_text = source.content[max(0, result.start - _MAX_TEXT_CALL_BYTES) : result.start]
        if call := _TEXT_CALL_START.search(preceding_text):
            return result._replace(kind=KeywordSiteKind.TEXT_ARGUMENT, callee_name=decode(call[1]))
        if result.kind is KeywordSiteKind.TEXT and preceding_text.endswith((b"'", b'"', b", ")):
            return result._replace(kind=KeywordSiteKind.TEXT_ARGUMENT)
    return result


def _describe_string(flow: KeywordFlow, site: Site, result: KeywordSite) -> KeywordSite:
    parent = site.nodes[-2]
    function = next((node for node in site.nodes if isinstance(node, FUNCTIONS)), site.nodes[1])
    result = result._replace(kind=KeywordSiteKind.ARGUMENT, function_range=site.module.tree.get_range(function))
    if isinstance(parent, ast.Dict) and site.node in parent.keys:
        keys = frozenset(str(key.value) for key in parent.keys if isinstance(key, ast.Constant))
        return result._replace(destinations=flow.follow_mapping(site.scope, site.nodes[:-1]), keywords=keys)
    container = _find_accessed_mapping(site)
    if container is None:
        return result._replace(kind=KeywordSiteKind.STRING)
    result = result._replace(is_lookup=not isinstance(getattr(parent, "ctx", None), ast.Store))
    result = result._replace(mapping_name=get_unqualified_name(container))
    is_attribute = isinstance(container, ast.Attribute) and get_unqualified_name(container.value) != "self"
    if is_attribute and get_unqualified_name(container) in _INTROSPECTION_ATTRIBUTES:
        return result._replace(kind=KeywordSiteKind.INTROSPECTED_KEY)
    return result._replace(destinations=flow.follow_container(site.scope, container), keywords=frozenset({site.name}))


def _find_accessed_mapping(site: Site) -> ast.expr | None:
    """Return the mapping in which, or in whose `keys()`, the string at `site` is looked up."""
    match mapping := find_indexed_mapping(site.nodes):
        case ast.Call(func=ast.Attribute(value=receiver, attr="keys")):
            return receiver
    return mapping


def _is_output_text(site: Site) -> bool:
    """Return whether the string at `site` is shown or compared, and so is not code to run."""
    for node in reversed(site.nodes):
        is_formatting = isinstance(node, ast.Call) and get_unqualified_name(node.func) == "format"
        if not (is_formatting or isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp | ast.Attribute)):
            is_raised = any(isinstance(ancestor, ast.Raise) for ancestor in site.nodes)
            return isinstance(node, ast.Compare) or is_raised or site.scope.name[-1:] in (("__repr__",), ("__str__",))
    return False


def _is_message_context(node: ast.AST) -> bool:
    is_message_call = (
        isinstance(node, ast.Call) and _MESSAGE_FUNCTION.search(get_unqualified_name(node.func)) is not None
    )
    return is_message_call or isinstance(node, ast.Raise | ast.Assert)

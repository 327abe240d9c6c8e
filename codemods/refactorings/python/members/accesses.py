"""Every occurrence of a member's name in one file, as a record that a worker can return."""

import ast
from enum import Enum, auto
from typing import NamedTuple

from codemods.refactorings.python.members.mentions import Mention, read_mention
from codemods.semantic.python.classes import find_assigning_class
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_scope_symbol
from codemods.semantic.python.symbols import Symbol, Values
from codemods.semantic.python.usage_finder import find_usage
from codemods.semantic.python.usages import AttributeUsage, KeywordUsage, OpaqueUsage, SymbolUsage
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.documents import DocumentSite, find_document_sites
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.symbol_table import Scope, find_enclosing_class
from codemods.syntax.source_file import SourceFile


class AccessKind(Enum):
    SYMBOL = auto()
    """Scopes alone resolve it."""
    ATTRIBUTE = auto()
    KEYWORD = auto()
    KEY = auto()
    """A string that the project uses only as data."""
    STRING = auto()
    """Any other string that equals the name, and that no convention explains."""
    TEXT = auto()
    """In a comment, a longer string, or a file that is not Python."""
    UNKNOWN = auto()
    UNPARSABLE = auto()


class Access(NamedTuple):
    name: str
    path: str
    start: int
    end: int
    kind: AccessKind
    symbols: Symbols = frozenset()
    values: Values = None
    """The receivers of an attribute, or the callees of a keyword."""
    role: SiteRole | None = None
    is_store: bool = False
    is_declaration: bool = False
    has_annotated_receiver: bool = False
    """Whether `values` may come from an annotation, which Python does not enforce."""
    is_example: bool = False
    enclosing_class: Symbol | None = None
    mention: Mention | None = None
    error_line: int = 0


def list_accesses(model: PythonModel, source: SourceFile, name: str) -> list[Access]:
    """Return one record for each occurrence of `name` in `source`."""
    try:
        document_sites = find_document_sites(source, name)
    except PythonSyntaxError as error:
        ranges = find_whole_identifiers(source, name)
        return [
            Access(name, source.path, *text_range, AccessKind.UNPARSABLE, error_line=error.line)
            for text_range in ranges
        ]
    return [_create_access(model, source, name, document_site) for document_site in document_sites]


def _create_access(model: PythonModel, source: SourceFile, name: str, document_site: DocumentSite) -> Access:
    start, end, site = document_site.start, document_site.end, document_site.site
    access = Access(name, source.path, start, end, AccessKind.TEXT, is_example=document_site.is_example)
    if site is not None:
        class_scope = find_enclosing_class(site.scope)
        is_store = isinstance(getattr(site.node, "ctx", None), ast.Store)
        access = access._replace(
            role=site.role,
            is_store=is_store,
            enclosing_class=get_scope_symbol(class_scope) if class_scope else None,
        )
        access = _add_usage(model, site, access)
    return access._replace(mention=read_mention(source, start, end, site)) if access.kind is AccessKind.TEXT else access


def _add_usage(model: PythonModel, site: Site, access: Access) -> Access:
    match find_usage(model, site):
        case SymbolUsage(symbols=symbols):
            is_declaration = access.is_store or site.role is SiteRole.DEFINITION
            return access._replace(kind=AccessKind.SYMBOL, symbols=symbols, is_declaration=is_declaration)
        case AttributeUsage(receivers=receivers, receiver_node=receiver):
            is_store = access.is_store or _is_setattr_argument(site)
            is_declaration = find_assigning_class(site) is not None
            return access._replace(
                kind=AccessKind.ATTRIBUTE,
                values=receivers,
                has_annotated_receiver=_is_annotated(site.scope, receiver),
                is_store=is_store,
                is_declaration=is_declaration,
            )
        case KeywordUsage(callees=callees):
            return access._replace(kind=AccessKind.KEYWORD, values=callees)
        case OpaqueUsage.DATA:
            return access._replace(kind=AccessKind.KEY)
        case OpaqueUsage.EVALUATED_CODE:
            return access._replace(kind=AccessKind.UNKNOWN)
        case OpaqueUsage.UNKNOWN:
            return access._replace(kind=_classify_unexplained_site(site))
    return access


def _classify_unexplained_site(site: Site) -> AccessKind:
    if site.role is SiteRole.STRING:
        return AccessKind.STRING
    # An undefined variable or an unresolved import is not a member.
    is_variable = site.role in (SiteRole.VARIABLE, SiteRole.IMPORT, SiteRole.KEYWORD_ARGUMENT)
    return AccessKind.SYMBOL if is_variable else AccessKind.UNKNOWN


def _is_annotated(scope: Scope, receiver: ast.expr | None) -> bool:
    """Return whether `receiver` is a variable, other than `self`, whose value may come from an annotation."""
    binding_scope = scope.find_binding_scope(receiver.id) if isinstance(receiver, ast.Name) else None
    if binding_scope is None or not isinstance(receiver, ast.Name):
        return False
    definitions = binding_scope.get_definitions(receiver.id)
    return any(definition.annotation or isinstance(definition.value, ast.Name) for definition in definitions)


def _is_setattr_argument(site: Site) -> bool:
    call = site.get_ancestor(1)
    return site.is_whole_string and isinstance(call, ast.Call) and getattr(call.func, "id", "") == "setattr"

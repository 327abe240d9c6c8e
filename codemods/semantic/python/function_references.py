"""The references to a function that can pass it a keyword without naming it: as a value, and with `**`."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.calls import CalleeKind, Callees, CallResolver, create_member_callee
from codemods.semantic.python.keyword_flow import DestinationKind, Destinations, KeywordFlow, StoragePolicy
from codemods.semantic.python.mappings import MappingIndex, MappingOrigins
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_function_symbol
from codemods.semantic.python.signatures import read_signature
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole, find_sites_in_node, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope, get_module_syntax
from codemods.syntax.source_file import SourceFile

_UNPACKING = re.compile(rb"[(,]\s*(?:#[^\n]*\s*)*\*\*")
_NON_CALLING_FUNCTIONS = frozenset(
    {"isinstance", "issubclass", "super", "cast", "TypeVar", "raises", "assertRaises", "assertIsInstance", "callable"}
)
_POSITIONAL_CALLERS = frozenset({"map", "filter", "sorted", "min", "max", "property"})
"""Builtins that call their function argument without keywords."""
_LIBRARY_DISPATCH = SearchPattern(rb"\b(?:kwargs|kwds)=|\.apply(?:_async)?\(", first_match_only=True)
"""A mapping that a library unpacks, as in `Thread(target=function, kwargs=mapping)`."""
_NON_CALLING_PARENTS = (ast.Compare, ast.Raise, ast.ExceptHandler, ast.MatchClass, ast.UnaryOp, ast.If, ast.ClassDef)


class Escape(NamedTuple):
    """A reference to a function as a value, or a string that names it."""

    path: str
    offset: int
    callees: Callees
    alias: str = ""
    """The key, keyword or attribute under which the value is stored."""
    replacements: Symbols = frozenset()
    """The functions with a parameter for the keyword that `setattr`, `patch` or an assignment substitutes."""
    is_passed_to_library: bool = False
    """Whether the value is an argument of a callee that may be outside the project."""

    @property
    def is_resolved(self) -> bool:
        """Whether scopes determine the function, and not only its name."""
        return any(callee.kind is CalleeKind.FUNCTION for callee in self.callees)


class Unpacking(NamedTuple):
    """A `**mapping` argument that may contain the keyword."""

    path: str
    start: int
    end: int
    destinations: Destinations
    """A mapping that is stored in a global or an attribute is followed only within its own file."""


class FunctionReferences(NamedTuple):
    escapes: list[Escape]
    unpackings: list[Unpacking]
    import_aliases: set[str]


class FunctionReferenceFinder:
    """Finds the references that matter for one `keyword`."""

    def __init__(self, database: SemanticDatabase, keyword: str) -> None:
        self._model = database.get_model(PythonModel)
        self._calls = database.get_model(CallResolver)
        self._mappings = database.get_model(MappingIndex)
        # Most unpackings are unrelated to the keyword. `find_origins` crosses files, backwards from the related ones.
        self._flow = KeywordFlow(database, keyword, StoragePolicy.FOLLOW_IN_FILE)
        self._origins: dict[Unpacking, MappingOrigins] = {}

    def find_references(self, names: Collection[str]) -> FunctionReferences:
        """Return the escapes of `names`, and every unpacking of the keyword in the files that mention them."""
        sorted_names, project = sorted(names), self._model.project

        def analyze_file(source: SourceFile, matches: list[SearchMatch]) -> FunctionReferences | None:
            return self._analyze_file(source, sorted({sorted_names[pattern_index] for pattern_index, _ in matches}))

        patterns = [create_literal_pattern(name, first_match_only=True) for name in sorted_names]
        results = project.search(patterns, project.list_paths_by_language(Language.PYTHON), analyze_file)
        return FunctionReferences(
            [escape for result in results for escape in result.escapes],
            [unpacking for result in results for unpacking in result.unpackings],
            {alias for result in results for alias in result.import_aliases},
        )

    @cached_property
    def has_library_dispatch(self) -> bool:
        """Whether any code may give a library a function together with a mapping of its arguments."""
        project = self._model.project
        return bool(project.find_matching_paths([_LIBRARY_DISPATCH], project.list_paths_by_language(Language.PYTHON)))

    @cached_property
    def all_unpackings(self) -> list[Unpacking]:
        """Every unpacking of the keyword in the project."""
        project, patterns = self._model.project, [SearchPattern(_UNPACKING.pattern, first_match_only=True)]
        paths = project.find_matching_paths(patterns, project.list_paths_by_language(Language.PYTHON))
        modules = filter(None, map(self._model.names.get_module, paths))
        return [unpacking for module in modules for unpacking in self._iter_unpackings(module)]

    def find_origins(self, unpacking: Unpacking) -> MappingOrigins:
        """Return where the keys of the mapping at `unpacking` come from."""
        if unpacking not in self._origins:
            module = self._model.names.get_module(unpacking.path)
            assert module is not None
            site = get_site(module, unpacking.start, unpacking.start + len("**"))
            assert isinstance(site.node, ast.keyword)
            destinations = self._flow.follow_container(site.scope, site.node.value)
            is_key_read = any(destination.kind is DestinationKind.KEY_ACCESS for destination in destinations)
            self._origins[unpacking] = None if is_key_read else self._mappings.find_origins(site.scope, site.node.value)
        return self._origins[unpacking]

    def _analyze_file(self, source: SourceFile, names: list[str]) -> FunctionReferences | None:
        ranges = [text_range for name in names for text_range in find_whole_identifiers(source, name)]
        value_ranges = [(start, end) for start, end in ranges if not source.content.startswith(b"(", end)]
        if not ranges or not (value_ranges or _UNPACKING.search(source.content)):
            return None
        try:
            module = get_module_syntax(source)
        except PythonSyntaxError:
            return None
        sites = [get_site(module, start, end) for start, end in value_ranges]
        return FunctionReferences(
            list(filter(None, (_find_escape(self._calls, site, self._flow.keyword) for site in sites))),
            list(self._iter_unpackings(module)),
            {site.node.asname for site in sites if isinstance(site.node, ast.alias) and site.node.asname},
        )

    def _iter_unpackings(self, module: ModuleSyntax) -> Iterator[Unpacking]:
        for match in _UNPACKING.finditer(module.source.content):
            site = get_site(module, match.end() - len("**"), match.end())
            argument, call = site.node, site.get_ancestor(1)
            if not (isinstance(argument, ast.keyword) and argument.arg is None and isinstance(call, ast.Call)):
                continue
            if not self._binds_keyword(site.scope, call):
                destinations = self._flow.follow_argument(site.scope, site.nodes[:-1])
                yield Unpacking(module.source.path, *module.tree.get_range(argument), destinations)

    def _binds_keyword(self, scope: Scope, call: ast.Call) -> bool:
        """Return whether an explicit argument of `call` binds the keyword, so that no mapping can contain it."""
        keyword, callees = self._flow.keyword, self._calls.resolve_expression(scope, call.func)
        signatures = [signature for callee in callees for signature in self._calls.get_signatures(callee.symbol)]
        is_bound = bool(signatures) and all(keyword in signature.bind_arguments(call) for signature in signatures)
        return is_bound or any(argument.arg == keyword for argument in call.keywords)


def _find_escape(calls: CallResolver, site: Site, keyword: str) -> Escape | None:
    node, path = site.node, site.module.source.path
    if _is_lookup_string(site):
        member = create_member_callee(site.name)
        return Escape(path, site.start, frozenset({member}), replacements=_find_replacements(calls, site, keyword))
    if site.role not in (SiteRole.VARIABLE, SiteRole.ATTRIBUTE) or not isinstance(node, ast.Name | ast.Attribute):
        return None
    is_replaced = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    if not is_replaced and not (isinstance(node.ctx, ast.Load) and _may_be_called(site)):
        return None
    if not is_replaced and _is_local_alias(site):
        return None
    replacements = _find_replacements(calls, site, keyword) if is_replaced else frozenset()
    callees = calls.resolve_expression(site.scope, node)
    return Escape(path, site.start, callees, _find_alias(site), replacements, _is_library_argument(calls, site))


def _is_library_argument(calls: CallResolver, site: Site) -> bool:
    """Return whether the value at `site`, or a literal that contains it, is an argument of an unanalysed callee."""
    enclosing_nodes = (node for node in reversed(site.nodes) if isinstance(node, ast.Call | ast.stmt))
    call = next(enclosing_nodes, None)
    if not isinstance(call, ast.Call) or call.func in site.nodes:
        return False
    callees = calls.resolve_expression(site.scope, call.func)
    return not all(callee.kind is CalleeKind.FUNCTION or callee.symbol.name[0] == "builtins" for callee in callees)


def _is_lookup_string(site: Site) -> bool:
    """Return whether `site` is a string that is the name, or a dotted name that ends with it."""
    value = site.node.value if site.role is SiteRole.STRING and isinstance(site.node, ast.Constant) else None
    if not isinstance(value, str) or not re.fullmatch(rf"(?:[\w.]+[.:])?{site.name}", value):
        return False
    statement = site.get_statement()
    is_export_list = site.module.source.content.startswith(b"__all__", site.module.tree.get_range(statement)[0])
    is_own_name = site.scope.name[-1:] == (value,) and not _is_reflection_argument(site)
    return not is_export_list and not is_own_name and not _is_in_annotation(site)


def _is_reflection_argument(site: Site) -> bool:
    return get_unqualified_name(getattr(site.get_ancestor(1), "func", None)) in ("getattr", "methodcaller")


def _may_be_called(site: Site) -> bool:
    """Return whether code that receives the value at `site` may call it with a keyword."""
    parent = site.get_ancestor(1)
    if isinstance(parent, ast.Tuple | ast.keyword):
        parent = site.get_ancestor(2)
    if isinstance(parent, ast.Attribute):
        return parent.attr in ("__call__", "__func__", "__wrapped__", "__get__", "__subclasses__", "delay", "callback")
    if isinstance(parent, ast.Call) and isinstance(parent.func, ast.Name) and parent.func.id in _POSITIONAL_CALLERS:
        is_builtin = site.scope.find_binding_scope(parent.func.id) is None
        if is_builtin and not isinstance(site.get_ancestor(1), ast.Tuple):
            return False
    if isinstance(parent, ast.Call):
        return parent.func is not site.node and get_unqualified_name(parent.func) not in _NON_CALLING_FUNCTIONS
    if isinstance(parent, ast.ClassDef) and isinstance(keyword := site.get_ancestor(1), ast.keyword):
        return keyword.arg != "metaclass"
    return not isinstance(parent, _NON_CALLING_PARENTS) and not _is_in_annotation(site)


def _is_local_alias(site: Site) -> bool:
    """Return whether the value at `site` is assigned to a local variable that is only called. Those calls resolve."""
    parent = next(node for node in reversed(site.nodes[:-1]) if not isinstance(node, ast.IfExp | ast.BoolOp))
    match parent:
        case ast.Assign(targets=[ast.Name(id=name)]) if site.scope.kind is ScopeKind.FUNCTION:
            references = find_sites_in_node(site.module, site.scope.node, name)
            is_called = (reference.find_call() is not None for reference in references if reference.is_variable_read)
            return site.scope.find_binding_scope(name) is site.scope and all(is_called)
    return False


def _is_in_annotation(site: Site) -> bool:
    annotations = (getattr(node, "annotation", None) or getattr(node, "returns", None) for node in site.nodes)
    return any(annotation in site.nodes for annotation in annotations if annotation)


def _find_alias(site: Site) -> str:
    match site.get_ancestor(1):
        case ast.Dict(keys=keys, values=values) if site.node in values:
            return str(getattr(keys[values.index(site.node)], "value", ""))
        case ast.keyword(arg=str(name)):
            return name
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(name))), *_]):
            return name
        case ast.Assign(targets=[target, *_]):
            return get_unqualified_name(target)
    return ""


def _find_replacements(calls: CallResolver, site: Site, keyword: str) -> Symbols:
    values: list[ast.expr] = []
    match site.get_ancestor(1):
        case ast.Assign(value=value) if value is not site.node:
            values = [value]
        case ast.Call() as call if get_unqualified_name(call.func) in ("setattr", "patch", "object"):
            values = [*call.args[1:][-1:], *(argument.value for argument in call.keywords)]
    lambdas = (site.module.get_scope(value, site.scope) for value in values if isinstance(value, ast.Lambda))
    functions = (callee.symbol for value in values for callee in calls.resolve_expression(site.scope, value))
    return frozenset(
        {
            *(get_function_symbol(scope) for scope in lambdas if keyword in read_signature(scope).keyword_names),
            *(function for function in functions if calls.declares_keyword(function, keyword)),
        }
    )

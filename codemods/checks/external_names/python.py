"""The modules, attributes and keywords of the Python packages that the repository imports and does not contain."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.changes.occurrences import Occurrence
from codemods.checks.external_names.name_index import ExternalUsage, Mention, NameIndex, Reference, select_followed_by
from codemods.checks.external_names.python_overrides import find_external_attributes, find_external_overrides
from codemods.checks.external_names.python_predefined import is_language_name, is_pytest_name
from codemods.checks.external_names.python_prefilter import KEYWORD_SUFFIX, REFLECTION_CALLEES, ExternalNamePrefilter
from codemods.semantic.bindings.built_modules import BuiltModules
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.operator_names import list_operator_names, registers_operators
from codemods.syntax.python.definitions import Definition, QualifiedName
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import (
    find_site,
    find_variable_scope,
    is_import_alias,
    is_import_binding,
    iter_variable_sites,
)
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_FORWARDING_CALLEE = re.compile(
    r"dict|\w*Dict|defaultdict|Counter|\w*Namespace|NamedTuple|\w*Mock|patch|object|multiple|partial\w*|replace|evolve"
    r"|update|format|\w*substitute|render\w*|reverse|url_for|submit|to_thread|callback|invoke|set_defaults|given"
    r"|example|assign|savez\w*|local|type|configure_mock|create_model|Munch|Box|Bunch|filter|exclude|delay"
)
"""The callables whose keywords the caller chooses: they store them, or pass them to the caller's own code."""
_IMPORT_CALL = re.compile(
    rb"""\b(?:import_module|__import__|importorskip|find_spec|PyImport_ImportModule|import_?)\(\s*["']([\w.]*)"""
    rb"""((?:"\)\.attr\("\w*)*)\Z"""
)
_ATTRIBUTE_SUFFIX = re.compile(rb"\.\w+")
_MAX_ALIAS_DEPTH = 4


def find_external_usages(references: Sequence[Reference], index: NameIndex) -> list[ExternalUsage]:
    """Return those of `references`, which are in Python files, that name a part of an external package."""
    finder = _ExternalNameFinder(index)
    usages = []
    definitions = []
    unresolved_by_name = defaultdict(list)
    for source, occurrence in references:
        if is_language_name(source, occurrence) or is_pytest_name(source, occurrence, index):
            usages.append(ExternalUsage(source, occurrence))
        elif source.content.endswith((b" def ", b"\tdef "), 0, occurrence.start):
            definitions.append((source, occurrence))
        elif resolved_usages := finder.list_usages(source, occurrence):
            usages += resolved_usages
        elif source.content.endswith(b".", 0, occurrence.start):
            unresolved_by_name[occurrence.old].append((source, occurrence))
    undeclared_usages = [
        usage for name, group in unresolved_by_name.items() for usage in finder.list_undeclared_usages(name, group)
    ]
    assignments = select_followed_by(references, b" = ")
    usages += find_external_overrides(definitions, index) + find_external_attributes(assignments, index)
    return usages + index.exclude_stale_references(undeclared_usages)


def find_external_import_strings(references: Sequence[Reference], index: NameIndex) -> list[ExternalUsage]:
    """Return those of `references`, in Python or C++, that name an external module for a dynamic import."""
    finder = _ExternalNameFinder(index)
    usages = []
    for source, occurrence in references:
        content, start = source.content, occurrence.start
        if content[start - 1] not in b"\"'.":
            continue
        call = _IMPORT_CALL.search(content, source.get_line_range(start)[0], start)
        if call and finder.is_external_module(_read_imported_module(call, occurrence), source, occurrence):
            usages.append(ExternalUsage(source, occurrence, decode(call[0]) + occurrence.old))
    return usages


def _read_imported_module(call: re.Match[bytes], occurrence: Occurrence) -> QualifiedName:
    """Return the module of the import `call`, which `occurrence` ends: as a part of its name, or as an attribute."""
    name = decode(call[1]) if call[2] else decode(call[1]) + occurrence.old
    return tuple(name.split("."))


class _ExternalNameFinder:
    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self._prefilter = ExternalNamePrefilter(index.database.project)

    def list_usages(self, source: SourceFile, occurrence: Occurrence) -> list[ExternalUsage]:
        """Return the usages at `occurrence` if its import statement or its receiver shows that it is external."""
        if not self._prefilter.may_be_external(source, occurrence):
            return []
        site = find_site(source, occurrence.start, occurrence.end)
        if site is None:
            return []
        if site.role is SiteRole.IMPORT:
            texts = _list_import_texts(site) if self._is_external_import(site, occurrence) else []
            return [ExternalUsage(source, occurrence, text) for text in texts]
        owner = _find_owner(site)
        if owner is None or not self._is_external_value(owner, site.scope, occurrence):
            return []
        text = source.content[site.module.tree.get_range(owner)[0] : occurrence.end]
        if b"ops." in text and self._is_own_operator(occurrence.old):
            return []
        # `keep` would also skip any other old name in a longer text, such as an earlier argument.
        is_specific = b"\n" not in text and occurrence.rule.old.lower() not in _get_earlier_arguments(text, occurrence)
        return [ExternalUsage(source, occurrence, decode(text) if is_specific else "")]

    def _is_own_operator(self, name: str) -> bool:
        """Return whether the repository registers `name` as a namespace, an operator or a parameter in `torch.ops`."""
        mentions = self._index.mentions[name]
        registering_files = set(filter(registers_operators, {source for source, _, _ in mentions}))
        names = (list_operator_names(source).get(start) for source, start, _ in mentions if source in registering_files)
        return any(operator and operator.is_registration and operator.name[0] != "aten" for operator in names)

    def _is_external_import(self, site: Site, occurrence: Occurrence) -> bool:
        statement = site.get_import()
        if statement.level or is_import_alias(site):
            return False
        module = statement.module or next(alias.name for alias in statement.names if site.start < alias.end)
        return self.is_external_module(module, site.module.source, occurrence)

    def _is_external_value(self, node: ast.AST, scope: Scope, occurrence: Occurrence, depth: int = 0) -> bool:
        """Return whether `node` is a part of an external module, or an instance of one of its classes."""
        while isinstance(node, ast.Attribute) or (isinstance(node, ast.Call) and _is_constructor_call(node)):
            node = node.func if isinstance(node, ast.Call) else node.value
        if not isinstance(node, ast.Name) or depth > _MAX_ALIAS_DEPTH:
            return False
        binding_scope = scope.find_binding_scope(node.id)
        if binding_scope is None:
            return hasattr(builtins, node.id)
        definitions = binding_scope.get_definitions(node.id)
        # `except ImportError: module = None` is the usual fallback of an optional dependency.
        definitions = [definition for definition in definitions if not isinstance(definition.value, ast.Constant)]
        return bool(definitions) and all(
            self._is_external_definition(definition, binding_scope, occurrence, depth) for definition in definitions
        )

    def _is_external_definition(self, definition: Definition, scope: Scope, occurrence: Occurrence, depth: int) -> bool:
        statement, alias = definition.statement, definition.import_alias
        if statement and alias:
            module = statement.module or alias.name
            return not statement.level and self.is_external_module(module, scope.module.source, occurrence)
        if definition.annotation is not None:
            type_name = get_unqualified_name(definition.annotation)
            is_opaque = type_name == "Any" or _FORWARDING_CALLEE.fullmatch(type_name)
            return not is_opaque and self._is_external_value(definition.annotation, scope, occurrence, depth + 1)
        value = definition.value
        return value is not None and self._is_external_value(value, scope, occurrence, depth + 1)

    def is_external_module(self, module: QualifiedName, importer: SourceFile, occurrence: Occurrence) -> bool:
        """Return whether the repository has `module` neither under its old name nor under its new name."""
        if self._prefilter.is_evidently_own(module, importer):
            return False
        # A stale import of a package that was already renamed is the repository's own.
        new_module = tuple(_replace_word(part, occurrence) for part in module)
        for name in dict.fromkeys((module, new_module)):
            if self._resolver.get_module_path(self._resolver.resolve_import(name, importer.path)) is not None:
                return False
        package = module[0]
        return package in sys.stdlib_module_names or not self._index.database.get_model(BuiltModules).is_built(package)

    def list_undeclared_usages(self, name: str, references: Sequence[Reference]) -> list[ExternalUsage]:
        """Return the attribute `references` with an unknown receiver, if only a dependency can declare `name`."""
        index = self._index
        if any(hasattr(builtin_type, name) for builtin_type in (str, list, dict, set)):
            calls = select_followed_by(references, b"(")
            if calls and not any(map(_may_declare_method, index.mentions[name])):
                return [
                    ExternalUsage(source, call) for source, call in calls if source.is_python_or_cpp_code(call.start)
                ]
        is_possibly_declared = (
            name in index.path_names
            or any(map(_may_declare, index.mentions[name]))
            or index.has_option_spelling(name)
            or index.is_defined(name, Language.PYTHON)
        )
        if is_possibly_declared:
            return []
        return [ExternalUsage(*reference) for reference in references if self._may_have_external_receiver(*reference)]

    def _may_have_external_receiver(self, source: SourceFile, occurrence: Occurrence) -> bool:
        """Return whether the attribute at `occurrence` is read from a result or a subclass of an external callable."""
        site = find_site(source, occurrence.start, occurrence.end)
        if site is None or not isinstance(site.node, ast.Attribute):
            return False
        return any(self._is_external_value(origin, site.scope, occurrence) for origin in _list_origins(site))

    @cached_property
    def _resolver(self) -> ModuleResolver:
        return ModuleResolver(self._index.database)


def _may_declare(mention: Mention) -> bool:
    """Return whether the text at `mention` is a definition, a key or a keyword, or is in another language."""
    source, start, end = mention
    content = source.content
    if source.language is not Language.PYTHON:
        return not is_documentation_file(source)
    is_key = content[start - 1] in b"\"'" and content[end : end + 1] == content[start - 1 : start]
    return is_key or content.endswith((b"def ", b"class "), 0, start) or bool(KEYWORD_SUFFIX.match(content, end))


def _may_declare_method(mention: Mention) -> bool:
    """Return whether the text at `mention` is a `def`, an assigned attribute or a binding string."""
    source, start, end = mention
    content = source.content
    if source.language is Language.CPP:
        return content.endswith(b'"', 0, start) and content.startswith(b'"', end)
    is_assigned_attribute = content.endswith(b".", 0, start) and bool(KEYWORD_SUFFIX.match(content, end))
    return is_assigned_attribute or content.endswith(b"def ", 0, start)


def _list_origins(site: Site) -> list[ast.AST]:
    """Return the callables that produce the receiver of the attribute at `site`, or the bases of its class."""
    node: ast.AST = site.node
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    if not isinstance(node, ast.Name):
        return []
    if node.id in ("self", "cls", "super"):
        bases = (base for outer in site.nodes if isinstance(outer, ast.ClassDef) for base in outer.bases)
        return [base for base in bases if get_unqualified_name(base) not in ("object", "ABC")]
    scope = site.scope.find_binding_scope(node.id)
    values = [definition.value for definition in scope.get_definitions(node.id)] if scope else []
    return [node, *(value.func for value in values if isinstance(value, ast.Call) and not _returns_data(value))]


def _returns_data(call: ast.Call) -> bool:
    """Return whether the attributes of the result of `call` depend on its input, as those of a loaded file do."""
    name = get_unqualified_name(call.func)
    return bool(_FORWARDING_CALLEE.fullmatch(name) or re.search(r"load|parse|read|import|copy|cast|getattr", name))


def _list_import_texts(site: Site) -> list[str]:
    """Return the qualified text of the import at `site`, and of each usage of the variable that it binds."""
    content = site.module.source.content
    statement_text = decode(content[site.get_import().start : site.end])
    texts = ["" if "\n" in statement_text else statement_text]
    if is_import_binding(site):
        scope = find_variable_scope(site)
        usages = [usage for usage in iter_variable_sites(site.module, site.name) if find_variable_scope(usage) is scope]
        for usage in usages:
            attribute = _ATTRIBUTE_SUFFIX.match(content, usage.end)
            texts.append(site.name + decode(attribute[0]) if attribute else "")
    return texts


def _find_owner(site: Site) -> ast.AST | None:
    """Return the expression whose attribute, or the callable whose keyword, is at `site`."""
    node, parent = site.node, site.get_ancestor(1)
    if site.role is SiteRole.ATTRIBUTE and isinstance(node, ast.Attribute):
        return node.value
    if not isinstance(parent, ast.Call):
        return None
    callee_name = get_unqualified_name(parent.func)
    if site.role is SiteRole.KEYWORD_ARGUMENT:
        return None if _FORWARDING_CALLEE.fullmatch(callee_name) else parent.func
    is_attribute_name = site.is_whole_string and callee_name in REFLECTION_CALLEES and node in parent.args[1:2]
    return parent.args[0] if is_attribute_name else None


def _is_constructor_call(call: ast.Call) -> bool:
    name = get_unqualified_name(call.func)
    return name[:1].isupper() and not _FORWARDING_CALLEE.fullmatch(name)


def _replace_word(name: str, occurrence: Occurrence) -> str:
    rule = occurrence.rule
    return (occurrence.new or "") if name == occurrence.old else name.replace(rule.old, rule.new or "")


def _get_earlier_arguments(text: bytes, occurrence: Occurrence) -> str:
    """Return the arguments in `text` that precede `occurrence`, with which it ends, in lower case."""
    if b"," not in text:
        return ""
    return re.split(r"[(,]", decode(text).removesuffix(occurrence.old), maxsplit=1)[-1].lower()

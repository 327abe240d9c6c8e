"""The member that documentation refers to: in a Sphinx role or directive, or after the name of its class."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.enums import Language, LexicalContext
from codemods.refactorings.unresolved import Classification
from codemods.semantic.python.declarations import DeclarationIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_scope_symbol
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.sites import get_site
from codemods.syntax.python.symbol_table import find_enclosing_class
from codemods.syntax.source_file import SourceFile, cache_per_file

_MAX_CONTEXT_LENGTH = 300
_ROLE = rb"[:{](?:meth|attr|obj|func|data|const|any)[:}]`"
_QUALIFIER = re.compile(rb"(?<![\w.])\.?((?:[A-Za-z_]\w*\.)*)\Z")
_REFERENCE_PREFIX = re.compile(
    rb"(?:%s(?:[^`<]*<)?[~!]?" % _ROLE
    + rb"|(?:\.\. |\{)(?:py:|auto)?(?:(?:class|static)?method|attribute|property)(?:::|\})[ \t]*"
    + rb"|:(?:(?:exclude|private|special)-)?members:[\w, \t]*)\Z"
)
_TITLE_PREFIX = re.compile(rb"%s[^`<]*\Z" % _ROLE)
_TITLE_TARGET = re.compile(rb"[^`<]*<[~.]?[\w.]*?(\w+)(?:\(\))?>`")
_MODULE_DIRECTIVE = re.compile(rb"(?:\.\. |\{)(?:py:)?(?:current|auto)?module(?:::|\})[ \t]*([\w.]+)")
_CLASS_DIRECTIVE = re.compile(
    rb"(?m)^([ \t]*)\.\. (?:py:|auto)?(?:class|exception)::[ \t]*([\w.]+).*(?:\n(?:\1[ \t]+\S.*|[ \t\r]*$))*"
)


class _Directive(NamedTuple):
    start: int
    end: int
    name: QualifiedName


def classify_member_mention(
    model: PythonModel, source: SourceFile, start: int, end: int, members: Collection[Symbol]
) -> Classification:
    """Return whether the name at `start:end`, which is not code, is a reference to one of `members`."""
    content = source.content
    context_start = max(0, start - _MAX_CONTEXT_LENGTH)
    target = _TITLE_TARGET.match(content, end, end + _MAX_CONTEXT_LENGTH)
    if target and target[1] == content[start:end] and _TITLE_PREFIX.search(content, context_start, start):
        # A title that repeats the name follows its target.
        return classify_member_mention(model, source, *target.span(1), members)
    qualifier = _QUALIFIER.search(content, context_start, start)
    if qualifier is None:
        return Classification.UNRESOLVED
    container_name = tuple(decode(qualifier[1]).split(".")[:-1])
    is_reference = not target and _REFERENCE_PREFIX.search(content, context_start, qualifier.start())
    # A message at run time is not resolved, because a test may compare only a part of it.
    is_documentation = content.endswith(b"`", 0, qualifier.start()) or (
        source.get_lexical_context(start) is LexicalContext.COMMENTS
    )
    if not (is_reference or (container_name and is_documentation)):
        return Classification.UNRESOLVED
    name = decode(content[start:end])
    for containers in _iter_possible_containers(model, source, start, container_name, members):
        if symbols := model.resolve_attribute_path(containers, [name]):
            return _classify_symbols(symbols, members)
    return Classification.UNRESOLVED


def _classify_symbols(symbols: Symbols, members: Collection[Symbol]) -> Classification:
    if symbols.issubset(members):
        return Classification.TARGET
    return Classification.OTHER if symbols.isdisjoint(members) else Classification.UNRESOLVED


def _iter_possible_containers(
    model: PythonModel, source: SourceFile, offset: int, container_name: QualifiedName, members: Collection[Symbol]
) -> Iterator[Symbols]:
    """Yield what `container_name` may denote at `offset`, in the order in which Sphinx searches."""
    if not container_name:
        yield _find_documented_class(model, source, offset)
        directive = _find_preceding_directive(_list_class_directives(source), offset)
        if directive is None or offset >= directive.end:
            return
        container_name = directive.name
    if source.language is Language.PYTHON and (module := model.names.get_module(source.path)):
        yield model.resolve_attribute_path(
            model.names.resolve_variable(module.scope, container_name[0]), container_name[1:]
        )
    current_module = _find_preceding_directive(_list_module_directives(source), offset)
    absolute_names = [container_name, (*current_module.name, *container_name)] if current_module else [container_name]
    for absolute_name in absolute_names:
        if model.names.modules.is_module(absolute_name[:1]):
            yield model.resolve_qualified_name(absolute_name)
    if any(member.name[-len(container_name) - 1 : -1] == container_name for member in members):
        declarations = model.database.get_model(DeclarationIndex).find_declarations(container_name[-1])
        yield frozenset(symbol for symbol in declarations if symbol.kind is SymbolKind.CLASS)


def _find_documented_class(model: PythonModel, source: SourceFile, offset: int) -> Symbols:
    module = model.names.get_module(source.path) if source.language is Language.PYTHON else None
    scope = find_enclosing_class(get_site(module, offset, offset + 1).scope) if module else None
    return frozenset({get_scope_symbol(scope)} if scope else ())


def _find_preceding_directive(directives: list[_Directive], offset: int) -> _Directive | None:
    index = bisect_left(directives, offset, key=lambda directive: directive.start)
    return directives[index - 1] if index else None


@cache_per_file
def _list_module_directives(source: SourceFile) -> list[_Directive]:
    matches = _MODULE_DIRECTIVE.finditer(source.content)
    return [_Directive(*match.span(), tuple(decode(match[1]).split("."))) for match in matches]


@cache_per_file
def _list_class_directives(source: SourceFile) -> list[_Directive]:
    matches = _CLASS_DIRECTIVE.finditer(source.content)
    return [_Directive(*match.span(), tuple(decode(match[2]).split("."))) for match in matches]

"""Shims for the macros, types and functions that C++ headers declare, and stubs for moved headers."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.files import DeprecationConflict
from codemods.project.project import Project
from codemods.refactorings.deprecations.model import (
    AliasCandidate,
    DeprecationShim,
    UnsupportedAliasError,
    build_suppressed_block,
    format_deprecation_marker,
)
from codemods.rules.kinds import RuleKind
from codemods.syntax.cpp.declarations import (
    DeclarationKind,
    classify_declaration,
    find_specifiers,
    find_template_parameters,
    get_declaring_node,
)
from codemods.syntax.cpp.file_kinds import is_configure_template, is_header
from codemods.syntax.cpp.lexer import find_directive_at, find_previous_token_end
from codemods.syntax.cpp.macros import parse_macro_arguments
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.sites import CppSite, find_cpp_site
from codemods.syntax.source_file import SourceFile

_TEMPLATE_HEAD = re.compile(rb"\btemplate\s*<(.*)>", re.DOTALL)
_CPP_ONLY_SYNTAX = re.compile(rb"\b(?:namespace|template|class)\b|::")
_FORWARDABLE_KINDS = (DeclarationKind.CLASS, DeclarationKind.ENUM, DeclarationKind.ALIAS, DeclarationKind.FUNCTION)
_UNFORWARDABLE_KEYWORDS = frozenset({b"template", b"virtual", b"override"})


class _FunctionSpecifiers(NamedTuple):
    is_member: bool
    is_static: bool
    is_const: bool
    is_constexpr: bool


def needs_stub(path: str) -> bool:
    """Return whether other projects can include `path`, which a template for `configure_file` rules out."""
    return is_header(path) and not is_configure_template(path)


def build_stub(path: str, new_path: str) -> str:
    """Return a header for `path` that warns and includes `new_path`, or "" if `path` needs no stub."""
    if not needs_stub(path):
        return ""
    relative_path = posixpath.relpath(new_path, posixpath.dirname(path) or ".")
    marker = format_deprecation_marker(posixpath.basename(path).partition(".")[0])
    return (
        f"/* codemods: ignore-file {marker} */\n"
        f'#pragma message("{path} is deprecated: include {new_path}.")\n#include "{relative_path}"\n'
    )


def build_shims(candidates: Sequence[AliasCandidate], project: Project) -> Iterator[DeprecationShim]:
    """Yield the shims for the header declarations among `candidates`. Raises UnsupportedAliasError."""
    overloads_by_scope = defaultdict(list)
    for candidate in filter(_is_in_header_code, candidates):
        site = find_cpp_site(candidate.source, candidate.start)
        if site.is_macro_name and candidate.occurrence.rule.kind is RuleKind.FLAGS:
            raise UnsupportedAliasError(DeprecationConflict.INVERTED_MACRO, candidate)
        if site.is_macro_name:
            yield from _build_macro_shims(candidate, candidates)
        elif not _introduces_public_name(site):
            continue
        elif site.kind not in _FORWARDABLE_KINDS or find_directive_at(candidate.source, candidate.start):
            kind = site.kind.name.lower().replace("_", " ") if site.kind else ""
            raise UnsupportedAliasError(DeprecationConflict.UNSUPPORTED_DECLARATION, candidate, declaration_kind=kind)
        elif site.kind is DeclarationKind.FUNCTION:
            overloads_by_scope[site.scope_name].append(candidate)
        elif site.kind is DeclarationKind.ALIAS or site.body:
            yield _build_type_shim(candidate, project)
    for overloads in overloads_by_scope.values():
        yield _build_function_shim(overloads, project)


def _is_in_header_code(candidate: AliasCandidate) -> bool:
    source = candidate.source
    return is_header(source.path) and source.is_python_or_cpp_code(candidate.start)


def _introduces_public_name(site: CppSite) -> bool:
    """Return False for a reference, a local declaration, a definition with a qualified name and a friend."""
    if classify_declaration(site.node) in (None, DeclarationKind.USING_DECLARATION, DeclarationKind.PARAMETER):
        return False
    is_in_macro = site.owner.kind is NodeKind.FRAGMENT and not site.node.enclosing_block.tree.is_file
    specifiers = find_specifiers(get_declaring_node(site.node))
    return (is_in_macro or not site.is_local) and not (specifiers and specifiers.has_keyword("friend"))


def _may_compile_as_c(source: SourceFile, project: Project) -> bool:
    if not source.path.endswith((".h", ".h.in")) or _CPP_ONLY_SYNTAX.search(source.masked_code):
        return False
    return b"__cplusplus" in source.masked_code or any(path.endswith(".c") for path in project.tree.paths)


def _format_macro_alias(candidate: AliasCandidate, *, emits_warning: bool) -> list[str]:
    old, new = candidate.old, candidate.new
    definition = f"#define {old} {new}"
    if not emits_warning:
        return [definition]
    warning = f'_Pragma("GCC warning \\"{old} is deprecated: use {new}.\\"")'
    return ["#ifdef __GNUC__", f"#define {old} {warning} {new}", "#else", definition, "#endif"]


def _is_in_preprocessor_condition(candidate: AliasCandidate) -> bool:
    if candidate.source.language is not Language.CPP:
        return False
    directive = find_directive_at(candidate.source, candidate.start)
    return directive is not None and directive[1] in (b"if", b"elif")


def _build_macro_shims(candidate: AliasCandidate, candidates: Sequence[AliasCandidate]) -> Iterator[DeprecationShim]:
    source, old, new = candidate.source, candidate.old, candidate.new
    directive = find_directive_at(source, candidate.start)
    assert directive
    # `_Pragma` is invalid in an #if, where users may test any object-like macro.
    is_function_like = source.content.startswith(b"(", candidate.end)
    emits_warning = is_function_like and not any(map(_is_in_preprocessor_condition, candidates))
    lines = _format_macro_alias(candidate, emits_warning=emits_warning)
    if directive[1] != b"define":
        lines = [f"#ifdef {new}", *lines, "#endif"]
    yield DeprecationShim(source, _build_block(candidate, _find_next_line(source, directive.end()), lines))

    # After `#ifndef OLD`, the definition is a default value, which users override under the old name.
    previous = find_directive_at(source, max(find_previous_token_end(source.masked_code, directive.start()) - 1, 0))
    if previous and re.fullmatch(rb"\s*#\s*ifndef\s+%s\s*" % encode(old), previous[0]):
        lines = [f"#if defined({old}) && !defined({new})", f"#define {new} {old}", "#endif"]
        offset = previous.start()
        yield DeprecationShim(source, _build_block(candidate, offset, lines))


def _build_type_shim(candidate: AliasCandidate, project: Project) -> DeprecationShim:
    if _may_compile_as_c(candidate.source, project):
        return _insert_after_declaration(candidate, _format_macro_alias(candidate, emits_warning=False))
    head, arguments = _parse_template_head(candidate)
    alias = f'{head}using {candidate.old} [[deprecated("use {candidate.new}")]] = {candidate.new}{arguments};'
    return _insert_after_declaration(candidate, [alias])


def _parse_template_head(candidate: AliasCandidate) -> tuple[str, str]:
    """Return the template head of the declaration, and its parameters as an argument list. Both may be empty."""
    code = candidate.source.masked_code
    declaration_start = max(code.rfind(delimiter, 0, candidate.start) for delimiter in (b";", b"{", b"}")) + 1
    head = _TEMPLATE_HEAD.search(code, declaration_start, candidate.start)
    if not head:
        return "", ""
    parameter_list = b"(%s)" % head[1].replace(b"<", b"(").replace(b">", b")")
    arguments = []
    for start, end in parse_macro_arguments(parameter_list, 0):
        parameter = parameter_list[start:end].partition(b"=")[0].strip()
        name = re.search(rb"[\s*&.)](\w+)\Z", parameter)
        if not name:
            raise UnsupportedAliasError(DeprecationConflict.UNNAMED_TEMPLATE_PARAMETER, candidate)
        arguments.append(decode(name[1] + b"..." if b"..." in parameter else name[1]))
    return " ".join(decode(head[0]).split()) + " ", f"<{', '.join(arguments)}>"


def _build_function_shim(overloads: list[AliasCandidate], project: Project) -> DeprecationShim:
    candidate = overloads[-1]
    if _may_compile_as_c(candidate.source, project):
        return _insert_after_declaration(candidate, _format_macro_alias(candidate, emits_warning=True))
    specifiers = [_parse_function_specifiers(overload, candidate.source.path) for overload in overloads]
    return _insert_after_declaration(candidate, _format_forwarding_templates(candidate, specifiers))


def _parse_function_specifiers(overload: AliasCandidate, header_path: str) -> _FunctionSpecifiers:
    """Return the specifiers of `overload`. Raises UnsupportedAliasError if `header_path` cannot forward to it."""
    site = find_cpp_site(overload.source, overload.start)
    declarator = get_declaring_node(site.node)
    specifiers = find_specifiers(declarator)
    assert specifiers
    keywords = {
        node.text.encode() for node in (*specifiers.children, *declarator.children) if node.kind is NodeKind.KEYWORD
    }
    words = keywords.union(re.findall(rb"\w+", overload.source.masked_code[specifiers.start : specifiers.end]))
    is_template = find_template_parameters(declarator) is not None
    if overload.source.path != header_path or is_template or not _UNFORWARDABLE_KEYWORDS.isdisjoint(words):
        raise UnsupportedAliasError(DeprecationConflict.UNFORWARDABLE_FUNCTION, overload)
    is_member = site.owner.kind is NodeKind.CLASS_BODY
    return _FunctionSpecifiers(
        is_member=is_member,
        is_static=is_member and specifiers.has_keyword("static"),
        is_const=declarator.has_keyword("const"),
        is_constexpr=specifiers.has_keyword("constexpr"),
    )


def _format_forwarding_templates(candidate: AliasCandidate, overloads: list[_FunctionSpecifiers]) -> list[str]:
    """Return variadic templates, which forward every overload and need no complete types until they are called."""
    call = f"{candidate.new}(static_cast<Args&&>(args)...)"
    constexpr = "constexpr " if all(overload.is_constexpr for overload in overloads) else ""
    lines = []
    for is_static, is_const in sorted({(overload.is_static, overload.is_const) for overload in overloads}):
        static = "static " if is_static else ""
        const = " const" if is_const else ""
        lines += [
            f'template <typename... Args> [[deprecated("use {candidate.new}")]]',
            f"{static}{constexpr}auto {candidate.old}(Args&&... args){const} -> decltype({call}) {{",
            f"  return {call};",
            "}",
        ]
    may_have_c_linkage = b'extern "C"' in candidate.source.content and not overloads[-1].is_member
    return ['extern "C++" {', *lines, "}"] if may_have_c_linkage else lines


def _insert_after_declaration(candidate: AliasCandidate, lines: list[str]) -> DeprecationShim:
    """Return a shim on the line below the declaration, or directly after it if more code follows on its line."""
    source = candidate.source
    end = _find_declaration_end(candidate)
    if source.masked_code[end : source.get_line_range(end)[1]].strip(b"; \t\r"):
        block = _build_block(candidate, 0, lines).replacement
        return DeprecationShim(source, TextEdit(end, end, source.newline + block))
    indentation = b"" if lines[0].startswith("#") else source.get_indentation(candidate.start)
    return DeprecationShim(source, _build_block(candidate, _find_next_line(source, end), lines, indentation))


def _find_declaration_end(candidate: AliasCandidate) -> int:
    node = find_cpp_site(candidate.source, candidate.start).node
    return next(ancestor.end for ancestor in node.iter_ancestors() if ancestor.parent is node.enclosing_block)


def _find_next_line(source: SourceFile, offset: int) -> int:
    """Return the start of the first line after `offset` that does not begin inside a comment."""
    line_end = source.get_line_range(offset)[1]
    while (comment := source.find_non_code_range(line_end)) and comment[1] > line_end:
        line_end = source.get_line_range(comment[1])[1]
    return min(line_end + 1, len(source.content))


def _build_block(candidate: AliasCandidate, offset: int, lines: list[str], indentation: bytes = b"") -> TextEdit:
    return build_suppressed_block(candidate.source, offset, candidate.old, lines, "/* {} */", indentation)

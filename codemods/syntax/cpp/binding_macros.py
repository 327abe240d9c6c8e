"""Macro calls in which one identifier is both a C++ name and, stringified, a Python name."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.syntax.cpp.bound_names import KINDS_BY_FUNCTION, KINDS_BY_METHOD, BindingKind, BoundName
from codemods.syntax.cpp.macros import Macro, mask_body, parse_macro_arguments, parse_macros
from codemods.syntax.source_file import SourceFile

_OVERRIDE_CALL = re.compile(rb"\b(?:(PYBIND11_OVER(?:RIDE|LOAD))|NB_OVERRIDE)(?:_PURE)?(_NAME)?(?=\s*\()")
_STRINGIFIED_ARGUMENT = re.compile(
    rb"""(?: (?P<receiver>\w*)[\s\\]*(?:\.|->)(?P<method>\w+)\s*\(
           | \b(?P<function>\w+)(?:<[^()]*>)?\s*\(\s*(?P<owner>\w+)\s*,
           | \{ ) [\s\\]*\#\s*(?P<parameter>\w+)\s*[,)]""",
    re.VERBOSE,
)
_BODY_TOKEN = re.compile(rb'"(?:\\.|[^"\\])*"|(#\s*)?(\w+)')
LIBRARY_MACROS = tuple(
    parse_macros(
        b"#define PyModule_AddIntMacro(module, name) PyModule_AddIntConstant(module, #name, name)\n"
        b"#define PyModule_AddStringMacro(module, name) PyModule_AddStringConstant(module, #name, name)\n"
    )
)


class OverrideCall(NamedTuple):
    """A call of `PYBIND11_OVERRIDE`, `NB_OVERRIDE` or a variant."""

    start: int
    end: int
    """The end of the macro's name."""
    python_name: BoundName
    is_stringified: bool
    """Whether `python_name` is the C++ identifier, unlike the string of a `_NAME` variant."""
    base_class: str

    def set_python_name(self, name: str) -> tuple[TextEdit, ...]:
        """Return the edits that convert the call to its `_NAME` variant, which looks up `name`."""
        offset = self.python_name.start
        return TextEdit(self.end, self.end, b"_NAME"), TextEdit(offset, offset, encode(f'"{name}", '))


class BindingMacroCall(NamedTuple):
    """A call of a macro that passes a stringified argument to `def` or the like."""

    start: int
    end: int
    python_name: BoundName
    owner_variable: str
    """The module or class object. Empty for a row of a table, or for a part of a call chain."""
    macro: Macro
    arguments: dict[bytes, bytes]
    parameter: bytes
    """The parameter that is stringified."""

    def set_python_name(self, name: str) -> tuple[TextEdit, ...]:
        """Return the edits that expand the call so that it binds `name`, or none if the macro is too complex.

        The edits surround the C++ identifier, which another rule may rename.
        """

        def substitute_token(token: re.Match[bytes]) -> bytes:
            if token[2] == self.parameter:
                return encode(f'"{name}"') if token[1] else b"\0"
            if token[2] not in self.arguments:
                return token[0]
            return b'"%s"' % self.arguments[token[2]] if token[1] else self.arguments[token[2]]

        body = re.sub(rb"\s*\\\r?\n\s*", b" ", self.macro.body).strip()
        parts = _BODY_TOKEN.sub(substitute_token, body).split(b"\0")
        has_quoted_argument = any(b'"' in argument for argument in self.arguments.values()) and body.count(b"#") > 1
        if len(parts) != 2 or self.macro.is_variadic or has_quoted_argument or re.search(rb"##|//", body):
            return ()
        bound_name = self.python_name
        return TextEdit(self.start, bound_name.start, parts[0]), TextEdit(bound_name.end, self.end, parts[1])


def iter_override_calls(source: SourceFile) -> Iterator[OverrideCall]:
    """Yield the calls of the override macros in `source`."""
    code = source.masked_code
    for call in _OVERRIDE_CALL.finditer(code):
        ranges = parse_macro_arguments(code, code.index(b"(", call.end()))
        is_pybind11, has_string = bool(call[1]), bool(call[2])
        name_index = 2 if is_pybind11 else 0
        if name_index >= len(ranges):
            continue
        name = _find_identifier(source.content if has_string else code, *ranges[name_index], is_quoted=has_string)
        base_class = re.search(rb"(\w+)\s*(?:<.*)?\Z", code[slice(*ranges[1])]) if is_pybind11 else None
        if name:
            bound_name = BoundName(BindingKind.ATTRIBUTE_LOOKUP, decode(name[1]), name.start(1))
            yield OverrideCall(*call.span(), bound_name, not has_string, decode(base_class[1]) if base_class else "")


def iter_binding_macro_calls(source: SourceFile, macros: Iterable[Macro]) -> Iterator[BindingMacroCall]:
    """Yield the calls in `source` that declare a Python name through one of `macros`."""
    for macro in macros:
        if macro.name not in source.content:
            continue
        for usage in _STRINGIFIED_ARGUMENT.finditer(mask_body(macro)):
            if usage["parameter"] in macro.parameters and (kind := _get_binding_kind(usage)):
                yield from _iter_calls(source, macro, usage, kind)


def _get_binding_kind(usage: re.Match[bytes]) -> BindingKind | None:
    if usage["method"]:
        return KINDS_BY_METHOD.get(decode(usage["method"]))
    if usage["function"]:
        return KINDS_BY_FUNCTION.get(decode(usage["function"]))
    return BindingKind.FUNCTION if re.search(rb"METH_|PyCFunction", usage.string) else None


def _iter_calls(
    source: SourceFile, macro: Macro, usage: re.Match[bytes], kind: BindingKind
) -> Iterator[BindingMacroCall]:
    code, parameter = source.masked_code, usage["parameter"]
    for call in re.finditer(rb"(define\s+)?\b%s\s*\(" % macro.name, code):
        ranges = parse_macro_arguments(code, call.end() - 1)
        if call[1] or len(ranges) < len(macro.parameters):
            continue
        if name := _find_identifier(code, *ranges[macro.parameters.index(parameter)]):
            texts = (source.content[start:end].strip() for start, end in ranges)
            arguments = dict(zip(macro.parameters, texts, strict=False))
            owner = usage["receiver"] or usage["owner"] or b""
            bound_name = BoundName(kind, decode(name[1]), name.start(1))
            owner_variable = decode(arguments.get(owner, owner))
            yield BindingMacroCall(
                call.start(), ranges[-1][1] + 1, bound_name, owner_variable, macro, arguments, parameter
            )


def _find_identifier(text: bytes, start: int, end: int, *, is_quoted: bool = False) -> re.Match[bytes] | None:
    pattern = rb'[\s\\]*"(\w+)"[\s\\]*' if is_quoted else rb"[\s\\]*(\w+)[\s\\]*"
    return re.compile(pattern).fullmatch(text, start, end)

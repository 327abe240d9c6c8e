"""Macro definitions, the arguments of their calls, and the substitution of one into the other."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.syntax.cpp.lexer import REST_OF_DIRECTIVE, find_directive_at
from codemods.syntax.source_file import SourceFile

VARIADIC_PARAMETER = b"__VA_ARGS__"
_DEFINE = re.compile(rb"define[ \t]+(\w+)(?:\(([^)]*)\))?(%s)" % REST_OF_DIRECTIVE)
_DEFINE_DIRECTIVE = re.compile(rb"#[ \t]*" + _DEFINE.pattern)
_PUNCTUATION = re.compile(rb"[(),]")
_BODY_TOKEN = re.compile(rb"([\s\\]*##[\s\\]*)|(#[ \t]*)?(\w+)")


class Macro(NamedTuple):
    name: bytes
    parameters: tuple[bytes, ...]
    body: bytes
    start: int
    """The offset of `body`."""
    is_function_like: bool = False
    is_variadic: bool = False
    path: str = ""


class CopiedRange(NamedTuple):
    """Text that an expansion has from the macro's body or from an argument."""

    start: int
    """Its offset in the expansion."""
    source_start: int
    source_end: int


class Substitution(NamedTuple):
    code: bytes
    body_ranges: list[CopiedRange]
    argument_ranges: list[CopiedRange]
    """An argument that is stringified has none."""
    stringified_ranges: list[tuple[int, int]]
    """The source range of each argument that is stringified."""

    def uses_argument_at(self, offset: int) -> bool:
        """Return whether the argument that has the source offset `offset` is copied, pasted or stringified."""
        ranges = [*self.stringified_ranges, *((start, end) for _, start, end in self.argument_ranges)]
        return any(start <= offset < end for start, end in ranges)


@lru_cache(maxsize=1024)
def _parse_parameters(parameter_list: bytes) -> tuple[bytes, ...]:
    parameters = tuple(re.findall(rb"\w+", re.sub(rb"/\*.*?\*/", b"", parameter_list)))
    if re.search(rb"(?:^|,)[\s\\]*\.\.\.", parameter_list):
        parameters += (VARIADIC_PARAMETER,)
    return parameters


def _create_macro(definition: re.Match[bytes], path: str) -> Macro:
    parameter_list = definition[2] or b""
    parameters = _parse_parameters(parameter_list)
    is_function_like, is_variadic = definition[2] is not None, b"..." in parameter_list
    return Macro(definition[1], parameters, definition[3], definition.start(3), is_function_like, is_variadic, path)


def parse_macros(text: bytes, path: str = "") -> Iterator[Macro]:
    """Yield the macros that `text`, which need not be masked, defines."""
    for definition in _DEFINE_DIRECTIVE.finditer(text):
        line_start = text.rfind(b"\n", 0, definition.start()) + 1
        if not text[line_start : definition.start()].strip(b" \t\xef\xbb\xbf"):
            yield _create_macro(definition, path)


def find_macro_at(source: SourceFile, offset: int) -> Macro | None:
    """Return the macro whose `#define` contains `offset`, or None."""
    directive = find_directive_at(source, offset)
    definition = _DEFINE.match(source.lf_content, directive.start(1)) if directive else None
    return _create_macro(definition, source.path) if definition else None


def parse_macro_arguments(code: bytes, parenthesis_offset: int) -> list[tuple[int, int]]:
    """Return the range of each argument of the call whose `(` is at `parenthesis_offset`."""
    argument_ranges, start, depth = [], parenthesis_offset + 1, 0
    for delimiter in _PUNCTUATION.finditer(code, parenthesis_offset):
        if delimiter[0] == b"(":
            depth += 1
        elif delimiter[0] == b")":
            depth -= 1
        if depth == 0 or (depth == 1 and delimiter[0] == b","):
            argument_ranges.append((start, delimiter.start()))
            start = delimiter.end()
        if depth == 0:
            break
    return argument_ranges


def mask_body(macro: Macro) -> bytes:
    """Return the body of `macro` with its comments and strings blanked."""
    return SourceFile(macro.path, macro.body, language=Language.CPP).masked_code


def substitute_arguments(
    macro: Macro, code: bytes, argument_ranges: Sequence[tuple[int, int]], prefix: bytes = b""
) -> Substitution:
    """Return `prefix` and the masked body of `macro`, with each parameter replaced by its range of `code`."""
    ranges_by_parameter = dict(zip(macro.parameters, argument_ranges, strict=False))
    if macro.is_variadic and len(argument_ranges) >= len(macro.parameters):
        ranges_by_parameter[macro.parameters[-1]] = (
            argument_ranges[len(macro.parameters) - 1][0],
            argument_ranges[-1][1],
        )
    body, offset = mask_body(macro), 0
    expansion, substitution = bytearray(prefix), Substitution(b"", [], [], [])
    for token in _BODY_TOKEN.finditer(body):
        paste_operator, stringify_operator, word = token.groups()
        if not paste_operator and word not in macro.parameters:
            continue
        substitution.body_ranges.append(CopiedRange(len(expansion), macro.start + offset, macro.start + token.start()))
        expansion += body[offset : token.start()]
        offset = token.end()
        if stringify_operator:
            expansion += b'""'
            substitution.stringified_ranges.append(ranges_by_parameter.get(word, (0, 0)))
        elif word in ranges_by_parameter:
            start, end = _strip_range(code, *ranges_by_parameter[word])
            substitution.argument_ranges.append(CopiedRange(len(expansion), start, end))
            expansion += code[start:end]
    substitution.body_ranges.append(CopiedRange(len(expansion), macro.start + offset, macro.start + len(body)))
    return substitution._replace(code=bytes(expansion + body[offset:]))


def _strip_range(code: bytes, start: int, end: int) -> tuple[int, int]:
    text = code[start:end].lstrip(b" \t\r\n\\")
    start = end - len(text)
    return start, start + len(text.rstrip(b" \t\r\n\\"))

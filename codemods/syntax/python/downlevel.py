"""Syntax newer than Python 3.11: replaced by older syntax at the same offsets, and restored in the parsed tree."""

import ast
import keyword
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from codemods.base.enums import Language
from codemods.syntax.python.fstrings import convert_node
from codemods.syntax.python.node_index import NodeIndex, find_innermost_statement
from codemods.syntax.source_file import SourceFile

_FRAGMENTS = {
    b"name": rb"(?!(?:%s)(?![\w\x80-\xff]))[\w\x80-\xff]++" % "|".join(keyword.kwlist).encode(),
    b"space": rb"(?:[ \t\f]|\\\r?\n)",
    b"boundary": rb"(?<![\w\x80-\xff])",
}
# Compiled on first use: most files parse without downleveling.
_GENERIC_DEFINITION = rb"%(boundary)s(?:def|class|type)%(space)s+%(name)s%(space)s*\[" % _FRAGMENTS
_TYPE_KEYWORD = rb"%(boundary)stype(?=%(space)s+%(name)s%(space)s*[\[=])" % _FRAGMENTS
_LAZY_KEYWORD = rb"(?m)(?:^|[;:])[ \t\f]*(lazy[ \t])%(space)s*(?:import|from)\b" % _FRAGMENTS
_EXCEPT_KEYWORD = rb"%(boundary)sexcept\b" % _FRAGMENTS
_LEADING_STARS = rb"[(\[{]\s*(\*\*?)"
_TYPE_PARAMETER = rb"[\s\\]*(?P<stars>\**)\s*(?P<name>%(name)s)\s*(?P<colon>:)?" % _FRAGMENTS
_DELIMITER = rb"[][(){},:]|(?<![=!<>])=(?!=)|\bfor\b"


class TypeParameter(ast.AST):
    """Stands for `TypeVar`, `TypeVarTuple` and `ParamSpec`. `expressions` are its bound and its default."""

    _fields = ("name", "expressions")
    _attributes = ("lineno", "col_offset", "end_lineno", "end_col_offset")


class TypeAlias(ast.stmt):
    """Stands for `ast.TypeAlias`."""

    _fields = ("name", "type_params", "value")


class DownleveledModule:
    """`content` is the module in Python 3.11 syntax. `type_parameter_content` has what was removed from it."""

    def __init__(self, content: bytes) -> None:
        self._code = SourceFile("", content, language=Language.PYTHON).masked_code
        self.content = bytearray(content)
        self.type_parameter_content = bytearray(b"(" + b" " * len(content) + b")")
        """A tuple with one list for each generic definition: `[T: int, *Ts]` has become `[T, int,  Ts]`."""
        self._type_parameter_starts: set[int] = set()
        self._generic_definitions: list[tuple[int, int]] = []
        """The offsets of the keyword and of the list."""
        for definition in re.finditer(_GENERIC_DEFINITION, self._code):
            self._move_type_parameters(definition)
        self._type_alias_starts = self._replace_keyword(_TYPE_KEYWORD, 0, b"_  =")
        self._lazy_import_starts = self._replace_keyword(_LAZY_KEYWORD, 1, b"pass;")
        self._join_exception_types()
        self._remove_comprehension_unpacking()

    def restore_nodes(self, index: NodeIndex, type_parameter_index: NodeIndex) -> None:
        """Add the newer nodes to `index`, the tree of `content`, from the tree of `type_parameter_content`."""
        for start in self._type_alias_starts:
            node = find_innermost_statement(index.find_enclosing_nodes(start))
            if isinstance(node, ast.Assign):
                convert_node(node, TypeAlias, name=node.targets[-1], type_params=[], value=node.value)
        for start, list_start in self._generic_definitions:
            definition = find_innermost_statement(index.find_enclosing_nodes(start))
            parameter_list = type_parameter_index.find_enclosing_nodes(list_start)[-1]
            index.copy_ranges(parameter_list, type_parameter_index)
            parameters = self._build_type_parameters(parameter_list, index)
            fields = tuple(dict.fromkeys((*definition._fields, "type_params")))
            vars(definition).update(_fields=fields, type_params=parameters)
        self._merge_lazy_keywords(index)

    def _iter_delimiters(self, offset: int) -> Iterator[re.Match[bytes]]:
        """Yield the delimiters at the bracket depth of `offset`. The last is the bracket that closes that depth."""
        depth = 0
        for delimiter in re.compile(_DELIMITER).finditer(self._code, offset):
            if delimiter[0] in b"([{":
                depth += 1
            elif depth == 0:
                yield delimiter
                if delimiter[0] in b")]}":
                    return
            elif delimiter[0] in b")]}":
                depth -= 1

    def _move_type_parameters(self, definition: re.Match[bytes]) -> None:
        """Move the list that `definition` opens to `type_parameter_content`."""
        delimiters = list(self._iter_delimiters(definition.end()))
        if not delimiters or delimiters[-1][0] != b"]":
            return
        start, end = definition.end() - 1, delimiters[-1].end()
        moved = self.type_parameter_content
        moved[start : end + 1] = self.content[start:end] + b","
        for delimiter in (definition, *delimiters):
            if delimiter[0] == b"=":
                moved[delimiter.start()] = ord(",")
            elif delimiter[0].endswith((b"[", b",")):
                self._convert_type_parameter(delimiter.end())
        self.content[start:end] = b" " * (end - start)
        self._generic_definitions.append((definition.start(), start))

    def _convert_type_parameter(self, offset: int) -> None:
        if parameter := re.compile(_TYPE_PARAMETER).match(self._code, offset):
            self._type_parameter_starts.add(parameter.start("name"))
            self.type_parameter_content[slice(*parameter.span("stars"))] = b" " * len(parameter["stars"])
            if parameter["colon"]:
                self.type_parameter_content[parameter.start("colon")] = ord(",")

    def _build_type_parameters(self, parameter_list: ast.AST, index: NodeIndex) -> list[TypeParameter]:
        parameters: list[Any] = []
        for element in getattr(parameter_list, "elts", ()):
            if isinstance(element, ast.Name) and index.get_range(element)[0] in self._type_parameter_starts:
                convert_node(element, TypeParameter, name=element.id, expressions=[])
                parameters.append(element)
            elif parameters:
                parameters[-1].expressions.append(element)
                vars(parameters[-1]).update(end_lineno=element.end_lineno, end_col_offset=element.end_col_offset)
        return parameters

    def _replace_keyword(self, pattern: bytes, group: int, replacement: bytes) -> list[int]:
        """Replace that `group` of each match of `pattern`, and return the offsets."""
        starts = [match.start(group) for match in re.finditer(pattern, self._code)]
        for start in starts:
            self.content[start : start + len(replacement)] = replacement
        return starts

    def _merge_lazy_keywords(self, index: NodeIndex) -> None:
        """Make each lazy import start at `lazy`, and remove the `pass` that replaced the keyword."""
        placeholders_by_parent: dict[ast.AST, set[ast.AST]] = {}
        for start in self._lazy_import_starts:
            *_, parent, placeholder = index.find_enclosing_nodes(start)
            placeholders_by_parent.setdefault(parent, set()).add(placeholder)
        for parent, placeholders in placeholders_by_parent.items():
            for field in ("body", "orelse", "finalbody"):
                block = getattr(parent, field, [])
                for previous, statement in pairwise(block):
                    if previous in placeholders:
                        statement.lineno, statement.col_offset = previous.lineno, previous.col_offset
                block[:] = [statement for statement in block if statement not in placeholders]

    def _join_exception_types(self) -> None:
        """`except A, B:` becomes `except A| B:`."""
        for match in re.finditer(_EXCEPT_KEYWORD, self._code):
            for delimiter in self._iter_delimiters(match.end()):
                if delimiter[0] != b",":
                    break
                self.content[delimiter.start()] = ord("|")

    def _remove_comprehension_unpacking(self) -> None:
        """`[*row for row in rows]` becomes `[ row for row in rows]`."""
        for match in re.finditer(_LEADING_STARS, self._code):
            delimiter = next(self._iter_delimiters(match.end()), None)
            if delimiter and delimiter[0] == b"for":
                self.content[slice(*match.span(1))] = b" " * len(match[1])

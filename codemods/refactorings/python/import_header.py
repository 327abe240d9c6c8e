"""The start of a module: its comments, its docstring and the imports that precede all other statements."""

import ast
from collections.abc import Sequence
from itertools import takewhile

from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM, encode
from codemods.refactorings.python.import_spec import ImportSpec, format_import_statements, format_source_module
from codemods.syntax.python.definitions import Import
from codemods.syntax.python.symbol_table import ModuleSyntax

_FILE_DIRECTIVES = (b"#!", b"coding:", b"coding=")


def find_header_end(module: ModuleSyntax) -> int:
    """Return the offset of the first line after the header of `module`."""
    statements = _list_header_statements(module)
    if not statements:
        return _find_leading_comments_end(module.source.content)
    _, line_end = module.source.get_line_range(module.tree.get_range(statements[-1])[1])
    return min(line_end + 1, len(module.source.content))


def build_header_insertion(module: ModuleSyntax, specs: Sequence[ImportSpec]) -> TextEdit:
    """Return the edit that appends imports of `specs` to the header of `module`."""
    content, newline, offset = module.source.content, module.source.newline, find_header_end(module)
    statements = _list_header_statements(module)
    lines = list(map(encode, format_import_statements(specs)))
    if module.scope_name:
        # The start is the only offset in an example that cannot precede the output of a doctest.
        return TextEdit(0, 0, b"".join(line + newline for line in lines))
    if not (statements and isinstance(statements[-1], ast.Import | ast.ImportFrom)):
        if content[:offset].removeprefix(BOM):
            lines.insert(0, b"")
        if not content.startswith(newline, offset):
            lines += [b"", b""]
    return TextEdit(offset, offset, b"".join(line + newline for line in lines))


def _list_header_statements(module: ModuleSyntax) -> list[ast.stmt]:
    body = module.tree.root.body
    docstring_count = 0 if ast.get_docstring(module.tree.root, clean=False) is None else 1
    imports = takewhile(lambda statement: isinstance(statement, ast.Import | ast.ImportFrom), body[docstring_count:])
    return [*body[:docstring_count], *imports]


def _find_leading_comments_end(content: bytes) -> int:
    """Return the end of the comments that describe the file, and not its first statement."""
    end = offset = len(BOM) if content.startswith(BOM) else 0
    for line in content[offset:].splitlines(keepends=True):
        if line.strip() and not line.startswith(b"#"):
            break
        if any(directive in line for directive in _FILE_DIRECTIVES):
            end = offset + len(line)
        elif not line.strip() and content[end:offset].strip():
            end = offset
        offset += len(line)
    return end


def find_header_import(module: ModuleSyntax, source_module: str | None) -> Import | None:
    """Return the `from` import of `source_module` in the header of `module`, to which a name can be added."""
    if source_module is None:
        return None
    header_end = find_header_end(module)
    for statement in module.scope.bindings.imports:
        is_same_module = format_source_module(statement) == source_module
        if statement.end <= header_end and is_same_module and not statement.is_wildcard:
            return statement
    return None

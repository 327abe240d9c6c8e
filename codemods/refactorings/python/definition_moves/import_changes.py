"""Add and remove the global imports of a module."""

import ast
from collections.abc import Iterable, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.refactorings.python.definition_moves.module_layout import apply_line_edits, insert_lines, parse_content
from codemods.refactorings.python.import_editor import ImportEditor
from codemods.refactorings.python.import_header import find_header_end, find_header_import
from codemods.refactorings.python.import_spec import ImportSpec, format_import_statements, get_import_spec
from codemods.refactorings.python.import_style import (
    DEFAULT_LINE_LENGTH,
    get_name_key,
    get_statement_key,
    wrap_statement,
)
from codemods.syntax.python.definitions import Definition, Import
from codemods.syntax.python.execution import is_type_checking_block
from codemods.syntax.python.sites import SiteRole, find_sites
from codemods.syntax.python.statement_ranges import get_statement_lines, is_function_or_class
from codemods.syntax.python.symbol_table import ModuleSyntax

_TYPE_CHECKING = "TYPE_CHECKING"


class RequiredImport(NamedTuple):
    spec: ImportSpec
    is_type_only: bool = False
    """Whether it belongs under `if TYPE_CHECKING`."""
    comment: bytes = b""
    """The linter pragma at the end of its line."""


def add_imports(module: ModuleSyntax, imports: Iterable[RequiredImport], package: str) -> ModuleSyntax:
    """Return `module`, which is in the top-level `package`, with `imports` merged into its own."""
    statements: dict[tuple[bool, str, bool], list[RequiredImport]] = {}
    for required in dict.fromkeys(imports):
        spec = required.spec
        key = required.is_type_only, spec.module or spec.format_alias(), spec.module is None
        statements.setdefault(key, []).append(required)
    for (is_type_only, _, _), group in sorted(statements.items()):
        specs = sorted((required.spec for required in group), key=get_name_key)
        if is_type_only:
            module = _add_type_only_statement(module, specs, package)
        else:
            module = _add_statement(module, specs, group[0].comment, package)
    return module


def remove_imports(module: ModuleSyntax, definitions: Iterable[Definition]) -> ModuleSyntax:
    """Return `module` without the imports `definitions`, and without a `TYPE_CHECKING` block that is then empty."""
    editor = ImportEditor(module)
    for definition in definitions:
        if definition.statement and definition.import_alias:
            editor.replace_alias(definition.statement, definition.import_alias, None)
    module = _apply_editor(module, editor)
    empty_blocks = [block for block in module.tree.root.body if _is_empty_type_checking_block(block)]
    if not empty_blocks:
        return module
    edits = [TextEdit(*get_statement_lines(module, block), b"") for block in empty_blocks]
    module = parse_content(module, apply_line_edits(module.source.content, edits))
    is_used = any(site.role is SiteRole.VARIABLE for site in find_sites(module, _TYPE_CHECKING))
    return module if is_used else remove_imports(module, module.scope.get_definitions(_TYPE_CHECKING))


def _is_empty_type_checking_block(node: ast.stmt) -> bool:
    return (
        is_type_checking_block(node)
        and not node.orelse
        and all(isinstance(statement, ast.Pass) for statement in node.body)
    )


def _apply_editor(module: ModuleSyntax, editor: ImportEditor) -> ModuleSyntax:
    edits = list(chain.from_iterable(editor.build_edits().values()))
    return parse_content(module, apply_line_edits(module.source.content, edits)) if edits else module


def insert_imports_after(module: ModuleSyntax, statement: Import, specs: Sequence[ImportSpec]) -> ModuleSyntax:
    """Return `module` with `specs` imported in `statement` or directly after it."""
    editor = ImportEditor(module)
    for spec in specs:
        editor.insert_after(statement, spec)
    return _apply_editor(module, editor)


def _add_statement(module: ModuleSyntax, specs: Sequence[ImportSpec], comment: bytes, package: str) -> ModuleSyntax:
    """Return `module` with `specs`, which have one source module, at their sorted position in its header."""
    if existing_statement := find_header_import(module, specs[0].module):
        return insert_imports_after(module, existing_statement, specs)
    header_end = find_header_end(module)
    header = list(takewhile(lambda statement: statement.end <= header_end, module.scope.bindings.imports))
    key = get_statement_key(specs[0], package)
    keys = [get_statement_key(get_import_spec(statement, statement.names[0]), package) for statement in header]
    index = max((index + 1 for index, existing_key in enumerate(keys) if existing_key <= key), default=0)
    continues_previous = index > 0 and keys[index - 1].section is key.section
    continues_next = index < len(keys) and keys[index].section is key.section
    source, text = module.source, _format_statement(specs, comment)
    if continues_next and not continues_previous:
        offset = _get_line_start(module, header[index].start)
        text = b"".join(line + source.newline for line in text.splitlines())
        return parse_content(module, source.content[:offset] + text + source.content[offset:])
    offset = _find_insertion_offset(module, header, index)
    blank_count_before = 0 if continues_previous else 1
    blank_count_after = 0 if continues_next else 1
    if not header:
        blank_count_after = _count_blank_lines_after_header(module)
    return parse_content(module, insert_lines(source, offset, text, (blank_count_before, blank_count_after)))


def _find_insertion_offset(module: ModuleSyntax, header: Sequence[Import], index: int) -> int:
    """Return the start of the line after the first `index` imports of `header`."""
    if index:
        return min(module.source.get_line_range(header[index - 1].end)[1] + 1, len(module.source.content))
    return _get_line_start(module, header[0].start) if header else find_header_end(module)


def _get_line_start(module: ModuleSyntax, offset: int) -> int:
    return get_statement_lines(module, module.tree.find_enclosing_nodes(offset)[1])[0]


def _count_blank_lines_after_header(module: ModuleSyntax) -> int:
    header_end = find_header_end(module)
    following = (node for node in module.tree.root.body if module.tree.get_range(node)[0] >= header_end)
    return 2 if is_function_or_class(next(following, None)) else 1


def _add_type_only_statement(module: ModuleSyntax, specs: Sequence[ImportSpec], package: str) -> ModuleSyntax:
    for block in filter(is_type_checking_block, module.tree.root.body):
        starts = {module.tree.get_range(statement)[0] for statement in block.body}
        if statements := [statement for statement in module.scope.bindings.imports if statement.start in starts]:
            return insert_imports_after(module, statements[-1], specs)
    if not any(entry.name_start < find_header_end(module) for entry in module.scope.get_definitions(_TYPE_CHECKING)):
        module = _add_statement(module, [ImportSpec("typing", _TYPE_CHECKING)], b"", package)
    body = b"".join(b"\n    " + line for line in _format_statement(specs, b"").splitlines())
    text = b"if TYPE_CHECKING:" + body
    return parse_content(module, insert_lines(module.source, find_header_end(module), text, (1, 1)))


def _format_statement(specs: Sequence[ImportSpec], comment: bytes) -> bytes:
    [statement] = format_import_statements(specs)
    first_line, *other_lines = wrap_statement(encode(statement), b"", DEFAULT_LINE_LENGTH)
    return b"\n".join((first_line + comment, *other_lines))

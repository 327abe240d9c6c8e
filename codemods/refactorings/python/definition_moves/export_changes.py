"""Add and remove the entries of `__all__`."""

import ast
import re

from codemods.base.edits import TextEdit, apply_edits
from codemods.base.encoding import encode
from codemods.refactorings.python.definition_moves.module_layout import apply_line_edits, parse_content
from codemods.syntax.python.export_list import is_export_entry, is_listed_export
from codemods.syntax.python.sites import Site, find_sites
from codemods.syntax.python.symbol_table import ModuleSyntax

_SEPARATOR = re.compile(rb"\s*,[ \t]*")


def remove_export(module: ModuleSyntax, name: str) -> ModuleSyntax:
    """Return `module` without the entries for `name` in the lists and tuples of its `__all__`."""
    while site := next(filter(_is_sequence_entry, find_sites(module, name)), None):
        module = parse_content(module, apply_line_edits(module.source.content, _build_removal(site)))
    return module


def add_export(module: ModuleSyntax, name: str) -> ModuleSyntax:
    """Return `module` with `name` at the end of its `__all__`, if that is a list or a tuple."""
    values = [definition.value for definition in module.scope.get_definitions("__all__")]
    sequence = next((value for value in values if isinstance(value, ast.List | ast.Tuple)), None)
    if sequence is None or is_listed_export(module, name):
        return module
    source = module.source
    if not sequence.elts:
        template = '["{}"]' if isinstance(sequence, ast.List) else '("{}",)'
        edits = [TextEdit(*module.tree.get_range(sequence), encode(template.format(name)))]
        return parse_content(module, apply_edits(source.content, edits))
    start, end = module.tree.get_range(sequence.elts[-1])
    quote = b"'" if source.content.startswith(b"'", start) else b'"'
    entry = quote + encode(name) + quote
    line_start, line_end = source.get_line_range(start)
    if source.masked_code[end:line_end].strip() == b"," and not source.content[line_start:start].strip():
        edit = TextEdit(line_end + 1, line_end + 1, source.get_indentation(start) + entry + b"," + source.newline)
    else:
        edit = TextEdit(end, end, b", " + entry)
    return parse_content(module, apply_edits(source.content, [edit]))


def _is_sequence_entry(site: Site) -> bool:
    return is_export_entry(site) and isinstance(site.get_ancestor(1), ast.List | ast.Tuple)


def _build_removal(site: Site) -> list[TextEdit]:
    source, get_range = site.module.source, site.module.tree.get_range
    sequence = site.get_ancestor(1)
    assert isinstance(sequence, ast.List | ast.Tuple)
    if len(sequence.elts) == 1:
        return [TextEdit(*get_range(sequence), b"[]" if isinstance(sequence, ast.List) else b"()")]
    start, end = get_range(site.node)
    line_start, line_end = source.get_line_range(start)
    if not source.content[line_start:start].strip() and source.masked_code[end:line_end].strip() in (b"", b","):
        return [TextEdit(line_start, line_end + 1, b"")]
    preceding_end = len(source.content[:start].rstrip(b" \t"))
    needs_trailing_comma = isinstance(sequence, ast.Tuple) and len(sequence.elts) == 2
    if separator := _SEPARATOR.match(source.content, end):
        is_last_on_line = source.content[separator.end() : separator.end() + 1] in b"\r\n)]"
        edits = [TextEdit(preceding_end if is_last_on_line else start, separator.end(), b"")]
        remaining_end = get_range(sequence.elts[-1])[1]
        if needs_trailing_comma and not _SEPARATOR.match(source.content, remaining_end):
            edits.append(TextEdit(remaining_end, remaining_end, b","))
        return edits
    is_after_comma = source.content.endswith(b",", 0, preceding_end)
    return [TextEdit(preceding_end - 1 if is_after_comma and not needs_trailing_comma else preceding_end, end, b"")]

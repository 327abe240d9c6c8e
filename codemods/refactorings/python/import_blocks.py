"""Keep a sorted block of imports sorted when it gains a statement."""

from collections.abc import Iterator, Mapping

from codemods.refactorings.python.import_spec import ImportSpec, StatementLayout, get_import_spec
from codemods.refactorings.python.import_style import StatementKey, get_statement_key
from codemods.semantic.python.module_index import is_package_initializer
from codemods.syntax.python.definitions import Import
from codemods.syntax.python.symbol_table import ModuleSyntax


def sort_new_statements(module: ModuleSyntax, layouts: Mapping[Import, StatementLayout]) -> None:
    """Move each `split_off` name in `layouts`, which are those of one suite, to its position in a sorted block."""
    # The modules that an initializer imports may read the names that it has bound so far.
    if module.scope_name or is_package_initializer(module.source.path):
        return
    for block in _iter_blocks(module, list(layouts)):
        anchors = [layouts[statement] for statement in block if layouts[statement].retained]
        has_new_statement = any(layouts[statement].split_off for statement in block)
        if not (has_new_statement and anchors and _is_sorted(module, block)):
            continue
        section = _get_original_key(block[0]).section
        specs: list[ImportSpec] = []
        for layout in map(layouts.__getitem__, block):
            specs += (spec for spec in layout.split_off if get_statement_key(spec).section is section)
            layout.split_off = [spec for spec in layout.split_off if get_statement_key(spec).section is not section]
        for spec in sorted(specs, key=get_statement_key):
            predecessors = [anchor for anchor in anchors if _get_current_key(anchor) <= get_statement_key(spec)]
            if predecessors:
                predecessors[-1].split_off.append(spec)
            else:
                anchors[0].preceding.append(spec)


def _iter_blocks(module: ModuleSyntax, statements: list[Import]) -> Iterator[list[Import]]:
    """Yield the runs of `statements` that no blank line or other statement interrupts."""
    block = statements[:1]
    for statement in statements[1:]:
        if module.source.lf_content.count(b"\n", block[-1].end, statement.start) != 1:
            yield block
            block = []
        block.append(statement)
    yield block


def _is_sorted(module: ModuleSyntax, block: list[Import]) -> bool:
    """Return whether `block` is in isort's order, and has no comment, wildcard or variable that depends on an order."""
    _, line_end = module.source.get_line_range(block[-1].end)
    text = module.source.content[block[0].start : line_end]
    keys = list(map(_get_original_key, block))
    variables = [
        imported.bound_name for statement in block if statement.module is not None for imported in statement.names
    ]
    has_order_dependence = any(byte in text for byte in b"#*;") or len(set(variables)) < len(variables)
    return len(block) > 1 and keys == sorted(keys) and not has_order_dependence


def _get_original_key(statement: Import) -> StatementKey:
    return get_statement_key(get_import_spec(statement, statement.names[0]))


def _get_current_key(layout: StatementLayout) -> StatementKey:
    return get_statement_key(next(iter(layout.retained.values())))

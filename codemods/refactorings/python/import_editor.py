"""Collects changes to a module's imports, and decides which statement contains each name afterwards."""

import re
from collections import Counter, defaultdict

from codemods.base.edits import TextEdit
from codemods.refactorings.python.import_blocks import sort_new_statements
from codemods.refactorings.python.import_header import build_header_insertion, find_header_import
from codemods.refactorings.python.import_spec import ImportSpec, StatementLayout, format_source_module, get_import_spec
from codemods.refactorings.python.import_style import DEFAULT_LINE_LENGTH
from codemods.refactorings.python.import_writer import ImportWriter
from codemods.syntax.python.definitions import Import, ImportAlias, Suite
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope

_NON_IMPORT_LINE = rb"(?m)^(?![ \t]*(?:from |import |$|\r|\)))[ \t]{0,%d}\S"


class ImportEditor:
    def __init__(self, module: ModuleSyntax) -> None:
        self._module, self._source = module, module.source
        self._new_global_imports: list[ImportSpec] = []
        self._replacements: dict[Import, dict[ImportAlias, ImportSpec | None]] = defaultdict(dict)
        self._insertions: dict[Import, list[ImportSpec]] = defaultdict(list)

    def get_current_spec(self, statement: Import, imported: ImportAlias) -> ImportSpec | None:
        """Return `imported` after the changes so far, or None if it has been removed."""
        return self._replacements[statement].get(imported, get_import_spec(statement, imported))

    def replace_alias(self, statement: Import, imported: ImportAlias, spec: ImportSpec | None) -> None:
        """Replace `imported` with `spec`, or remove it if `spec` is None."""
        self._replacements[statement][imported] = spec

    def insert_after(self, statement: Import, spec: ImportSpec) -> None:
        """Import `spec` in `statement` or directly after it."""
        if spec not in self._insertions[statement]:
            self._insertions[statement].append(spec)

    def add_global_import(self, spec: ImportSpec) -> None:
        """Import `spec` before the first statement of the module that is neither an import nor its docstring."""
        if statement := find_header_import(self._module, spec.module):
            self.insert_after(statement, spec)
        elif spec not in self._new_global_imports:
            self._new_global_imports.append(spec)

    def build_edits(self) -> dict[Scope, list[TextEdit]]:
        """Return the edits that apply all changes, by the scope of the edited statement."""
        edits: dict[Scope, list[TextEdit]] = {}
        for (scope, _), statements in self._group_statements().items():
            if any(map(self._is_changed, statements)) and (suite_edits := self._build_suite_edits(statements)):
                edits.setdefault(scope, []).extend(suite_edits)
        if self._new_global_imports:
            edits.setdefault(self._module.scope, []).append(
                build_header_insertion(self._module, self._new_global_imports)
            )
        return edits

    def _group_statements(self) -> dict[tuple[Scope, Suite], list[Import]]:
        groups = defaultdict(list)
        for scope, statement in self._module.list_imports():
            groups[scope, statement.suite].append(statement)
        return groups

    def _is_changed(self, statement: Import) -> bool:
        return bool(self._replacements[statement] or self._insertions[statement])

    def _build_suite_edits(self, statements: list[Import]) -> list[TextEdit]:
        unchanged_counts = Counter(spec for statement in statements for spec in self._list_unchanged_specs(statement))
        layouts = {statement: self._compute_layout(statement, unchanged_counts) for statement in statements}
        self._merge_into_existing_statements(layouts)
        sort_new_statements(self._module, layouts)
        max_line_length = self._infer_line_length(statements)
        edits: list[TextEdit] = []
        for statement, layout in layouts.items():
            if self._replacements[statement] or layout.split_off or layout.added or layout.preceding:
                needs_placeholder = statement is statements[0] and self._becomes_empty(statements)
                writer = ImportWriter(self._source, statement, max_line_length)
                edits += writer.build_edits(layout, needs_placeholder=needs_placeholder)
        return edits

    def _infer_line_length(self, statements: list[Import]) -> int | None:
        """Return the length at which to wrap an import among `statements`, or None in embedded code."""
        if self._module.scope_name:
            return None
        code = self._source.masked_code
        line_ranges = (self._source.get_line_range(statement.start) for statement in statements)
        return max(DEFAULT_LINE_LENGTH, *(len(code[start:end].rstrip()) for start, end in line_ranges))

    def _get_current_specs(self, statement: Import) -> dict[ImportAlias, ImportSpec]:
        return {imported: spec for imported in statement.names if (spec := self.get_current_spec(statement, imported))}

    def _list_unchanged_specs(self, statement: Import) -> list[ImportSpec]:
        replacements = self._replacements[statement]
        return [spec for imported, spec in self._get_current_specs(statement).items() if imported not in replacements]

    def _compute_layout(self, statement: Import, unchanged_counts: Counter[ImportSpec]) -> StatementLayout:
        """`unchanged_counts` are the names of the whole suite that no change affects."""
        specs = self._get_current_specs(statement)
        if not self._is_changed(statement):
            return StatementLayout(format_source_module(statement), specs)
        own_unchanged_counts = Counter(self._list_unchanged_specs(statement))
        imported_elsewhere = set(unchanged_counts - own_unchanged_counts)
        module = _select_module(statement, list(specs.values()), imported_elsewhere)
        retained: dict[ImportAlias, ImportSpec] = {}
        already_imported = imported_elsewhere | set(own_unchanged_counts)
        for imported, spec in specs.items():
            is_duplicate = imported in self._replacements[statement] and spec in already_imported
            if spec.module == module and not is_duplicate:
                retained[imported] = spec
                already_imported.add(spec)
        available = imported_elsewhere | set(retained.values())
        required = dict.fromkeys([*specs.values(), *self._insertions[statement]])
        return StatementLayout(module, retained, [spec for spec in required if spec not in available])

    def _merge_into_existing_statements(self, layouts: dict[Import, StatementLayout]) -> None:
        for statement, layout in layouts.items():
            for spec in list(layout.split_off):
                target = self._find_merge_target(statement, spec, layouts)
                if target is None:
                    continue
                layout.split_off.remove(spec)
                if spec not in target.retained.values() and spec not in target.added:
                    target.added.append(spec)

    def _find_merge_target(
        self, statement: Import, spec: ImportSpec, layouts: dict[Import, StatementLayout]
    ) -> StatementLayout | None:
        """Return the layout of a `from` import of the same module that runs before any code after `statement`."""
        if spec.module is None or spec.name == "*":
            return None
        for candidate, layout in layouts.items():
            if layout.module != spec.module or not layout.retained:
                continue
            is_wildcard = any(retained.name == "*" for retained in layout.retained.values())
            if not is_wildcard and not self._has_code_between(statement, candidate):
                return layout
        return None

    def _has_code_between(self, earlier: Import, later: Import) -> bool:
        indentation_width = len(self._source.get_indentation(later.start))
        code = self._source.masked_code[earlier.end : later.start]
        return re.search(_NON_IMPORT_LINE % indentation_width, code) is not None

    def _becomes_empty(self, statements: list[Import]) -> bool:
        """Return whether `statements` are the whole body of a compound statement, and all but the first are removed."""
        suite = statements[0].suite
        if not suite.is_nested or len(statements) < suite.size:
            return False
        return not any(
            self._get_current_specs(statement) or self._insertions[statement] for statement in statements[1:]
        )


def _select_module(statement: Import, specs: list[ImportSpec], imported_elsewhere: set[ImportSpec]) -> str | None:
    """Return the module that `statement` keeps or, if all of its names leave, the first that has no statement yet."""
    original_module = format_source_module(statement)
    modules = [spec.module for spec in specs if (spec.module is None) == (original_module is None)]
    if original_module in modules:
        return original_module
    mergeable_modules = {spec.module for spec in imported_elsewhere if spec.name != "*"}
    return next((module for module in modules if module not in mergeable_modules), original_module)

"""The imports that Python replacements add, and those that they leave unused."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from codemods.base.edits import TextEdit, apply_edits, compute_edits
from codemods.base.encoding import encode
from codemods.base.enums import LexicalContext
from codemods.base.text import RangeSet
from codemods.refactorings.python.definition_moves.import_changes import RequiredImport, add_imports, remove_imports
from codemods.refactorings.python.import_spec import ImportSpec, get_import_spec
from codemods.semantic.python.module_index import is_package_initializer
from codemods.syntax.identifiers import iter_whole_identifiers
from codemods.syntax.python.definitions import Definition, Import, QualifiedName
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.source_file import SourceFile

_IMPORT_STATEMENT = re.compile(rb"(?m)(?:^|[:;])[ \t]*(?:from[ .][\w. ]*)?import\b *(?:\([^)]*|(?:\\\r?\n|[^\n;])*)")
_ANNOTATION_OR_NAME = re.compile(rb"""['"]+(?:[\w.\[\]'"]|\s*[,|]\s*)+""")
_UNUSED_IMPORT_PRAGMA = re.compile(rb"#.*(?:noqa(?!:)|F401|unused-import)")


@cache
def parse_imports(statements: tuple[str, ...]) -> list[ImportSpec]:
    """Return the names that the import `statements` of a rule bind."""
    specs = []
    for node in ast.parse("\n".join(map(str.strip, statements))).body:
        assert isinstance(node, ast.Import | ast.ImportFrom)
        module = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else None
        specs += [ImportSpec(module, alias.name, alias.asname) for alias in node.names]
    return specs


def get_import_variable(spec: ImportSpec) -> str:
    """Return the variable that `spec` binds."""
    return spec.alias or spec.name.partition(".")[0]


def get_import_target(spec: ImportSpec) -> QualifiedName:
    """Return the dotted name of what the variable of `spec` denotes."""
    if spec.module is not None:
        return *spec.module.split("."), spec.name
    return tuple(spec.name.split(".")) if spec.alias else (get_import_variable(spec),)


def build_import_edits(
    module: ModuleSyntax, specs: Collection[ImportSpec], unused_variables: Collection[str], package: str
) -> list[TextEdit]:
    """Return the edits that add the missing ones of `specs`, and remove the imports of `unused_variables`."""
    existing_specs = {
        get_import_spec(statement, imported)
        for statement in module.scope.bindings.imports
        if not statement.suite.is_nested
        for imported in statement.names
    }
    edited = add_imports(module, [RequiredImport(spec) for spec in specs if spec not in existing_specs], package)
    if unused_variables:
        edited = remove_imports(edited, list(_iter_removable_imports(edited, unused_variables)))
    return [] if edited is module else compute_edits(module.source.content, edited.source.content)


def _find_words(code: bytes, ranges: Sequence[tuple[int, int]]) -> set[bytes]:
    """Return the words of `code` in `ranges`. The text of nested ranges is searched once."""
    words = set()
    searched_end = 0
    for start, end in sorted(ranges):
        words.update(re.findall(rb"\w+", code[max(start, searched_end) : end]))
        searched_end = max(searched_end, end)
    return words


def find_unused_variables(
    module: ModuleSyntax, matched_ranges: Sequence[tuple[int, int]], edits: Sequence[TextEdit]
) -> set[str]:
    """Return the imported variables that the code in `matched_ranges` uses, and that no code uses after `edits`."""
    source = module.source
    if is_package_initializer(source.path):
        return set()
    words = _find_words(source.masked_code, matched_ranges)
    # A match may be an import itself, which then is the replacement's to change.
    matched = RangeSet(matched_ranges)
    statements = [statement for _, statement in module.list_imports()]
    rewritten = [statement for statement in statements if matched.overlaps(statement.start, statement.end)]
    imported = _get_variables(statements) - _get_variables(rewritten)
    edited_source = SourceFile(source.path, apply_edits(source.content, edits), language=source.language)
    return {variable for variable in imported if encode(variable) in words and not _is_used(edited_source, variable)}


def _get_variables(statements: Sequence[Import]) -> set[str]:
    return {alias.bound_name for statement in statements for alias in statement.names}


def _is_used(source: SourceFile, variable: str) -> bool:
    """Return whether code, a doctest, `__all__` or an annotation in a string may read `variable`."""
    import_ranges = RangeSet(match.span() for match in _IMPORT_STATEMENT.finditer(source.masked_code))
    for start, end in iter_whole_identifiers(source, variable):
        if source.content[start - 1 : start] == b"." or import_ranges.overlaps(start, end):
            continue
        non_code_range = source.find_non_code_range(start)
        if non_code_range is None:
            return True
        text_start, text_end, context = non_code_range
        line = source.content[slice(*source.get_line_range(start))]
        if context is LexicalContext.COMMENTS:
            is_reference = b"# type:" in line
        else:
            is_doctest = line.lstrip().startswith((b">>>", b"..."))
            is_reference = is_doctest or bool(_ANNOTATION_OR_NAME.fullmatch(source.content, text_start, text_end))
        if is_reference:
            return True
    return False


def _iter_removable_imports(module: ModuleSyntax, variables: Collection[str]) -> Iterator[Definition]:
    """Yield the imports of `variables`, except a re-export and one that tests whether a module is available."""
    source = module.source
    for scope in dict.fromkeys(scope for scope, _ in module.list_imports()):
        for variable in variables:
            for definition in scope.bindings.definitions.get(variable, ()):
                statement, imported = definition.statement, definition.import_alias
                if statement is None or imported is None or imported.name == (imported.alias,):
                    continue
                is_in_try = isinstance(module.tree.find_enclosing_nodes(statement.start)[-2], ast.Try)
                line_end = source.get_line_range(statement.end)[1]
                if not (is_in_try or _UNUSED_IMPORT_PRAGMA.search(source.content, statement.start, line_end)):
                    yield definition

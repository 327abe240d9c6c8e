"""Which [symbols] rules move a definition, and between which files."""

import sys
from typing import NamedTuple

from codemods.refactorings.python.definition_moves.move_definition import MoveDefinition
from codemods.refactorings.python.module_moves import split_dotted_name
from codemods.rules.model import Rule
from codemods.search.scanner import SearchPattern, create_literal_pattern
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import is_package_initializer
from codemods.semantic.python.name_resolver import get_variable_symbol
from codemods.semantic.python.symbols import SymbolKind
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.statement_ranges import find_defining_statements
from codemods.syntax.source_file import SourceFile

_MANIFEST_PREFIXES = ("requirements", "pyproject.toml", "setup.", "Pipfile", "environment.y")


class DefinitionMove(NamedTuple):
    source: SourceFile
    """The module that defines the old name."""
    target_path: str
    """The file of the new module, which may not exist yet."""


def find_definition_move(model: PythonModel, rule: Rule) -> DefinitionMove | None:
    """Return what `rule` moves: a global that the project defines, to a module of the project that does not."""
    if rule.new is None or not MoveDefinition.supports_rule(rule):
        return None
    old, new = split_dotted_name(rule.old), split_dotted_name(rule.new)
    source_path = model.names.modules.get_module_file(old[:-1])
    module = model.names.get_module(source_path) if source_path else None
    statements = find_defining_statements(module, old[-1]) if module else []
    if module is None or not statements:
        return None
    target_path = _find_target_path(model, old[:-1], new[:-1])
    if target_path is None or target_path == source_path:
        return None
    # The new module may import the definition already.
    other_symbols = model.resolve_qualified_name(new) - {get_variable_symbol(module.scope, old[-1])}
    if any(symbol.kind is not SymbolKind.EXTERNAL for symbol in other_symbols):
        return None
    return DefinitionMove(module.source, target_path)


def _find_target_path(model: PythonModel, old_module: QualifiedName, new_module: QualifiedName) -> str | None:
    """Return the file of `new_module`, or None if that name is a class or belongs to a dependency."""
    modules = model.names.modules.with_import_roots([old_module])
    if path := modules.get_module_file(new_module):
        return path
    module_path = modules.get_module_path(new_module)
    if module_path is None:
        old_path = modules.get_module_path(old_module)
        if old_path is None or len(old_module) > 1 or len(new_module) > 1 or _may_be_dependency(model, new_module[0]):
            return None
        module_path = (*old_path[:-1], *new_module)
    if modules.has_python(module_path):
        return "/".join((*module_path, "__init__.py"))
    parent_files = (modules.get_file_at(module_path[:length]) for length in range(1, len(module_path)))
    is_inside_module = any(path and not is_package_initializer(path) for path in parent_files)
    is_global = any(symbol.kind is not SymbolKind.EXTERNAL for symbol in model.resolve_qualified_name(new_module))
    return None if is_inside_module or is_global else "/".join(module_path) + ".py"


def _may_be_dependency(model: PythonModel, name: str) -> bool:
    """Return whether the top-level module `name` is in the standard library, imported or required."""
    project = model.project
    literal = create_literal_pattern(name).pattern
    manifests = [path for path in project.tree.paths if path.rpartition("/")[2].startswith(_MANIFEST_PREFIXES)]
    return (
        name in sys.stdlib_module_names
        or bool(project.search([SearchPattern(rb"(?i)\b%s\b" % literal)], manifests, lambda source, _: source.path))
        or bool(project.find_matching_patterns([SearchPattern(rb"(?m)^\s*(?:from|import) +%s\b" % literal)]))
    )

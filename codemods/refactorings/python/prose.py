"""Mentions of a renamed name in comments, documents and strings that contain more than the name."""

import re
import sys
from collections.abc import Collection

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.mention_edits import build_mention_edit
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.declarations import DeclarationIndex
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.import_graph import list_imported_names
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import ModuleIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.semantic.python.uniqueness import may_be_declared_externally
from codemods.syntax.identifiers import is_whole_identifier
from codemods.syntax.source_file import SourceFile, cache_per_file

# A format field, a path, a file name or an option is named by something other than the symbol.
_FOREIGN_PREFIX = re.compile(rb"(?:%\(|[{$/]|\{\{ |--|\w-)\Z")
_FOREIGN_SUFFIX = re.compile(rb"/|-\w|\.(?:pyi?|txt|md|rst|json|ya?ml|toml|cfg|ini|csv|html|png|svg|sh|log|h|cc|cpp)\b")
_QUALIFIER = re.compile(rb"(?<![\w.])(\w+)\.(?:\w+\.)*\Z")
_MAX_PREFIX_LENGTH = 100


def should_rename_prose(model: PythonModel, name: str, renamed_symbols: Collection[Symbol]) -> bool:
    """Return whether the unqualified `name` is distinctive, and nothing but `renamed_symbols` declares it.

    This searches the repository: call it once for each rule, in `prepare`.
    """
    database = model.database
    if not is_distinctive_name(name) or name in database.get_model(ModuleIndex).paths_by_unqualified_name:
        return False
    declarations = database.get_model(DeclarationIndex).find_declarations(name)
    if set(map(_get_identity, declarations)) - set(map(_get_identity, renamed_symbols)):
        return False
    # After the migration no symbol is left, and `check` must not report the mentions that were not edited.
    may_be_member = not renamed_symbols or any(map(_is_member, renamed_symbols))
    if may_be_member and may_be_declared_externally(model, name, None):
        return False
    return not _occurs_in_cpp_code(model, name)


def build_prose_occurrence(
    source: SourceFile, start: int, end: int, rule: Rule, new_name: str | None, *, should_rename: bool
) -> Occurrence:
    """Return the occurrence of the unqualified name at `start:end`: edited, or skipped and listed for review.

    `should_rename` is the result of `should_rename_prose`. `new_name` is unqualified, and None for a ban.
    """
    if should_rename and not _is_part_of_other_name(source, start, end, rule):
        return build_mention_edit(source, start, end, rule, new_name)
    return Occurrence(start, end, rule, rule.old, rule.new, skip_reason=SkipReason.MENTION)


def _get_identity(symbol: Symbol) -> tuple[str, tuple[str, ...]]:
    """A stub declares the same symbols as its module."""
    return symbol.path.replace(".pyi", ".py"), symbol.name


def _is_member(symbol: Symbol) -> bool:
    return len(symbol.name) > 1 and symbol.kind is not SymbolKind.PARAMETER


def _is_part_of_other_name(source: SourceFile, start: int, end: int, rule: Rule) -> bool:
    content, prefix_start = source.content, max(0, start - _MAX_PREFIX_LENGTH)
    if _FOREIGN_PREFIX.search(content, prefix_start, start) or _FOREIGN_SUFFIX.match(content, end):
        return True
    qualifier = _QUALIFIER.search(content, prefix_start, start)
    if qualifier is None or (module_name := decode(qualifier[1])) in rule.old.split("."):
        return False
    # Many modules of the standard library are named like variables: `queue`, `token`, `code`.
    is_standard_module = module_name in sys.stdlib_module_names and source.language is not Language.PYTHON
    return is_standard_module or module_name in _list_imported_modules(source)


@cache_per_file
def _list_imported_modules(source: SourceFile) -> frozenset[str]:
    return list_imported_names(source.content)


def _occurs_in_cpp_code(model: PythonModel, name: str) -> bool:
    def find_identifier(source: SourceFile, matches: list[SearchMatch]) -> bool | None:
        starts = (
            end - len(encode(name)) for _, end in matches if is_whole_identifier(source, end - len(encode(name)), end)
        )
        return any(source.get_lexical_context(start) is LexicalContext.CODE for start in starts) or None

    paths = model.database.get_model(IdentifierIndex).list_paths(name, Language.CPP)
    return bool(model.project.search([create_literal_pattern(name)], paths, find_identifier))

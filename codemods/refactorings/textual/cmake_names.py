"""The CMake identifiers that depend on the name of a [names] rule without being that name."""

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.changes.applicability import rule_applies_at
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.textual.derived_names import build_occurrence, replace_name
from codemods.rules.model import Rule
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.declarations import DeclarationKind, find_parsed_argument
from codemods.syntax.cmake.parser import is_command_name
from codemods.syntax.derived_names import infer_conversion
from codemods.syntax.identifiers import iter_whole_identifiers
from codemods.syntax.source_file import SourceFile


def rewrite_cmake_name(
    database: SemanticDatabase, source: SourceFile, start: int, end: int, rule: Rule
) -> list[Occurrence]:
    """Return the occurrence of `rule` in a command name in another case, or in a variable of a parsed argument."""
    name = new_name = decode(source.content[start:end])
    if name.lower() == rule.old.lower():
        if is_command_name(source, start, end) and _is_renamed_command(database.get_model(CMakeModel), rule):
            new_name = infer_conversion(name).convert_name(rule.new or name)
    elif parsed_argument := find_parsed_argument(source, name):
        new_name = "_".join(replace_name(rule, part) for part in parsed_argument)
    return build_occurrence(source, start, end, rule, [TextEdit(start, end, encode(new_name))])


def _is_renamed_command(model: CMakeModel, rule: Rule) -> bool:
    """Return whether `rule` renames a definition or a call of a command that the repository defines."""
    if not model.find_declarations(rule.old, [DeclarationKind.COMMAND]):
        return False
    return any(
        is_command_name(source, start, end) and rule_applies_at(rule, source, start)
        for source in model.list_files_containing(rule.old)
        for start, end in iter_whole_identifiers(source, rule.old)
    )

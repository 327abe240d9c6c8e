"""Holds the renames that would change the operand of a `##` without its result, or the reverse."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set

from codemods.base.edits import TextEdit, apply_edits, minimize_edit
from codemods.base.encoding import decode
from codemods.base.enums import Language, LexicalContext
from codemods.base.parallel import parallel_filter_map
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import FileResult, Location, Occurrence, filter_results, get_rename_key
from codemods.changes.remediations import AddRule, KeepText
from codemods.checks.context import CheckContext
from codemods.checks.pasted_arguments import iter_renamable_arguments
from codemods.checks.pasted_identifiers import PastedIdentifier, PasteFinder, PasteOperand
from codemods.project.project import Project
from codemods.rules.kinds import RuleKind
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.cpp.token_pasting import TokenPasteIndex
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.source_file import SourceFile

_PASTE_OPERATOR = re.compile(rb"[\s\\]*+##")
_DEFINITION_PREFIX = re.compile(rb"define[ \t]+\Z|AC_DEFINE")
# A file takes about 50 microseconds, so forking needs more files than a scan to save time.
_MIN_PARALLEL_FILES = 1000


def check_token_pasting(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each name that token pasting would make inconsistent. A name that is already held counts as unchanged."""
    project = context.database.project
    results = [
        result
        for result in _exclude_undefined_flags(context.all_results)
        if result.source.language is Language.CPP and not result.source.is_path
    ]
    operands_by_path = {source.path: dict(_iter_operands(source, occurrences)) for source, occurrences in results}
    operands = [operand for file_operands in operands_by_path.values() for operand in file_operands.values()]
    if not operands:
        return
    # If an identifier is both renamed and skipped, the rename takes precedence.
    operands_by_text = {operand.old_text: operand for operand in operands}
    operands_by_text |= {operand.old_text: operand for operand in operands if operand.rename_key}
    paste_index = TokenPasteIndex(context.macros)
    finder = PasteFinder(paste_index, operands_by_path, operands_by_text)
    identifiers = _find_pasted_identifiers(finder, [result.source for result in results], project)

    unsearched_names = {identifier.name for identifier in identifiers if identifier.needs_search}
    locations_by_name = _locate_identifiers(unsearched_names - operands_by_text.keys(), project)
    referenced_names = operands_by_text.keys() | locations_by_name.keys()
    pending = [
        identifier for identifier in identifiers if identifier.name in referenced_names or identifier.is_invalid_paste
    ]
    conflicts.implied_results += iter_renamable_arguments(pending, paste_index, context)
    _hold_inconsistent_pastes(pending, operands_by_text, locations_by_name, project, conflicts)


def _exclude_undefined_flags(results: Sequence[FileResult]) -> Sequence[FileResult]:
    """Return `results` without the flags that are retired as false and never have a value.

    Such a macro is undefined before and after its retirement, so a paste that produces it keeps its meaning.
    """
    flag_results = filter_results(results, lambda _, occurrence: occurrence.rule.retired_value is False)
    undefined_flags = {occurrence.rule for _, occurrences in flag_results for occurrence in occurrences}
    undefined_flags -= {
        occurrence.rule
        for source, occurrences in flag_results
        for occurrence in occurrences
        if _may_receive_value(source, occurrence)
    }
    if not undefined_flags:
        return results
    return filter_results(results, lambda _, occurrence: occurrence.rule not in undefined_flags)


def _may_receive_value(source: SourceFile, occurrence: Occurrence) -> bool:
    """Return whether `occurrence` is in `FLAG=value`, `#define FLAG value`, `#cmakedefine01 FLAG` or `AC_DEFINE`."""
    line_start, line_end = source.get_line_range(occurrence.start)
    prefix, suffix = source.content[line_start : occurrence.start], source.content[occurrence.end : line_end]
    has_defined_value = bool(_DEFINITION_PREFIX.search(prefix) and suffix.strip())
    return has_defined_value or suffix.startswith(b"=") or b"cmakedefine01" in prefix


def _iter_operands(source: SourceFile, occurrences: Sequence[Occurrence]) -> Iterator[tuple[int, PasteOperand]]:
    """Yield the end offset and the operand of each identifier that `occurrences` match."""
    content = source.content
    for occurrence in occurrences:
        spec = occurrence.rule.spec
        if occurrence.rule.kind is RuleKind.PATTERNS:
            # A pattern renames no declaration, so a name that is pasted elsewhere stays valid.
            continue
        is_single_identifier = not (spec.has_independent_matches or spec.composes_with_other_rules)
        if is_single_identifier:
            yield occurrence.end, _build_identifier_operand(content, occurrence)
            continue
        if not occurrence.edits or spec.is_explicit_move or occurrence.skip_reason:
            continue
        if spec.composes_with_other_rules and _is_qualifier_or_mention(source, occurrence):
            continue
        edit = minimize_edit(content, occurrence.edits[0]) if spec.is_textual else occurrence.edits[0]
        yield _build_edited_operand(source, edit, get_rename_key(occurrence))


def _is_qualifier_or_mention(source: SourceFile, occurrence: Occurrence) -> bool:
    is_qualifier = source.content.startswith(b"::", occurrence.end)
    return is_qualifier or source.get_lexical_context(occurrence.start) is not LexicalContext.CODE


def _build_identifier_operand(content: bytes, occurrence: Occurrence) -> PasteOperand:
    old_text = content[occurrence.start : occurrence.end]
    if occurrence.new is None or occurrence.skip_reason:
        return PasteOperand(old_text, old_text)
    matches_subword = occurrence.rule.spec.renames_each_variant and occurrence.rule.old.isalnum()
    new_text = occurrence.new.removeprefix("!").encode()
    return PasteOperand(old_text, new_text, get_rename_key(occurrence), matches_subword)


def _build_edited_operand(source: SourceFile, edit: TextEdit, rename_key: str) -> tuple[int, PasteOperand]:
    """Return the end offset and the operand of the identifier in which `edit` ends."""
    start, end = find_identifier_range(source, edit.end - 1, edit.end)
    old_text = source.content[start:end]
    new_text = apply_edits(old_text, [TextEdit(max(0, edit.start - start), edit.end - start, edit.replacement)])
    if edit.start < start:
        # The edit also replaces the qualifier, which is not part of the operand.
        new_text = new_text.rpartition(b":")[2]
    return end, PasteOperand(old_text, new_text, rename_key)


def _find_pasted_identifiers(
    finder: PasteFinder, sources: Sequence[SourceFile], project: Project
) -> list[PastedIdentifier]:
    results = parallel_filter_map(finder.find_in_arguments, sources, min_parallel_items=_MIN_PARALLEL_FILES)
    has_renamed_literal = any(
        _is_paste_operand(source.content, end - len(operand.old_text), end)
        for source in sources
        if b"##" in source.content
        for end, operand in finder.operands_by_path[source.path].items()
    )
    results.append(finder.search_calls(project, has_renamed_literal=has_renamed_literal))
    return [identifier for identifiers in results for identifier in identifiers]


def _is_paste_operand(content: bytes, start: int, end: int) -> bool:
    follows_operator = content.endswith(b"##", 0, find_previous_token_end(content, start))
    return follows_operator or bool(_PASTE_OPERATOR.match(content, end))


def _locate_identifiers(names: Set[bytes], project: Project) -> dict[bytes, Location]:
    """Return one location in C++ code for each of `names` that occurs there."""
    if not names:
        return {}
    sorted_names = sorted(names)

    def locate_matches(source: SourceFile, matches: list[SearchMatch]) -> dict[bytes, Location]:
        locations = {}
        for pattern_index, end in matches:
            name = sorted_names[pattern_index]
            start = end - len(name)
            if find_identifier_range(source, start, end) == (start, end) and source.is_python_or_cpp_code(start):
                locations[name] = Location.from_offset(source, start)
        return locations

    patterns = [create_literal_pattern(name) for name in sorted_names]
    results = project.search(patterns, project.list_paths_by_language(Language.CPP), locate_matches)
    return {name: location for locations in reversed(results) for name, location in locations.items()}


def _hold_inconsistent_pastes(
    pending: Sequence[PastedIdentifier],
    operands_by_text: Mapping[bytes, PasteOperand],
    locations_by_name: Mapping[bytes, Location],
    project: Project,
    conflicts: ConflictSet,
) -> None:
    """Hold names until a fixed point is reached, because each hold can make another paste inconsistent."""
    while True:
        held_keys = set(conflicts.held_keys)
        inconsistent, consistent = [], []
        for identifier in pending:
            if _is_renamed_inconsistently(identifier, operands_by_text.get(identifier.name), held_keys):
                inconsistent.append(identifier)
            else:
                consistent.append(identifier)
        if not inconsistent:
            return
        # Reporting the first expression for each name merges the calls into one hold.
        expressions_by_name = {identifier.name: identifier.expression for identifier in reversed(inconsistent)}
        for identifier in inconsistent:
            name = identifier.name
            reported = identifier._replace(expression=expressions_by_name[name])
            locations = _list_locations(reported, locations_by_name.get(name), project)
            _hold_paste(reported, operands_by_text.get(name), locations, held_keys, conflicts)
        pending = consistent


def _is_renamed_inconsistently(
    identifier: PastedIdentifier, result: PasteOperand | None, held_keys: Collection[str]
) -> bool:
    """Return whether the renamed operands no longer paste to `result`, the identifier as it is written in full."""
    expected = result.get_final_text(held_keys).rpartition(b":")[2] if result else identifier.name
    return b"".join(operand.get_final_text(held_keys) for operand in identifier.operands) != expected


def _list_locations(identifier: PastedIdentifier, reference: Location | None, project: Project) -> list[Location]:
    """Return the locations of the `##`, of the macro call and of `reference`, as far as they exist."""
    expression = identifier.expression
    defining_file = project.get_file(expression.path) if expression.path else None
    definition = Location.from_offset(defining_file, expression.offset) if defining_file else None
    return [location for location in (definition, identifier.call_location, reference) if location]


def _hold_paste(
    identifier: PastedIdentifier,
    result: PasteOperand | None,
    locations: Sequence[Location],
    held_keys: Collection[str],
    conflicts: ConflictSet,
) -> None:
    """Hold `result` and the operands of `identifier`, except those in `held_keys`."""
    renamed = [operand for operand in (*identifier.operands, result) if operand and operand.rename_key]
    held_name = next((operand.rename_key for operand in renamed if operand.rename_key in held_keys), "")
    if held_name:
        kind, new_rules = CheckConflict.PASTE_DEPENDS_ON_HELD_NAME, list[AddRule]()
    else:
        kind, new_rules = _suggest_rules(identifier, result)
    for operand in renamed:
        if operand.rename_key in held_keys:
            continue
        conflict = create_conflict(
            kind,
            *new_rules,
            KeepText(decode(operand.old_text)),
            macro=decode(identifier.expression.macro),
            pasted_name=decode(identifier.name),
            expression=decode(identifier.expression.source_text),
            held_name=held_name,
        )
        conflicts.hold_rename(operand.rename_key, conflict, locations)


def _suggest_rules(identifier: PastedIdentifier, result: PasteOperand | None) -> tuple[CheckConflict, list[AddRule]]:
    """Return the conflict kind, and the rule that renames the other side of the paste if there is one."""
    new_name = b"".join(operand.new_text for operand in identifier.operands)
    is_result_renamed = result is not None and bool(result.rename_key)
    if new_name != identifier.name and not is_result_renamed and not identifier.is_invalid_paste:
        rule = AddRule(RuleKind.NAMES, decode(identifier.name), decode(new_name))
        return CheckConflict.PASTE_RESULT_NOT_RENAMED, [rule]
    if result and (new_call := _rewrite_call(identifier, result.new_text)):
        rule = AddRule(RuleKind.TEXT, decode(identifier.call_text), decode(new_call))
        return CheckConflict.PASTE_ARGUMENT_NOT_RENAMED, [rule]
    return CheckConflict.PASTE_NOT_REWRITABLE, []


def _rewrite_call(identifier: PastedIdentifier, new_name: bytes) -> bytes | None:
    """Return the call text that pastes to `new_name`, if the call is on one line and has one pasted argument."""
    argument = identifier.expression.find_argument(new_name)
    if argument is None or b"\n" in identifier.call_text:
        return None
    return re.sub(rb"\w+\Z", argument, identifier.call_text)

"""Which usages of a flag are evaluated by another project or target, which its settings do not reach."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from codemods.base.enums import Language
from codemods.semantic.build_flags.installed_files import InstalledFiles, expand_argument, resolve_source_path
from codemods.semantic.build_flags.usages import FlagUsage, FlagUsageKind, filter_usages
from codemods.semantic.build_flags.visibility import find_uninitialized_reads
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.hierarchy import find_reachable
from codemods.syntax.cmake.parser import VISIBILITY_KEYWORDS, Command, find_command_at, parse_commands
from codemods.syntax.cpp.file_kinds import is_header, is_translation_unit
from codemods.syntax.path_references import LIST_FILE
from codemods.syntax.source_file import SourceFile

_ANY_TARGET = b"$"
_DIRECTORY_COMMANDS = ("add_definitions", "add_compile_definitions", "add_compile_options")
_SOURCE_COMMANDS = ("add_library", "add_executable", "target_sources")


def find_uninitialized_installed_reads(usages: Sequence[FlagUsage], database: SemanticDatabase) -> list[FlagUsage]:
    """Return the reads of the variable in installed CMake modules, unless an installed module sets it."""
    installed_files = database.get_model(InstalledFiles)
    installed_usages = [
        usage
        for usage in usages
        if usage.source.language is Language.CMAKE and not usage.source.path.endswith(LIST_FILE)
        if not usage.is_preceded_by(b"@") and installed_files.contains(usage.source.path)
    ]
    reads = filter_usages(installed_usages, FlagUsageKind.READ_VARIABLE)
    return find_uninitialized_reads(reads, [usage for usage in installed_usages if _is_assignment(usage)])


def find_installed_header_tests(
    tests: Sequence[FlagUsage], definitions: Sequence[FlagUsage], database: SemanticDatabase
) -> list[FlagUsage]:
    """Return the `tests` in installed headers, if none of the CMake `definitions` propagates to a consumer."""
    if not all(map(_is_local_definition, definitions)):
        return []
    installed_files = database.get_model(InstalledFiles)
    return [test for test in tests if is_header(test.source.path) and installed_files.contains(test.source.path)]


def find_tests_in_other_targets(
    tests: Sequence[FlagUsage], definitions: Sequence[FlagUsage], database: SemanticDatabase
) -> list[FlagUsage]:
    """Return the `tests` in files that a target compiles or includes without any of the CMake `definitions`."""
    include_graph = database.get_model(IncludeGraph)
    paths = set(_iter_sources_without_definition(definitions, database.get_model(CMakeModel)))
    paths &= database.project.files
    exposed_paths = paths
    if not all(is_translation_unit(test.source.path) for test in tests):
        # The empty path is a root that includes every source, so that each file is visited once.
        exposed_paths = find_reachable("", lambda path: include_graph.get_direct_includes(path) if path else paths)
    return [test for test in tests if test.source.path in exposed_paths]


def _is_assignment(usage: FlagUsage) -> bool:
    """Return whether `usage` sets the variable. `set(FLAG @FLAG@)` does, and stores its value for the consumer."""
    return usage.kind is FlagUsageKind.SET_VARIABLE or bool(usage.match_following(rb'\s+"?@%s@' % usage.name))


def _get_command(definition: FlagUsage) -> Command:
    command = find_command_at(definition.source, definition.start)
    assert command
    return command


def _is_local_definition(definition: FlagUsage) -> bool:
    """Return whether `definition` certainly does not apply to the targets that link to its target or directory."""
    command = _get_command(definition)
    if command.name in (*_DIRECTORY_COMMANDS, "set_property"):
        return True
    preceding_texts = [argument.text for argument in command.arguments if argument.end <= definition.start]
    if command.name.startswith("target_"):
        keywords = [text for text in preceding_texts if text in VISIBILITY_KEYWORDS]
        return keywords[-1:] == [b"PRIVATE"]
    # Any other variable may be passed to a public command, or be written to a pkg-config file.
    return any(text.startswith(b"CMAKE_") for text in preceding_texts[:2])


def _iter_sources_without_definition(definitions: Sequence[FlagUsage], model: CMakeModel) -> Iterator[str]:
    """Yield the sources of the targets that certainly receive none of `definitions`."""
    commands = [_get_command(definition) for definition in definitions]
    if all(command.name in _DIRECTORY_COMMANDS for command in commands):
        paths = {definition.source.path for definition in definitions}
        if LIST_FILE not in paths and all(path.endswith(LIST_FILE) for path in paths):
            directories = tuple(path.removesuffix(LIST_FILE) for path in paths)
            for source, command in _list_commands(model, _SOURCE_COMMANDS):
                if source.path.endswith(LIST_FILE) and not source.path.startswith(directories):
                    yield from _iter_source_paths(source, command)
    elif all(command.name.startswith("target_") for command in commands):
        yield from _iter_sources_of_other_targets(definitions, model)


def _iter_sources_of_other_targets(definitions: Sequence[FlagUsage], model: CMakeModel) -> Iterator[str]:
    source_commands = _list_commands(model, _SOURCE_COMMANDS)
    targets = {_get_target(_get_command(definition)) for definition in definitions}
    if not targets <= {_get_target(command) for _, command in source_commands}:
        # A variable, such as the parameter of a function, can denote any target.
        return
    exporting_targets = {_get_target(_get_command(usage)) for usage in definitions if not _is_local_definition(usage)}
    if exporting_targets:
        targets |= _find_dependent_targets(exporting_targets, model)
    for source, command in source_commands:
        if _get_target(command) not in targets and b"INTERFACE" not in (token.text for token in command.arguments):
            yield from _iter_source_paths(source, command)


def _find_dependent_targets(targets: set[bytes], model: CMakeModel) -> set[bytes]:
    """Return the targets that may link to one of `targets`, at any depth."""
    dependents: defaultdict[bytes, set[bytes]] = defaultdict(set)
    for _, command in _list_commands(model, ("target_link_libraries", "add_library")):
        libraries = [argument.value for argument in command.arguments[1:]]
        if command.name == "target_link_libraries" or b"ALIAS" in libraries:
            for library in libraries:
                dependents[_ANY_TARGET if b"$" in library else library].add(_get_target(command))
    dependents[_ANY_TARGET] |= targets
    linked_targets = find_reachable(_ANY_TARGET, lambda target: dependents[target])
    declared_targets = {_get_target(command) for _, command in _list_commands(model, _SOURCE_COMMANDS)}
    has_unknown_dependent = any(b"$" in target for target in linked_targets - declared_targets)
    return declared_targets if has_unknown_dependent or _list_commands(model, ("link_libraries",)) else linked_targets


def _list_commands(model: CMakeModel, names: Sequence[str]) -> list[tuple[SourceFile, Command]]:
    return [
        (source, command)
        for name in names
        for source in model.list_files_containing(name)
        for command in parse_commands(source)
        if command.name == name and command.arguments
    ]


def _get_target(command: Command) -> bytes:
    return command.arguments[0].value


def _iter_source_paths(source: SourceFile, command: Command) -> Iterator[str]:
    for argument in command.arguments[1:]:
        for value in expand_argument(source, argument.value):
            if is_translation_unit(value):
                yield resolve_source_path(source, value)

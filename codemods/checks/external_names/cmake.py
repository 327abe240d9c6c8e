"""CMake's own names, and the packages and libraries that it only finds, with their targets and variables."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.occurrences import Occurrence
from codemods.checks.external_names.name_index import ExternalUsage, Mention, NameIndex, Reference
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.derived_names import DerivedNameResolver
from codemods.syntax.cmake import keywords
from codemods.syntax.cmake.declarations import TARGET_KINDS, DeclarationKind, list_declarations
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import Command, find_command_at, is_command_name
from codemods.syntax.derived_names import Origin, iter_stems
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward, scan_forward
from codemods.syntax.source_file import SourceFile

_FIND_COMMAND = re.compile(rb"(?i)\bfind_(?:package|dependency)\s*\(\s*\"?([\w.+-]*)\Z")
_LIBRARY_COMMANDS = (b"find_library", b"check_library_exists", b"pkg_check_modules", b"pkg_search_module")
_LINK_COMMAND = b"target_link_libraries"
_SEARCH_KEYWORDS = (b"HINTS", b"PATHS", b"PATH_SUFFIXES", b"DOC", b"ENV")
_BUILT_LIBRARY_KINDS = (DeclarationKind.LIBRARY, DeclarationKind.OUTPUT_NAME, DeclarationKind.PROJECT)
_MAX_COMMAND_BYTES = 100
_TARGET_BYTES = IDENTIFIER_BYTES + b":-"
_PACKAGE_FILE_NAMES = ("find{}.cmake", "{}config.cmake", "{}-config.cmake")
_PROVIDER_KINDS = (DeclarationKind.PROJECT, DeclarationKind.PACKAGE)
_DATA_COMMANDS = ("set", "option", "foreach", "function", "macro", "cmake_parse_arguments")
"""Their upper-case arguments are usually the names and values of the repository's variables."""
_SET_KEYWORDS = (b"CACHE", b"BOOL", b"FILEPATH", b"PATH", b"STRING", b"INTERNAL", b"FORCE", b"PARENT_SCOPE")
_VARIABLE_READERS = ("if", "elseif", "while", "list", "string", "unset", "mark_as_advanced")
_CMAKE_ORIGINS = (Origin.PROJECT, Origin.PACKAGE, Origin.CONTENT)
_COMPONENT_REQUEST = re.compile(rb"COMPONENTS|REQUIRED\s+\w")
_INPUT_SUFFIXES = ("_dir", "_root")
"""Of the variables that a project sets for `find_package` to read."""


def find_external_usages(references: Sequence[Reference], index: NameIndex) -> list[ExternalUsage]:
    """Return those of `references`, which are in CMake files, that name a part of an external package."""
    usages = list(_iter_package_usages(references, index))
    packages = {_read_argument(usage.source, usage.occurrence.start).lower() for usage in usages}
    usages += _iter_library_usages(references, index)
    usages += _iter_linked_libraries(references, index)
    usages += _iter_components(references, index)
    usages += (ExternalUsage(*reference) for reference in references if _is_builtin_name(*reference, index))
    for source, occurrence in references:
        text = _read_argument(source, occurrence.start) if packages or b"::" in source.content else ""
        if "::" in text:
            if _is_imported_target(source, occurrence.start, text, index):
                usages.append(ExternalUsage(source, occurrence, text))
        elif packages and _is_package_variable(occurrence.old, packages, index):
            usages.append(ExternalUsage(source, occurrence))
    return [
        usage
        for usage in usages
        if usage.source.get_lexical_context(usage.occurrence.start) is not LexicalContext.COMMENTS
    ]


def _read_argument(source: SourceFile, offset: int) -> str:
    """Return the package or target name that contains `offset`."""
    content = source.content
    return decode(content[scan_backward(content, offset, _TARGET_BYTES) : scan_forward(content, offset, _TARGET_BYTES)])


def _iter_package_usages(references: Sequence[Reference], index: NameIndex) -> Iterator[ExternalUsage]:
    for source, occurrence in references:
        match = _FIND_COMMAND.search(source.content, max(0, occurrence.start - _MAX_COMMAND_BYTES), occurrence.start)
        if not match or source.get_lexical_context(match.start()) is not LexicalContext.CODE:
            continue
        package = _read_argument(source, occurrence.start)
        new_package = package.replace(occurrence.old, occurrence.new or "")
        if not (_is_own_package(package, index) or _is_own_package(new_package, index)):
            command_text = decode(source.content[match.start() : match.start(1)])
            yield ExternalUsage(source, occurrence, command_text + package)


def _iter_components(references: Sequence[Reference], index: NameIndex) -> Iterator[ExternalUsage]:
    """Yield the `references` that `find_package` requests as a component of an external package."""
    sources = {source for source, _ in references}
    requesting_sources = {source for source in sources if _COMPONENT_REQUEST.search(source.content)}
    for source, occurrence in references:
        command = find_command_at(source, occurrence.start) if source in requesting_sources else None
        if command is None or command.name not in ("find_package", "find_dependency"):
            continue
        is_component = any(
            declaration.kind is DeclarationKind.COMPONENT and declaration.start == occurrence.start
            for declaration in list_declarations(source)
        )
        if is_component and not _is_own_package(decode(command.arguments[0].value), index):
            yield ExternalUsage(source, occurrence)


def _is_builtin_name(source: SourceFile, occurrence: Occurrence, index: NameIndex) -> bool:
    """Return whether CMake itself defines the name of `occurrence`, or the part of it that changes."""
    name, start = occurrence.old, occurrence.start
    if keywords.is_standard_command(name) and is_command_name(source, start, occurrence.end):
        return not index.database.get_model(CMakeModel).find_declarations(name, [DeclarationKind.COMMAND])
    if keywords.is_listed_name(name, keywords.MODULE_NAMES):
        command = find_command_at(source, start)
        return command is not None and command.name == "include" and name not in index.path_names
    if source.content.endswith(b"$<", 0, start):
        return keywords.is_listed_name(name, keywords.GENERATOR_EXPRESSION_NAMES)
    if name.startswith("CMAKE_") and keywords.is_listed_name(name.removeprefix("CMAKE_"), keywords.PROPERTY_NAMES):
        return True
    if keywords.is_listed_name(name, keywords.VARIABLE_NAMES):
        return True
    if keywords.is_listed_name(name, keywords.KEYWORD_NAMES, keywords.PROPERTY_NAMES):
        return _is_keyword_argument(source, occurrence)
    return _changes_derived_affix(source, occurrence, index)


def _is_keyword_argument(source: SourceFile, occurrence: Occurrence) -> bool:
    """Return whether `occurrence` is a whole argument of one of CMake's commands that takes keywords."""
    command = find_command_at(source, occurrence.start)
    if command is None or (index := command.find_argument_index(occurrence.start)) < 0:
        return False
    if command.name in _DATA_COMMANDS:
        return index > 0 and command.name == "set" and command.arguments[index].text in _SET_KEYWORDS
    if not keywords.is_standard_command(command.name) or command.arguments[index].text != encode(occurrence.old):
        return False
    is_variable = any(declaration.name == occurrence.old for declaration in list_declarations(source))
    return not (is_variable and command.name in _VARIABLE_READERS)


def _changes_derived_affix(source: SourceFile, occurrence: Occurrence, index: NameIndex) -> bool:
    """Return whether `occurrence` changes what CMake adds to a name, such as the `_SOURCE_DIR` of a project."""
    start, end = occurrence.start, occurrence.end
    new_name = occurrence.new or ""
    suffixes = (decode(source.content[stem.end : end]) for stem in iter_stems(source, start, end))
    if all(map(new_name.endswith, suffixes)):
        return False
    name = index.database.get_model(DerivedNameResolver).resolve_origin(source, start, end, _CMAKE_ORIGINS)
    return name is not None and not new_name.endswith(decode(source.content[name.end : end]))


def _iter_library_usages(references: Sequence[Reference], index: NameIndex) -> Iterator[ExternalUsage]:
    """Yield the `references` that name an installed library for CMake to find, and no target of the repository."""
    texts = {source: source.content.lower() for source in {source for source, _ in references}}
    searching_sources = {source for source, text in texts.items() if any(name in text for name in _LIBRARY_COMMANDS)}
    for source, occurrence in references:
        command = find_command_at(source, occurrence.start) if source in searching_sources else None
        if command is None or not any(
            argument.start <= occurrence.start < argument.end and b"$" not in argument.text
            for argument in _list_library_arguments(command)
        ):
            continue
        declarations = index.database.get_model(CMakeModel).find_declarations_ignoring_case(occurrence.old)
        if not any(declaration.kind in _BUILT_LIBRARY_KINDS for declaration in declarations):
            yield ExternalUsage(source, occurrence)


def _iter_linked_libraries(references: Sequence[Reference], index: NameIndex) -> Iterator[ExternalUsage]:
    """Yield the `references` to a name that CMake code only links. Without a target, it is an installed library."""
    is_only_linked_by_name: dict[str, bool] = {}
    for source, occurrence in references:
        name = occurrence.old
        if name not in is_only_linked_by_name:
            mentions = index.iter_mentions(name, Language.CMAKE)
            is_only_linked = all(_is_link_item_or_comment(mention) for mention in mentions)
            is_only_linked_by_name[name] = is_only_linked and not _may_be_built(occurrence, index)
        if is_only_linked_by_name[name]:
            yield ExternalUsage(source, occurrence)


def _is_link_item_or_comment(mention: Mention) -> bool:
    source, start, end = mention
    if _LINK_COMMAND not in source.content.lower():
        return False
    if source.get_lexical_context(start) is LexicalContext.COMMENTS:
        return True
    command = find_command_at(source, start)
    if command is None or encode(command.name) != _LINK_COMMAND:
        return False
    return any(argument.text.strip(b'"') == source.content[start:end] for argument in command.arguments[1:])


def _may_be_built(occurrence: Occurrence, index: NameIndex) -> bool:
    """Return whether a target has the new name, or may get the old one from a file name or another build system."""
    is_renamed = bool(index.database.get_model(CMakeModel).find_declarations(occurrence.new or "", TARGET_KINDS))
    return is_renamed or occurrence.old in index.path_names or index.is_in_data(occurrence.old)


def _list_library_arguments(command: Command) -> Sequence[Token]:
    """Return the arguments of `command` that are names of libraries or of pkg-config modules."""
    if command.name == "check_library_exists":
        return command.arguments[:1]
    if command.name == "find_library":
        return list(takewhile(lambda argument: argument.text not in _SEARCH_KEYWORDS, command.arguments[1:]))
    return command.arguments[1:] if command.name in ("pkg_check_modules", "pkg_search_module") else ()


def _is_own_package(package: str, index: NameIndex) -> bool:
    """Return whether the repository has the project, the find module or the configuration file of `package`."""
    model = index.database.get_model(CMakeModel)
    if any(declaration.kind in _PROVIDER_KINDS for declaration in model.find_declarations_ignoring_case(package)):
        return True
    file_names = tuple(template.format(package.lower()) for template in _PACKAGE_FILE_NAMES)
    if any(name.lower().startswith(file_names) for name in index.database.project.paths_by_basename):
        return True
    return any(model.list_files_containing(file_name) for file_name in file_names[1:])


def _is_imported_target(source: SourceFile, offset: int, target: str, index: NameIndex) -> bool:
    """Return whether `target`, which has a namespace, is provided by a package that the repository only finds."""
    namespace = target.partition("::")[0]
    command = find_command_at(source, offset)
    if not namespace or command is None or command.name == "message":
        return False
    model = index.database.get_model(CMakeModel)
    if model.find_declarations(target, TARGET_KINDS) or model.find_declarations(f"{namespace}::"):
        return False
    kinds = {declaration.kind for declaration in model.find_declarations_ignoring_case(namespace)}
    is_dependency = not kinds.isdisjoint((DeclarationKind.REQUIRED_PACKAGE, DeclarationKind.CONTENT))
    return is_dependency and not _is_own_package(namespace, index)


def _is_package_variable(name: str, packages: set[str], index: NameIndex) -> bool:
    """Return whether one of `packages`, which are in lower case, sets or reads the variable or command `name`."""
    lower_name = name.lower()
    for package in packages:
        if lower_name.startswith(f"{package}_"):
            is_input = lower_name.removeprefix(package) in _INPUT_SUFFIXES
            is_file_or_macro = name in index.path_names or any(index.iter_mentions(name, Language.CPP))
            return is_input or not (is_file_or_macro or index.is_defined(name, Language.CMAKE))
    return False

"""The declaration from which a tool derives a name."""

import ast
import posixpath
import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.component_variables import ComponentVariable, is_variable_reference, iter_component_variables
from codemods.syntax.cmake.declarations import Declaration, DeclarationKind
from codemods.syntax.cmake.parser import is_command_name
from codemods.syntax.derived_names import Conversion, Origin, Stem, infer_conversion, iter_stems
from codemods.syntax.python.variables import find_site
from codemods.syntax.source_file import SourceFile, is_cmake_file

_DECLARATION_KINDS = {
    Origin.PROJECT: (DeclarationKind.PROJECT,),
    Origin.PACKAGE: (DeclarationKind.PACKAGE, DeclarationKind.REQUIRED_PACKAGE),
    Origin.CONTENT: (DeclarationKind.CONTENT,),
    Origin.LIBRARY: (DeclarationKind.LIBRARY, DeclarationKind.OUTPUT_NAME),
    Origin.EXPORT_HEADER: (DeclarationKind.EXPORT_HEADER,),
}
_PACKAGE_KINDS = (*_DECLARATION_KINDS[Origin.PACKAGE], DeclarationKind.PROJECT)
_LIBRARY_TYPES_WITHOUT_FILE = (b"INTERFACE", b"ALIAS")
_OPTION_FUNCTIONS = ("add_argument", "add_option", "addoption", "option")


class DerivedName(NamedTuple):
    """The part of an identifier that spells `original_name`, which `declaring_source` declares at `offset`."""

    start: int
    end: int
    conversion: Conversion
    original_name: str
    declaring_source: SourceFile
    offset: int


class DerivedNameResolver:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._cmake = database.get_model(CMakeModel)
        self._option_declarations: dict[str, list[tuple[SourceFile, int]]] = {}

    def resolve_identifier(self, source: SourceFile, start: int, end: int) -> list[DerivedName]:
        """Return the derived parts of the identifier at `start:end`, in order. There are none if no tool derives it."""
        if derived_name := self.resolve_origin(source, start, end, tuple(Origin)):
            return [derived_name]
        for variable in iter_component_variables(source, start):
            if names := self._resolve_component_variable(source, variable):
                return [name for name in names if name.start < end and start < name.end]
        derived_name = self._resolve_command(source, start, end) if is_cmake_file(source) else None
        return [derived_name] if derived_name else []

    def resolve_origin(
        self, source: SourceFile, start: int, end: int, origins: Collection[Origin]
    ) -> DerivedName | None:
        """Return the derivation of the identifier at `start:end` from one of `origins`, or None."""
        for stem in iter_stems(source, start, end):
            for origin in stem.derivation.origins:
                if origin in origins and (derived_name := self._resolve_stem(source, stem, origin)):
                    return derived_name
        return None

    def _resolve_stem(self, source: SourceFile, stem: Stem, origin: Origin) -> DerivedName | None:
        start, end, conversion = stem.start, stem.end, stem.derivation.conversion
        text = decode(source.content[start:end])
        if origin is Origin.EXTENSION_MODULE:
            return DerivedName(start, end, conversion, text, source, start)
        if origin is Origin.OPTION_DESTINATION:
            options = self._find_option_declarations(text) if "_" not in text else []
            return DerivedName(start, end, conversion, text.replace("-", "_"), *options[0]) if options else None
        for variant in dict.fromkeys((text, text.replace("_", "-"))):
            for declaration in self._cmake.find_declarations_ignoring_case(variant):
                if _is_origin(declaration, origin) and conversion.convert_name(declaration.name) == text:
                    return _create_derived_name((start, end), conversion, declaration)
        return None

    def _resolve_component_variable(self, source: SourceFile, variable: ComponentVariable) -> list[DerivedName]:
        """Return the literal names in `variable`, or none unless they are a package and one of its components."""
        package, component = (decode(source.content[start:end]) for start, end in variable)
        names = []
        packages = self._cmake.find_declarations(package, _PACKAGE_KINDS)
        if not is_variable_reference(package):
            if not packages:
                return []
            names.append(_create_derived_name(variable.package, Conversion.VERBATIM, packages[0]))
        if is_variable_reference(component):
            return names
        for declaration in self._cmake.find_declarations_ignoring_case(component):
            # Some find modules, such as that of Boost, spell their components in upper case.
            if declaration.kind is DeclarationKind.COMPONENT and component in (
                declaration.name,
                declaration.name.upper(),
            ):
                conversion = Conversion.VERBATIM if component == declaration.name else Conversion.UPPER_CASE
                return [*names, _create_derived_name(variable.component, conversion, declaration)]
        # Only the consumers of a package may request the components that it provides.
        if any(declaration.kind is DeclarationKind.PACKAGE for declaration in packages) and not component.isupper():
            start, end = variable.component
            return [*names, DerivedName(start, end, Conversion.VERBATIM, component, source, start)]
        return []

    def _resolve_command(self, source: SourceFile, start: int, end: int) -> DerivedName | None:
        if not is_command_name(source, start, end):
            return None
        name = decode(source.content[start:end])
        declarations = self._cmake.find_declarations(name, [DeclarationKind.COMMAND])
        if not declarations or any(declaration.name == name for declaration in declarations):
            return None
        return _create_derived_name((start, end), infer_conversion(name), declarations[0])

    def _find_option_declarations(self, option_name: str) -> list[tuple[SourceFile, int]]:
        """Return the file and offset of each `--option_name` whose destination argparse or click derives."""
        if option_name not in self._option_declarations:
            length = len(encode(option_name))

            def find_declaration(source: SourceFile, matches: list[SearchMatch]) -> tuple[SourceFile, int] | None:
                ends = (end for _, end in matches if _get_derived_option(source, end - length, end) == option_name)
                return next(((source, end - length) for end in ends), None)

            patterns = [create_literal_pattern(f"{quote}--{option_name}") for quote in "'\""]
            self._option_declarations[option_name] = self._project.search(
                patterns, self._option_paths, find_declaration
            )
        return self._option_declarations[option_name]

    @cached_property
    def _option_paths(self) -> list[str]:
        """The Python files in which a string starts with `--`."""
        patterns = [create_literal_pattern(f"{quote}--", first_match_only=True) for quote in "'\""]
        return self._project.find_matching_paths(patterns, self._project.list_paths_by_language(Language.PYTHON))


def is_export_header(database: SemanticDatabase, header: str) -> bool:
    """Return whether `generate_export_header` writes a file with the base name of `header`."""
    source = SourceFile(header, encode(posixpath.basename(header)), is_path=True)
    stem_end = source.content.rfind(b".")
    return stem_end > 0 and bool(
        database.get_model(DerivedNameResolver).resolve_origin(source, 0, stem_end, [Origin.EXPORT_HEADER])
    )


def _create_derived_name(text_range: tuple[int, int], conversion: Conversion, declaration: Declaration) -> DerivedName:
    return DerivedName(*text_range, conversion, declaration.name, declaration.source, declaration.start)


def _is_origin(declaration: Declaration, origin: Origin) -> bool:
    if declaration.kind not in _DECLARATION_KINDS[origin]:
        return False
    library_type = declaration.command.arguments[1:2] if declaration.kind is DeclarationKind.LIBRARY else ()
    return not any(argument.text in _LIBRARY_TYPES_WITHOUT_FILE for argument in library_type)


def _get_derived_option(source: SourceFile, start: int, end: int) -> str | None:
    """Return the long option that names the destination of the call in which `start:end` is an argument."""
    site = find_site(source, start, end)
    call = site.get_ancestor(1) if site else None
    if not isinstance(call, ast.Call) or any(keyword.arg == "dest" for keyword in call.keywords):
        return None
    function_name = ast.unparse(call.func).rpartition(".")[2]
    strings = [str(argument.value) for argument in call.args if isinstance(argument, ast.Constant)]
    # A string that is an identifier is click's explicit destination.
    if function_name not in _OPTION_FUNCTIONS or any(string.isidentifier() for string in strings):
        return None
    long_options = (re.match(r"--([\w-]+)", string) for string in strings)
    return next((option[1] for option in long_options if option), None)

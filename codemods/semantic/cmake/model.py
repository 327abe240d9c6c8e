"""What the CMake files of a repository declare. Only the files that contain a requested name are parsed."""

import re
from collections.abc import Collection
from functools import cached_property

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.declarations import Declaration, DeclarationKind, list_declarations
from codemods.syntax.source_file import SourceFile

PROJECT_NAME_VARIABLES = ("PROJECT_NAME", "CMAKE_PROJECT_NAME")
_PROJECT_COMMAND = re.compile(rb'project(?<!\wproject)[ \t]*\(\s*"?(\w*)')


class CMakeModel:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._declarations: dict[str, list[Declaration]] = {}

    @cached_property
    def texts(self) -> dict[str, bytes]:
        """The content of each CMake file, by path."""
        return {path: self._project.read_text(path) for path in self._project.list_paths_by_language(Language.CMAKE)}

    @cached_property
    def _lower_case_texts(self) -> dict[str, bytes]:
        return {path: text.lower() for path, text in self.texts.items()}

    @cached_property
    def _project_name_prefixes(self) -> dict[str, tuple[bytes, ...]]:
        """The literal start of the first argument of each `project` command, by path."""
        prefixes = {path: tuple(_PROJECT_COMMAND.findall(text)) for path, text in self._lower_case_texts.items()}
        return {path: file_prefixes for path, file_prefixes in prefixes.items() if file_prefixes}

    def _list_projects(self, key: str) -> list[Declaration]:
        """Return the `project` declarations of the files in which a project's name can be a prefix of `key`."""
        paths = (path for path, prefixes in self._project_name_prefixes.items() if encode(key).startswith(prefixes))
        sources = filter(None, map(self._project.get_file, paths))
        declarations = (declaration for source in sources for declaration in list_declarations(source))
        return [declaration for declaration in declarations if declaration.kind is DeclarationKind.PROJECT]

    def list_files_containing(self, text: str) -> list[SourceFile]:
        """Return the CMake files that contain `text` in any case."""
        searched_text = encode(text).lower()
        paths = (path for path, content in self._lower_case_texts.items() if searched_text in content)
        return list(filter(None, map(self._project.get_file, paths)))

    def _list_files_with_argument(self, text: str) -> list[SourceFile]:
        """Return the CMake files in which `text`, in any case, is not only a part of a longer name or of a path."""
        literal = re.escape(encode(text).lower())
        pattern = re.compile(rb"%s(?![\w./}-])(?<![\w./{-]%s)" % (literal, literal))
        paths = (path for path, content in self._lower_case_texts.items() if pattern.search(content))
        return list(filter(None, map(self._project.get_file, paths)))

    def find_declarations_ignoring_case(self, name: str) -> list[Declaration]:
        """Return the declarations whose name equals `name` in any case, literally or as a variable's value."""
        key = name.lower()
        if key not in self._declarations:
            declarations = self._declarations[key] = []
            for source in self._list_files_with_argument(key):
                declarations += (
                    declaration for declaration in list_declarations(source) if declaration.name.lower() == key
                )
            for expression, value in self._list_expressions(key):
                expression_declarations = self.find_declarations_ignoring_case(expression)
                declarations += [
                    declaration._replace(name=value)
                    for declaration in expression_declarations
                    if declaration.name == expression
                ]
        return self._declarations[key]

    def _list_expressions(self, key: str) -> list[tuple[str, str]]:
        """Return the variable references whose value is `key` in any case, each with that value."""
        if "$" in key:
            return []
        values = {
            f"${{{declaration.name}}}": decode(declaration.command.arguments[1].value)
            for source in self._list_files_with_argument(key)
            for declaration in list_declarations(source)
            if declaration.command.name == "set" and len(declaration.command.arguments) > 1
            if declaration.command.arguments[1].value.lower() == encode(key)
        }
        expressions = list(values.items())
        for project in self._list_projects(key):
            project_name = values.get(project.name, project.name)
            if key.startswith(project_name.lower()):
                suffix = key[len(project_name) :]
                expressions += (
                    (f"${{{variable}}}{suffix}", project_name + suffix) for variable in PROJECT_NAME_VARIABLES
                )
        return list(dict.fromkeys(expressions))

    def find_declarations(
        self, name: str, kinds: Collection[DeclarationKind] = tuple(DeclarationKind)
    ) -> list[Declaration]:
        """Return the declarations of `name` that have one of `kinds`. Only a command's name is case-insensitive."""
        return [
            declaration
            for declaration in self.find_declarations_ignoring_case(name)
            if declaration.kind in kinds and (declaration.name == name or declaration.kind is DeclarationKind.COMMAND)
        ]

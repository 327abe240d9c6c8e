"""The classes that the build generates from Protocol Buffers and FlatBuffers schemas."""

import re
from collections.abc import Sequence

from codemods.base.encoding import decode
from codemods.project.project import Project
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.cpp.symbols import Type, TypeKind
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.source_file import SourceFile

_SCHEMA_SUFFIXES = (".proto", ".fbs")
_PACKAGE = re.compile(rb"(?m)^[ \t]*(?:package|namespace)\s+([\w.]+)\s*;")
_MESSAGE = re.compile(rb"(?m)^[ \t]*(?:message|table)\s+(\w+)")


class GeneratedClasses:
    def __init__(self, project: Project) -> None:
        paths = [path for path in project.tree.paths if path.endswith(_SCHEMA_SUFFIXES)]
        patterns = [SearchPattern(rb"message|table", first_match_only=True)]
        self._packages_by_message: dict[str, set[QualifiedName]] = {}
        for package, messages in project.search(patterns, paths, _read_schema):
            for message in messages:
                self._packages_by_message.setdefault(message, set()).add(package)

    def is_message(self, class_type: Type) -> bool:
        """Return whether a schema defines `class_type`. Such a class neither has nor yields a project's member."""
        if class_type.kind not in (TypeKind.UNDECLARED, TypeKind.EXTERNAL) or not class_type.name:
            return False
        packages = self._packages_by_message.get(class_type.name[-1], ())
        names = (class_type.name, *class_type.candidate_names)
        return any(self._strip_messages(name) in packages for name in names)

    def _strip_messages(self, name: QualifiedName) -> QualifiedName:
        while name and name[-1] in self._packages_by_message:
            name = name[:-1]
        return name


def _read_schema(source: SourceFile, _matches: Sequence[SearchMatch]) -> tuple[QualifiedName, list[str]]:
    """Return the package of the schema `source`, and the unqualified names of its messages."""
    package = _PACKAGE.search(source.content)
    parts = tuple(decode(package[1]).split(".")) if package else ()
    return parts, [decode(message) for message in _MESSAGE.findall(source.content)]

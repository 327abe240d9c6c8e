"""Rules out external Python names by the text of a file, so that most files are not parsed."""

import builtins
import re
import sys

from codemods.base.encoding import decode
from codemods.changes.occurrences import Occurrence
from codemods.project.project import Project
from codemods.semantic.python.module_resolver import DEFAULT_SOURCE_ROOTS
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.source_file import SourceFile

REFLECTION_CALLEES = ("getattr", "hasattr", "setattr", "delattr", "object")
_REFLECTION_CALL = re.compile(rb"\b(?:%s)\((\w*)" % "|".join(REFLECTION_CALLEES).encode())
_IMPORT_STATEMENT = re.compile(rb"import[ \t]+(\([^)]*\)|(?:[^\n\\#;]|\\\r?\n)*)")
_IMPORT_PREFIX = re.compile(rb"(?:.*[:;])?[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?")
_IMPORTED_NAME_PREFIX = re.compile(rb".*\b(?:import|from)\b[\w \t,.(]*|[\w \t,]*")
_ASSIGNED_ROOT = re.compile(rb"[ \t]*[=:][ \t]*(\w+)")
KEYWORD_SUFFIX = re.compile(rb"[ \t]*=(?!=)")
_OWN_RECEIVERS = (b"self.", b"cls.")
_CHAIN_BYTES = IDENTIFIER_BYTES + b"."
_MAX_CALL_BYTES = 10_000


class ExternalNamePrefilter:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._imports_by_path: dict[str, list[tuple[range, QualifiedName, list[bytes]]]] = {}

    def may_be_external(self, source: SourceFile, occurrence: Occurrence) -> bool:
        """Return False if the text rules out an external name at `occurrence`. This does not parse `source`."""
        content, start = source.content, occurrence.start
        if content.endswith(_OWN_RECEIVERS, 0, start):
            return False
        is_attribute = content.endswith(b".", 0, start)
        is_keyword = bool(KEYWORD_SUFFIX.match(content, occurrence.end))
        line_prefix = source.get_line_prefix(start)
        is_reflection = content[start - 1] in b"\"'" and bool(_REFLECTION_CALL.search(line_prefix))
        if is_attribute or is_keyword or is_reflection:
            root = _read_root_variable(source, start, line_prefix, is_reflection=is_reflection)
            if root is not None and self._may_be_external_variable(source, root):
                return True
        if is_keyword or not _IMPORTED_NAME_PREFIX.fullmatch(line_prefix):
            return False
        return any(
            start in extent and not self.is_evidently_own(module, source)
            for extent, module, _ in self._list_imports(source)
        )

    def _may_be_external_variable(self, source: SourceFile, variable: bytes) -> bool:
        if variable in (b"self", b"cls", b"super", b"dict"):
            return False
        if not variable or hasattr(builtins, decode(variable)):
            return True
        bound_modules = [(name, module) for _, module, names in self._list_imports(source) for name in names]
        roots = {variable}
        if not any(name == variable for name, _ in bound_modules):
            matches = map(_ASSIGNED_ROOT.match, source.content.split(variable)[1:])
            roots.update(match[1] for match in matches if match)
            if b" as " + variable in source.content:
                roots.update(re.findall(rb"with[ \t]+(\w+)", source.content))
        return any(name in roots and not self.is_evidently_own(module, source) for name, module in bound_modules)

    def _list_imports(self, source: SourceFile) -> list[tuple[range, QualifiedName, list[bytes]]]:
        """Return the extent, the module and the words of each text that resembles an import statement."""
        if source.path not in self._imports_by_path:
            imports = self._imports_by_path[source.path] = []
            for match in _IMPORT_STATEMENT.finditer(source.content):
                line_start = source.get_line_range(match.start())[0]
                if prefix := _IMPORT_PREFIX.fullmatch(source.content, line_start, match.start()):
                    for clause in [match[1]] if prefix[1] else match[1].split(b","):
                        words = re.findall(rb"\w+", clause)
                        module = decode(prefix[1] or b"".join(words[:1]))
                        imports.append((range(line_start, match.end()), tuple(module.split(".")), words))
        return self._imports_by_path[source.path]

    def is_evidently_own(self, module: QualifiedName, source: SourceFile) -> bool:
        """Return whether `module` is relative, a sibling of `source`, a test helper, or in a usual source root."""
        name, files = module[0], self._project.files
        if not name or any(f"{root}/{name}/__init__.py" in files for root in DEFAULT_SOURCE_ROOTS):
            return True
        directory = source.path[: source.path.rfind("/") + 1]
        is_sibling = f"{directory}{name}.py" in files and f"{directory}__init__.py" not in files
        if is_sibling or f"{name}/__init__.py" in files:
            return True
        # A directory of test helpers is usually on `sys.path`.
        paths = () if name in sys.stdlib_module_names else self._project.paths_by_basename.get(f"{name}.py", ())
        return any(path.startswith("test") for path in paths)


def _read_root_variable(source: SourceFile, start: int, line_prefix: bytes, *, is_reflection: bool) -> bytes | None:
    """Return the first variable of the receiver or the callee of the name at `start`.

    The result is empty if only parsing can find the variable, and None if there is neither a receiver nor a callee.
    """
    if is_reflection:
        return b"".join(_REFLECTION_CALL.findall(line_prefix)[-1:])
    content = source.content
    if content.endswith(b".", 0, start):
        chain_end = start
    else:
        previous_line = _get_previous_line(source, start)
        may_start_argument = previous_line.endswith((b"(", b",")) or b"#" in previous_line
        chain_end = _find_opening_parenthesis(content, start) if may_start_argument else -1
        if chain_end < 0:
            return None
    return content[scan_backward(content, chain_end, _CHAIN_BYTES) : chain_end].partition(b".")[0]


def _get_previous_line(source: SourceFile, offset: int) -> bytes:
    return source.get_line_prefix(find_previous_token_end(source.content, offset))


def _find_opening_parenthesis(content: bytes, offset: int) -> int:
    """Return the offset of the unclosed `(` before `offset`, or -1. Strings are assumed to be balanced."""
    window_start, depth = max(0, offset - _MAX_CALL_BYTES), 0
    while (opener := content.rfind(b"(", window_start, offset)) >= 0:
        depth += content.count(b")", opener, offset) - 1
        if depth < 0:
            return opener
        offset = opener
    return -1

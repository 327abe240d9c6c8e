"""The possible values of CMake arguments, evaluated far enough to resolve paths.

Evaluation is demand-driven: a variable is looked up backwards from its reference, through `include` and
`add_subdirectory`. Conditions are not evaluated, so the result is the union of all branches and list elements.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import islice, product, takewhile
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.paths import has_path_suffix, iter_parent_directories
from codemods.semantic.cmake.assignments import index_assignments, is_cache_choice_list
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.operations import TEXT_FUNCTIONS, Operation, Operator, parse_operation
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.path_references import LIST_FILE
from codemods.syntax.source_file import SourceFile

SOURCE_ROOT = "/<source>"
BINARY_ROOT = "/<binary>"
"""The absolute paths that represent the repository root and the build directory."""

_MAX_LOOKUP_DEPTH = 40
_MAX_VALUE_COUNT = 4096
_MAX_FRAGMENT_COUNT = 64
_MAX_COMPUTED_LENGTH = 4096
_SYSTEM_NAMES = "Linux Darwin Windows Android iOS FreeBSD OpenBSD NetBSD SunOS AIX QNX Emscripten"
_PROCESSOR_NAMES = "x86_64 AMD64 i686 x86 aarch64 arm64 ARM64 arm armv7l ppc64le riscv64 s390x"
_COMPILER_IDS = "GNU Clang AppleClang MSVC Intel IntelLLVM NVHPC"
_PLATFORM_VALUES = {
    **dict.fromkeys(("CMAKE_SYSTEM_NAME", "CMAKE_HOST_SYSTEM_NAME"), _SYSTEM_NAMES),
    **dict.fromkeys(("CMAKE_SYSTEM_PROCESSOR", "CMAKE_HOST_SYSTEM_PROCESSOR"), _PROCESSOR_NAMES),
    **dict.fromkeys(("CMAKE_C_COMPILER_ID", "CMAKE_CXX_COMPILER_ID"), _COMPILER_IDS),
}
_INCLUDE_COMMAND = re.compile(rb"(?:include|INCLUDE)\s*\([^)]*")
_ARGUMENT_PART = re.compile(
    rb"\$<BUILD_INTERFACE:|[>;]|\$\{(?P<variable>[\w.+/-]+)\}|(?P<unsupported>\$<[^;]*|[$\\])|(?P<text>[^$\\;>]+)"
)


class FragmentKind(Enum):
    TEXT = auto()
    """Written in the file `path`, from `start` to `end`."""
    DIRECTORY = auto()
    """The directory of the file `path`, below the root `text`."""
    CONSTANT = auto()
    PLATFORM = auto()
    """One of the values by which CMake describes the system or the compiler."""
    COMPUTED = auto()
    """The result of `operator` for `operands`."""
    UNKNOWN = auto()


class Fragment(NamedTuple):
    """A part of a value, with its origin, from which the value after a set of edits can be computed."""

    kind: FragmentKind
    text: str = ""
    path: str = ""
    start: int = 0
    end: int = 0
    operator: Operator = Operator.CONCATENATE
    operands: "tuple[Value, ...]" = ()


Value = tuple[Fragment, ...]
UNKNOWN_VALUE: Value = (Fragment(FragmentKind.UNKNOWN),)


class _Position(NamedTuple):
    source: SourceFile
    offset: int


def format_value(value: Value) -> str | None:
    """Return the text of `value`, or None if a part of it is unknown."""
    parts = []
    for fragment in value:
        if fragment.kind is FragmentKind.UNKNOWN:
            return None
        parts.append(fragment.text)
        if fragment.kind is FragmentKind.DIRECTORY and "/" in fragment.path:
            parts.append(f"/{posixpath.dirname(fragment.path)}")
    return "".join(parts)


def compute_value(operator: Operator, operands: Sequence[Value]) -> Value:
    """Return the result of `operator`, which is one of `TEXT_FUNCTIONS`, for `operands`."""
    texts = list(map(format_value, operands))
    fragment_count = sum(1 for operand in operands for _ in iter_leaf_fragments(operand))
    if None in texts or fragment_count > _MAX_FRAGMENT_COUNT:
        return UNKNOWN_VALUE
    text = TEXT_FUNCTIONS[operator](*texts)
    if len(text) > _MAX_COMPUTED_LENGTH:
        return UNKNOWN_VALUE
    return (Fragment(FragmentKind.COMPUTED, text, operator=operator, operands=tuple(operands)),)


def iter_leaf_fragments(value: Value) -> Iterator[Fragment]:
    """Yield the fragments of `value`, with those of its operands instead of each computed one."""
    for fragment in value:
        if fragment.kind is FragmentKind.COMPUTED:
            for operand in fragment.operands:
                yield from iter_leaf_fragments(operand)
        else:
            yield fragment


def resolve_value(value: Value, root: str = SOURCE_ROOT) -> str | None:
    """Return the absolute path `value` relative to `root`, or None if it is unknown or outside `root`."""
    path = posixpath.normpath(format_value(value) or ".")
    return path[len(root) + 1 :] if f"{path}/".startswith(f"{root}/") else None


class CMakeEvaluator:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._model = database.get_model(CMakeModel)
        self._values_by_reference: dict[tuple[str, int, str], list[Value]] = {}
        self._callers: dict[str, _Position | None] = {}
        self._depth = 0

    def find_files(self, pattern: bytes) -> list[SourceFile]:
        """Return the CMake files in which the regular expression `pattern` matches."""
        search = re.compile(pattern).search
        paths = (path for path, text in self._model.texts.items() if search(text))
        return list(filter(None, map(self._project.get_file, paths)))

    def find_commands(self, *names: str) -> list[tuple[SourceFile, Command]]:
        """Return the calls of the commands `names`, which are in lower case, in all CMake files."""
        sources = self.find_files(rb"(?im)^[ \t]*(?:%s)[ \t]*\(" % encode("|".join(names)))
        return [(source, call) for source in sources for call in parse_commands(source) if call.name in names]

    def evaluate_range(self, source: SourceFile, command: Command, start: int, end: int) -> list[Value]:
        """Return the values of the text from `start` to `end` in `command`."""
        values: list[Value] = []
        prefixes: list[Value] = [()]
        for part in _ARGUMENT_PART.finditer(source.content, start, end):
            if part["variable"]:
                suffixes = self.evaluate_variable(decode(part["variable"]), source, command.start) or [()]
            elif part["text"]:
                suffixes = [(Fragment(FragmentKind.TEXT, decode(part[0]), source.path, *part.span()),)]
            elif part["unsupported"]:
                suffixes = [UNKNOWN_VALUE]
            else:
                values, prefixes = values + prefixes, [()]
                continue
            prefixes = _concatenate_values(prefixes, suffixes)
        return [value for value in values + prefixes if value]

    def evaluate_arguments(self, source: SourceFile, command: Command, arguments: Iterable[Token]) -> list[Value]:
        """Return the values of `arguments`, which belong to `command`."""
        ranges = (argument.value_range for argument in arguments)
        return [value for start, end in ranges for value in self.evaluate_range(source, command, start, end)]

    def evaluate_paths(self, source: SourceFile, command: Command, arguments: Iterable[Token]) -> list[Value]:
        """Return the values of `arguments` as absolute paths, given the current source directory."""
        return [self.make_absolute(value, source) for value in self.evaluate_arguments(source, command, arguments)]

    def make_absolute(self, value: Value, source: SourceFile, root: str = SOURCE_ROOT) -> Value:
        """Return `value`, prefixed if it is relative with the directory below `root` that is current in `source`."""
        text = format_value(value)
        if text is None or text.startswith("/"):
            return value
        return (*self._get_current_directory(source, root), Fragment(FragmentKind.CONSTANT, "/"), *value)

    def evaluate_variable(self, name: str, source: SourceFile, offset: int) -> list[Value]:
        """Return the values that the variable `name` may have at `offset` in `source`."""
        key = source.path, offset, name
        if key not in self._values_by_reference:
            if self._depth >= _MAX_LOOKUP_DEPTH:
                return [UNKNOWN_VALUE]
            self._values_by_reference[key] = [UNKNOWN_VALUE]  # The result of a cyclic lookup.
            self._depth += 1
            values = self._evaluate_uncached(name, source, offset)
            self._depth -= 1
            self._values_by_reference[key] = list(dict.fromkeys(values))[:_MAX_VALUE_COUNT]
        return self._values_by_reference[key]

    def _evaluate_uncached(self, name: str, source: SourceFile, offset: int) -> list[Value]:
        return self._evaluate_builtin(name, source) or self._look_up_variable(name, source, offset)

    def _evaluate_builtin(self, name: str, source: SourceFile) -> list[Value]:
        if name in _PLATFORM_VALUES:
            return [(Fragment(FragmentKind.PLATFORM, text),) for text in _PLATFORM_VALUES[name].split()]
        root = BINARY_ROOT if name.endswith("_BINARY_DIR") else SOURCE_ROOT
        if name == "CMAKE_CURRENT_LIST_DIR":
            return [_create_directory_value(source, root)]
        if name == "CMAKE_CURRENT_LIST_FILE":
            basename = Fragment(FragmentKind.CONSTANT, f"/{posixpath.basename(source.path)}")
            return [(*_create_directory_value(source, root), basename)]
        if name in ("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_BINARY_DIR"):
            return [self._get_current_directory(source, root)]
        if name in ("CMAKE_SOURCE_DIR", "CMAKE_BINARY_DIR"):
            outermost_source = self._list_call_stack(source)[-1]
            return [self._get_current_directory(outermost_source, root)]
        return []

    def _get_current_directory(self, source: SourceFile, root: str) -> Value:
        if not _is_list_file(source):
            source = next(filter(_is_list_file, self._list_call_stack(source)), source)
        return _create_directory_value(source, root) if _is_list_file(source) else UNKNOWN_VALUE

    def _look_up_variable(self, name: str, source: SourceFile, offset: int) -> list[Value]:
        values, is_complete = self._collect_assigned_values(name, source, offset, {source.path})
        if is_complete:
            return values
        if caller := self._find_caller(source):
            inherited_values = self.evaluate_variable(name, *caller)
        else:
            inherited_values = [UNKNOWN_VALUE]
        return values if values and inherited_values == [UNKNOWN_VALUE] else values + inherited_values

    def _collect_assigned_values(
        self, name: str, source: SourceFile, offset: int, visited_paths: set[str]
    ) -> tuple[list[Value], bool]:
        """Return the values that `source` assigns before `offset`, and whether they replace the inherited ones."""
        index = index_assignments(source)
        values: list[Value] = []
        for command, block_end, scope_end in sorted([*index.by_variable.get(name, ()), *index.includes], reverse=True):
            if not command.end <= offset < scope_end:
                continue
            if command.name != "include":
                assigned_values, is_replacement = self._evaluate_assignment(name, source, command)
            elif (module := self._find_included_file(source, command)) and module.path not in visited_paths:
                visited_paths.add(module.path)
                if encode(name) not in module.content:
                    continue
                end = len(module.content)
                assigned_values, is_replacement = self._collect_assigned_values(name, module, end, visited_paths)
            else:
                continue
            values += assigned_values
            if is_replacement and offset < block_end:
                return values, True
        return values, False

    def _evaluate_assignment(self, name: str, source: SourceFile, command: Command) -> tuple[list[Value], bool]:
        """Return the values that `command` assigns to `name`, and whether they replace the previous ones."""
        arguments = command.arguments
        if command.name in ("set", "unset"):
            operands = takewhile(lambda argument: argument.text != b"CACHE", arguments[1:])
            return self.evaluate_arguments(source, command, operands), True
        if command.name == "list" and arguments[0].text == b"TRANSFORM":
            return self._evaluate_transform(source, command), True
        if command.name == "list":
            operands_index = 3 if arguments[0].text == b"INSERT" else 2
            return self.evaluate_arguments(source, command, arguments[operands_index:]), False
        if command.name == "foreach":
            return self._evaluate_loop_items(source, command), True
        if operation := parse_operation(command):
            return self._evaluate_operation(source, command, operation), True
        if is_cache_choice_list(command):
            return self.evaluate_arguments(source, command, arguments[4:]), False
        if command.name == "project" and name == "PROJECT_NAME":
            return self.evaluate_arguments(source, command, arguments[:1]), True
        if command.name == "project":
            root = BINARY_ROOT if name.endswith("_BINARY_DIR") else SOURCE_ROOT
            return [self._get_current_directory(source, root)], True
        return [UNKNOWN_VALUE], True

    def _evaluate_loop_items(self, source: SourceFile, command: Command) -> list[Value]:
        values: list[Value] = []
        is_list_name = False
        for argument in command.arguments[1:]:
            if argument.text in (b"RANGE", b"ZIP_LISTS"):
                return [UNKNOWN_VALUE]
            if argument.text in (b"IN", b"LISTS", b"ITEMS"):
                is_list_name = argument.text == b"LISTS"
            elif is_list_name:
                values += self.evaluate_variable(decode(argument.value), source, command.start)
            else:
                values += self.evaluate_arguments(source, command, [argument])
        return values

    def _evaluate_transform(self, source: SourceFile, command: Command) -> list[Value]:
        _, variable, *operation = command.arguments
        if not operation or operation[0].text not in (b"PREPEND", b"APPEND"):
            return [UNKNOWN_VALUE]
        elements = self.evaluate_variable(decode(variable.value), source, command.start)
        affixes = self.evaluate_arguments(source, command, operation[1:2])
        if operation[0].text == b"PREPEND":
            return _concatenate_values(affixes, elements)
        return _concatenate_values(elements, affixes)

    def _evaluate_operation(self, source: SourceFile, command: Command, operation: Operation) -> list[Value]:
        operand_values = [
            self.evaluate_variable(operand, source, command.start)
            if isinstance(operand, str)
            else self.evaluate_arguments(source, command, [operand])
            for operand in operation.operands
        ]
        combinations = islice(product(*(values or [()] for values in operand_values)), _MAX_VALUE_COUNT)
        results = (self._apply_operator(source, operation.operator, operands) for operands in combinations)
        return [value if len(value) <= _MAX_FRAGMENT_COUNT else UNKNOWN_VALUE for value in results if value]

    def _apply_operator(self, source: SourceFile, operator: Operator, operands: Sequence[Value]) -> Value:
        # The first four retain the fragments of their operands, so a literal in them can still be edited as a path.
        if operator is Operator.CONCATENATE:
            return tuple(fragment for operand in operands for fragment in operand)
        if operator is Operator.JOIN_PATH:
            return _join_path_values(operands)
        if operator is Operator.PARENT_PATH:
            return (*operands[0], Fragment(FragmentKind.CONSTANT, "/.."))
        if operator is Operator.ABSOLUTE_PATH:
            return self.make_absolute(operands[0], source)
        return compute_value(operator, operands)

    def _find_included_file(self, source: SourceFile, command: Command) -> SourceFile | None:
        """Return the file that the `include` command loads, if its name identifies one."""
        if not command.arguments:
            return None
        text = decode(command.arguments[0].value).rpartition("}")[2].lstrip("./")
        suffix = text if text.endswith((".cmake", ".txt")) else f"{text}.cmake"
        candidates = self._project.paths_by_basename.get(posixpath.basename(suffix), ())
        paths = [path for path in candidates if has_path_suffix(path, suffix)]
        if not paths:
            return None
        nearest_path = max(paths, key=lambda path: (len(posixpath.commonpath([path, source.path])), -len(path)))
        return self._project.get_file(nearest_path)

    def _list_call_stack(self, source: SourceFile) -> list[SourceFile]:
        """Return `source` and the files through which CMake reaches it, innermost first."""
        sources = [source]
        while (caller := self._find_caller(sources[-1])) and caller.source not in sources:
            sources.append(caller.source)
        return sources

    def _find_caller(self, source: SourceFile) -> _Position | None:
        if source.path not in self._callers:
            self._callers[source.path] = None  # The result of a cyclic lookup.
            find_position = self._find_parent_directory if _is_list_file(source) else self._find_includer
            self._callers[source.path] = find_position(source)
        return self._callers[source.path]

    @cached_property
    def _include_texts(self) -> dict[str, bytes]:
        """The text of the `include` commands of each file that has any, by path."""
        texts = {path: b"\0".join(_INCLUDE_COMMAND.findall(text)) for path, text in self._model.texts.items()}
        return {path: text for path, text in texts.items() if text}

    def _find_includer(self, source: SourceFile) -> _Position | None:
        stem = encode(posixpath.basename(source.path).removesuffix(".cmake"))
        paths = (path for path, text in self._include_texts.items() if stem in text)
        for includer in filter(None, map(self._project.get_file, paths)):
            for command, _, _ in index_assignments(includer).includes:
                if self._find_included_file(includer, command) is source:
                    return _Position(includer, command.start)
        return None

    def _find_parent_directory(self, source: SourceFile) -> _Position | None:
        """Return the `add_subdirectory` of `source`, or else the end of its parent unless it is a separate project."""
        directory = posixpath.dirname(source.path)
        paths = (posixpath.join(parent, LIST_FILE) for parent in (*iter_parent_directories(directory), ""))
        parent_paths = [path for path in paths if path in self._project.files and path != source.path]
        parents = list(filter(None, map(self._project.get_file, parent_paths)))
        for parent in parents:
            for command in parse_commands(parent):
                if command.name != "add_subdirectory":
                    continue
                if directory in map(resolve_value, self.evaluate_paths(parent, command, command.arguments[:1])):
                    return _Position(parent, command.start)
        if not parents or "PROJECT_NAME" in index_assignments(source).by_variable:
            return None
        return _Position(parents[0], len(parents[0].content))


def _is_list_file(source: SourceFile) -> bool:
    return posixpath.basename(source.path) == LIST_FILE


def _create_directory_value(source: SourceFile, root: str) -> Value:
    return (Fragment(FragmentKind.DIRECTORY, root, source.path),)


def _join_path_values(components: Sequence[Value]) -> Value:
    """Return `components` separated by slashes. An absolute component replaces the preceding ones."""
    path: Value = ()
    for component in filter(None, components):
        if not path or component[0].text.startswith("/"):
            path = component
        else:
            path = (*path, Fragment(FragmentKind.CONSTANT, "/"), *component)
    return path


def _concatenate_values(prefixes: Sequence[Value], suffixes: Sequence[Value]) -> list[Value]:
    values = (prefix + suffix for prefix, suffix in islice(product(prefixes, suffixes), _MAX_VALUE_COUNT))
    return [value if len(value) <= _MAX_FRAGMENT_COUNT else UNKNOWN_VALUE for value in values]

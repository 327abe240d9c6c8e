"""The names that `${}` and `string` build from literal text and the values of variables."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.enums import LexicalContext
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.cmake.values import CMakeEvaluator, Fragment, FragmentKind, Value
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.operations import TEXT_FUNCTIONS, Operation, Operator, parse_operation
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.derived_names import Conversion
from codemods.syntax.identifiers import PHRASE_BYTES, scan_backward
from codemods.syntax.source_file import SourceFile

_REFERENCE = re.compile(rb"\$\{(\w+)\}")
# A reference that has no adjacent name character or reference builds no name.
_REFERENCES_AND_SUFFIX = re.compile(rb"\$\{(?:(?<=[\w-]..)\w++\}|\w++\}(?=[\w$-]))(?:\$\{\w++\}|[\w-]++)*+")
_WHOLE_REFERENCE = re.compile(rb"(?:(?<![\w}=-])|(?<=-D))\$\{(\w+)\}(?![\w$-])")
_STRING_OPERATION = re.compile(
    rb"(?:string|STRING)\s*\(\s*(?:(?P<conversion>TOUPPER|TOLOWER|MAKE_C_IDENTIFIER|CONCAT)|REPLACE|APPEND|PREPEND)\s"
)
_WORD_SEPARATOR_TABLE = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
# The arguments of these commands need not equal a name elsewhere.
_OUTPUT_COMMANDS = ("message", "string", "install", "foreach", "list", "file")
_MAX_VALUE_COUNT = 4096
_MAX_REFERENCE_COUNT = 3


class Operand(NamedTuple):
    """Literal text that becomes part of a name."""

    source: SourceFile
    start: int
    end: int
    conversion: Conversion = Conversion.VERBATIM

    @property
    def text(self) -> str:
        """The text after the conversion."""
        return self.conversion.convert_name(decode(self.source.content[self.start : self.end]))


class Computation(NamedTuple):
    """Text that `operator` computes from `operands`."""

    operator: Operator
    operands: "tuple[Expression, ...]"

    @property
    def text(self) -> str:
        """The result."""
        return TEXT_FUNCTIONS[self.operator](*(operand.text for operand in self.operands))


Expression = Operand | Computation


class Interpolation(NamedTuple):
    source: SourceFile
    start: int
    text: str
    operands: list[Expression | str]
    """A string is the value that a variable must have, where no assignment shows it."""


class _Template(NamedTuple):
    path: str
    start: int
    text: bytes


Values = list[Expression | None]
"""None stands for values that are not literal."""


class InterpolationIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._model = database.get_model(CMakeModel)
        self._evaluator = database.get_model(CMakeEvaluator)
        self._values: dict[tuple[str, int, bytes], Values] = {}
        self._parameter_values: dict[tuple[str, int], Values] = {}
        self._computed_names: dict[str, dict[str, list[Interpolation]]] = {}

    @cached_property
    def _templates_by_affix(self) -> dict[bytes, list[_Template]]:
        """The templates by their literal prefix, or by their literal suffix if they have none."""
        templates = defaultdict(list)
        for path, content in self._model.texts.items():
            for match in _REFERENCES_AND_SUFFIX.finditer(content):
                start, end = match.span()
                if content[start - 1] in PHRASE_BYTES:
                    start = scan_backward(content, start, PHRASE_BYTES)
                    start += 2 if content.startswith(b"-D", start) else 0
                affix = content[start : match.start()] or match[0].rpartition(b"}")[2]
                if affix.strip(b"_-") and match[0].count(b"$") <= _MAX_REFERENCE_COUNT:
                    templates[affix].append(_Template(path, start, content[start:end]))
        return dict(templates)

    @cached_property
    def _vocabulary_by_path(self) -> dict[str, bytes | None]:
        """The distinct words of each file that computes a string. None if it converts case or concatenates."""
        vocabularies = {}
        for path, content in self._model.texts.items():
            if (b"string" in content or b"STRING" in content) and (conversions := _STRING_OPERATION.findall(content)):
                vocabularies[path] = None if any(conversions) else b" ".join(set(_split_words(content)))
        return vocabularies

    def _iter_computed_names(self, name: bytes) -> Iterator[Interpolation]:
        """Yield the references to a result of `string` whose whole value can be `name`."""
        text, words = decode(name), _split_words(name)
        longest_word = max(words, key=len, default=b"")
        for path, vocabulary in self._vocabulary_by_path.items():
            # Most replacements and suffixes apply to lists of files or of compiler flags, which are slow to evaluate.
            if vocabulary is None or (longest_word in vocabulary and all(word in vocabulary for word in words)):
                yield from self._index_computed_names(path).get(text, ())

    def _index_computed_names(self, path: str) -> dict[str, list[Interpolation]]:
        """Return the references in `path` to the results of `string` that are whole names, by their value."""
        if path not in self._computed_names and (source := self._project.get_file(path)):
            interpolations = self._computed_names[path] = defaultdict(list)
            for reference in _iter_result_references(source):
                for value in self._list_values(source, reference.start(), reference[1]):
                    if isinstance(value, Computation):
                        interpolation = Interpolation(source, reference.start(), decode(reference[0]), [value])
                        interpolations[value.text].append(interpolation)
        return self._computed_names.get(path, {})

    def iter_interpolations(self, name: bytes) -> Iterator[Interpolation]:
        """Yield the expressions that can expand to `name`."""
        yield from self._iter_computed_names(name)
        affixes = {affix for index in range(1, len(name)) for affix in (name[:index], name[index:])}
        for affix in sorted(affixes & self._templates_by_affix.keys()):
            for template in self._templates_by_affix[affix]:
                literals = _REFERENCE.split(template.text)[::2]
                match = re.fullmatch(b"(.+)".join(literals), name)
                source = self._project.get_file(template.path) if match else None
                if match and source and (interpolation := self._bind_template(source, template, match.groups())):
                    yield interpolation

    def _bind_template(self, source: SourceFile, template: _Template, texts: Sequence[bytes]) -> Interpolation | None:
        """Return `template` with `texts` as the values of its variables, or None if one cannot have its value."""
        if source.get_lexical_context(template.start) is LexicalContext.COMMENTS:
            return None
        operands: list[Expression | str] = []
        offset, end = template.start, template.start + len(template.text)
        for reference, text in zip(_REFERENCE.finditer(source.content, offset, end), texts, strict=True):
            values = self._list_values(source, offset, reference[1])
            operand = next((value for value in values if value and value.text == decode(text)), None)
            if operand is None and None not in values:
                return None
            operands += [Operand(source, offset, reference.start()), operand or decode(text)]
            offset = reference.end()
        return Interpolation(source, template.start, decode(template.text), [*operands, Operand(source, offset, end)])

    def _list_values(self, source: SourceFile, offset: int, variable: bytes) -> Values:
        """Return the list elements that `variable` can have at `offset`."""
        key = source.path, offset, variable
        if key not in self._values:
            # A recursive function gets no further value from its own call.
            self._values[key] = []
            self._values[key] = list(dict.fromkeys(self._evaluate_variable(source, offset, variable)))
        return self._values[key]

    def _evaluate_variable(self, source: SourceFile, offset: int, variable: bytes) -> Values:
        """Return the evaluator's values, or else those of a function parameter or of an operation on one."""
        values = list(map(self._create_operand, self._evaluator.evaluate_variable(decode(variable), source, offset)))
        if None not in values:
            return values
        for command in reversed(parse_commands(source)):
            if command.end <= offset and (bound := self._evaluate_binding(source, command, variable)) is not None:
                return [*filter(None, values), *bound]
        return values

    def _create_operand(self, value: Value) -> Expression | None:
        operands = [*map(self._convert_fragment, value)]
        return operands[0] if len(operands) == 1 else _create_computation(Operator.CONCATENATE, operands)

    def _convert_fragment(self, fragment: Fragment) -> Expression | None:
        if fragment.kind is FragmentKind.COMPUTED:
            return _create_computation(fragment.operator, [*map(self._create_operand, fragment.operands)])
        source = self._project.get_file(fragment.path) if fragment.kind is FragmentKind.TEXT else None
        return Operand(source, fragment.start, fragment.end) if source else None

    def _evaluate_binding(self, source: SourceFile, command: Command, variable: bytes) -> Values | None:
        """Return the values of `variable` if `command` makes it a parameter or the result of an operation."""
        texts = [argument.value for argument in command.arguments]
        if command.name in ("function", "macro") and variable in texts[1:]:
            return self._evaluate_parameter(decode(texts[0]), texts.index(variable, 1) - 1)
        operation = parse_operation(command) if variable in texts else None
        if operation and operation.output_variable == decode(variable):
            return self._evaluate_operation(source, command, operation)
        return None

    def _evaluate_operation(self, source: SourceFile, command: Command, operation: Operation) -> Values:
        arguments = [operand for operand in operation.operands if isinstance(operand, Token)]
        if operation.operator not in TEXT_FUNCTIONS or len(arguments) < len(operation.operands):
            return [None]
        combinations = product(*(self._evaluate_argument(source, command, argument) for argument in arguments))
        return [
            _create_computation(operation.operator, operands) for operands in islice(combinations, _MAX_VALUE_COUNT)
        ]

    def _evaluate_parameter(self, command_name: str, index: int) -> Values:
        key = command_name.lower(), index
        if key not in self._parameter_values:
            self._parameter_values[key] = [
                value
                for source in self._model.list_files_containing(command_name)
                for command in parse_commands(source)
                if command.name == command_name.lower() and index < len(command.arguments)
                for value in self._evaluate_argument(source, command, command.arguments[index])
            ]
        return self._parameter_values[key]

    def _evaluate_argument(self, source: SourceFile, command: Command, argument: Token) -> Values:
        if reference := _REFERENCE.fullmatch(argument.value):
            return self._list_values(source, command.start, reference[1])
        return list(map(self._create_operand, self._evaluator.evaluate_arguments(source, command, [argument])))


def _split_words(text: bytes) -> list[bytes]:
    """Return the runs of ASCII letters and digits in `text`."""
    return text.translate(_WORD_SEPARATOR_TABLE).split()


def _create_computation(operator: Operator, operands: Sequence[Expression | None]) -> Computation | None:
    known_operands = tuple(operand for operand in operands if operand is not None)
    return Computation(operator, known_operands) if len(known_operands) == len(operands) else None


def _iter_result_references(source: SourceFile) -> Iterator[re.Match[bytes]]:
    """Yield each reference, with no adjacent name character, to a variable that an earlier `string` has assigned."""
    variables = set()
    for command in parse_commands(source):
        if command.name == "string" and (operation := parse_operation(command)):
            variables.add(operation.output_variable)
        elif variables and command.name not in _OUTPUT_COMMANDS:
            references = _WHOLE_REFERENCE.finditer(source.content, command.start, command.end)
            yield from (reference for reference in references if decode(reference[1]) in variables)

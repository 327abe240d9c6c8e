"""The tokens that each macro concatenates with `##`, directly or through the macros that it calls."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from codemods.semantic.cpp.library_macros import parse_fallback_macros
from codemods.syntax.cpp.macros import Macro, mask_body, parse_macro_arguments

CALL = re.compile(rb"\b([A-Za-z_]\w*+)[\s\\]*+\(")
_PASTE_EXPRESSION = re.compile(rb"\b\w++(?:[\s\\]*+##[\s\\]*+\w++)++")
_TOKEN_ARGUMENT = re.compile(rb"[\s\\]*\w+(?:[\s\\]*##[\s\\]*\w+)*[\s\\]*")
_WORD = re.compile(rb"\w+")
_MAX_PASTES_PER_MACRO = 64
_MAX_EXPANSION_DEPTH = 30
_MAX_TOKENS_PER_PASTE = 30


class PasteToken(NamedTuple):
    text: bytes
    """Empty for a parameter."""
    end: int = 0
    """The end offset of `text` in `path`."""
    path: str = ""
    parameter_index: int = -1
    """The index of the macro parameter, if `text` is empty."""


class PasteExpression(NamedTuple):
    tokens: tuple[PasteToken, ...]
    macro: bytes
    source_text: bytes
    path: str = ""
    offset: int = 0
    """The offset of the expression in `path`."""

    def can_expand_to(self, names: bytes) -> bool:
        """Return whether any arguments would produce one of `names`, which are separated by newlines."""
        if not (names and all(token.text in names for token in self.tokens)):
            return False
        pattern = re.sub(rb"\?+", rb"\\w*", b"".join(token.text or b"?" for token in self.tokens))
        return bool(re.search(rb"\n%s\n" % pattern, b"\n%s\n" % names))

    def find_argument(self, name: bytes) -> bytes | None:
        """Return the argument that produces `name`, if the expression has exactly one parameter."""
        match = re.fullmatch(b"".join(token.text or rb"(\w+)" for token in self.tokens), name)
        return match[1] if match and len(match.groups()) == 1 else None

    @property
    def template(self) -> tuple[bytes | int, ...]:
        """The text or the parameter index of each token, which does not depend on where the expression is."""
        return tuple(token.text or token.parameter_index for token in self.tokens)


class TokenPasteIndex:
    def __init__(self, macros: Iterable[Macro]) -> None:
        self._definitions: dict[bytes, list[Macro]] = {}
        for macro in macros:
            self._definitions.setdefault(macro.name, []).append(macro)
        self._definitions = parse_fallback_macros() | self._definitions
        self._pastes: dict[bytes, list[PasteExpression]] = {}

    def select_pastes(self, is_relevant: Callable[[PasteExpression], bool]) -> dict[bytes, list[PasteExpression]]:
        """Return, by macro name, the paste expressions for which `is_relevant` is true."""
        pastes = {name: list(filter(is_relevant, self.find_pastes(name))) for name in self._definitions}
        return {name: expressions for name, expressions in pastes.items() if expressions}

    def find_pastes(self, name: bytes, depth: int = 0) -> list[PasteExpression]:
        """Return the paste expressions in the expansion of the macro `name`, in terms of its parameters."""
        if name not in self._definitions:
            return []
        if name not in self._pastes and depth < _MAX_EXPANSION_DEPTH:
            self._pastes[name] = []  # Terminates a recursive macro.
            pastes = {paste.tokens: paste for paste in self._iter_pastes(name, depth)}
            self._pastes[name] = list(pastes.values())[:_MAX_PASTES_PER_MACRO]
        return self._pastes.get(name, [])

    def is_only_pasted(self, name: bytes, parameter_index: int, expression: PasteExpression) -> bool:
        """Return whether each definition of `name` uses `parameter_index` only in pastes that equal `expression`.

        A forwarded argument does not qualify: it is macro-expanded first, and a compiler option may define it.
        """
        for macro in self._definitions[name]:
            is_named_parameter = parameter_index < len(macro.parameters) - int(macro.is_variadic)
            if not (macro.path and is_named_parameter):
                return False
            use_count = _WORD.findall(mask_body(macro)).count(macro.parameters[parameter_index])
            masked_pastes = _iter_direct_pastes(macro._replace(body=mask_body(macro)))
            if use_count != [paste.template for paste in masked_pastes].count(expression.template):
                return False
        templates = {paste.template for paste in self.find_pastes(name) if parameter_index in paste.template}
        return templates == {expression.template}

    def _iter_pastes(self, name: bytes, depth: int) -> Iterator[PasteExpression]:
        for macro in self._definitions[name]:
            yield from _iter_direct_pastes(macro)
            yield from self._iter_nested_pastes(macro, depth)

    def _iter_nested_pastes(self, macro: Macro, depth: int) -> Iterator[PasteExpression]:
        for call in CALL.finditer(macro.body):
            callee_pastes = self.find_pastes(call[1], depth + 1)
            if not callee_pastes:
                continue
            arguments = {
                index: _parse_tokens(macro, start, end)
                for index, (start, end) in enumerate(parse_macro_arguments(macro.body, call.end() - 1))
                if _TOKEN_ARGUMENT.fullmatch(macro.body, start, end)
            }
            for paste in callee_pastes:
                substitutions = [
                    (token,) if token.text else arguments.get(token.parameter_index, ()) for token in paste.tokens
                ]
                tokens = tuple(token for substitution in substitutions for token in substitution)
                has_parameter = not all(token.text for token in tokens)
                if all(substitutions) and has_parameter and len(tokens) < _MAX_TOKENS_PER_PASTE:
                    yield paste._replace(tokens=tokens)


def _iter_direct_pastes(macro: Macro) -> Iterator[PasteExpression]:
    if b"##" not in macro.body:
        return
    for expression in _PASTE_EXPRESSION.finditer(macro.body):
        tokens = _parse_tokens(macro, *expression.span())
        source_text = re.sub(rb"[\s\\]", b"", expression[0])
        yield PasteExpression(tokens, macro.name, source_text, macro.path, macro.start + expression.start())


def _parse_tokens(macro: Macro, start: int, end: int) -> tuple[PasteToken, ...]:
    parameters = macro.parameters
    return tuple(
        PasteToken(b"", parameter_index=parameters.index(word[0]))
        if word[0] in parameters
        else PasteToken(word[0], macro.start + word.end(), macro.path)
        for word in _WORD.finditer(macro.body, start, end)
    )

"""The complete expansion of a short text, without source offsets. It evaluates a callee such as `CONCAT(F, N)`."""

import re
from collections.abc import Callable

from codemods.base.encoding import decode
from codemods.syntax.cpp.macros import Macro, parse_macro_arguments, substitute_arguments

_WORD = re.compile(rb"([A-Za-z_]\w*+)([\s\\]*+\()?")
_MAX_EXPANSION_COUNT = 64


class Preprocessor:
    """Use one instance for each text, because the limit on expansions is cumulative."""

    def __init__(self, find_definitions: Callable[[str], list[Macro]]) -> None:
        self._find_definitions = find_definitions
        self._expansion_count = 0

    def expand_text(self, code: bytes) -> bytes:
        """Return `code` with each macro replaced by its first definition, up to `_MAX_EXPANSION_COUNT` times."""
        offset = 0
        while self._expansion_count < _MAX_EXPANSION_COUNT and (word := _WORD.search(code, offset)):
            macro = next(iter(self._find_definitions(decode(word[1]))), None)
            ranges = parse_macro_arguments(code, word.end() - 1) if macro and macro.is_function_like and word[2] else []
            if macro is None or (macro.is_function_like and not ranges):
                offset = word.end()
                continue
            self._expansion_count += 1
            end = ranges[-1][1] + 1 if ranges else word.end(1)
            replacement = self._substitute_arguments(macro, [code[start:end] for start, end in ranges])
            code, offset = code[: word.start()] + replacement + code[end:], word.start()
        return code

    def _substitute_arguments(self, macro: Macro, arguments: list[bytes]) -> bytes:
        # The operands of `#` and `##` are not expanded first.
        if b"#" not in macro.body:
            arguments = [self.expand_text(argument) for argument in arguments]
        argument_list = b"(%s)" % b",".join(arguments)
        return substitute_arguments(macro, argument_list, parse_macro_arguments(argument_list, 0)).code

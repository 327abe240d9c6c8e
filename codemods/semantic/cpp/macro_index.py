"""The project's macro definitions, and what they do to braces and names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.encoding import decode, encode
from codemods.semantic.cpp.library_macros import parse_fallback_macros, parse_library_macros
from codemods.semantic.cpp.symbols import Position
from codemods.semantic.hierarchy import find_reachable
from codemods.syntax.cpp.blocks import BraceEffect
from codemods.syntax.cpp.declarations import iter_identifier_offsets, may_be_declared
from codemods.syntax.cpp.file_kinds import is_header, is_translation_unit
from codemods.syntax.cpp.macros import Macro, mask_body
from codemods.syntax.cpp.qualified_names import QualifiedName, split_qualified_name
from codemods.syntax.identifiers import NON_IDENTIFIER_TO_SPACE
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_NAME_BODY = re.compile(rb"[\s\\]*+((?:::)?[A-Za-z_]\w*+(?:::\w++)*+)[\s\\]*+")
_BRACE_OR_WORD = re.compile(rb"[{}]|\w+")
_DECLARATOR = re.compile(rb"(?<=[\w>*&])[\s\\]*+\b([A-Za-z_]\w*+)(?=[\s\\]*+[=;:{(,)])")
_QUALIFIED_WORD = re.compile(rb"(?:::|\.|->|\w[\s\\]*+##|namespace)[\s\\]*+(\w+)")
_DECLARATION_BLOCK_KEYWORDS = frozenset({b"namespace", b"extern", b"export", b"class", b"struct"})
_MAX_NAME_MACRO_DEPTH = 8
_MAX_BRACE_MACRO_DEPTH = 4
_NO_EFFECT = BraceEffect(0, 0, opens_declarations=False)
_EFFECT_BY_TOKEN = {
    b"}": BraceEffect(1, 0, opens_declarations=False),
    b"{": BraceEffect(0, 1, opens_declarations=False),
    **dict.fromkeys(_DECLARATION_BLOCK_KEYWORDS, BraceEffect(0, 0, opens_declarations=True)),
}


class MacroIndex:
    def __init__(self, model: "CppModel") -> None:
        self._model = model
        self._macros = [macro for summary in model.summaries for macro in summary.macros]
        self._qualifies_argument: dict[str, bool] = {}
        self._definitions: dict[bytes, list[Macro]] = defaultdict(list)
        for macro in self._macros:
            self._definitions[macro.name].append(macro)
        self._declared_words: dict[str, frozenset[bytes]] = {}
        self._library_macros = {
            name: macros for name, macros in parse_library_macros().items() if not self._has_plain_definition(name)
        }
        self._library_macros |= {
            name: macros for name, macros in parse_fallback_macros().items() if name not in self._definitions
        }

    def _has_plain_definition(self, name: bytes) -> bool:
        """Return whether the project defines `name` without `#`, builtins and other macros, unlike any library."""
        return any(
            macro.body.strip()
            and not (b"#" in macro.body or b"__" in macro.body or name.islower())
            and not any(word in self._definitions or word.isupper() for word in _BRACE_OR_WORD.findall(macro.body))
            for macro in self._definitions.get(name, ())
        )

    def is_macro(self, name: str) -> bool:
        """Return whether any file defines the macro `name`, or it is a known library's."""
        return encode(name) in self._definitions or encode(name) in self._library_macros

    def list_definitions(self, name: str) -> list[Macro]:
        """Return the project's definitions of the macro `name`."""
        return self._definitions.get(encode(name), [])

    def find_definitions(self, name: str, position: Position, directive: Position | None = None) -> list[Macro]:
        """Return the definitions of the macro `name` that may be in effect at `position`.

        `directive` includes the file of `position`. The definitions before it override that file's own.
        """
        if library_macros := self._library_macros.get(encode(name)):
            return library_macros
        definitions = self.list_definitions(name)
        if directive and (includer_definitions := self._select_own_definitions(definitions, directive)):
            return includer_definitions
        if own_definitions := self._select_own_definitions(definitions, position):
            return own_definitions
        other_definitions = [macro for macro in definitions if macro.path != position.path]
        # The file that includes a fragment defines the macros that the fragment calls.
        if not (is_header(position.path) or is_translation_unit(position.path)):
            return other_definitions
        candidates = [macro for macro in other_definitions if not is_translation_unit(macro.path)]
        if not candidates or (len({macro.path for macro in candidates}) == 1 and name.isupper()):
            return candidates
        included_paths = self._model.includes.get_transitive_includes(position.path)
        return [macro for macro in candidates if macro.path in included_paths]

    def _select_own_definitions(self, definitions: list[Macro], position: Position) -> list[Macro]:
        earlier = [macro for macro in definitions if macro.path == position.path and macro.start < position.offset]
        source = self._model.project.get_file(position.path) if len(earlier) > 1 else None
        if source is None:
            return earlier
        last_removal = source.content.rfind(b"undef " + earlier[0].name, 0, earlier[-1].start)
        return [macro for macro in earlier if macro.start > last_removal]

    def is_parameterized_at(self, source: SourceFile, directive: Position) -> bool:
        """Return whether `source` mentions a function-like macro that its includer defines before `directive`."""
        return any(
            macro.is_function_like and macro.start < directive.offset and macro.name in source.content
            for macro in self._macros_by_path.get(directive.path, ())
        )

    @cached_property
    def _macros_by_path(self) -> dict[str, list[Macro]]:
        return {summary.path: summary.macros for summary in self._model.summaries}

    def get_declared_words(self, name: str) -> frozenset[bytes]:
        """Return the identifiers that the body of the macro `name`, or of one that it calls, may declare."""
        if name not in self._declared_words:
            names = {encode(name), *find_reachable(encode(name), self._list_called_macros)}
            bodies = [mask_body(macro) for callee in names for macro in self._definitions.get(callee, ())]
            self._declared_words[name] = frozenset(
                word[1]
                for body in bodies
                for word in _DECLARATOR.finditer(body)
                if may_be_declared(body, *word.span(1))
            )
        return self._declared_words[name]

    def _list_called_macros(self, name: bytes) -> list[bytes]:
        words = (word for macro in self._definitions.get(name, ()) for word in _BRACE_OR_WORD.findall(macro.body))
        return [word for word in words if word in self._definitions]

    def expand_name(self, name: str, depth: int = 0) -> QualifiedName:
        """Return the name for which the object-like macro `name` stands, or `name` itself."""
        if depth >= _MAX_NAME_MACRO_DEPTH:
            return (name,)
        for macro in self.list_definitions(name):
            body = None if macro.is_function_like else _NAME_BODY.fullmatch(mask_body(macro))
            if body and body[1] != macro.name:
                parts = split_qualified_name(decode(body[1]))
                return tuple(part for inner_name in parts for part in self.expand_name(inner_name, depth + 1))
        return (name,)

    def may_qualify_argument(self, name: str) -> bool:
        """Return whether the macro `name`, or one that it calls, puts `::`, `.`, `->` or `##` before an argument."""
        if name not in self._qualifies_argument:
            self._qualifies_argument[name] = False  # Terminates a recursive macro.
            definitions = self._library_macros.get(encode(name)) or self.list_definitions(name)
            self._qualifies_argument[name] = any(map(self._qualifies_parameter, definitions))
        return self._qualifies_argument[name]

    def _qualifies_parameter(self, macro: Macro) -> bool:
        if not set(_QUALIFIED_WORD.findall(macro.body)).isdisjoint(macro.parameters):
            return True
        return any(self.may_qualify_argument(decode(word)) for word in set(_BRACE_OR_WORD.findall(macro.body)))

    def find_mentioning_macros(self, names: Collection[str]) -> list[Macro]:
        """Return the macros whose bodies have one of `names`."""
        return [macro for name in names for macro in self._macros_by_word.get(encode(name), ())]

    def add_calling_macros(self, names: set[bytes]) -> set[bytes]:
        """Return the macros `names`, and the macros that call one of them at any depth."""

        def list_calling_macros(name: bytes) -> list[bytes]:
            return [macro.name for macro in self._macros_by_word.get(name, ())]

        return names.union(*(find_reachable(name, list_calling_macros) for name in names))

    @cached_property
    def _macros_by_word(self) -> dict[bytes, list[Macro]]:
        macros_by_word = defaultdict(list)
        for macro in self._macros:
            for word in set(macro.body.translate(NON_IDENTIFIER_TO_SPACE).split()).difference(macro.parameters):
                macros_by_word[word].append(macro)
        return macros_by_word

    def select_brace_macros(self, source: SourceFile, code: bytes) -> dict[bytes, BraceEffect]:
        """Return the effect of each macro with unbalanced braces that `code`, which is from `source`, mentions."""
        return {
            name: effect
            for name, (effect, paths) in self._brace_macros.items()
            if (source.path in paths or not all(map(is_translation_unit, paths)))
            and any(offset >= 0 for offset in iter_identifier_offsets(code, name, 0, len(code)))
        }

    @cached_property
    def _brace_macros(self) -> dict[bytes, tuple[BraceEffect, set[str]]]:
        """The effect of each macro with unbalanced braces, and the paths that define it."""
        effects: dict[bytes, BraceEffect] = {}
        candidates: Iterable[Macro] = (macro for macro in self._macros if _may_have_unmatched_brace(macro.body))
        for _ in range(_MAX_BRACE_MACRO_DEPTH):
            names = {macro.name for macro in candidates}
            for name in sorted(names):
                # Of alternatives, one that opens a namespace is preferred to an empty one.
                effects[name] = max(_compute_effect(macro, effects) for macro in self._definitions[name])
            changed_names = [decode(name) for name in names if effects[name] != _NO_EFFECT]
            candidates = self.find_mentioning_macros(changed_names)
        return {
            name: (effect, {macro.path for macro in self._definitions[name]})
            for name, effect in effects.items()
            if effect != _NO_EFFECT
        }


def _may_have_unmatched_brace(body: bytes) -> bool:
    """Return whether the brace counts of `body` differ, or it closes a block first, as in `} catch (...) {`."""
    return body.count(b"{") != body.count(b"}") or body.find(b"}") < body.find(b"{")


def _compute_effect(macro: Macro, effects: dict[bytes, BraceEffect]) -> BraceEffect:
    closing_count = opening_count = 0
    opens_declarations = False
    for token in _BRACE_OR_WORD.findall(mask_body(macro)):
        effect = _EFFECT_BY_TOKEN.get(token, _NO_EFFECT)
        if token != macro.name:
            effect = effects.get(token, effect)
        matched_count = min(opening_count, effect.closing_count)
        closing_count += effect.closing_count - matched_count
        opening_count += effect.opening_count - matched_count
        opens_declarations |= effect.opens_declarations
    return BraceEffect(closing_count, opening_count, opens_declarations and opening_count > 0)

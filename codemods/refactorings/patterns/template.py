"""A pattern or a replacement: code in which `$NAME` and `$$$NAME` stand for other code."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.refactorings.patterns.terms import Code, Term, TermRole
from codemods.syntax.identifiers import IDENTIFIER_PATTERN
from codemods.syntax.source_file import SourceFile

# `$ENV{X}` is CMake's own syntax.
_METAVARIABLE = re.compile(rb"(?<![\w$])(?:(\$\$\$)([A-Z_][A-Z\d_]*+)?|\$([A-Z_][A-Z\d_]*+))(?![\w{])")
_TEMPLATE_PATHS = {Language.PYTHON: "template.py", Language.CPP: "template.cc", Language.CMAKE: "template.cmake"}


class Metavariable(NamedTuple):
    name: str
    start: int
    end: int
    is_variadic: bool

    @property
    def is_capturing(self) -> bool:
        """Whether its match is recorded. That of `$_`, `$_NAME` and a bare `$$$` is not."""
        return bool(self.name) and not self.name.startswith("_")

    def __str__(self) -> str:
        return ("$$$" if self.is_variadic else "$") + self.name


def _list_metavariables(text: bytes) -> list[Metavariable]:
    return [
        Metavariable(decode(match[2] or match[3] or b""), *match.span(), is_variadic=bool(match[1]))
        for match in _METAVARIABLE.finditer(text)
    ]


class Template:
    def __init__(self, text: str, language: Language, create_code: Callable[[SourceFile], Code]) -> None:
        """Parse `text`. Raises TemplateSyntaxError."""
        self.text = encode(text.strip())
        path = _TEMPLATE_PATHS[language]
        masked_text = SourceFile(path, self.text).masked_code
        self.metavariables = _list_metavariables(masked_text)
        self._metavariables_by_range = {(variable.start, variable.end): variable for variable in self.metavariables}
        # An ordinary identifier of the same length replaces each, so that offsets stay valid.
        code = bytearray(self.text)
        for _, start, end, _ in self.metavariables:
            code[start:end] = self.text[start:end].lower().replace(b"$", b"z")
        self.code = create_code(SourceFile(path, bytes(code)))
        self._children: dict[Hashable, Sequence[Term]] = {}
        self.roots = self.code.list_roots() if self.text else ()

    @cached_property
    def is_statement(self) -> bool:
        """Whether it consists of statements, and not of one expression."""
        return any(root.role is TermRole.STATEMENT for root in self.roots)

    @cached_property
    def is_expression(self) -> bool:
        """Whether it is one expression. An empty template is neither that nor a statement."""
        return bool(self.roots) and not self.is_statement

    def find_metavariable(self, term: Term) -> Metavariable | None:
        """Return the metavariable that is the whole of `term`. A list of one item is not that item."""
        variable = self._metavariables_by_range.get((term.start, term.end))
        is_list = variable is not None and term.role is TermRole.LIST
        return None if is_list else variable

    def is_variadic(self, term: Term) -> bool:
        """Return whether `term` is a `$$$` metavariable."""
        variable = self.find_metavariable(term)
        return variable is not None and variable.is_variadic

    def list_children(self, term: Term) -> Sequence[Term]:
        """Return the children of `term`, which are computed once for all matches."""
        key = term.label, term.start, term.end, term.role
        if key not in self._children:
            self._children[key] = self.code.list_children(term)
        return self._children[key]

    def list_placeholders(self, name: str) -> list[Term]:
        """Return each term that is the metavariable `name`."""
        return [
            term for term in self.iter_terms() if (variable := self.find_metavariable(term)) and variable.name == name
        ]

    def list_quoted_metavariables(self) -> list[Metavariable]:
        """Return the text in strings that has the form of a metavariable."""
        return [
            variable
            for variable in _list_metavariables(self.text)
            if self.code.source.get_lexical_context(variable.start) is LexicalContext.STRINGS
        ]

    def has_metavariable(self, term: Term) -> bool:
        """Return whether any metavariable is in `term`."""
        return any(term.start <= variable.start < term.end for variable in self.metavariables)

    def is_literal_name(self, term: Term) -> bool:
        """Return whether `term` is a possibly qualified name without a metavariable."""
        return term.role is TermRole.NAME and not self.has_metavariable(term)

    def iter_terms(self) -> Iterator[Term]:
        """Yield every term, outermost first, except those inside a metavariable."""
        return iter(self._terms)

    @cached_property
    def _terms(self) -> list[Term]:
        terms = []
        pending = list(reversed(self.roots))
        while pending:
            terms.append(term := pending.pop())
            if not self.find_metavariable(term):
                pending += reversed(self.list_children(term))
        return terms

    def list_required_words(self) -> list[tuple[bytes, int]]:
        """Return each identifier that all matching code has, with its offset. A qualifier may be omitted or aliased."""
        qualifier_ranges = [(term.start, term.end) for term in self.iter_terms() if self.is_literal_name(term)]
        words = []
        masked_text = self.code.source.masked_code
        for word in IDENTIFIER_PATTERN.finditer(masked_text):
            is_qualifier = masked_text.startswith((b".", b"::"), word.end()) and any(
                start <= word.start() and word.end() < end for start, end in qualifier_ranges
            )
            is_literal = word[0][:1].isdigit() or masked_text.startswith(b'"', word.end())
            if not (is_qualifier or is_literal or word.span() in self._metavariables_by_range):
                words.append((word[0], word.start()))
        return words

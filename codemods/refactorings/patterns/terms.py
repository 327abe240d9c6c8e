"""The view of a syntax tree that the matcher and the template engine have. Each language implements it."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from codemods.base.edits import TextEdit
from codemods.changes.conflicts import Conflict
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.refactorings.patterns.matcher import PatternMatch
    from codemods.refactorings.patterns.replacement import Piece
    from codemods.refactorings.patterns.template import Template

LOWEST_PRECEDENCE = 0
HIGHEST_PRECEDENCE = 100


class TermRole(Enum):
    OTHER = auto()
    STATEMENT = auto()
    LIST = auto()
    """Arguments, elements or statements, among which a `$$$` metavariable may be."""
    NAME = auto()
    """A possibly qualified name, which is compared by what it denotes."""
    KEYWORD_ARGUMENT = auto()
    """Its position among its siblings is ignored. Its label includes the keyword."""


class Term(NamedTuple):
    """A node. Two terms are equal in structure if their labels and their children are."""

    label: Hashable
    """The kind of the node, with its operator, identifier or value."""
    start: int
    end: int
    node: Any
    """The node of the language's own tree."""
    role: TermRole = TermRole.OTHER


class TemplateSyntaxError(Exception):
    """The text of a template is not an expression or statements."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


class Code(ABC):
    """The terms of one file or one template."""

    separator = b","
    """What separates the items that a `$$$` metavariable captures."""
    infers_imports = False
    """Whether `build_import_edits` may return edits for rules without `imports`."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source

    @abstractmethod
    def list_roots(self) -> Sequence[Term]:
        """Return the one expression or the statements of a template. Raises TemplateSyntaxError."""

    @abstractmethod
    def list_children(self, term: Term) -> Sequence[Term]:
        """Return the children of `term` in the order of the source."""

    @abstractmethod
    def iter_enclosing_terms(self, offset: int) -> Iterator[Term]:
        """Yield the terms that contain `offset`, innermost first, at least up to its statement."""

    @abstractmethod
    def iter_all_terms(self) -> Iterator[Term]:
        """Yield every term of the file."""

    @abstractmethod
    def iter_following_statements(self, statement: Term) -> Iterator[Term]:
        """Yield the statements after `statement` in its block."""

    @abstractmethod
    def get_precedence(self, term: Term) -> int:
        """Return how tightly the expression `term` binds."""

    @abstractmethod
    def get_required_precedence(self, term: Term) -> int:
        """Return the lowest precedence that an expression in the position of `term` may have without parentheses."""

    @abstractmethod
    def has_side_effects(self, term: Term) -> bool:
        """Return whether evaluating `term` twice may differ from evaluating it once."""

    @abstractmethod
    def find_statement_start(self, term: Term) -> int:
        """Return the offset of the statement that contains `term`."""

    def is_tuple(self, term: Term) -> bool:
        """Return whether `term` is a list whose single item needs a trailing comma."""
        return False

    def needs_parentheses(self, term: Term, slot_code: "Code", slot: Term) -> bool:
        """Return whether `term` needs parentheses in the position of `slot`, which is a term of `slot_code`."""
        return self.get_precedence(term) < slot_code.get_required_precedence(slot)

    def include_parentheses(self, term: Term) -> Term | None:
        """Return `term` with the range of its grouping parentheses, if it has some that only precedence may need."""
        return None

    def unwrap_captures(self, match: "PatternMatch", template: "Template") -> "PatternMatch":
        """Return `match` without the parentheses of each capture that only its old position needs."""
        return match

    def adapt_replacement(
        self, pieces: "list[Piece]", template: "Template", match: "PatternMatch"
    ) -> "list[Piece] | Conflict":
        """Return the `pieces` of the replacement `template` as they are valid at `match`, or why they cannot be."""
        return pieces

    def select_offsets(self, template: "Template", offsets: Iterable[int]) -> Iterable[int]:
        """Return those of `offsets`, at which a word of `template` is, where the text alone does not exclude it."""
        return offsets

    def iter_word_offsets(self, word: bytes, offsets: Iterable[int]) -> Iterable[int]:
        """Return those of `offsets`, at which `word` is, that are in code, and the offsets of its aliases."""
        return (offset for offset in offsets if self.source.masked_code.startswith(word, offset))

    def is_unparsed(self, term: Term) -> bool:
        """Return whether `term` is code that the parser skipped."""
        return False

    def align_arguments(self, arguments: Sequence[Term], count: int) -> Sequence[Term]:
        """Return `arguments`, in which keyword arguments for the first `count` parameters are positional."""
        return arguments

    def may_be_positional(self, argument: Term) -> bool:
        """Return whether the keyword or unpacked `argument` may bind the parameter of a positional one."""
        return False

    def is_same_name(self, term: Term, template: "Code", template_name: Term) -> bool | None:
        """Return whether `term` denotes what `template_name` does, or None to compare their structure."""
        return None

    def has_type(self, term: Term, type_name: str) -> bool | None:
        """Return whether `term` has the type `type_name`, or None if its type is unknown."""
        return None

    def spell_name(self, template: "Code", template_name: Term, match: Term) -> bytes | None:
        """Return how the file writes `template_name` of a replacement at `match`, or None for the template's text."""
        return None

    def get_line_break(self, match: Term) -> bytes:
        """Return the text that starts a further line of the replacement of `match`."""
        return self.source.newline + self.source.get_indentation(self.find_statement_start(match))

    def fit_statements(self, matched: Sequence[Term], template: "Code") -> "StatementFit | Conflict":
        """Return how the statements of the replacement `template` fit in the position of `matched`."""
        return StatementFit(matched[0].start, matched[-1].end)

    def is_valid_import(self, text: str) -> bool:
        """Return whether `text` may be an item of a rule's `imports`."""
        return True

    def build_import_edits(self, imports: Sequence[str], edits: Sequence[TextEdit]) -> Sequence[TextEdit]:
        """Return the edits that add the missing ones of `imports`, and remove those that `edits` leave unused."""
        return ()


class StatementFit(NamedTuple):
    start: int
    end: int
    """With `start`, the range to replace."""
    prefix: bytes = b""
    suffix: bytes = b""
    line_break: bytes | None = None
    """What separates the statements, if it is not `Code.get_line_break`."""

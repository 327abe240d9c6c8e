"""The C++ renames of one rule set, by old name."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codemods.changes.conflicts import Conflict
from codemods.changes.occurrences import Occurrence
from codemods.rules.model import Rule
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.cpp.qualified_names import QualifiedName


class Rename(NamedTuple):
    rule: Rule
    old: QualifiedName
    new: QualifiedName
    """The old name again, for a ban."""
    is_in_place: bool
    """Whether only the unqualified name changes."""
    declarations: Sequence[Declaration]
    renames_definition: bool = False
    conflict: Conflict | None = None
    moves_definition: bool = False
    """Whether its declarations change namespace. The move of a whole namespace is not one."""

    @property
    def kinds(self) -> set[DeclarationKind]:
        """The kinds of its declarations."""
        return {declaration.kind for declaration in self.declarations}

    @property
    def is_member(self) -> bool:
        """Whether it is a class member."""
        return any(declaration.is_member for declaration in self.declarations)


class CppRenameMap:
    """Obtain it with `build_rename_map`."""

    def __init__(self, database: SemanticDatabase, new_by_old_name: dict[QualifiedName, QualifiedName]) -> None:
        self.database = database
        self.model = database.get_model(CppModel)
        self.new_by_old_name = new_by_old_name
        self.by_old_name: dict[QualifiedName, Rename] = {}
        self.by_unqualified_name: dict[str, list[Rename]] = {}
        self.by_new_unqualified_name: dict[str, list[Rename]] = {}
        self.cache_key = object()
        """Identifies the results, cached in a syntax tree, that depend on these renames."""
        self.created_names: set[QualifiedName] = set()
        """The new names of the moved definitions, and the namespaces that enclose them."""
        self.nominated_namespaces: set[QualifiedName] = set()
        """The namespaces that a definition leaves, and that a using-directive or an alias may name."""
        self.qualified_calls: dict[str, list[Occurrence]] = {}
        """By path, the calls that argument-dependent lookup no longer resolves after the moves."""
        self.member_macros: dict[str, Rename] = {}
        """The macros that define out-of-line members of a moved class. Their calls move with it."""
        self.affected_words: set[str] = set()
        """The identifiers, other than the rules' own, whose references the moves change."""

    def set_renames(self, renames: Iterable[Rename]) -> None:
        """Index `renames` by name. Of those with the same old name, the last takes precedence."""
        self.by_old_name = {rename.old: rename for rename in renames}
        self.by_unqualified_name, self.by_new_unqualified_name = {}, {}
        for rename in self.by_old_name.values():
            self.by_unqualified_name.setdefault(rename.old[-1], []).append(rename)
            self.by_new_unqualified_name.setdefault(rename.new[-1], []).append(rename)

    def find_first_rename(self, names: Iterable[QualifiedName]) -> Rename | None:
        """Return the rename of the first of `names` that has one."""
        return next((self.by_old_name[name] for name in names if name in self.by_old_name), None)

    def find_enclosing_move(self, name: QualifiedName) -> Rename | None:
        """Return the rename that moves the definition of `name`, or of a class that has it as a member."""
        renames = (self.by_old_name.get(name[:length]) for length in range(1, len(name) + 1))
        return next((rename for rename in renames if rename and rename.moves_definition), None)

    def is_renamed(self, declaration: Declaration) -> bool:
        """Return whether a rule gives `declaration` another name."""
        return self.new_by_old_name.get(declaration.qualified_name, ()) not in ((), declaration.qualified_name)

    def map_name(self, name: QualifiedName) -> QualifiedName:
        """Return `name` after all renames."""
        for length in range(len(name), 0, -1):
            if new := self.new_by_old_name.get(name[:length]):
                keeps_parent_scope = new[:-1] == name[: length - 1]
                new_scope = self.map_name(new[:-1]) if keeps_parent_scope else new[:-1]
                return (*new_scope, new[-1], *name[length:])
        return name

"""The terms of a project's Python file, with its names, types and imports."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.patterns.matcher import PatternMatch
from codemods.refactorings.patterns.pattern import Pattern
from codemods.refactorings.patterns.python_arguments import ParameterNames, find_argument_conflict, find_parameter_names
from codemods.refactorings.patterns.python_code import PythonCode
from codemods.refactorings.patterns.python_imports import (
    build_import_edits,
    find_unused_variables,
    get_import_variable,
    parse_imports,
)
from codemods.refactorings.patterns.python_names import FileNames
from codemods.refactorings.patterns.python_prefilter import select_offsets
from codemods.refactorings.patterns.python_replacement import ReplacementAdapter
from codemods.refactorings.patterns.python_spelling import NameSpeller, Spelling
from codemods.refactorings.patterns.python_statements import StatementFitter
from codemods.refactorings.patterns.python_template import PythonTemplateCode
from codemods.refactorings.patterns.python_terms import split_dotted_name
from codemods.refactorings.patterns.registry import load_python_type_checker
from codemods.refactorings.patterns.replacement import Piece
from codemods.refactorings.patterns.template import Template
from codemods.refactorings.patterns.terms import Code, StatementFit, Term, TermRole
from codemods.refactorings.python.import_spec import ImportSpec
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.identifiers import iter_whole_identifiers
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.source_file import SourceFile

_SCOPE_TYPES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class PythonFileCode(PythonCode):
    infers_imports = True

    def __init__(self, source: SourceFile, database: SemanticDatabase, patterns: Sequence[Pattern]) -> None:
        super().__init__(source)
        self._database = database
        self._patterns_by_replacement = {pattern.new.code: pattern for pattern in patterns if pattern.new}
        self._fitter = StatementFitter(self)
        self._required_imports: dict[ImportSpec, None] = {}
        self._replaced_ranges: list[tuple[int, int]] = []
        self._spellings: dict[tuple[Code, QualifiedName, int, int], Spelling] = {}

    @cached_property
    def _names(self) -> FileNames:
        return FileNames(self.module, self._database)

    def select_offsets(self, template: Template, offsets: Iterable[int]) -> Iterable[int]:
        """Return those of `offsets`, at which a word of `template` is, where the text alone does not exclude it."""
        return select_offsets(self.source, template, offsets)

    def iter_word_offsets(self, word: bytes, offsets: Iterable[int]) -> Iterator[int]:
        """Yield those of `offsets` that are in code, and the offsets of each alias that an import gives `word`."""
        has_alias = False
        for offset in super().iter_word_offsets(word, offsets):
            following_text = self.source.masked_code[offset + len(word) : offset + len(word) + 80]
            has_alias = has_alias or following_text.split()[:1] == [b"as"]
            yield offset
        if not has_alias:
            return
        for alias in self._names.iter_aliases(decode(word)):
            yield from (start for start, _ in iter_whole_identifiers(self.source, alias))

    def is_same_name(self, term: Term, template: Code, template_name: Term) -> bool | None:
        """Return whether `term` denotes `template_name`. A variable that the template binds is compared as text."""
        assert isinstance(template, PythonTemplateCode)
        written, name = split_dotted_name(term.node), split_dotted_name(template_name.node)
        if not written or name[0] in template.bound_variables:
            return None
        if self._names.denotes_name(written, term.start, name):
            return True
        if written == name or not self._names.denotes_reexport(written, term.start, name):
            return False
        # A pattern may replace one path to a definition with another.
        return not any(self._names.denotes_name(written, term.start, new_name) for new_name in self._replacement_names)

    def align_arguments(self, arguments: Sequence[Term], count: int) -> Sequence[Term]:
        """Return `arguments`, in which keyword arguments for the first `count` parameters are positional."""
        aligned = list(takewhile(lambda term: term.role is not TermRole.KEYWORD_ARGUMENT, arguments))
        remaining = arguments[len(aligned) :]
        if len(aligned) >= count or not all(isinstance(term.node, ast.keyword) for term in remaining):
            return arguments
        for name in (self._find_parameter_names(remaining[0]) or ())[len(aligned) : count]:
            keyword = next((term for term in remaining if name and term.node.arg == name), None)
            if keyword is None:
                break
            aligned.append(self.terms.create_term(keyword.node.value, keyword.node))
            remaining = [term for term in remaining if term is not keyword]
        return [*aligned, *remaining]

    def may_be_positional(self, argument: Term) -> bool:
        """Return whether `argument` is unpacked, or is a keyword argument in a call whose signature is unknown."""
        if not super().may_be_positional(argument):
            return False
        is_named = isinstance(argument.node, ast.keyword) and argument.node.arg is not None
        return not is_named or self._find_parameter_names(argument) is None

    def has_type(self, term: Term, type_name: str) -> bool | None:
        """Return whether `term` is an instance of the class `type_name`, or None if that is unknown."""
        if not isinstance(term.node, ast.expr):
            return False
        scope, parent = self._names.find_scope(term.start), self.terms.parents[term.node]
        return load_python_type_checker(self._database).has_type(scope, term.node, parent, type_name)

    def spell_name(self, template: Code, template_name: Term, match: Term) -> bytes | None:
        """Return `template_name` as the imports of the file make it available at `match`."""
        name = split_dotted_name(template_name.node)
        written = self._get_spelling(template, name, match).name
        return None if written == name else encode(".".join(written))

    def fit_statements(self, matched: Sequence[Term], template: Code) -> StatementFit | Conflict:
        """Return how the statements of the replacement `template` fit in the position of `matched`."""
        return self._fitter.fit_statements(matched, template)

    def adapt_replacement(self, pieces: list[Piece], template: Template, match: PatternMatch) -> list[Piece] | Conflict:
        """Return `pieces` as they are valid at `match`, or why they cannot be. Records the imports that they need."""
        if conflict := find_argument_conflict(self._patterns_by_replacement[template.code], match):
            return conflict
        if not self._is_allowed_in_scope(template.code, match.terms[0]):
            return create_conflict(PatternConflict.INVALID_SCOPE)
        names = list(_iter_names(template))
        spellings = [self._get_spelling(template.code, name, match.terms[0]) for name in names]
        for spelling in spellings:
            if spelling.is_captured:
                return create_conflict(PatternConflict.CAPTURED_NAME, name=spelling.name[0])
        adapted = ReplacementAdapter(self, template, match).adapt_pieces(pieces)
        if not isinstance(adapted, Conflict):
            variables = {name[0] for name in names}
            rule_specs = parse_imports(self._patterns_by_replacement[template.code].rule.imports)
            specs = [spec for spec in rule_specs if get_import_variable(spec) not in variables]
            specs += (spelling.required_import for spelling in spellings if spelling.required_import)
            self._required_imports.update(dict.fromkeys(specs))
            self._replaced_ranges.append((match.terms[0].start, match.terms[-1].end))
        return adapted

    def build_import_edits(self, imports: Sequence[str], edits: Sequence[TextEdit]) -> Sequence[TextEdit]:
        """Return the edits that add the imports which the replacements need, and remove those left unused."""
        unused_variables = find_unused_variables(self.module, self._replaced_ranges, edits)
        if not (unused_variables or self._required_imports):
            return ()
        package = self._names.find_package()
        return build_import_edits(self.module, self._required_imports, unused_variables, package)

    @cached_property
    def _replacement_names(self) -> set[QualifiedName]:
        replacements = (pattern.new for pattern in self._patterns_by_replacement.values() if pattern.new)
        return {name for template in replacements for name in _iter_names(template)}

    def _is_allowed_in_scope(self, template: Code, match: Term) -> bool:
        assert isinstance(template, PythonTemplateCode)
        if template.allowed_scope_types is None:
            return True
        nodes = self.module.tree.find_enclosing_nodes(match.start)
        scopes = [node for node in nodes if isinstance(node, _SCOPE_TYPES) and node is not match.node]
        return type(scopes[-1]) in template.allowed_scope_types

    def _find_parameter_names(self, argument: Term) -> ParameterNames | None:
        call = self.terms.parents[argument.node]
        if not isinstance(call, ast.Call):
            return None
        return find_parameter_names(self._database, self._names.find_scope(argument.start), call)

    def _get_spelling(self, template: Code, name: QualifiedName, match: Term) -> Spelling:
        key = template, name, match.start, match.end
        if key not in self._spellings:
            self._spellings[key] = self._create_spelling(self._patterns_by_replacement[template], name, match)
        return self._spellings[key]

    def _create_spelling(self, pattern: Pattern, name: QualifiedName, match: Term) -> Spelling:
        assert pattern.new
        old, new = pattern.old.code, pattern.new.code
        assert isinstance(old, PythonTemplateCode) and isinstance(new, PythonTemplateCode)
        variable = name[0]
        if variable in old.bound_variables:
            return Spelling(name)
        if variable in new.bound_variables:
            is_new = all(old_name[0] != variable for old_name in _iter_names(pattern.old))
            return Spelling(name, is_captured=is_new and self._hides_variable(new, variable, match))
        return NameSpeller(self._names, parse_imports(pattern.rule.imports), match.start, match.end).spell_name(name)

    def _hides_variable(self, template: PythonTemplateCode, variable: str, match: Term) -> bool:
        """Return whether the new `variable` of `template` would overwrite or hide one that the file has."""
        definitions = template.module.scope.bindings.definitions.get(variable)
        if definitions is None:
            # A comprehension or a lambda binds it, so only the captures can be affected.
            return any(iter_whole_identifiers(self.source, variable, match.start, match.end))
        if variable == "_" or isinstance(definitions[0].node, ast.AugAssign):
            return False
        return self._names.find_scope(match.start).find_binding_scope(variable) is not None


def _iter_names(template: Template) -> Iterator[QualifiedName]:
    """Yield the dotted names of `template` that have no metavariable, without their prefixes."""
    previous_end = 0
    for term in template.iter_terms():
        if term.start >= previous_end and template.is_literal_name(term):
            previous_end = term.end
            yield split_dotted_name(term.node)

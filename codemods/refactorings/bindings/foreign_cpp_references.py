"""The possible references to a C or C++ symbol from code that the C++ analysis does not read. None is resolved."""

import re
from collections.abc import Iterator
from functools import cached_property

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.foreign_code import create_unresolved_occurrence, list_code_offsets
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.rules.model import Rule, get_unqualified_name
from codemods.search.scanner import SearchPattern, create_literal_pattern
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.name_words import is_distinctive_name
from codemods.syntax.cpp.bound_names import BindingKind, iter_bound_names
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.foreign_languages import ForeignKind, list_foreign_kinds
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.source_file import SourceFile

_EXTERN_BLOCK = re.compile(rb"^([ \t]*)cdef extern\b.*(?:\n(?:\1[ \t].*|[ \t\r]*|#.*)$)*", re.MULTILINE)
_WRAPPED_HEADER = re.compile(rb"""^[ \t]*%include\s*[<"]?(?:[^\s">]*/)?([^\s">/]+)""", re.MULTILINE)
_FFI_MARKER = rb"\b(?:ctypes|cffi|ctypeslib)\b"


class ForeignCppReferences:
    def __init__(self, database: SemanticDatabase) -> None:
        self._database = database
        self._project = database.project
        self._is_bound_by_name: dict[str, bool] = {}

    def find_in_foreign_file(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        """Yield the identifiers in `source`, whose language is not analysed, that may refer to the symbol of `rule`."""
        name, kinds = get_unqualified_name(rule.old), list_foreign_kinds(source)
        contains_cpp = ForeignKind.WRAPPER_INTERFACE in kinds or ForeignKind.GRAMMAR in kinds
        if ForeignKind.CYTHON in kinds:
            offsets = self._list_cython_offsets(source, name)
        elif contains_cpp or (ForeignKind.C_ABI in kinds and self._has_c_linkage(rule)):
            offsets = list_code_offsets(source, name, Language.CPP)
        else:
            return
        if offsets and self._list_declarations(rule):
            for offset in offsets:
                if not _is_qualified_reference(source, offset, rule):
                    yield create_unresolved_occurrence(source, offset, rule)

    def find_in_python_file(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        """Yield the names in `source` that SWIG, ctypes or cffi may derive from the symbol of `rule`."""
        name = get_unqualified_name(rule.old)
        if name == get_unqualified_name(rule.new or ""):
            return
        is_wrapped = bool(self._wrapped_headers) and bool(self._list_wrapped_headers(rule))
        if not (is_wrapped or self._may_be_loaded(source, rule)):
            return
        for start, _ in find_whole_identifiers(source, name):
            context = source.get_lexical_context(start)
            is_attribute = context is LexicalContext.CODE and source.content.endswith(b".", 0, start)
            is_loaded_by_string = context is LexicalContext.STRINGS and re.search(_FFI_MARKER, source.content)
            if is_attribute or is_loaded_by_string or (is_wrapped and context is LexicalContext.CODE):
                yield create_unresolved_occurrence(source, start, rule)

    def find_wrapping_directives(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        """Yield each `%include` in the SWIG interface `source` that gives the symbol of `rule` its Python name."""
        if get_unqualified_name(rule.old) == get_unqualified_name(rule.new or ""):
            return
        for directive in _WRAPPED_HEADER.finditer(source.content):
            if decode(directive[1]) in self._list_wrapped_headers(rule):
                occurrence = apply_unresolved_policy(Occurrence(*directive.span(1), rule, rule.old, rule.new))
                if occurrence.conflict:
                    yield occurrence._replace(
                        conflict=occurrence.conflict._replace(kind=BindingConflict.WRAPPED_HEADER)
                    )

    def _list_declarations(self, rule: Rule) -> list[Declaration]:
        name = tuple(rule.old.removeprefix("::").split("::"))
        declarations = self._database.get_model(CppModel).index.list_declarations(name[-1])
        return [declaration for declaration in declarations if declaration.qualified_name == name]

    def _has_c_linkage(self, rule: Rule) -> bool:
        """Return whether the symbol of `rule` is global, or is declared in a file with `extern "C"`."""
        return any(
            declaration.kind is not DeclarationKind.NAMESPACE
            and (not declaration.scope or b'extern "C"' in self._project.read_text(declaration.position.path))
            for declaration in self._list_declarations(rule)
        )

    def _list_cython_offsets(self, source: SourceFile, name: str) -> list[int]:
        """Return the offsets of `name` if an extern block declares it. Cython sees no other C++ name."""
        if encode(name) not in self._cython_extern_names:
            return []
        blocks = [range(*block.span()) for block in _EXTERN_BLOCK.finditer(source.content)]
        # In an extern block, a string is a namespace, a C name or verbatim code.
        offsets = {
            start
            for start, end in find_whole_identifiers(source, name)
            if any(start in block for block in blocks) and not re.match(rb"/|\.h", source.content[end : end + 2])
        }
        python_definitions = (b" def ", b"\ndef ", b"\tdef ")
        code_offsets = list_code_offsets(source, name, Language.PYTHON)
        offsets.update(start for start in code_offsets if not source.content.endswith(python_definitions, 0, start))
        return sorted(offsets)

    @cached_property
    def _cython_extern_names(self) -> set[bytes]:
        paths = [path for path in self._project.tree.paths if re.search(r"\.(?:pyx|pxd|pxi)\b", path)]
        blocks = (block[0] for path in paths for block in _EXTERN_BLOCK.finditer(self._project.read_text(path)))
        return {name for block in blocks for name in re.findall(rb"\w+", block)}

    @cached_property
    def _wrapped_headers(self) -> set[str]:
        """The base names of the files that a SWIG interface includes."""
        paths = [path for path in self._project.tree.paths if path.endswith((".i", ".swg"))]
        return {decode(name) for path in paths for name in _WRAPPED_HEADER.findall(self._project.read_text(path))}

    def _list_wrapped_headers(self, rule: Rule) -> set[str]:
        # SWIG flattens namespaces.
        declarations = (
            declaration
            for declaration in self._list_declarations(rule)
            if declaration.kind is not DeclarationKind.NAMESPACE
        )
        return self._wrapped_headers & {declaration.position.path.rpartition("/")[2] for declaration in declarations}

    def _may_be_loaded(self, source: SourceFile, rule: Rule) -> bool:
        """Return whether `source` may look up the symbol of `rule` in a shared library."""
        name = get_unqualified_name(rule.old)
        # A library handle is often imported from the one module that loads it.
        may_import_handle = is_distinctive_name(name) and b"." + encode(name) in source.content
        if not (re.search(_FFI_MARKER, source.content) or (may_import_handle and self._uses_ffi)):
            return False
        is_linked = any(
            declaration.kind in (DeclarationKind.FUNCTION, DeclarationKind.VARIABLE) and not declaration.is_member
            for declaration in self._list_declarations(rule)
        )
        return is_linked and self._has_c_linkage(rule) and not self._is_bound(name)

    @cached_property
    def _uses_ffi(self) -> bool:
        pattern = SearchPattern(rb"CDLL|LoadLibrary|load_library|\.dlopen\(|\.cdef\(", first_match_only=True)
        return bool(self._project.find_matching_paths([pattern], self._project.list_paths_by_language(Language.PYTHON)))

    def _is_bound(self, name: str) -> bool:
        """Return whether a binding string declares the Python name `name`, which then does not depend on C++."""
        if name not in self._is_bound_by_name:
            pattern = create_literal_pattern(f'"{name}"', first_match_only=True)
            paths = self._project.find_matching_paths([pattern], self._project.list_paths_by_language(Language.CPP))
            sources = filter(None, map(self._project.get_file, paths))
            kinds = {bound_name.kind for source in sources for bound_name in iter_bound_names(source, name)}
            self._is_bound_by_name[name] = bool(kinds - {BindingKind.ATTRIBUTE_LOOKUP})
        return self._is_bound_by_name[name]


def _is_qualified_reference(source: SourceFile, offset: int, rule: Rule) -> bool:
    """Return whether the name at `offset` has its full qualifier, or is a global one. The C++ rule rewrites those."""
    end = offset + len(encode(get_unqualified_name(rule.old)))
    if "::" in rule.old:
        return source.content.endswith(encode(rule.old), 0, end)
    return source.content.startswith(b"::", end)

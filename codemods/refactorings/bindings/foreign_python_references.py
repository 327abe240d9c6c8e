"""The possible declarations of, and references to, a Python symbol in code that the Python analysis does not read."""

import re
from collections.abc import Iterator

from codemods.base.encoding import encode
from codemods.base.enums import Language, LexicalContext
from codemods.base.name_parts import has_suffix
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.foreign_code import create_unresolved_occurrence, is_quoted, list_code_offsets
from codemods.refactorings.mention_edits import build_mention_edit
from codemods.rules.model import Rule, get_unqualified_name, split_python_name
from codemods.semantic.bindings.compiled_names import find_compiled_module, has_python_definition
from codemods.semantic.bindings.modules import ExtensionModules
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.model import PythonModel
from codemods.syntax.foreign_languages import CIMPORTED_MODULE, ForeignKind, list_foreign_kinds
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.variables import find_site, find_variable_scope
from codemods.syntax.source_file import SourceFile

_IMPORT_PREFIX = re.compile(rb"""(?:.*(?:["(]|\\n))?[ \t]*(?:from [\w.]*(?: import [\w, (]*)?|import [\w., ]*)""")
_STUB_DIRECTORY = re.compile(r"\b(?:stubs|typings|typeshed)/")
_DECLARING_KINDS = frozenset({ForeignKind.WRAPPER_INTERFACE, ForeignKind.RUST_EXTENSION})


class ForeignPythonReferences:
    def __init__(self, database: SemanticDatabase) -> None:
        self._database = database
        self._model = database.get_model(PythonModel)
        self._modules_by_name: dict[QualifiedName, QualifiedName | None] = {}

    def find_in_foreign_file(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        """Yield the identifiers in `source`, whose language is not analysed, that may be the symbol of `rule`."""
        name, kinds = split_python_name(rule.old), list_foreign_kinds(source)
        is_cython = ForeignKind.CYTHON in kinds
        if not is_cython and _DECLARING_KINDS.isdisjoint(kinds):
            return
        module = self._find_unanalyzed_module(name)
        if module and name != module and _may_define_module(source, module):
            for offset in list_code_offsets(source, name[-1], Language.PYTHON if is_cython else Language.CPP):
                yield _create_declaration_occurrence(source, offset, rule, module)
        elif is_cython and not rule.names_parameter and (self._find_module(name) or self._is_defined(name)):
            offsets = list_code_offsets(source, name[-1], Language.PYTHON)
            yield from self._find_references(source, offsets, rule)

    def find_in_embedded_code(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        """Yield the uses of the symbol of `rule` in the Python code that the strings of the C++ `source` contain."""
        name = split_python_name(rule.old)
        offsets = [
            start
            for start, end in find_whole_identifiers(source, name[-1])
            if source.get_lexical_context(start) is LexicalContext.STRINGS and not is_quoted(source, start, end)
        ]
        if any(_is_imported(source, offset) for offset in offsets) and self._is_defined(name):
            yield from self._find_references(source, offsets, rule)

    def find_in_unanalyzed_bindings(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        """Yield the strings equal to the name of `rule` in `source`, whose bindings are not analysed."""
        name = split_python_name(rule.old)
        offsets = [start for start, end in find_whole_identifiers(source, name[-1]) if is_quoted(source, start, end)]
        if offsets and (module := self._find_unanalyzed_module(name)) and name != module:
            for offset in offsets:
                yield _create_declaration_occurrence(source, offset, rule, module)

    def find_in_detached_stub(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        """Yield the name of `rule` in `source`, if that is a stub of its module in a separate directory."""
        name = split_python_name(rule.old)
        stub_name = tuple(source.path.removesuffix(".pyi").removesuffix("/__init__").replace("-stubs/", "/").split("/"))
        modules = (name[:length] for length in range(len(name) - 1, 0, -1))
        module = next((module for module in modules if has_suffix(stub_name, module)), None)
        if module is None or self._model.names.modules.get_module_file(module) == source.path:
            return
        is_python_stub = bool(_STUB_DIRECTORY.search(source.path)) and self._is_defined(module)
        if not is_python_stub and self._find_module(name) != module:
            return
        for offset in list_code_offsets(source, name[-1], Language.PYTHON):
            site = find_site(source, offset, offset + len(encode(name[-1])))
            scope = find_variable_scope(site) if site else None
            if site is None or scope is None:
                yield create_unresolved_occurrence(source, offset, rule)
            elif (*module, *scope.name, site.name) == name:
                yield build_mention_edit(source, site.start, site.end, rule, get_unqualified_name(rule.new or ""))

    def _find_references(self, source: SourceFile, offsets: list[int], rule: Rule) -> Iterator[Occurrence]:
        """Yield the unresolved references among `offsets`. The Python rule rewrites imports and full dotted names."""
        name = split_python_name(rule.old)
        content = source.content
        is_bound = b"import *" in content or any(_binds_name(source, offset, name[-1]) for offset in offsets)
        parent = name[:-1]
        is_member = (
            bool(parent) and not self._model.names.modules.is_module(parent) and parent != self._find_module(name)
        )
        for offset in offsets:
            is_full_name = len(name) > 1 and content.endswith(encode(rule.old), 0, offset + len(encode(name[-1])))
            if is_full_name or _is_imported(source, offset):
                continue
            is_attribute = content.endswith(b".", 0, offset)
            if is_member:
                may_refer = is_attribute or content.endswith((b"def ", b'"', b"'"), 0, offset)
            else:
                may_refer = is_bound or (
                    is_attribute and bool(parent) and bool(find_whole_identifiers(source, parent[-1]))
                )
            if may_refer:
                yield create_unresolved_occurrence(source, offset, rule)

    def _is_defined(self, name: QualifiedName) -> bool:
        return has_python_definition(name, self._database)

    def _find_module(self, name: QualifiedName) -> QualifiedName | None:
        if name not in self._modules_by_name:
            self._modules_by_name[name] = find_compiled_module(name, self._database)
        return self._modules_by_name[name]

    def _find_unanalyzed_module(self, name: QualifiedName) -> QualifiedName | None:
        """Return the compiled module that defines `name`, unless the binding model has its declarations."""
        module = self._find_module(name)
        is_analyzed = module and module[-1] in self._database.get_model(ExtensionModules).qualified_names
        return None if is_analyzed else module


def _may_define_module(source: SourceFile, module: QualifiedName) -> bool:
    """Return False for the `.pyx` or `.pxd` file of another module."""
    stem, _, suffix = source.path.rpartition("/")[2].partition(".")
    return stem == module[-1] or not suffix.startswith(("pyx", "pxd"))


def _is_imported(source: SourceFile, offset: int) -> bool:
    """Return whether `offset` is in the first line of an import statement, or in the module of a `cimport`."""
    line_start, line_end = source.get_line_range(offset)
    if cimport := CIMPORTED_MODULE.match(source.content, line_start):
        return offset < cimport.end()
    is_import = _IMPORT_PREFIX.fullmatch(source.content, line_start, offset) is not None
    return is_import and b"cimport" not in source.content[line_start:line_end]


def _binds_name(source: SourceFile, offset: int, name: str) -> bool:
    """Return whether the `name` at `offset` may be one that an import binds, or a module that `cimport` reads."""
    line_start, line_end = source.get_line_range(offset)
    prefix, suffix = source.content[line_start:offset], source.content[offset + len(encode(name)) : line_end]
    is_list_item = not prefix.strip() and suffix.strip() in (b"", b",")
    is_variable = b"import " in prefix and not prefix.endswith(b".") and not suffix.startswith(b" as ")
    return is_list_item or is_variable or suffix.startswith(b" cimport")


def _create_declaration_occurrence(source: SourceFile, offset: int, rule: Rule, module: QualifiedName) -> Occurrence:
    occurrence = create_unresolved_occurrence(source, offset, rule)
    is_global = split_python_name(rule.old)[:-1] == module and not rule.names_parameter
    if is_global or occurrence.skip_reason:
        return occurrence
    # The uses of a member or a parameter cannot be resolved without its class or function, so no policy is safe.
    return occurrence._replace(conflict=create_conflict(BindingConflict.UNANALYZED_OWNER, module=".".join(module)))

"""The occurrences of [symbols] rules in bindings, and in the build files of a renamed extension module."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.build_targets import ModuleBuild
from codemods.refactorings.bindings.python_renames import PythonRename, PythonRenames
from codemods.refactorings.bindings.selection import is_python_rule, select_extension_rules
from codemods.refactorings.cpp.registry import ProjectRewriter, load_project_rewriter
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.rules.model import Rule, get_unqualified_name, split_python_name
from codemods.semantic.bindings.model import Binding, BindingModel
from codemods.semantic.bindings.modules import ExtensionModules
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.binding_macros import BindingMacroCall, OverrideCall
from codemods.syntax.cpp.bound_names import BindingKind, BoundName, list_module_names, list_signature_offsets
from codemods.syntax.source_file import SourceFile


class BindingRewriter:
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self._database = database
        self._python_rules = list(filter(is_python_rule, rules))
        self._cpp_rules = [rule for rule in rules if rule.may_name_cpp_symbol]
        self._builds: dict[str, ModuleBuild] = {}

    @property
    def _bindings(self) -> BindingModel:
        return self._database.get_model(BindingModel)

    @cached_property
    def _extension_rules(self) -> list[Rule]:
        return select_extension_rules(self._python_rules, self._database)

    @cached_property
    def _python_renames(self) -> PythonRenames:
        return PythonRenames(self._python_rules, self._database)

    @cached_property
    def _cpp_rewriter(self) -> ProjectRewriter:
        return load_project_rewriter(self._cpp_rules, self._database)

    def find_cmake_occurrences(self, source: SourceFile, names: Sequence[str]) -> Iterator[Occurrence]:
        """Yield the references in `source` to the target of each renamed module among `names`."""
        for name in names:
            if not _select_rules(self._python_rules, name) or not _select_rules(self._extension_rules, name):
                continue
            module = self._database.get_model(ExtensionModules).qualified_names.get(name)
            if module and (rename := self._python_renames.find_rename(module, BindingKind.MODULE)):
                for offset in self._get_build(name).list_offsets(source):
                    yield _create_occurrence(BoundName(BindingKind.MODULE, name, offset), *rename)

    def find_cpp_occurrences(self, source: SourceFile, names: Sequence[str]) -> Iterator[Occurrence]:
        """Yield the occurrences in the bindings of `source` whose Python or C++ name is one of `names`."""
        for name in names:
            renamed_offsets = set()
            for binding, rename in self._iter_python_renames(source, name):
                renamed_offsets.add(binding.bound_name.start)
                yield from self._rename_binding(source, binding, rename)
            if _select_rules(self._cpp_rules, name):
                for call in self._bindings.list_stringifying_calls(source):
                    if call.python_name.name == name and call.python_name.start not in renamed_offsets:
                        yield from self._keep_python_name(source, call)

    def is_resolved_binding(self, source: SourceFile, occurrence: Occurrence) -> bool:
        """Return whether `occurrence` is a binding string whose owner is known to `find_cpp_occurrences`."""
        name = get_unqualified_name(occurrence.rule.old)
        if not self._may_rename_binding(source, name):
            return False
        bindings = self._bindings.find_bindings(source, name)
        return any(binding.owners and binding.bound_name.start == occurrence.start for binding in bindings)

    def _may_rename_binding(self, source: SourceFile, name: str) -> bool:
        rules = _select_rules(self._python_rules, name)
        return any(rule in self._extension_rules or _mentions_module(source, rule) for rule in rules)

    def _iter_python_renames(self, source: SourceFile, name: str) -> Iterator[tuple[Binding, PythonRename]]:
        if not self._may_rename_binding(source, name):
            return
        bound_rules = list(filter(self._is_in_extension_module, _select_rules(self._extension_rules, name)))
        called_rules = [rule for rule in _select_rules(self._python_rules, name) if _may_pass_keyword(source, rule)]
        bindings = self._bindings.find_bindings(source, name)
        for binding in bindings:
            if rename := self._find_rename(binding, bound_rules + called_rules):
                yield binding, rename
        for rule in filter(self._is_undeclared, bound_rules):
            bound_offsets = {binding.bound_name.start for binding in bindings}
            for offset in sorted(set(_list_string_offsets(source, name)) - bound_offsets):
                binding = Binding(BoundName(BindingKind.ATTRIBUTE, name, offset), frozenset())
                yield binding, (rule, None)

    def _find_rename(self, binding: Binding, bound_rules: Sequence[Rule]) -> PythonRename | None:
        kind, names = binding.bound_name.kind, binding.qualified_names
        if not names:
            is_parameter = kind is BindingKind.PARAMETER
            rule = next((rule for rule in bound_rules if rule.names_parameter == is_parameter), None)
            if rule is None or rule.merge or not rule.move:
                return None
            return rule, None
        renames = {name: self._python_renames.find_rename(name, kind) for name in names}
        rename = next(filter(None, renames.values()), None)
        if rename is None or kind is BindingKind.ATTRIBUTE_LOOKUP:
            return rename
        for name, other_rename in renames.items():
            if other_rename is None or _get_new_name(other_rename[0]) != _get_new_name(rename[0]):
                return rename[0], create_conflict(BindingConflict.SHARED_STRING, other_name=".".join(name))
        return rename

    def _is_in_extension_module(self, rule: Rule) -> bool:
        """Return whether `rule` names an extension module or a part of one, possibly through a re-export."""
        modules = self._database.get_model(ExtensionModules).qualified_names
        name = split_python_name(rule.old)
        symbols = self._python_renames.model.resolve_qualified_name(name[:-1] if rule.names_parameter else name)
        paths = (part for symbol in symbols for part in (*split_python_name(symbol.path), *symbol.name[:-1]))
        return any(part in modules for part in (*name, *paths))

    def _is_undeclared(self, rule: Rule) -> bool:
        """Return whether no binding has the old or the new name of `rule`, as when a helper receives the string."""
        names = {get_unqualified_name(rule.old), _get_new_name(rule)}
        modules = self._database.get_model(ExtensionModules).qualified_names
        declared_names = (binding.bound_name.name for binding in self._bindings.declarations)
        return rule.move and not rule.merge and names.isdisjoint([*modules, *declared_names])

    def _rename_binding(self, source: SourceFile, binding: Binding, rename: PythonRename) -> Iterator[Occurrence]:
        bound_name, (rule, conflict) = binding.bound_name, rename
        if bound_name.kind is BindingKind.MODULE:
            conflict = conflict or self._find_build_conflict(bound_name.name)
            yield from _rename_module_definition(source, bound_name, rule)
        elif binding.owners and not binding.macro_call:
            for offset in list_signature_offsets(source, bound_name):
                yield _create_occurrence(bound_name._replace(start=offset), rule, None)
        occurrence = _create_occurrence(bound_name, rule, None)
        if binding.macro_call:
            occurrence = self._set_python_name(binding.macro_call, rule, _get_new_name(rule))
            cpp_occurrence = self._find_cpp_occurrence(source, bound_name)
            if cpp_occurrence and _get_new_name(cpp_occurrence.rule) == _get_new_name(rule):
                occurrence = occurrence._replace(edits=(), conflict=None)
        occurrence = occurrence._replace(conflict=conflict or occurrence.conflict)
        yield occurrence if binding.owners else apply_unresolved_policy(occurrence)

    def _keep_python_name(self, source: SourceFile, call: OverrideCall | BindingMacroCall) -> Iterator[Occurrence]:
        if cpp_occurrence := self._find_cpp_occurrence(source, call.python_name):
            yield self._set_python_name(call, cpp_occurrence.rule, call.python_name.name)

    def _find_cpp_occurrence(self, source: SourceFile, name: BoundName) -> Occurrence | None:
        """Return the occurrence of a C++ rule that renames the identifier at `name`."""
        if not _select_rules(self._cpp_rules, name.name):
            return None
        occurrences = self._cpp_rewriter.rewrite_file(source, [(name.start, name.end, name.name)])
        renames = (occurrence for occurrence in occurrences if occurrence.edits and not occurrence.skip_reason)
        return next((occurrence for occurrence in renames if _get_new_name(occurrence.rule) != name.name), None)

    def _set_python_name(self, call: OverrideCall | BindingMacroCall, rule: Rule, name: str) -> Occurrence:
        edits = call.set_python_name(name)
        # Text that is copied from the macro's body would miss the edits of the other rules.
        copied_words = {word for edit in edits for word in re.findall(rb"\w+", edit.replacement)} - {encode(name)}
        has_stale_copy = any(encode(get_unqualified_name(other.old)) in copied_words for other in self._cpp_rules)
        conflict = None if edits and not has_stale_copy else create_conflict(BindingConflict.STRINGIFIED_NAME)
        return Occurrence(call.start, call.start + 1, rule, rule.old, rule.new, edits, conflict)

    def _get_build(self, name: str) -> ModuleBuild:
        if name not in self._builds:
            self._builds[name] = ModuleBuild(self._database.project, name)
        return self._builds[name]

    def _find_build_conflict(self, name: str) -> Conflict | None:
        """Return a conflict if the project has build files, and none names the module in a form that is renamed."""
        project = self._database.project
        module = self._database.get_model(ExtensionModules).qualified_names[name]
        setup_paths = project.paths_by_basename.get("setup.py", [])
        quoted_name = re.compile(rb"""["']%s["']""" % re.escape(encode(".".join(module))))
        is_named_in_setup = len(module) > 1 and any(quoted_name.search(project.read_text(path)) for path in setup_paths)
        if is_named_in_setup or self._get_build(name).is_named_in_cmake:
            return None
        meson_paths = project.paths_by_basename.get("meson.build", [])
        paths = [*project.list_paths_by_language(Language.CMAKE), *setup_paths, *meson_paths]
        return create_conflict(BindingConflict.UNKNOWN_BUILD_TARGET, name=name) if paths else None


def _select_rules(rules: Sequence[Rule], name: str) -> list[Rule]:
    return [rule for rule in rules if rule.old.endswith((name, ")")) and get_unqualified_name(rule.old) == name]


def _get_new_name(rule: Rule) -> str:
    return get_unqualified_name(rule.new or rule.old)


def _mentions_module(source: SourceFile, rule: Rule) -> bool:
    """Return whether `source` imports the Python module of `rule`, or defines an extension that replaces it."""
    name = split_python_name(rule.old)
    is_imported = re.search(rb'[iI]mport\w*\(\s*"%s[."]' % encode(name[0]), source.content) is not None
    return (is_imported and len(name) > 1) or any(module.name in name for module in list_module_names(source))


def _may_pass_keyword(source: SourceFile, rule: Rule) -> bool:
    """Return whether `rule` names a parameter of a function that `source` looks up by a string."""
    return rule.names_parameter and b'"%s"' % encode(split_python_name(rule.old)[-2]) in source.content


def _list_string_offsets(source: SourceFile, name: str) -> list[int]:
    matches = re.finditer(b'"(%s)"' % re.escape(encode(name)), source.content)
    return [match.start(1) for match in matches if source.get_lexical_context(match.start(1)) is LexicalContext.STRINGS]


def _rename_module_definition(source: SourceFile, module: BoundName, rule: Rule) -> Iterator[Occurrence]:
    """Yield the name of `module` in its `PyModuleDef` or constructor call, and in the `tp_name` of its types."""
    name = re.escape(encode(module.name))
    pattern = rb'(?:PyModuleDef_HEAD_INIT[^"}]*|module_?(?: \w+)?\(\s*)"(%s)"|"(%s)\.[A-Z]\w*"' % (name, name)
    for match in re.finditer(pattern, source.content):
        yield _create_occurrence(module._replace(start=match.start(match.lastindex or 0)), rule, None)


def _create_occurrence(name: BoundName, rule: Rule, conflict: Conflict | None) -> Occurrence:
    edits = (TextEdit(name.start, name.end, encode(_get_new_name(rule))),)
    return Occurrence(name.start, name.end, rule, rule.old, rule.new, edits, conflict)

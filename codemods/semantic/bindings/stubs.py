"""In-memory `.pyi` files that declare every binding, so that the Python model sees their names."""

import keyword
import re
from collections import defaultdict
from collections.abc import Container, Iterator

from codemods.base.encoding import decode, encode
from codemods.semantic.bindings.model import BindingModel
from codemods.semantic.bindings.modules import ExtensionModules
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.semantic.python.uniqueness import StubbedBindings
from codemods.syntax.cpp.bound_names import BindingKind
from codemods.syntax.python.definitions import QualifiedName
from codemods.workspace.overlay_tree import OverlayTree

_INDENT = "    "
_STUB_GLOBAL = re.compile(rb"(?m)(?:^(?:def |class )?|\bas )(\w+)")


class ExtensionStubs:
    """`database` is that of the project with the generated stubs. An existing stub keeps its offsets."""

    def __init__(self, database: SemanticDatabase) -> None:
        project, resolver = database.project, database.get_model(ModuleResolver)
        writer = _StubWriter(database.get_model(BindingModel))
        contents: dict[str, bytes] = {}
        pending_modules = list(database.get_model(ExtensionModules).qualified_names.values())
        while pending_modules:
            module = pending_modules.pop()
            submodules = writer.list_submodules(module)
            pending_modules += submodules
            stem = "/".join(resolver.get_module_path(module) or module)
            path = resolver.get_module_file(module) or (f"{stem}/__init__.pyi" if submodules else f"{stem}.pyi")
            if path.endswith(".pyi"):
                contents[path] = writer.complete_stub(module, project.read_text(path) if path in project.files else b"")
        self.database = SemanticDatabase(project.derive(OverlayTree(project.tree, contents))) if contents else database
        if contents:
            _record_stubbed_bindings(database.get_model(BindingModel), self.database.get_model(StubbedBindings))


def _record_stubbed_bindings(model: BindingModel, stubbed_bindings: StubbedBindings) -> None:
    for path, bindings in model.declarations_by_path.items():
        for binding in bindings:
            if binding.owners and binding.bound_name.kind is not BindingKind.PARAMETER:
                stubbed_bindings.positions.add((path, binding.bound_name.start))
                stubbed_bindings.qualified_names[binding.bound_name.name].update(binding.qualified_names)


class _StubWriter:
    def __init__(self, model: BindingModel) -> None:
        self._members: dict[QualifiedName, dict[str, BindingKind]] = defaultdict(dict)
        self._cpp_types: dict[QualifiedName, tuple[str, ...]] = {}
        for binding in model.declarations:
            kind = binding.bound_name.kind
            for name in binding.qualified_names:
                if kind is BindingKind.CLASS or name[-1] not in self._members[name[:-1]]:
                    self._members[name[:-1]][name[-1]] = kind
                if kind is BindingKind.PARAMETER:
                    self._members[name[:-2]].setdefault(name[-2], BindingKind.FUNCTION)
                if binding.cpp_types:
                    self._cpp_types[name] = binding.cpp_types
        self._classes_by_cpp_type = {types[0]: name for name, types in self._cpp_types.items()}

    def list_submodules(self, module: QualifiedName) -> list[QualifiedName]:
        """Return the modules that `def_submodule` creates in `module`."""
        return [(*module, name) for name, kind in self._list_members(module) if kind is BindingKind.SUBMODULE]

    def complete_stub(self, module: QualifiedName, content: bytes) -> bytes:
        """Return the stub `content` of `module`, followed by a declaration of each global that it lacks."""
        declared_names = {decode(name) for name in _STUB_GLOBAL.findall(content)}
        return content + encode("\n".join(["", *self._iter_lines(module, module, declared_names), ""]))

    def _iter_lines(
        self, scope: QualifiedName, module: QualifiedName, omitted_names: Container[str] = ()
    ) -> Iterator[str]:
        for name, kind in self._list_members(scope):
            if name in omitted_names:
                continue
            if kind is BindingKind.SUBMODULE:
                yield f"from . import {name} as {name}"
            elif kind is BindingKind.CLASS:
                imports, bases = self._format_bases((*scope, name), module)
                yield from imports
                yield f"class {name}({', '.join(bases)}):"
                yield from (_INDENT + line for line in ["...", *self._iter_lines((*scope, name), module)])
            elif kind is BindingKind.ATTRIBUTE:
                yield f"{name} = ..."
            elif kind in (BindingKind.FUNCTION, BindingKind.STATIC_METHOD):
                names = [parameter for parameter, _ in self._list_members((*scope, name)) if parameter != "self"]
                parameters = [*(f"{parameter}=..." for parameter in names), "*_variadic"]
                if kind is BindingKind.STATIC_METHOD:
                    yield "@staticmethod"
                elif scope != module:
                    parameters.insert(0, "self")
                yield f"def {name}({', '.join(parameters)}): ..."

    def _list_members(self, scope: QualifiedName) -> list[tuple[str, BindingKind]]:
        members = self._members.get(scope, {}).items()
        return [(name, kind) for name, kind in members if name.isidentifier() and not keyword.iskeyword(name)]

    def _format_bases(self, name: QualifiedName, module: QualifiedName) -> tuple[list[str], list[str]]:
        """Return the import statements and the expressions for the bases of the class `name` in `module`."""
        imports, expressions = [], []
        for base in map(self._classes_by_cpp_type.get, self._cpp_types.get(name, ())[1:]):
            if base is None or base == name:
                continue
            if base[:-1] != module:
                imports.append(f"from {'.'.join(base[:-1])} import {base[-1]}")
            expressions.append(base[-1])
        return imports, expressions

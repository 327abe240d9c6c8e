"""The alias of a moved submodule as an attribute of its package."""

from collections.abc import Iterator, Mapping, Sequence

from codemods.changes.conflict_kinds.files import DeprecationConflict
from codemods.refactorings.deprecations.model import AliasCandidate, UnsupportedAliasError
from codemods.refactorings.deprecations.python.insertions import PythonShim
from codemods.refactorings.deprecations.python.module_attributes import build_attribute_shim
from codemods.refactorings.deprecations.python.module_stubs import resolve_moved_packages
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import split_module_path
from codemods.semantic.python.symbols import SymbolKind
from codemods.syntax.python.symbol_table import ModuleSyntax


def build_shims(
    candidates: Sequence[AliasCandidate], moves: Mapping[str, str], model: PythonModel
) -> Iterator[PythonShim]:
    """Yield a shim for each package that may load a submodule which `candidates` move. Raises UnsupportedAliasError."""
    importing_paths = {candidate.source.path for candidate in candidates if not candidate.source.is_path}
    modules = resolve_moved_packages(model.names.modules, moves)
    for candidate in candidates:
        path = candidate.source.path
        if not (candidate.source.is_path and path.endswith(".py") and moves[path].endswith(".py")):
            continue
        old, new = split_module_path(path), split_module_path(moves[path])
        package_path = "/".join((*old[:-1], "__init__.py"))
        package = model.names.get_module(package_path) if package_path != path else None
        if package is None or not _may_load_submodule(package, importing_paths):
            continue
        if _is_shadowed(model, package_path, old[-1]):
            if package_path in moves:
                continue
            # Importing the stub would rebind the package's attribute to the module.
            raise UnsupportedAliasError(DeprecationConflict.SHADOWED_SUBMODULE, candidate)
        new_name = modules.get_module_name(new)
        is_sibling = split_module_path(moves.get(package_path, package_path)) == new[:-1]
        if all(map(str.isidentifier, (old[-1], *new_name))) and not (is_sibling and old[-1] == new[-1]):
            yield build_attribute_shim(model, package, old[-1], new[-1], None if is_sibling else new_name[:-1])


def _is_shadowed(model: PythonModel, package_path: str, name: str) -> bool:
    """Return whether the package binds `name` to something other than a module, as `from .cart import cart` does."""
    symbols = model.names.resolve_module_attribute(model.names.get_module_symbol(package_path), name)
    return any(symbol.kind is not SymbolKind.MODULE for symbol in symbols)


def _may_load_submodule(package: ModuleSyntax, importing_paths: set[str]) -> bool:
    """Return whether importing `package` may run one of `importing_paths`."""
    if package.source.path in importing_paths:
        return True
    prefix = package.source.path.removesuffix("__init__.py")
    return bool(package.scope.bindings.imports) and any(path.startswith(prefix) for path in importing_paths)

"""Find the Python definitions among the occurrences of one rename, and select the shim of each."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.files import DeprecationConflict
from codemods.refactorings.deprecations.model import AliasCandidate, UnsupportedAliasError
from codemods.refactorings.deprecations.python.insertions import PythonShim
from codemods.refactorings.deprecations.python.keywords import build_keyword_shim
from codemods.refactorings.deprecations.python.members import build_member_shim
from codemods.refactorings.deprecations.python.module_attributes import build_attribute_shim, has_attribute_shim
from codemods.rules.kinds import RuleKind
from codemods.semantic.python.classes import find_assigning_class
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import is_package_initializer
from codemods.syntax.python.definitions import Definition, QualifiedName, ScopeKind
from codemods.syntax.python.export_list import may_export
from codemods.syntax.python.sites import Site, SiteRole, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope


def build_shims(candidates: Sequence[AliasCandidate], model: PythonModel) -> list[PythonShim]:
    """Return the shims of the names that `candidates` define. Raises UnsupportedAliasError."""
    if not candidates:
        return []
    first = candidates[0]
    named_path = _find_named_module(first, model)
    new_parent = _find_new_parent(first)
    if named_path and new_parent is not None:
        return list(_build_global_shims(candidates, model, [named_path], new_parent))
    shims = []
    defining_paths = []
    for candidate in candidates:
        site = _find_site(candidate, model)
        scope = _find_declaring_scope(site) if site else None
        if site is None or scope is None or not _is_reachable(scope):
            continue
        if site.role is SiteRole.PARAMETER:
            shims.append(build_keyword_shim(candidate, site))
        elif scope.kind is ScopeKind.CLASS:
            shims.append(build_member_shim(model, candidate, site, scope))
        elif scope.kind is ScopeKind.MODULE:
            defining_paths.append(candidate.source.path)
    if named_path and any(candidate.source.path == named_path for candidate in candidates):
        defining_paths.append(named_path)
    return [*shims, *_build_global_shims(candidates, model, defining_paths, None)]


def _find_named_module(candidate: AliasCandidate, model: PythonModel) -> str | None:
    """Return the path of the module whose global a [symbols] rule names, if it names one."""
    rule, modules = candidate.occurrence.rule, model.names.modules
    old_name = tuple(rule.old.split("."))
    is_python_name = rule.kind is RuleKind.SYMBOLS and len(old_name) > 1 and all(map(str.isidentifier, old_name))
    if not is_python_name or modules.is_module(old_name):
        return None
    path = modules.get_module_file(old_name[:-1])
    return path if path and path.endswith(".py") else None


def _find_new_parent(candidate: AliasCandidate) -> QualifiedName | None:
    """Return the module to which the rule of `candidate` moves a global, or None if it stays in its module."""
    rule = candidate.occurrence.rule
    old_parent, new_parent = (tuple(name.split(".")[:-1]) for name in (rule.old, rule.new or rule.old))
    if old_parent == new_parent:
        return None
    return new_parent or ("builtins",)


def _find_site(candidate: AliasCandidate, model: PythonModel) -> Site | None:
    source = candidate.source
    if not source.path.endswith(".py") or source.content[candidate.start : candidate.end] != encode(candidate.old):
        return None
    return get_site(_get_module(candidate, source.path, model), candidate.start, candidate.end)


def _get_module(candidate: AliasCandidate, path: str, model: PythonModel) -> ModuleSyntax:
    if module := model.names.get_module(path):
        return module
    raise UnsupportedAliasError(DeprecationConflict.SYNTAX_ERROR, candidate)


def _find_declaring_scope(site: Site) -> Scope | None:
    """Return the scope in which `site` declares a variable, a parameter or an instance attribute, if it does."""
    if site.role is SiteRole.ATTRIBUTE:
        return find_assigning_class(site)
    scope = site.scope.find_binding_scope(site.name)
    definitions = scope.get_definitions(site.name) if scope else []
    is_declared = any(
        definition.name_start == site.start and _introduces_name(definition) for definition in definitions
    )
    return scope if is_declared else None


def _introduces_name(definition: Definition) -> bool:
    imported = definition.import_alias
    return imported is None or imported.alias not in (None, imported.name[-1])


def _is_reachable(scope: Scope) -> bool:
    """Return whether other modules can name `scope`, which no function then encloses."""
    parent = scope.declaring_scope
    return parent is None or (parent.kind in (ScopeKind.MODULE, ScopeKind.CLASS) and _is_reachable(parent))


def _build_global_shims(
    candidates: Sequence[AliasCandidate], model: PythonModel, paths: Sequence[str], new_parent: QualifiedName | None
) -> Iterator[PythonShim]:
    """Yield a shim for the global in each module at `paths`, and in each module that re-exports it."""
    first = candidates[0]
    old, new = first.old, first.new
    if new_parent is not None:
        old, new = (name.rpartition(".")[2] for name in (first.occurrence.rule.old, first.occurrence.rule.new or ""))
    edited_paths = dict.fromkeys(candidate.source.path for candidate in candidates)
    exporting_paths = _find_exporting_modules(model, old, paths, edited_paths) if paths else []
    for path in dict.fromkeys([*paths, *exporting_paths]):
        module = _get_module(first, path, model)
        keeps_import = old == new and path not in paths and module.scope.get_definitions(old)
        if keeps_import or has_attribute_shim(module, old):
            yield PythonShim(module.source)
        else:
            yield build_attribute_shim(model, module, old, new, new_parent)


def _find_exporting_modules(
    model: PythonModel, name: str, defining_paths: Sequence[str], edited_paths: Iterable[str]
) -> Iterator[str]:
    """Yield the packages, and the modules with an `__all__`, that re-export the global `name` of `defining_paths`."""
    names = model.names
    symbols = {
        symbol
        for path in defining_paths
        for symbol in names.resolve_module_attribute(names.get_module_symbol(path), name)
    }
    edited_paths = [path for path in edited_paths if path.endswith(".py")]
    package_paths = [package for path in (*defining_paths, *edited_paths) for package in _iter_package_paths(path)]
    for path in dict.fromkeys([*package_paths, *edited_paths]):
        source = model.project.get_file(path)
        is_package = is_package_initializer(path)
        module = names.get_module(path) if source and (is_package or b"__all__" in source.content) else None
        if module is None or not (is_package or may_export(module, name)):
            continue
        exported_symbols = names.resolve_module_attribute(names.get_module_symbol(path), name)
        is_lazy_export = not exported_symbols and path in edited_paths and module.scope.get_definitions("__getattr__")
        if exported_symbols & symbols or is_lazy_export:
            yield path


def _iter_package_paths(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield f"{path}/__init__.py"

"""The alias of a module-level name or of a submodule, which the module's `__getattr__` serves."""

import ast

from codemods.base.enums import Language
from codemods.refactorings.deprecations.python.insertions import (
    Helper,
    Insertion,
    InsertionOrder,
    PythonShim,
    build_helper_insertion,
    format_suppressed_line,
)
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import is_package_initializer, split_module_path
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.export_list import may_export
from codemods.syntax.python.sites import SiteRole, find_sites
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.source_file import SourceFile

# The helper imports inside its body and does not call `globals`, because a submodule can shadow any global name.
# A wildcard import reads every exported name, so it does not warn. `_handle_fromlist` only probes for submodules.
_HELPER = Helper(
    "_alias_global",
    '''\
if not _stdlib_typing.TYPE_CHECKING:

    def _alias_global(old, new, *, exported=False, unbind=False):
        """Serve the deprecated global `old` with the result of the decorated function."""
        import dis
        import sys
        import warnings

        namespace = _alias_global.__globals__
        fallback = namespace.get("__getattr__")
        aliases = namespace.setdefault("_deprecated_globals", {})
        exports = namespace.get("__all__")
        exported = exported and ("." in new or new in (namespace if exports is None else exports))

        def __getattr__(name):
            caller = sys._getframe(1)
            operation = dis.opname[caller.f_code.co_code[caller.f_lasti]]
            is_wildcard = operation in ("IMPORT_STAR", "CALL_INTRINSIC_1")
            if name == "__all__" and is_wildcard:
                public_names = [key for key in namespace if not key.startswith("_")]
                return public_names + [key for key, alias in aliases.items() if alias[2]]
            if name not in aliases:
                if fallback:
                    return fallback(name)
                raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
            load, new_name, _ = aliases[name]
            try:
                value = load()
            except (ImportError, NameError) as error:
                raise AttributeError(f"module {__name__!r} has no attribute {name!r}") from error
            if not is_wildcard and caller.f_code.co_name != "_handle_fromlist":
                warnings.warn(f"{name} is deprecated: use {new_name}.", DeprecationWarning, stacklevel=2)
            return value

        def register(load):
            aliases[old] = load, new, exported

        if fallback:
            # `warnings` skips the frames of this file name, so the `stacklevel` of `fallback` stays correct.
            __getattr__.__code__ = __getattr__.__code__.replace(co_filename="<importlib._bootstrap>")
        if not aliases:
            namespace["__getattr__"] = __getattr__
        if unbind:
            namespace.pop(old, None)
        if exported and exports is not None and old not in exports:
            namespace["__all__"] = type(exports)([*exports, old])
        return register
''',
)
# The new name is outside the suppression comments, so that a later rule renames it.
_ALIAS_TEMPLATE = """

if not _stdlib_typing.TYPE_CHECKING:
{decorator}
    def _load_alias():
{body}
"""


def build_attribute_shim(
    model: PythonModel, module: ModuleSyntax, old: str, new: str, new_parent: QualifiedName | None
) -> PythonShim:
    """Return the shim that serves `module.old` with `new`, which is in `module` too if `new_parent` is None."""
    arguments = [f'"{old}"', '"{}"'.format(".".join((*(new_parent or ()), new)))]
    # A wildcard import of the project would load `new_parent` early, which could close an import cycle.
    if may_export(module, old) and not (new_parent and _has_wildcard_importer(model, module.source.path)):
        arguments.append("exported=True")
    is_moved = bool(new_parent and not model.resolve_qualified_name((*new_parent, new)))
    is_still_bound = old != new and _is_bound_implicitly(model, module, old)
    if is_still_bound or (is_moved and _is_only_exported(module, old)):
        arguments.append("unbind=True")
    text = _ALIAS_TEMPLATE.format(
        decorator=format_suppressed_line(f"@_alias_global({', '.join(arguments)})", old, "    "),
        body=_format_loader_body(module.source.path, new, new_parent),
    )
    insertion = Insertion(len(module.source.content), text, InsertionOrder.STATEMENT)
    return PythonShim(module.source, insertion, build_helper_insertion(module, _HELPER, None))


def has_attribute_shim(module: ModuleSyntax, old: str) -> bool:
    """Return whether an earlier run has left an alias for `module.old`."""
    loaders = module.scope.get_definitions("_load_alias")
    decorators = (decorator for loader in loaders for decorator in getattr(loader.node, "decorator_list", ()))
    return any(ast.unparse(decorator).startswith(f"{_HELPER.name}({old!r},") for decorator in decorators)


def _is_bound_implicitly(model: PythonModel, module: ModuleSyntax, old: str) -> bool:
    """Return whether a submodule or a wildcard import may still bind `old`, which would bypass `__getattr__`."""
    if module.scope.get_definitions(old):
        return model.names.modules.get_file_at((*split_module_path(module.source.path), old)) is not None
    return any(statement.is_wildcard for statement in module.scope.bindings.imports)


def _is_only_exported(module: ModuleSyntax, name: str) -> bool:
    """Return whether `module` lists the global `name` in `__all__` and reads it only inside its definition.

    A move leaves an import for that entry, which would bypass `__getattr__`.
    """
    definition_nodes = {definition.node for definition in module.scope.get_definitions(name)}
    if not (definition_nodes and module.scope.get_definitions("__all__") and may_export(module, name)):
        return False
    variable_sites = (site for site in find_sites(module, name) if site.role is SiteRole.VARIABLE)
    return all(definition_nodes.intersection(site.nodes) for site in variable_sites)


def _has_wildcard_importer(model: PythonModel, path: str) -> bool:
    def imports_module(source: SourceFile, matches: list[SearchMatch]) -> bool:
        importer = model.names.get_module(source.path)
        return importer is not None and any(
            symbol.path == path for symbol in model.names.iter_wildcard_sources(importer)
        )

    pattern = SearchPattern(rb"import[ \t]*\*", first_match_only=True)
    return any(model.project.search([pattern], model.project.list_paths_by_language(Language.PYTHON), imports_module))


def _format_loader_body(path: str, new: str, new_parent: QualifiedName | None) -> str:
    """Return statements that return `new`. They import it only on access, so there is no import cycle."""
    result = f"        return {new}"
    if new_parent:
        return f"        from {'.'.join(new_parent)} import {new}\n\n{result}"
    if new_parent is not None:
        return f"        import {new}\n\n{result}"
    if is_package_initializer(path):
        # This also finds a lazy export, and a submodule that is not loaded yet.
        return f"        from . import {new}\n\n{result}"
    return result

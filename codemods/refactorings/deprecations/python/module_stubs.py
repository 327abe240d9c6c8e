"""The alias of a moved module or package: a stub at its old path."""

import posixpath
from collections.abc import Mapping

from codemods.refactorings.deprecations.model import format_deprecation_marker
from codemods.semantic.python.module_index import is_package_initializer, split_module_path
from codemods.semantic.python.module_resolver import ModuleResolver

_MODULE_TEMPLATE = """\
# codemods: ignore-file {marker}
import importlib
import os
import runpy
import sys
import warnings

new_name = {new_name}
is_main = __name__ == "__main__"
warnings.warn("{old} is deprecated: use {new}.", DeprecationWarning, stacklevel=1 if is_main else 2)
if not is_main:
    sys.modules[__name__] = importlib.import_module(new_name)
elif __spec__:
    runpy.run_module(new_name, run_name="__main__", alter_sys=True)
else:
    new_path = os.path.abspath(os.path.join(os.path.dirname(__file__), {relative_path!r}))
    sys.path[0] = os.path.dirname(new_path)
    runpy.run_path(new_path, run_name="__main__")
"""
# A package is not replaced in `sys.modules`, because its submodules would load a second time under their old names.
_PACKAGE_TEMPLATE = """\
# codemods: ignore-file {marker}
import importlib as _importlib
import sys as _sys
import types as _types
import warnings as _warnings

_warnings.warn("{old} is deprecated: use {new}.", DeprecationWarning, stacklevel=2)
_package = _importlib.import_module({new_name})


class _ForwardingPackage(_types.ModuleType):
    def __getattr__(self, name):
        if name == "__all__" and not hasattr(_package, name):
            return [key for key in vars(_package) if not key.startswith("_")]
        return getattr(_package, name)

    def __setattr__(self, name, value):
        is_submodule = isinstance(value, _types.ModuleType) and _sys.modules.get(f"{{__name__}}.{{name}}") is value
        if name in vars(self) or (is_submodule and not hasattr(_package, name)):
            vars(self)[name] = value
        elif not is_submodule:
            setattr(_package, name, value)

    def __delattr__(self, name):
        delattr(_package, name)

    def __dir__(self):
        return dir(_package)


_sys.modules[__name__].__class__ = _ForwardingPackage
"""


def resolve_moved_packages(modules: ModuleResolver, moves: Mapping[str, str]) -> ModuleResolver:
    """Return a view of `modules` in which the packages that `moves` create exist."""
    return modules.with_packages(split_module_path(path) for path in moves.values() if is_package_initializer(path))


def build_stub(path: str, new_path: str, modules: ModuleResolver) -> str:
    """Return a module for `path` that warns and forwards to `new_path`, or "" if no module name changes."""
    if not (path.endswith(".py") and new_path.endswith(".py")):
        return ""
    module_path, new_module_path = split_module_path(path), split_module_path(new_path)
    old, new = (".".join(modules.get_module_name(parts)) for parts in (module_path, new_module_path))
    if old == new:
        return ""
    is_package = is_package_initializer(path)
    new_name = f'"{new}"'
    if module_path[:-1] == new_module_path[:-1] and not is_package:
        # A sibling is found whichever directory is on `sys.path`.
        new_name = f'f"{{__package__}}.{new_module_path[-1]}" if __package__ else "{new_module_path[-1]}"'
    template = _PACKAGE_TEMPLATE if is_package else _MODULE_TEMPLATE
    return template.format(
        marker=format_deprecation_marker(module_path[-1]),
        old=old,
        new=new,
        new_name=new_name,
        relative_path=posixpath.relpath(new_path, posixpath.dirname(path) or "."),
    )

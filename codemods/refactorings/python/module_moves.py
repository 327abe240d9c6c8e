"""The file move that a [symbols] rule implies if it names a module."""

from codemods.rules.model import Rule
from codemods.semantic.python.module_index import is_package_initializer
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.python.definitions import QualifiedName


def split_dotted_name(text: str) -> QualifiedName:
    """Return the components of `text`."""
    return tuple(text.split("."))


def find_module_move(rule: Rule, modules: ModuleResolver) -> tuple[str, str] | None:
    """Return the old and the new path if `rule` names a module of the project that has not moved yet."""
    old, new = split_dotted_name(rule.old), split_dotted_name(rule.new or rule.old)
    if rule.merge or old == new or not modules.is_module(old):
        return None
    modules = modules.with_import_roots([old])
    module_path = modules.get_module_path(old)
    if not module_path:
        return None
    new_module_path = modules.get_module_path(new) or (*module_path[: len(module_path) - len(old)], *new)
    path = modules.get_module_file(old)
    if modules.has_python(new_module_path):
        return None
    if len(old) == 1 and path is None and not modules.is_imported_namespace_package(old[0]):
        return None
    suffix = f".{path.rpartition('.')[2]}" if path and not is_package_initializer(path) else ""
    return "/".join(module_path) + suffix, "/".join(new_module_path) + suffix

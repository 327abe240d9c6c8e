"""Whether a base class that the repository does not define may use a Python member."""

import ast

from codemods.base.enums import Language
from codemods.base.paths import has_path_suffix
from codemods.changes.occurrences import Occurrence
from codemods.checks.external_names.name_index import NameIndex, Reference
from codemods.checks.external_names.python_overrides import DISPATCHED_METHOD
from codemods.semantic.bindings.built_modules import BuiltModules
from codemods.semantic.python.classes import UNKNOWN_BASE
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.standard_classes import find_standard_members
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import ScopeKind, is_private_name
from codemods.syntax.python.nodes import list_decorator_names
from codemods.syntax.python.sites import SiteRole
from codemods.syntax.python.symbol_table import find_enclosing_class
from codemods.syntax.python.variables import find_site

_METHOD_DECORATORS = frozenset(
    "property setter cached_property classmethod staticmethod override final abstractmethod no_grad".split()
)
"""Any other decorator may register the method, which explains why the repository does not call it."""
_PREFIXES_BY_STANDARD_CLASS = {
    "Cmd": ("do_", "help_", "complete_"),
    "TestCase": ("test",),
    "IsolatedAsyncioTestCase": ("test",),
}
"""These classes find methods by a prefix. The remainder of the name is the repository's."""
_SETTINGS_CLASSES = ("Meta", "Config")
"""The base of the enclosing class reads the attributes of these nested classes."""
_DISPATCHING_PACKAGES = ("ast", "http")


def overrides_external_method(method: Reference, index: NameIndex, is_probable_override: bool) -> bool:
    """Return whether an external base class may declare or call `method`.

    `is_probable_override` is the result for a third-party class, whose members are unknown.
    """
    source, occurrence = method
    site = find_site(source, occurrence.start, occurrence.end)
    if site is None or site.role is not SiteRole.DEFINITION or site.scope.kind is not ScopeKind.CLASS:
        return False
    if is_private_name(site.name) or _is_dispatched_on_own_class(occurrence, index):
        return False
    classes = index.database.get_model(PythonModel).classes
    ancestors = classes.get_ancestors(get_scope_symbol(site.scope))
    own_bases = [base for base in ancestors[1:] if base.kind is SymbolKind.CLASS]
    # The base class that declares the method has an occurrence of its own.
    is_inherited = any(classes.find_own_member(base, site.name) for base in own_bases)
    is_registered = not _METHOD_DECORATORS.issuperset(list_decorator_names(site.node))
    for base in ancestors:
        if base.kind is not SymbolKind.EXTERNAL or base == UNKNOWN_BASE:
            continue
        members = find_standard_members(base.name)
        if members is not None:
            if site.name in members or _breaks_standard_dispatch(base, occurrence):
                return True
        elif is_probable_override and not (is_inherited or is_registered) and _is_dependency(base, index):
            return True
    return False


def overrides_external_attribute(assignment: Reference, index: NameIndex) -> bool:
    """Return whether an external base class may read the attribute of `assignment`, which the repository only sets."""
    source, occurrence = assignment
    site = find_site(source, occurrence.start, occurrence.end)
    class_scope = find_enclosing_class(site.scope) if site and site.is_code else None
    if site is None or class_scope is None:
        return False
    is_class_attribute = site.scope is class_scope
    if not is_class_attribute and site.role is not SiteRole.ATTRIBUTE:
        return False
    # The result of a call is usually a field, whose name the subclass chooses.
    is_setting = is_class_attribute and not isinstance(getattr(site.get_statement(), "value", None), ast.Call)
    if class_scope.name[-1] in _SETTINGS_CLASSES and class_scope.parent:
        class_scope = find_enclosing_class(class_scope.parent) or class_scope
    for base in index.database.get_model(PythonModel).classes.get_ancestors(get_scope_symbol(class_scope)):
        if base.kind is not SymbolKind.EXTERNAL or base == UNKNOWN_BASE:
            continue
        members = find_standard_members(base.name)
        if members is None and is_setting and _is_dependency(base, index):
            return True
        if members is not None and site.name in members:
            return True
    return False


def _is_dispatched_on_own_class(occurrence: Occurrence, index: NameIndex) -> bool:
    """Return whether `occurrence` is like `visit_Node`, and the rule renames the repository's class `Node` with it."""
    dispatch = DISPATCHED_METHOD.fullmatch(occurrence.old)
    if dispatch is None or not (occurrence.new or "").startswith(dispatch[1]):
        return False
    return index.is_defined(dispatch[2], Language.PYTHON)


def _breaks_standard_dispatch(base: Symbol, occurrence: Occurrence) -> bool:
    if base.name[0] in _DISPATCHING_PACKAGES and DISPATCHED_METHOD.fullmatch(occurrence.old):
        return True
    prefixes = _PREFIXES_BY_STANDARD_CLASS.get(base.name[-1], ())
    return any(
        occurrence.old.startswith(prefix) and not (occurrence.new or "").startswith(prefix) for prefix in prefixes
    )


def _is_dependency(base: Symbol, index: NameIndex) -> bool:
    """Return whether `base` is in a package that the repository neither contains nor builds."""
    package = base.name[0]
    database = index.database
    is_own = database.get_model(PythonModel).names.modules.is_module((package,))
    module_path = "/".join(base.name[:-1]) + ".py"
    paths = database.project.paths_by_basename.get(module_path.rpartition("/")[2], ())
    is_outside_source_roots = any(has_path_suffix(path, module_path) for path in paths)
    return not (is_own or is_outside_source_roots or database.get_model(BuiltModules).is_built(package))

"""The alias of a method, property or attribute: a descriptor that forwards to the new name."""

import ast

from codemods.changes.conflict_kinds.files import DeprecationConflict
from codemods.refactorings.deprecations.model import (
    AliasCandidate,
    UnsupportedAliasError,
    find_line_start,
    format_deprecation_marker,
)
from codemods.refactorings.deprecations.python.insertions import (
    Helper,
    Insertion,
    InsertionOrder,
    PythonShim,
    build_helper_insertion,
)
from codemods.semantic.python.conventions.records import is_record_class
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.syntax.python.definitions import MEMBER_ALIAS_DECORATOR, Definition
from codemods.syntax.python.nodes import list_decorator_names
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope

# It derives from `property`, which the metaclasses that collect fields ignore.
_HELPER = Helper(
    MEMBER_ALIAS_DECORATOR,
    f'''\
if not _stdlib_typing.TYPE_CHECKING:

    class {MEMBER_ALIAS_DECORATOR}(property):
        """Forwards a deprecated name to the attribute that the decorated function returns."""

        def __get__(self, instance, owner=None):
            value = self.fget(owner if instance is None else instance)
            self._warn()
            return value

        def __set__(self, instance, value):
            self._warn()
            setattr(instance, self._new_name, value)

        def __delete__(self, instance):
            self._warn()
            delattr(instance, self._new_name)

        @property
        def _new_name(self):
            return self.fget.__code__.co_names[-1]

        def _warn(self):
            import warnings

            message = f"{{self.fget.__qualname__}} is deprecated: use {{self._new_name}}."
            warnings.warn(message, DeprecationWarning, stacklevel=3)
''',
)
# The new name is on a line that is not suppressed, so that a later rule renames it.
_ALIAS_TEMPLATE = """
if not _stdlib_typing.TYPE_CHECKING:

    @{decorator}
    # codemods: ignore-next-line {marker}
    def {old}(self):
        return self.{new}
"""


def build_member_shim(model: PythonModel, candidate: AliasCandidate, site: Site, class_scope: Scope) -> PythonShim:
    """Return the shim of the member of `class_scope` that `site` declares. Raises UnsupportedAliasError."""
    source, tree = candidate.source, site.module.tree
    if conflict_kind := _find_conflict_kind(model, class_scope, candidate.old):
        raise UnsupportedAliasError(conflict_kind, candidate)
    if model.classes.find_member(get_scope_symbol(class_scope), candidate.old, skip_own=True):
        # The inherited alias dispatches to the override.
        return PythonShim(source)
    assert isinstance(class_scope.node, ast.ClassDef)
    body_start, _ = tree.get_range(class_scope.node.body[0])
    indentation = source.get_indentation(body_start)
    if find_line_start(source, body_start) + len(indentation) != body_start:
        raise UnsupportedAliasError(DeprecationConflict.SINGLE_LINE_CLASS, candidate)
    _, last_line_end = source.get_line_range(tree.get_range(class_scope.node)[1] - 1)
    text = _ALIAS_TEMPLATE.format(
        decorator=_HELPER.name,
        marker=format_deprecation_marker(candidate.old),
        old=candidate.old,
        new=candidate.new,
    )
    insertion = Insertion(min(last_line_end + 1, len(source.content)), text, InsertionOrder.CLASS_BODY, indentation)
    return PythonShim(source, insertion, build_helper_insertion(site.module, _HELPER, site.nodes[1]))


def _find_conflict_kind(model: PythonModel, class_scope: Scope, name: str) -> DeprecationConflict | None:
    """Return why a descriptor would not keep the users of the member `name` working, or None."""
    class_symbol = get_scope_symbol(class_scope)
    definitions = class_scope.get_definitions(name)
    is_protocol = any(base.name[-1] == "Protocol" for base in model.classes.get_bases(class_symbol))
    decorators = [decorator for definition in definitions for decorator in list_decorator_names(definition.node)]
    if is_protocol or any(decorator.startswith("abstract") for decorator in decorators):
        return DeprecationConflict.ABSTRACT_MEMBER
    if is_record_class(model, class_symbol) and any(map(_may_declare_field, definitions)):
        return DeprecationConflict.RECORD_FIELD
    return None


def _may_declare_field(definition: Definition) -> bool:
    if definition.annotation:
        return "ClassVar" not in ast.unparse(definition.annotation)
    return isinstance(definition.value, ast.Call)

"""Keywords that set attributes: of `Mock`, `SimpleNamespace` and `patch.multiple`."""

import ast

from codemods.semantic.python.conventions.expressions import (
    create_attribute_usage,
    create_instances,
    evaluate_symbols,
    resolve_library_name,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.usages import AttributeUsage, Usage
from codemods.syntax.python.nodes import get_argument, get_string
from codemods.syntax.python.sites import Site

_MOCK_CLASSES = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock", "create_autospec")
_MOCK_SUFFIXES = tuple(f"{qualifier}.{name}" for qualifier in ("mock", "mocker") for name in _MOCK_CLASSES)
_OWN_KEYWORDS = frozenset(
    {"spec", "spec_set", "side_effect", "return_value", "wraps", "unsafe", "instance", "autospec", "create", "target"}
)


def explain_attribute_keyword(model: PythonModel, site: Site) -> Usage | None:
    """Explain a keyword that gives an attribute to an object that substitutes for another."""
    call = site.get_ancestor(1)
    if not isinstance(call, ast.Call):
        return None
    callee = resolve_library_name(model, site.scope, call.func)
    if callee == "types.SimpleNamespace":
        return AttributeUsage(None)
    if site.name in _OWN_KEYWORDS:
        return None
    if callee.endswith(".configure_mock"):
        return AttributeUsage(None)
    if callee.endswith(".patch.multiple") and (target := get_argument(call, 0, "target")):
        if dotted_name := get_string(target):
            return AttributeUsage(evaluate_symbols(model, model.resolve_qualified_name(tuple(dotted_name.split(".")))))
        return create_attribute_usage(model, site.scope, target)
    # `name` is the name of the mock itself.
    if callee.endswith(_MOCK_SUFFIXES) and site.name != "name":
        spec = get_argument(call, 0, "spec") or get_argument(call, None, "spec_set")
        return AttributeUsage(create_instances(model.evaluate_node(site.scope, spec)) if spec else None)
    return None

"""Attributes in templates: `"{0.name}".format(x)`, `"%(name)s" % vars(x)` and `"{{ x.name }}"`."""

import ast
import re

from codemods.semantic.python.conventions.expressions import create_attribute_usage, get_text_around, is_call_of
from codemods.semantic.python.conventions.namespaces import find_namespace_usage
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.usages import AttributeUsage, SymbolUsage, Usage
from codemods.syntax.python.nodes import get_argument, get_string
from codemods.syntax.python.sites import Site

_ATTRIBUTE_FIELD_START = re.compile(r"(?<![{$])\{(?P<argument>\w*)(?P<accessors>(?:\.\w+|\[\w+\])*)\.$")
_FIELD_END = re.compile(r"[.\[!:][^{}]*\}|\}")
_TEMPLATE_ATTRIBUTE_START = re.compile(r"\{[{%](?:(?![%}]\}).)*[\w)\]]\.$")


def explain_attribute_field(model: PythonModel, site: Site) -> Usage | None:
    """Explain an attribute in a replacement field of `str.format`, or in a Jinja or Django template."""
    if get_string(site.node) is None or site.is_docstring:
        return None
    before, after = (text.split("\n") for text in get_text_around(site))
    if _TEMPLATE_ATTRIBUTE_START.search(before[-1]):
        return AttributeUsage(None)
    field = _ATTRIBUTE_FIELD_START.search(before[-1])
    if field is None or not _FIELD_END.match(after[0]):
        return None
    match site.get_ancestor(1), site.get_ancestor(2):
        case ast.Attribute(attr="format"), ast.Call() as call if field["argument"] and not field["accessors"]:
            key = field["argument"]
            receiver = get_argument(call, int(key) if key.isdecimal() else None, key)
            if receiver and not isinstance(receiver, ast.Starred):
                return create_attribute_usage(model, site.scope, receiver)
    return AttributeUsage(None)


def explain_namespace_field(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `"{name}".format(**vars(x))` and in `"%(name)s" % locals()`."""
    mappings = _list_format_mappings(site) if get_string(site.node) else []
    if not mappings or not get_text_around(site)[0].endswith(("{", "%(")):
        return None
    for mapping in mappings:
        if is_call_of(model, site.scope, mapping, ("locals",)):
            symbols = model.names.resolve_variable(site.scope, site.name)
            return SymbolUsage(symbols) if symbols else None
        if usage := find_namespace_usage(model, site.scope, mapping):
            return usage
    return None


def _list_format_mappings(site: Site) -> list[ast.expr]:
    match site.get_ancestor(1), site.get_ancestor(2):
        case ast.BinOp(op=ast.Mod(), right=mapping), _:
            return [mapping]
        case ast.Attribute(attr="format_map"), ast.Call(args=mappings):
            return mappings
        case ast.Attribute(attr="format"), ast.Call(keywords=keywords):
            is_explicit = any(keyword.arg == site.name for keyword in keywords)
            return [keyword.value for keyword in keywords if keyword.arg is None and not is_explicit]
    return []

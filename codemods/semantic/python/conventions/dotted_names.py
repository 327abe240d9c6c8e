"""Strings that name a module or its contents: "pkg.mod.name", the entry point "pkg.mod:name", and ".mod"."""

import ast
import re

from codemods.semantic.python.conventions.expressions import (
    evaluate_receiver,
    evaluate_symbols,
    get_text_around,
    resolve_library_name,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import is_package_initializer, split_module_path
from codemods.semantic.python.symbols import SymbolKind
from codemods.semantic.python.usages import AttributeUsage, SymbolUsage, Usage
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.nodes import (
    find_call_argument,
    find_indexed_mapping,
    get_argument,
    get_string,
    get_unqualified_name,
)
from codemods.syntax.python.sites import Site
from codemods.syntax.python.variables import find_assigned_value

_DOTTED_NAME = re.compile(r"(?:[\w.-]+ *= *)?(\w+(?:[.:]\w+)*)")
_RELATIVE_PREFIX = re.compile(r"\.[\w.:]*")
_SEPARATOR = re.compile(r"[.:]")
_IMPORTERS = frozenset(
    {"importlib.import_module", "importlib.util.find_spec", "__import__", "pytest.importorskip", "runpy.run_module"}
)
_PATCHER_SUFFIXES = (".patch", ".patch.object", ".patch.dict", ".patch.multiple", ".setattr", ".delattr")


def explain_dotted_name(model: PythonModel, site: Site) -> Usage | None:
    """Explain a component of a string that is one absolute dotted name."""
    match = _DOTTED_NAME.fullmatch(get_string(site.node) or "")
    if match is None:
        return None
    before, after = get_text_around(site)
    if "=" in after:
        return None
    full_name = tuple(_SEPARATOR.split(match[1]))
    name = full_name[: len(_SEPARATOR.findall(before.rpartition("=")[2])) + 1]
    if not _is_import_target(model, site):
        is_project_name = len(full_name) > 1 and model.names.modules.is_module(full_name[:1])
        if not (is_project_name and model.resolve_qualified_name(full_name)):
            return None
    if symbols := model.resolve_qualified_name(name):
        return SymbolUsage(symbols)
    return AttributeUsage(evaluate_symbols(model, model.resolve_qualified_name(name[:-1])))


def explain_relative_module(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `import_module(".name", __name__)` and in `import_module(f"{__name__}.name")`."""
    preceding_text = get_text_around(site)[0].rpartition("}")[2]
    if not _RELATIVE_PREFIX.fullmatch(preceding_text):
        return None
    package = _find_anchor_package(model, site)
    if package is None:
        return None
    symbols = model.resolve_qualified_name(resolve_relative_name(package, preceding_text + site.name))
    return SymbolUsage(symbols) if any(symbol.kind is not SymbolKind.EXTERNAL for symbol in symbols) else None


def explain_imported_name(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `__import__("package", fromlist=["name"])`."""
    argument = find_call_argument(site.nodes[:-1]) if site.is_whole_string else None
    if argument and argument.key in (3, "fromlist") and get_unqualified_name(argument.call.func) == "__import__":
        return AttributeUsage(evaluate_receiver(model, site.scope, argument.call))
    return None


def resolve_relative_name(package: QualifiedName, relative_name: str) -> QualifiedName:
    """Return the absolute name of `relative_name`, which starts with dots, in `package`."""
    name = relative_name.lstrip(".")
    parent_count = len(relative_name) - len(name) - 1
    return (*package[: len(package) - parent_count], *filter(None, _SEPARATOR.split(name)))


def _is_import_target(model: PythonModel, site: Site) -> bool:
    """Return whether the string at `site` is certain to be imported."""
    if mapping := find_indexed_mapping(site.nodes):
        return resolve_library_name(model, site.scope, mapping) == "sys.modules"
    argument = find_call_argument(site.nodes)
    if argument is None or argument.key not in (0, "name", "target"):
        return False
    callee = resolve_library_name(model, site.scope, argument.call.func)
    return callee in _IMPORTERS or (callee.endswith(_PATCHER_SUFFIXES) and not site.is_whole_string)


def _find_anchor_package(model: PythonModel, site: Site) -> QualifiedName | None:
    match site.node if isinstance(site.node, ast.JoinedStr) else site.get_ancestor(1):
        case ast.JoinedStr(values=[anchor, _]) | ast.BinOp(left=anchor, op=ast.Add()):
            return _evaluate_package_name(model, site, anchor)
    argument = find_call_argument(site.nodes)
    if argument and resolve_library_name(model, site.scope, argument.call.func) in _IMPORTERS:
        return _evaluate_package_name(model, site, get_argument(argument.call, 1, "package"))
    return None


def _evaluate_package_name(model: PythonModel, site: Site, node: ast.expr | None) -> QualifiedName | None:
    if node and (text := get_string(find_assigned_value(site.scope, node)[1])):
        return tuple(text.split("."))
    if isinstance(node, ast.Attribute) and node.attr == "__name__":
        symbols = [value.symbol for value in model.evaluate_node(site.scope, node.value) or ()]
        return next((symbol.name for symbol in symbols if symbol.kind is SymbolKind.MODULE), None)
    path = site.module.source.path
    module_name = model.names.modules.get_module_name(split_module_path(path))
    package_name = module_name if is_package_initializer(path) else module_name[:-1]
    variable = node.id if isinstance(node, ast.Name) else ""
    return {"__name__": module_name, "__package__": package_name}.get(variable)

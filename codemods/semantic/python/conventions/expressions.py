"""What the providers share: the canonical name of a callee, receivers, and the text around a site."""

import ast
import re
from collections.abc import Collection, Sequence

from codemods.base.encoding import decode
from codemods.semantic.python.evaluator import merge_values
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind, Values
from codemods.semantic.python.usages import AttributeUsage
from codemods.syntax.python.nodes import get_argument, get_string, get_unqualified_name
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import find_assigned_value

_MAX_CONTEXT_BYTES = 300
_STRING_START = re.compile(r"""^[A-Za-z]{0,2}(?:"{3}|'{3}|["'])""")
_CANONICAL_PREFIXES = {
    "builtins.": "",
    "typing_extensions.": "typing.",
    "unittest.mock.": "mock.",
    "attrs.": "attr.",
    "_pytest.": "pytest.",
    "pytest_asyncio.": "pytest.",
}


def get_text_around(site: Site) -> tuple[str, str]:
    """Return the source text of the string literal at `site` that precedes it and that follows it."""
    start, end = site.module.tree.get_range(site.node)
    content = site.module.source.content
    before = decode(content[max(start, site.start - _MAX_CONTEXT_BYTES) : site.start])
    after = decode(content[site.end : min(end, site.end + _MAX_CONTEXT_BYTES)])
    return _STRING_START.sub("", before), after.rstrip("\"'")


def resolve_library_name(model: PythonModel, scope: Scope, node: ast.expr) -> str:
    """Return the canonical dotted name of `node`, such as "getattr" or "mock.patch.object", or the empty string.

    A definition of the project is named by its top-level package, so a library is recognized in its own repository.
    A variable of unknown value, such as the fixture `mocker`, is named by its identifier, after a dot.
    """
    attribute_names: list[str] = []
    while True:
        symbols = _resolve_object(model, scope, node)
        if symbols or not isinstance(node, ast.Attribute):
            break
        attribute_names.insert(0, node.attr)
        node = node.value
    if not symbols:
        return ".".join(("", get_unqualified_name(node), *attribute_names))
    return min(get_library_name(model, symbol, attribute_names) for symbol in symbols)


def get_library_name(model: PythonModel, symbol: Symbol, attribute_names: Sequence[str] = ()) -> str:
    """Return the canonical dotted name of `symbol`, followed by `attribute_names`."""
    is_qualified = symbol.kind in (SymbolKind.EXTERNAL, SymbolKind.MODULE)
    package = () if is_qualified else model.names.get_module_symbol(symbol.path).name[:1]
    name = ".".join((*package, *symbol.name, *attribute_names))
    for prefix, canonical_prefix in _CANONICAL_PREFIXES.items():
        if name.startswith(prefix):
            return canonical_prefix + name.removeprefix(prefix)
    return name


def is_call_of(model: PythonModel, scope: Scope, node: ast.AST | None, library_names: Collection[str]) -> bool:
    """Return whether `node` calls one of the functions with the canonical `library_names`."""
    return isinstance(node, ast.Call) and resolve_library_name(model, scope, node.func) in library_names


def evaluate_module(model: PythonModel, scope: Scope) -> Values:
    """Return the module that contains `scope`."""
    return frozenset({Value(model.names.get_module_symbol(scope.module.source.path))})


def evaluate_receiver(model: PythonModel, scope: Scope, node: ast.expr) -> Values:
    """Return the values of `node`, which may also get a module by its name."""
    if values := model.evaluate_node(scope, node):
        return values
    module_name = find_module_name_argument(model, scope, node)
    if get_unqualified_name(module_name) == "__name__" and isinstance(module_name, ast.Name):
        return evaluate_module(model, scope)
    dotted_name = get_string(module_name)
    if dotted_name and not dotted_name.startswith("."):
        return frozenset({Value(model.names.resolve_module(tuple(dotted_name.split("."))))})
    return None


def find_module_name_argument(model: PythonModel, scope: Scope, node: ast.expr) -> ast.expr | None:
    """Return `name` if the value of `node` is `sys.modules[name]` or `import_module(name)`."""
    scope, node = find_assigned_value(scope, node)
    if isinstance(node, ast.Subscript) and resolve_library_name(model, scope, node.value) == "sys.modules":
        return node.slice
    importers = ("importlib.import_module", "__import__", "sys.modules.get", "pytest.importorskip")
    if isinstance(node, ast.Call) and is_call_of(model, scope, node, importers):
        return get_argument(node, 0, "name")
    return None


def create_attribute_usage(model: PythonModel, scope: Scope, receiver: ast.expr) -> AttributeUsage:
    """Return the usage of a name that denotes an attribute of the expression `receiver`."""
    return AttributeUsage(evaluate_receiver(model, scope, receiver), receiver)


def evaluate_symbols(model: PythonModel, symbols: Collection[Symbol]) -> Values:
    """Return the values of all `symbols`."""
    return merge_values(map(model.evaluator.evaluate_symbol, symbols))


def create_instances(classes: Values) -> Values:
    """Return the instances of `classes`."""
    return classes and frozenset(Value(value.symbol, ValueKind.INSTANCE) for value in classes)


def _resolve_object(model: PythonModel, scope: Scope, node: ast.expr) -> list[Symbol]:
    if not isinstance(node, ast.Name | ast.Attribute):
        return []
    values = model.evaluate_node(scope, node)
    if values is None and isinstance(node, ast.Name):
        # An optional import is also assigned a fallback value.
        symbols = model.names.resolve_variable(scope, node.id)
        return [symbol for symbol in symbols if symbol.kind is SymbolKind.EXTERNAL]
    return [value.symbol for value in values or () if value.kind is ValueKind.OBJECT]

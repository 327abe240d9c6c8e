"""The imports whose module name is not a literal."""

import ast

from codemods.semantic.python.conventions.expressions import find_module_name_argument
from codemods.semantic.python.model import PythonModel
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.nodes import get_string, get_unqualified_name
from codemods.syntax.python.sites import find_sites
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope
from codemods.syntax.python.variables import find_assigned_value


def may_import_module(model: PythonModel, scope: Scope, node: ast.expr, module_name: QualifiedName) -> bool:
    """Return whether `node` imports a module by a computed name, which may be `module_name`."""
    argument = find_module_name_argument(model, scope, node)
    if argument is None:
        return False
    _, argument = find_assigned_value(scope, argument)
    match argument:
        case ast.JoinedStr(values=[prefix_node, *_]) | ast.BinOp(left=prefix_node, op=ast.Add()):
            prefix = get_string(prefix_node) or ""
        case _:
            prefix = get_string(argument) or ""
    return prefix.startswith(".") or ".".join(module_name).startswith(prefix)


def has_computed_submodule_import(model: PythonModel, module: ModuleSyntax, package: QualifiedName) -> bool:
    """Return whether `module` imports a submodule of `package` whose unqualified name it computes."""
    own_name = model.names.get_module_symbol(module.source.path).name
    anchors = {"__name__": own_name, "__package__": own_name if own_name == package else own_name[:-1]}
    for site in (site for name in ("import_module", "__import__") for site in find_sites(module, name)):
        call = site.get_ancestor(1)
        if not (isinstance(call, ast.Call) and call.args) or get_string(call.args[0]):
            continue
        values = (find_assigned_value(site.scope, argument)[1] for argument in call.args)
        for node in (node for value in (call, *values) for node in ast.walk(value)):
            literal_name = tuple(filter(str.isidentifier, (get_string(node) or "").split(".")))
            if package in (anchors.get(get_unqualified_name(node)), literal_name):
                return True
    return False

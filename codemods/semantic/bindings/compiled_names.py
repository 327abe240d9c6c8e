"""The Python names whose definition is in a module that the project compiles."""

import sys

from codemods.semantic.bindings.built_modules import BuiltModules
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import SymbolKind
from codemods.syntax.python.definitions import QualifiedName


def has_python_definition(name: QualifiedName, database: SemanticDatabase) -> bool:
    """Return whether a Python file of the project, other than a stub, defines the absolute `name`."""
    symbols = database.get_model(PythonModel).resolve_qualified_name(name)
    return any(symbol.path and not symbol.path.endswith(".pyi") for symbol in symbols)


def find_compiled_module(name: QualifiedName, database: SemanticDatabase) -> QualifiedName | None:
    """Return the compiled module that is or defines the absolute `name`, possibly through a re-export."""
    if name[0] in sys.stdlib_module_names or has_python_definition(name, database):
        return None
    model, built_modules = database.get_model(PythonModel), database.get_model(BuiltModules)
    prefixes = (name[:length] for length in range(len(name), 0, -1))
    symbols = (symbol for prefix in prefixes for symbol in model.resolve_qualified_name(prefix))
    origins = sorted({symbol.name for symbol in symbols if symbol.kind is SymbolKind.EXTERNAL})
    for origin in (name, *origins):
        prefixes = (origin[:length] for length in range(1, len(origin) + 1))
        module = next((prefix for prefix in prefixes if not _is_python_module(prefix, model)), None)
        if module is None or has_python_definition(module, database):
            continue
        is_in_own_package = 1 < len(module) < len(origin)
        if built_modules.is_compiled(module[-1]) or (is_in_own_package and built_modules.has_macro_named_module):
            return module
    return None


def _is_python_module(name: QualifiedName, model: PythonModel) -> bool:
    modules = model.names.modules
    return modules.is_module(name) and not (modules.get_module_file(name) or "").endswith(".pyi")

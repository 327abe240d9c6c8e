"""Module-level names that the interpreter or a tool looks up, so that the project has no reference to them."""

import ast
import re

from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.remediations import SetOption
from codemods.refactorings.python.reexports import Reexports
from codemods.refactorings.python.renames import Rename
from codemods.rules.model import UnresolvedPolicy
from codemods.syntax.python.definitions import Definition, DefinitionKind

_MODULE_PROTOCOL_NAMES = frozenset({"__all__", "__getattr__", "__dir__", "__path__", "__doc__"})
_TEST_MODULE = re.compile(r"test.*|.*_test|conftest|__init__")
_TEST_HOOK = re.compile(
    r"pytest_\w+|pytestmark|collect_ignore(_glob)?|load_tests|(setup|teardown)_(module|function)|(setUp|tearDown)Module"
)
_NAMES_BY_FRAMEWORK_MODULE = {
    "urls": ("urlpatterns", "app_name"),
    "wsgi": ("application",),
    "asgi": ("application",),
}
_COMMAND_DECORATORS = ("command", "group")


def find_implicit_name_conflict(rename: Rename, reexports: Reexports) -> Conflict | None:
    """Return a conflict if the old or the new name of the definition has a meaning for Python or for a tool."""
    rule = rename.rule
    consumer = _find_consumer(rename, reexports.get_definitions(rename.old)[-1])
    if consumer is None or rule.unresolved is not UnresolvedPolicy.HOLD:
        return None
    remediation = SetOption.from_rule(rule, "unresolved", UnresolvedPolicy.SKIP)
    return create_conflict(PythonConflict.IMPLICIT_NAME, remediation, consumer=consumer)


def _find_consumer(rename: Rename, definition: Definition) -> str | None:
    module_name, names = rename.old[-2], (rename.old[-1], rename.new[-1])
    if not _MODULE_PROTOCOL_NAMES.isdisjoint(names):
        return "Python"
    if names[0] in _NAMES_BY_FRAMEWORK_MODULE.get(module_name, ()):
        return "the web framework"
    if module_name == "conf" and rename.old[-3:-2] in (("doc",), ("docs",), ("source",)) and names[0] == "setup":
        return "Sphinx"
    if any(map(_derives_command_name, getattr(definition.node, "decorator_list", ()))):
        return "the command-line framework"
    return "the test runner" if _changes_test_discovery(module_name, names, definition) else None


def _changes_test_discovery(module_name: str, names: tuple[str, str], definition: Definition) -> bool:
    is_function = definition.kind is DefinitionKind.FUNCTION
    is_test_module = _TEST_MODULE.fullmatch(module_name) is not None
    if any(_TEST_HOOK.fullmatch(name) for name in names):
        is_fixture = any("fixture" in ast.unparse(node) for node in getattr(definition.node, "decorator_list", ()))
        return not is_fixture and (is_test_module or (is_function and names[0].startswith("pytest_")))
    if not is_test_module or module_name == "conftest":
        return False
    if isinstance(definition.node, ast.ClassDef):
        # A subclass of `unittest.TestCase` is collected under any name.
        is_test_case = any("TestCase" in ast.unparse(base) for base in definition.node.bases)
        return not is_test_case and names[0].startswith("Test") != names[1].startswith("Test")
    return is_function and names[0].startswith("test") != names[1].startswith("test")


def _derives_command_name(decorator: ast.expr) -> bool:
    """Return whether `decorator` is like click's `@cli.command()`, without a name."""
    match decorator:
        case ast.Call(func=ast.Attribute(attr=name, value=ast.Name(id=receiver_name)), args=[], keywords=keywords):
            # The name of a top-level command is that of its entry point.
            is_subcommand = name in _COMMAND_DECORATORS and receiver_name != "click"
            return is_subcommand and all(keyword.arg != "name" for keyword in keywords)
    return False

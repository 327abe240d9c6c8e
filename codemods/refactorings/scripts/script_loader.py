"""Executes a user's script, and adapts the codemod or query that it defines."""

import sys
from collections.abc import Iterator, Set
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import ModuleType

from codemods.base.errors import CodemodsError
from codemods.refactorings.scripts.registry import BowlerAdapter, load_bowler_adapter, load_libcst_adapter
from codemods.refactorings.scripts.transform import Transform
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase


def load_script(rule: Rule, database: SemanticDatabase) -> Transform:
    """Return the transform that the script of `rule` defines."""
    module_names = set(sys.modules)
    try:
        script = _execute_script(rule)
    finally:
        _unload_sibling_modules(sys.modules.keys() - module_names, Path(rule.script).resolve().parent)
    query = vars(script).get("query")
    if hasattr(query, "transforms"):
        return _require_bowler(rule).build_transform(query)
    transform = load_libcst_adapter()(script, database)
    if transform is None:
        raise create_script_error(
            rule,
            "has nothing to run. Define a subclass of libcst.codemod.Codemod, or assign a Bowler Query to `query`.",
        )
    return transform


def create_script_error(rule: Rule, description: str) -> CodemodsError:
    """Return an error that names the rule file, `rule` and its script, followed by `description`."""
    return CodemodsError(f"{rule.source_name}: {rule.label}: {rule.new} {description}")


@contextmanager
def allow_sibling_imports(rule: Rule) -> Iterator[None]:
    """Return a context in which the script of `rule` imports from its own directory, as under `python script.py`."""
    directory = str(Path(rule.script).resolve().parent)
    previous_setting = sys.dont_write_bytecode
    # A `__pycache__` directory would be a change to the repository, even under `diff`.
    sys.dont_write_bytecode = True
    # Last, so that a file of the repository cannot replace a module that LibCST or codemods imports on demand.
    sys.path.append(directory)
    try:
        yield
    finally:
        sys.path.remove(directory)
        sys.dont_write_bytecode = previous_setting


def _execute_script(rule: Rule) -> ModuleType:
    code = Path(rule.script).read_bytes()
    script = ModuleType(f"codemods_script_{rule.old}")
    script.__file__ = rule.script
    sys.modules[script.__name__] = script
    imports_bowler = b"import bowler" in code or b"from bowler" in code
    with _require_bowler(rule).disable_execution() if imports_bowler else nullcontext():
        exec(compile(code, rule.script, "exec"), vars(script))
    return script


def _unload_sibling_modules(names: Set[str], directory: Path) -> None:
    """Unload those of `names` that come from `directory`: another script may have its own module of the same name."""
    for name in names:
        path = Path(getattr(sys.modules[name], "__file__", None) or "")
        if directory.joinpath(*name.split(".")) in (path.parent / path.stem, path.parent):
            del sys.modules[name]


def _require_bowler(rule: Rule) -> BowlerAdapter:
    try:
        return load_bowler_adapter()
    except ImportError:
        description = "needs Bowler. Run `pip install bowler` in the environment of codemods."
        raise create_script_error(rule, description) from None

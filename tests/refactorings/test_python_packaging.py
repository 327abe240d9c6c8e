"""Moves in path expressions and packaging settings. In each sample, «old|new» marks what changes."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.changes.conflict_kinds.python import PythonConflict
from tests.support.memory import apply_plan, build_test_plan, migrate, split_before_after

TREE = {
    "shop/__init__.py": "",
    "shop/cart.py": "",
    "shop/data/title.txt": "",
    "shop/util/__init__.py": "",
    "README.md": "",
    "src/bank/__init__.py": "",
}
RENAME = rule("symbols", "shop", "store")
SRC_LAYOUT = rule("paths", "shop", "src/shop")
DATA = rule("paths", "shop/data", "shop/assets/text")
FLATTEN = rule("paths", "shop/data/title.txt", "shop/title.txt")
DEEPER = rule("paths", "shop/report.py", "shop/util/report.py")
SIDEWAYS = rule("paths", "shop/report.py", "tools/report.py")
SHALLOWER = rule("paths", "shop/util/report.py", "shop/report.py")
BACKEND = '[build-system]\nbuild-backend = "{}"\n[project]\nname = "shop"'

SAMPLES = {
    "join_from_working_directory": (SRC_LAYOUT, "a.py", "os.path.join(«|'src', »'shop', 'data', name)"),
    "join_from_imported_root": (RENAME, "a.py", 'ROOT / "«shop|store»"\ntmp_path / "shop" / "data"\n", ".join("shop")\nurl / "shop"'),
    "join_from_variable": (DATA, "tests/a.py", 'TOP = Path(__file__).parents[1]\nP = TOP / "shop"\nP / "«data|assets" / "text»" / "title.txt"'),
    "path_constructor_operand": (SRC_LAYOUT, "a.py", 'Path("«shop|src/shop»") / "data"'),
    "joinpath_with_glob": (DATA, "shop/a.py", 'Path(__file__).parent.joinpath("«data|assets/text»/*.txt")'),
    "fewer_components": (FLATTEN, "shop/a.py", 'Path(__file__).parent / «"data" / |»"title.txt"'),
    "unrelated_directory": (DATA, "tests/a.py", 'Path(__file__).parent / "data" / "title.txt"'),
    "package_resource": (DATA, "a.py", 'files("shop") / "«data|assets" / "text»"\npkgutil.get_data("shop", "«data|assets/text»/title.txt")'),
    "resource_package_name": (RENAME, "a.py", 'files("«shop|store»") / "data"'),
    "own_directory": (DEEPER, "shop/report.py", 'Path(__file__).parent«|.parent» / "data" / name'),
    "own_directory_variable": (DEEPER, "shop/report.py", 'HERE = «|os.path.dirname(»os.path.dirname(os.path.abspath(__file__))«|)»\nopen(os.path.join(HERE, "data/title.txt"))'),
    "own_directory_in_f_string": (SIDEWAYS, "shop/report.py", "f\"{Path(__file__).parent«|.parent.joinpath('shop')»}/data\""),
    "own_package": (DEEPER, "shop/report.py", 'files(«__package__|"shop"») / "data"'),
    "fewer_levels": (SHALLOWER, "shop/util/report.py", 'Path(__file__).resolve().parents[«1|0»] / "data"'),
    "parent_components": (DEEPER, "shop/report.py", 'os.path.join(os.path.dirname(__file__), "..", «|"..", »"README.md")'),
    "sibling": (DEEPER, "shop/report.py", 'Path(__file__).«with_name("|parent.joinpath("..", "»cart.py")'),
    "own_file": (DEEPER, "shop/report.py", "print(__file__, Path(__file__).stem, getLogger(__name__))"),
    "data_in_moved_package": (SRC_LAYOUT, "shop/a.py", 'Path(__file__).parent / "data"\nPath(__file__).parent.parent«|.parent» / "README.md"'),
    "sys_path_of_moved_script": (SIDEWAYS, "shop/report.py", "sys.path.append(str(Path(__file__).parent«|.parent.joinpath(\"shop\")»))"),
    "sys_path_for_new_root": (SRC_LAYOUT, "docs/conf.py", "import os, sys\n«|sys.path.insert(0, os.path.join(os.path.abspath('..'), \"src\"))\n»sys.path.insert(0, os.path.abspath('..'))\nimport shop"),
    "checkout_directory": (RENAME, "a.sh", "git clone https://example.org/shop.git\ncd shop\ncd «shop|store»/data"),
    "tool_settings": (RENAME, "pyproject.toml", '[project]\nname = "shop"\nkeywords = ["shop"]\n[project.scripts]\nshop = "«shop|store»:main"\n[tool.mypy]\nfiles = "«shop|store», tests"\n[[tool.mypy.overrides]]\nmodule = ["«shop|store».*"]\n[tool.setuptools]\npackage-data = { "«shop|store»" = ["py.typed"] }\n[tool.flit.module]\nname = "«shop|store»"'),
    "paths_but_not_modules": (SRC_LAYOUT, "pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["«|src/»shop"]\n[tool.ruff.lint.isort]\nknown-first-party = ["shop"]\n[tool.pytest.ini_options]\npythonpath = ["."«|, "src"»]'),
    "ini_settings": (RENAME, "setup.cfg", "[metadata]\nname = shop\n[options.package_data]\n«shop|store» = py.typed\n[mypy-«shop|store».*]\nstrict = true"),
    "tox_commands": (SRC_LAYOUT, "tox.ini", "[testenv]\ndeps =\n    pytest\n    shop\ncommands =\n    flake8 «|src/»shop tests\n    mypy -p shop\n    pytest --cov shop"),
    "coverage_source_is_module": (rule("symbols", "shop.util", "shop.tools"), ".coveragerc", "[run]\nsource = shop.«util|tools»"),
    "vacated_source_root": (rule("paths", "src/bank", "bank"), "pyproject.toml", '[tool.coverage.run]\nsource = ["«src|bank»"]'),
    "sys_path_for_dynamic_import": (SRC_LAYOUT, "a.py", '«|sys.path.append("src")\n»sys.path.append(".")\n__import__("shop")'),
    "compared_package_name": (RENAME, "a.py", 'assert a.__package__ == "«shop|store»"'),
    "attached_module_option": (RENAME, "a.py", 'run([sys.executable, "-m«shop|store»"])'),
    "manifest": (RENAME, "MANIFEST.in", "recursive-include «shop|store» *.txt"),
    "package_data_pattern": (DATA, "pyproject.toml", '[tool.setuptools.package-data]\nshop = ["«data|assets/text»/*.txt"]'),
    "implicit_flit_module": (RENAME, "pyproject.toml", BACKEND.format("flit_core.buildapi") + '«|\n\n[tool.flit.module]\nname = "store"»'),
    "implicit_hatch_package": (RENAME, "pyproject.toml", BACKEND.format("hatchling.build") + '«|\n\n[tool.hatch.build.targets.wheel]\npackages = ["store"]»'),
    "implicit_src_layout": (SRC_LAYOUT, "pyproject.toml", BACKEND.format("hatchling.build")),
    "poetry_src_layout": (SRC_LAYOUT, "pyproject.toml", '[tool.poetry]\npackages = [{ include = "shop"«|, from = "src"» }]'),
    "setuptools_list": (SRC_LAYOUT, "pyproject.toml", '[tool.setuptools]«|\npackage-dir = { "" = "src" }»\npackages = ["shop"]'),
    "setuptools_search": (SRC_LAYOUT, "setup.cfg", "[options]«|\npackage_dir =\n    = src»\npackages = find:«|\n\n[options.packages.find]\nwhere = src»"),
    "setuptools_inline_search": (SRC_LAYOUT, "pyproject.toml", '[tool.setuptools.packages]\nfind = {«|where = ["src"], »namespaces = false}'),
    "setup_script_search": (SRC_LAYOUT, "setup.py", 'setup(«|package_dir={"": "src"}, »packages=find_packages(«|"src", »exclude=["tests"]))'),
    "setup_script_names": (RENAME, "setup.py", 'setup(name="shop", package_data={"«shop|store»": ["a", "shop"]}, package_dir={"«shop|store»": "«shop|store»"})'),
}  # fmt: skip


@pytest.mark.parametrize(("move_rule", "path", "marked"), SAMPLES.values(), ids=SAMPLES)
def test_sample(move_rule, path, marked):
    before, after = split_before_after(marked)
    files = TREE | {path: before}
    plan = build_test_plan(files, move_rule)
    new_path = next((change.new_path for change in plan.changes if change.path == path), path)
    result = apply_plan(files, plan)
    assert (plan.holds, result[new_path]) == ([], after)
    assert migrate(result, move_rule) == result


HOLDS = {
    "string_operation_on_file": (DEEPER, {"shop/report.py": 'HERE = __file__.rsplit("/", 1)[0]\n'}, FileConflict.UNSUPPORTED_PATH_EXPRESSION),
    "data_with_same_stem": (DEEPER, {"shop/report.py": 'Path(__file__).with_suffix(".txt")\n', "shop/report.txt": ""}, FileConflict.UNSUPPORTED_PATH_EXPRESSION),
    "resource_leaves_package": (rule("paths", "shop/data", "data"), {"a.py": 'files("shop") / "data"\n'}, FileConflict.UNSUPPORTED_PATH_EXPRESSION),
    "packages_in_two_roots": (SRC_LAYOUT, {"setup.py": "setup(packages=find_packages())\n", "bank/__init__.py": ""}, FileConflict.PACKAGE_DISCOVERY),
    "computed_import": (RENAME, {"a.py": 'for name in ["shop"]:\n    import_module(name)\n'}, PythonConflict.STRING_LOOKUP),
    "standard_module": (rule("words", "shop", "queue"), {}, FileConflict.SHADOWS_STANDARD_MODULE),
    "imported_dependency": (rule("paths", "shop", "yaml"), {"a.py": "import yaml\nyaml.safe_load('')\n"}, FileConflict.SHADOWS_DEPENDENCY),
}  # fmt: skip


@pytest.mark.parametrize(("move_rule", "files", "kind"), HOLDS.values(), ids=HOLDS)
def test_hold(move_rule, files, kind):
    plan = build_test_plan(TREE | files, move_rule)
    assert ({hold.conflict.kind for hold in plan.holds}, list(plan.changes)) == ({kind}, [])


def test_submodule_may_have_the_name_of_a_standard_module():
    assert "shop/queue.py" in migrate(TREE, rule("paths", "shop/cart.py", "shop/queue.py"))


def test_import_that_was_migrated_before_the_move_is_not_a_dependency():
    assert "store/cart.py" in migrate(TREE | {"a.py": "from store import cart\n"}, RENAME)

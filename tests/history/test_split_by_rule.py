"""Each commit of `--split rule` plans only the files of its rule, and equals a plan of the whole repository."""

import pytest

import codemods
from codemods.history import partial_migration
from codemods.history.rule_dependencies import RuleDependencies
from tests.support.harness import get_stdout, make_repo

RULE_TEMPLATES = {
    "name_alias": '[names.old_{0}]\nto = "new_{0}"\nalias = true\n',
    "module_alias": '[symbols."pkg.old_{0}"]\nto = "pkg.new_{0}"\nalias = true\n',
    "path": '[paths."pkg/old_{0}.py"]\nto = "pkg/new_{0}.py"\n',
}
CASES = {
    "shims_in_a_package_that_reexports_every_name": {
        "codemods.toml": '[names]\na1 = { to = "a2", alias = true }\nb1 = { to = "b2", alias = true }\nc1 = "c2"\n',
        "pkg/__init__.py": "from .a import a1\nfrom .b import b1\n",
        "pkg/a.py": "def a1():\n    pass\n",
        "pkg/b.py": "def b1():\n    pass\n",
        "use_a.py": "from pkg import a1\n",
        "use_b.py": "from pkg import b1\n\nc1 = b1\n",
    },
    "shim_in_a_package_without_an_occurrence": {
        "codemods.toml": '[names]\na1 = { to = "a2", alias = true }\nb1 = { to = "b2", alias = true }\nc1 = "c2"\n',
        "pkg/__init__.py": "from .a import *\nfrom .b import *\n",
        "pkg/a.py": "def a1():\n    pass\n",
        "pkg/b.py": "def b1():\n    pass\n",
        "main.py": "from pkg import a1, b1\n\nc1 = a1, b1\n",
    },
    "symlink_and_its_target_move_by_different_rules": {
        "codemods.toml": '[names]\na1 = "a2"\nb1 = "b2"\nc1 = "c2"\n',
        "a1": {"link": "b1/file.txt"},
        "directory": {"link": "b1"},
        "b1/file.txt": "text\n",
        "main.py": "c1 = 1\n",
    },
    "import_that_changes_only_in_an_intermediate_commit": {
        "codemods.toml": '[paths]\n"x/a.py" = "y/a.py"\n"x/b.py" = "y/b.py"\n"x/c.py" = "y/c.py"\n',
        "x/__init__.py": "",
        "y/__init__.py": "",
        "x/a.py": "from .b import value\n",
        "x/b.py": "value = 1\n",
        "x/c.py": "from .b import value\n",
    },
}


@pytest.mark.parametrize("rule_template", RULE_TEMPLATES.values(), ids=RULE_TEMPLATES)
def test_each_step_plans_one_rule_and_its_files(repo, monkeypatch, rule_template):
    files = {"codemods.toml": "".join(map(rule_template.format, "abcd")), "pkg/__init__.py": ""}
    for suffix in "abcd":
        files[f"pkg/old_{suffix}.py"] = f"def old_{suffix}():\n    pass\n"
        files[f"use_{suffix}.py"] = f"from pkg.old_{suffix} import old_{suffix}\n"
        files[f"link_{suffix}"] = {"link": f"pkg/old_{suffix}.py"}
    step_sizes = []
    build_plan = partial_migration.build_plan

    def record_step_size(rules, tree, path_filter, database):
        step_sizes.append((len(rules.rules), len(path_filter.analyzed_paths)))
        return build_plan(rules, tree, path_filter, database)

    monkeypatch.setattr(partial_migration, "build_plan", record_step_size)
    codemods.commit(repo(files), split="rule")
    assert step_sizes == [(1, 3)] * 3


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_commits_equal_those_of_complete_plans(tmp_path, monkeypatch, files):
    def list_commit_trees(directory_name):
        root = make_repo(tmp_path / directory_name, files)
        codemods.commit(root, split="rule")
        return get_stdout("git log --format=%T HEAD^", root).split()

    incremental_trees = list_commit_trees("incremental")
    monkeypatch.setattr(RuleDependencies, "is_complete", property(lambda _: False, lambda *_: None), raising=False)
    assert incremental_trees == list_commit_trees("complete")
    assert len(incremental_trees) == 4

"""The hooks under the real pre-commit, `init`, the action and the schema."""

import json
import shutil
import tomllib

import jsonschema
import pytest
import yaml

from codemods.lint.installation import parse_direct_url
from tests.support.harness import ENV, PROJECT, read_tree, run_checked, write_tree

RULES = {"codemods.toml": '[words]\nmkldnn = "onednn"\n'}


def build_hook_config(hook_id, **overrides):
    """The shipped hook, run from the installed command."""
    [hook] = [
        hook for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text()) if hook["id"] == hook_id
    ]
    return {
        ".pre-commit-config.yaml": yaml.dump(
            {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"} | overrides]}]}
        )
    }


@pytest.fixture(autouse=True)
def isolated_pre_commit_cache(tmp_path, monkeypatch):
    monkeypatch.setitem(ENV, "PRE_COMMIT_HOME", str(tmp_path / "cache"))


def test_check_hook_rejects_a_commit_until_the_rules_are_applied(repo):
    root = repo(RULES | build_hook_config("codemods-check"))
    run_checked(f"pre-commit validate-manifest {PROJECT}/.pre-commit-hooks.yaml; pre-commit install", root)
    assert b"a.py:1:1" in run_checked("echo 'use_mkldnn = 1' > a.py; git add -A; git commit -qm add", root, 1).stderr
    assert run_checked("codemods apply; git commit -qam add; git show HEAD:a.py", root).stdout == b"use_onednn = 1\n"


def test_apply_hook_fixes_then_passes(repo):
    root = repo(RULES | build_hook_config("codemods-apply"))
    run_checked("pre-commit install; echo 'use_mkldnn = 1' > mkldnn_a.py; git add -A; git commit -qm add", root, 1)
    assert run_checked("git add -A; git commit -qm add; git show HEAD:onednn_a.py", root).stdout == b"use_onednn = 1\n"


def test_apply_hook_in_batches_equals_one_run(repo):
    # These paths fill several command lines. Later batches name files that the first hook moved.
    files = {f"{'long' * 50}/mkldnn/{'name' * 40}{index}.py": "import core\ncore.use_mkldnn\n" for index in range(700)}
    files |= {"core.py": "use_mkldnn = mkldnn_n = 1\n", "clash.py": "mkldnn_n = onednn_n = 2\n"}
    root = repo(RULES | build_hook_config("codemods-apply") | files)
    initial_tree = read_tree(shutil.copytree(root, root.with_name("whole")))
    run_checked("codemods apply", root.with_name("whole"), 1)
    assert b"error" not in run_checked("pre-commit run --all-files", root, 1).stdout
    assert read_tree(root) == read_tree(root.with_name("whole")) != initial_tree


def test_apply_hook_skips_baselined_names(repo):
    root = repo(RULES | {"a.py": "use_mkldnn = 1\n"})
    run_checked("codemods check --write-baseline; echo 'mkldnn_n = 2' >> a.py; codemods apply --whole-names a.py", root)
    assert (root / "a.py").read_text() == "use_mkldnn = 1\nonednn_n = 2\n"


@pytest.mark.parametrize(
    "before",
    [
        pytest.param("", id="empty file"),
        pytest.param("repos: []  # none yet", id="empty list"),
        pytest.param(
            "repos:\r\n-   repo: meta  # why\r\n    hooks:\r\n    -   id: identity\r\n\r\n# later\r\nfail_fast: true\r\n",
            id="CRLF and a following key",
        ),
        pytest.param("# ours\nrepos:\n    - repo: meta\n      hooks: [{id: identity}]", id="no final newline"),
    ],
)
def test_init_adds_the_hook_and_preserves_existing_content(repo, before):
    root = repo(RULES | {".pre-commit-config.yaml": before, ".github/workflows/codemods.yml": "mine"})
    run_checked("codemods init --pre-commit --github; pre-commit validate-config", root)
    initialized_tree = read_tree(root)
    after = initialized_tree[".pre-commit-config.yaml"][1].decode()
    old, new = yaml.safe_load(before) or {"repos": []}, yaml.safe_load(after)
    assert new["repos"].pop()["hooks"][0]["id"] == "codemods-check"
    assert (new, after.count("#")) == (old, before.count("#"))
    assert (initialized_tree["codemods.toml"][1].decode(), initialized_tree[".github/workflows/codemods.yml"][1]) == (
        RULES["codemods.toml"],
        b"mine",
    )
    run_checked("codemods init --pre-commit --github", root)
    assert read_tree(root) == initialized_tree


def test_every_example_of_the_template_is_a_valid_rule(repo):
    root = repo({})
    run_checked("codemods init --schema", root)
    run_checked("codemods check", root, 2)
    run_checked(r"sed -i -E 's/^# (\S+ = )/\1/' codemods.toml; codemods check", root)
    jsonschema.validate(
        tomllib.loads((root / "codemods.toml").read_text()), json.loads((root / ".codemods.schema.json").read_text())
    )


@pytest.mark.parametrize(
    "is_generated", [pytest.param(False, id="shipped hook"), pytest.param(True, id="generated hook")]
)
def test_check_hook_accepts_args_and_file_names_like_options(repo, is_generated):
    names = ["-draft.py", "-readme.md", "--help"]
    root = repo(RULES | dict.fromkeys(names, "use_mkldnn = 1\n"))
    if is_generated:
        run_checked("codemods init --pre-commit; echo '        args: [--no-baseline]' >> .pre-commit-config.yaml", root)
    else:
        write_tree(root, build_hook_config("codemods-check", args=["--no-baseline"]))
    stdout = run_checked("codemods check --write-baseline; git add -A; pre-commit run --all-files", root, 1).stdout
    assert all(f"{name}:1:1".encode() in stdout for name in names)
    assert b"codemods" not in run_checked("pre-commit run --hook-stage commit-msg --commit-msg-filename x", root).stdout


def test_apply_hook_accepts_a_file_name_like_an_option(repo):
    root = repo(RULES | build_hook_config("codemods-apply") | {"-draft.py": "use_mkldnn = 1\n"})
    run_checked("pre-commit run --all-files", root, 1)
    assert (root / "-draft.py").read_text() == "use_onednn = 1\n"


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        pytest.param("", "git+https://example.org/a", id="default source"),
        pytest.param("./b", "./b", id="repository variable"),
    ],
)
def test_workflow_installs_with_and_without_the_repository_variable(repo, variable, expected):
    root = repo(RULES)
    run_checked("codemods init --github --source git+https://example.org/a", root)
    step = yaml.safe_load((root / ".github/workflows/codemods.yml").read_text())["jobs"]["check"]["steps"][2]
    script = f'pip() {{ echo "$2"; }}; SOURCE={variable}; DEFAULT_SOURCE={step["env"]["DEFAULT_SOURCE"]}; {step["run"]}'
    assert run_checked(script, root).stdout.decode().strip() == expected


def test_installed_source_has_no_credentials_or_local_path(repo):
    def parse_origin(url, **fields):
        return parse_direct_url(json.dumps({"url": url, **fields}))

    vcs_info = {"vcs": "git", "commit_id": "abc"}
    assert parse_origin("https://me:secret@example.org/a.git", vcs_info=vcs_info) == "git+https://example.org/a.git@abc"
    assert parse_origin("file:///home/me/codemods", vcs_info=vcs_info) is None
    root = repo({"pyproject.toml": ""})
    assert parse_origin(root.as_uri(), dir_info={}) is None
    commit_id = run_checked(
        "git remote add origin https://secret@example.org/a.git; git update-ref refs/remotes/origin/main HEAD;"
        "git branch -qu origin/main; git rev-parse HEAD; git commit -q --allow-empty -m unpushed",
        root,
    ).stdout.decode()
    assert parse_origin(root.as_uri(), dir_info={}) == f"git+https://example.org/a.git@{commit_id.strip()}"


def test_action_checks_only_its_working_directory(repo):
    root = repo(RULES | {"inside/a.py": "mkldnn = 1\n", "outside/b.py": "mkldnn = 1\n"})
    command = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][1]["run"].splitlines()[-1]
    stdout = run_checked(f"DIRECTORY=inside; {command}", root, 1).stdout
    assert b"file=inside/a.py" in stdout
    assert b"outside" not in stdout


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_action_and_workflow_pass_actionlint(repo):
    workflow = (
        "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: ./\n        with: {since: main}\n"
    )
    root = repo({"action.yml": (PROJECT / "action.yml").read_text(), ".github/workflows/use.yml": workflow})
    run_checked("codemods init --github; actionlint", root)

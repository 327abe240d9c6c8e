"""The manual's examples, links and reference tables agree with the product."""

import json
import re
import shutil
import tomllib

import pytest

import codemods
from codemods.base import limits
from codemods.cli.registry import COMMANDS
from codemods.rules.kinds import RuleKind
from codemods.rules.loader import list_packs
from codemods.rules.options import OPTIONS
from codemods.rules.parser import parse_document
from tests.support.harness import PROJECT, make_repo, run_checked, run_shell

PAGES = {
    page: page.read_text(encoding="utf-8") for page in (PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md")))
}
MANUAL = "".join(PAGES.values())


def find_code_blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.fixture
def tinyml(tmp_path):
    return make_repo(shutil.copytree(PROJECT / "fixtures/tinyml", tmp_path / "repo"), {})


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in PAGES[page]], ids=lambda page: page.name)
def test_console_examples_match_actual_output(page, tinyml):
    for step in re.split(r"(?m)^\$ ", "".join(find_code_blocks(PAGES[page], "console")))[1:]:
        command, _, expected = step.partition("\n")
        process = run_shell(f"exec 2>&1; {command}", tinyml)
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", expected)))
        assert process.returncode < 2 and re.fullmatch(pattern, process.stdout.decode(), re.DOTALL), (
            command,
            process.stdout,
        )


def test_readme_diff_matches_actual_diff(tinyml):
    actual = run_checked("codemods diff", tinyml).stdout.decode().split("\n")
    (expected,) = find_code_blocks(PAGES[PROJECT / "README.md"], "diff")
    assert set(expected.split("\n")) - set(actual) == set()


def test_api_example_runs(tinyml):
    (example,) = find_code_blocks(MANUAL, "python")
    assert run_checked("python -; git status --short", tinyml, stdin=example.encode()).stdout == b"[] 8\n"


def test_rule_files_are_valid():
    for text in (
        *find_code_blocks(MANUAL, "toml"),
        *(file.read_text() for file in PROJECT.glob("docs/examples/*.toml")),
    ):
        assert parse_document(tomllib.loads(text), "the manual")


def test_links_resolve():
    for page, text in PAGES.items():
        prose = re.sub(r"`[^`\n]+`", "", text)
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", prose):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / path if path else page).read_text(encoding="utf-8"))
            anchors = [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
            assert anchor in ("", *anchors), (page.name, anchor)


def test_kinds_options_packs_and_limits_are_documented():
    names = (*(f"[{kind}]" for kind in RuleKind), *OPTIONS, *list_packs())
    assert [name for name in names if f"`{name}`" not in PAGES[PROJECT / "docs/rules.md"]] == []
    values = (value for name, value in vars(limits).items() if name.startswith("MAX_"))
    cells = (f"| {value >> 20} MB" if value % 2**20 == 0 else f"| {value:,}" for value in values)
    assert [cell for cell in cells if cell not in PAGES[PROJECT / "docs/limits.md"]] == []


def parse_table_keys(page_name, heading):
    """Return the names in the first column of each table under `heading`."""
    section = PAGES[PROJECT / "docs" / page_name].partition(f"# {heading}\n")[2].partition("\n#")[0]
    return {key for cell in re.findall(r"(?m)^\| (`.*?) \|", section) for key in re.findall(r"`(\w+)`", cell)}


def test_json_fields_of_check_are_documented(tinyml):
    findings = json.loads(run_checked("codemods check --format json", tinyml, 1).stdout)
    assert parse_table_keys("check.md", "JSON fields") == set(findings[0])


def test_json_fields_of_scan_are_documented(tinyml):
    inventory = json.loads(run_checked("codemods scan --name WITH_MKLDNN WITH_GPU --format json", tinyml, 1).stdout)
    assert parse_table_keys("commands.md", "JSON fields") == {
        *inventory,
        *inventory["spellings"][0],
        *inventory["held"][0],
    }


@pytest.mark.parametrize("type_name", ["Plan", "Change", "Hold", "Finding"])
def test_result_type_is_exported_with_its_documented_attributes(type_name):
    attributes = parse_table_keys("api.md", type_name)
    assert attributes
    assert attributes <= set(dir(getattr(codemods, type_name)))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_its_options_are_in_the_manual(command):
    help_text = run_checked(f"codemods {command} --help", PROJECT).stdout.decode()
    assert f"Example:\n    codemods {command}" in help_text
    assert [option for option in re.findall(r"(?m)^  (--[\w-]+)", help_text) if option not in MANUAL] == []


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        pytest.param("reb", "rebase", id="command"),
        pytest.param("apply --sp", "--split", id="option"),
        pytest.param("diff -r mk", "mkldnn-to-onednn", id="pack"),
    ],
)
def test_bash_completes(command_line, expected):
    script = f"""set +eu; eval "$(_CODEMODS_COMPLETE=bash_source codemods)"
        COMP_WORDS=(codemods {command_line}); COMP_CWORD={len(command_line.split())}; _codemods_completion codemods
        echo "${{COMPREPLY[@]}}" """
    assert run_checked(script, PROJECT).stdout.decode() == f"{expected}\n"

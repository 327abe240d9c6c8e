"""`scan`, in each format. The HTML page is tested in Chromium."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest

import codemods
from tests.support.harness import run_checked

FILES = {
    "codemods.toml": '[words]\nmkl = "one"\n',
    "src/a.py": "def mkl_run():  # mkl_run\n    vendor.mkl_init('mkl_format', libmkl)\n",
    "src/<b>.cc": 'int mkl_mode, one_mode; auto s = "</script><img src=x onerror=alert(1)>";\n',
    "docs/a.md": "mkl_run\n",
}


def test_json_counts_each_name_by_language_and_context(repo):
    inventory = json.loads(run_checked("codemods scan --format json", repo(FILES), 1).stdout)
    name = inventory["spellings"][0]
    assert (name["old"], name["new"], name["count"]) == ("mkl_run", "one_run", 3)
    assert (name["languages"], name["places"]) == ({"python": 2, "other": 1}, {"code": 1, "comments": 1, "text": 1})
    assert [hold["name"] for hold in inventory["held"]] == ["mkl_mode"]
    assert inventory["near_misses"] == {"libmkl": 1}
    assert inventory["keep"] == {"mkl_init": "used, but never defined", "mkl_format": "only in strings"}


def test_keep_list_is_valid_toml(repo):
    text = run_checked("codemods scan", repo(FILES), 1).stdout.decode()
    assert tomllib.loads(text[text.rindex("keep = [") :]) == {"keep": ["mkl_format", "mkl_init"]}


DRIVER_SCRIPT = """<script>
const getVisibleNames = () => [...document.querySelectorAll("#names tr")].filter(row => !row.hidden).map(row => row.cells[1].textContent);
const results = [getVisibleNames().length, document.querySelectorAll("img, b").length];
filter.value = "INIT"; filter.oninput(); results.push(getVisibleNames());
filter.value = ""; document.querySelector("[data-path='docs/']").click(); results.push(getVisibleNames());
results.push([...document.querySelectorAll("#diffs details")].filter(element => !element.hidden).length);
document.title = "results" + JSON.stringify(results);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_html_page_filters_rows_and_escapes_markup(repo, tmp_path):
    page = tmp_path / "inventory.html"
    page.write_bytes(run_checked("codemods scan --format html", repo(FILES), 1).stdout + DRIVER_SCRIPT.encode())
    switches = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    flags = [f"--{switch}" for switch in switches.split()]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert json.loads(re.search(r"<title>results(.*)</title>", dom)[1]) == [4, 0, ["mkl_init"], ["mkl_run"], 1]


@pytest.mark.parametrize(
    ("word", "text", "expected"),
    [
        pytest.param(
            "gflags", "FindMatchingFlags debugFlags -lgflags LIBGFLAGS", {"lgflags", "LIBGFLAGS"}, id="across subwords"
        ),
        pytest.param("dataset", "DataSets", {"DataSets"}, id="starts at a boundary"),
        pytest.param("mkl_dnn", "libmklDnn libmkl_dnn", {"libmklDnn", "libmkl_dnn"}, id="boundary of the word"),
    ],
)
def test_partial_word_matches_omit_coincidences(repo, word, text, expected):
    assert (
        set(codemods.scan(repo({"a.txt": text}), codemods.rule("words", word, "other")).partial_word_matches)
        == expected
    )

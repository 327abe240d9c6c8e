"""What a user needs to resolve a hold or a rule without a match: source lines, exact rules and similar names."""

import json
import tomllib

import pytest

from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, Occurrence, SkippedOccurrence
from codemods.changes.plan import Hold, Plan
from codemods.changes.remediations import ExcludePath, ForceIncludePath
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.report.conflicts.formatting import format_remediation
from codemods.report.holds import format_holds
from codemods.report.summary import render_summary
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.rules.parser import parse_document
from codemods.syntax.source_file import SourceFile
from tests.support.harness import run_checked
from tests.support.memory import build_test_plan


def create_unresolved_conflict(rule):
    return apply_unresolved_policy(Occurrence(0, 1, rule, rule.old, rule.new)).conflict


def test_hold_shows_the_escaped_line_and_both_policies():
    rule = Rule(RuleKind.SYMBOLS, "a.A.run", "a.A.start", alias=True)
    location = Location.from_offset(SourceFile("b.py", b"if x:\r\n    x.run()  # \x1b[2J\r\n"), 13)
    assert list(format_holds([Hold(rule.old, create_unresolved_conflict(rule), (location,))])) == [
        "Held a.A.run: cannot determine whether these occurrences refer to it.",
        "  b.py:2: x.run()  # \\x1b[2J",
        "  Mark each line that refers to something else with a `codemods: ignore` comment.",
        "  If all the unmarked lines refer to it:",
        "    [symbols]",
        '    "a.A.run" = { to = "a.A.start", alias = true, unresolved = "rename" }',
        "  If none of them refers to it:",
        "    [symbols]",
        '    "a.A.run" = { to = "a.A.start", alias = true, unresolved = "skip" }',
        "",
    ]


def test_dependent_holds_are_listed_under_their_cause():
    files = {"CMakeLists.txt": "add_library(zeta a.cc)\nadd_library(atlas a.cc)\ninstall(FILES libzeta.a)\n"}
    plan = build_test_plan(files | {"a.cc": "#ifdef zeta_EXPORTS\n#endif\n"}, Rule(RuleKind.WORDS, "zeta", "atlas"))
    lines = list(format_holds(plan.holds))
    assert [line.partition(":")[0] for line in lines if line.startswith("Held")] == ["Held zeta"]
    assert lines[-2:] == ["  Also held, until zeta is renamed: libzeta, zeta_EXPORTS.", ""]


@pytest.mark.parametrize(
    ("cause_by_name", "expected"),
    [
        pytest.param({"a": "b", "b": "c", "c": "kept"}, ["Held c", "  Also held, until c is renamed"], id="chain"),
        pytest.param({"a": "b", "b": "a"}, ["Held a", "Held b"], id="cycle"),
    ],
)
def test_hold_is_shown_unless_its_cause_is(cause_by_name, expected):
    holds = [
        Hold(name, create_conflict(CheckConflict.ORIGINAL_NAME_UNCHANGED, original_name=cause), ())
        for name, cause in cause_by_name.items()
    ]
    assert [line.partition(":")[0] for line in format_holds(holds) if ":" in line] == expected


def test_suggested_rule_of_a_ban_is_still_a_ban():
    conflict = create_unresolved_conflict(Rule(RuleKind.SYMBOLS, "a.A.run", None, why="slow"))
    document = tomllib.loads(format_remediation(conflict.remediations[1]))
    assert document == {"symbols": {"a.A.run": {"why": "slow", "unresolved": "skip"}}}


def test_suggested_rule_retains_its_contexts_and_languages():
    document = tomllib.loads('[symbols]\n"a.A.run" = { to = "a.A.start", in = ["code"], languages = ["python"] }')
    [rule] = parse_document(document, "codemods.toml")
    suggested_document = tomllib.loads(format_remediation(create_unresolved_conflict(rule).remediations[1]))
    assert parse_document(suggested_document, "codemods.toml") == [rule._replace(unresolved="skip")]


@pytest.mark.parametrize("path", ["a.py", "pages/[id].py", "pages/*.py", "pages/?.py", "pages/a ", "pages/a\\b.py"])
def test_suggested_path_pattern_matches_the_literal_path(path):
    settings = f"{format_remediation(ExcludePath(path))}\n{format_remediation(ForceIncludePath(path))}"
    [rule] = parse_document(tomllib.loads(f'{settings}\n[names]\nold = "new"'), "codemods.toml")
    assert rule.is_excluded(path)
    assert rule.is_force_included(path)
    assert not rule.is_excluded("pages/i.py")


def test_long_line_is_truncated():
    assert Location.from_offset(SourceFile("a.js", b"x" * 5000), 4000).text == "x" * 200 + "..."


def test_scan_lists_the_locations_that_diff_omits(repo):
    root = repo({"a.py": "".join(f"old = {index}\n" for index in range(25))})
    assert b"  and 5 more: `codemods scan`" in run_checked("codemods diff --name old class", root, 1).stderr
    assert b"  a.py:25: old = 24\n" in run_checked("codemods scan --name old class", root, 1).stdout
    [hold] = json.loads(run_checked("codemods scan --format json --name old class", root, 1).stdout)["held"]
    assert hold["places"][24] == "a.py:25"
    assert hold["locations"][24] == {"path": "a.py", "line": 25, "text": "old = 24"}


def test_summary_has_one_line_for_the_mentions_of_a_name():
    mentions = [SkippedOccurrence(SkipReason.MENTION, "a.run", "b.md", Location("b.md", line)) for line in range(1, 8)]
    assert render_summary(Plan(skipped_occurrences=mentions), is_applied=False).split("\n") == [
        "Review these mentions in text, which are not changed. `codemods scan` shows each line.",
        "  a.run: b.md:1, b.md:2, b.md:3, b.md:4, b.md:5 and 2 more",
        "Nothing to change; 0 held, 7 skipped.",
    ]


FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": "def compute_total(discount): ...\nclass Cart:\n    def add_item(self): ...\n",
    "cloner.h": "namespace app::ir { class Cloner {}; }\n",
}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        pytest.param("shop.cart.compute_totl", "shop.cart.f", ["shop.cart.compute_total"], id="misspelt function"),
        pytest.param("shop.carts.compute_total", "shop.carts.f", ["shop.cart.compute_total"], id="wrong module"),
        pytest.param("shop.cart.add_item", "shop.cart.f", ["shop.cart.Cart.add_item"], id="missing class"),
        pytest.param("app::ir::Clonerr", "app::ir::Copier", ["app::ir::Cloner"], id="C++"),
        pytest.param("app::compute_totl", "app::f", [], id="similar Python name for a C++ rule"),
        pytest.param("app.ir.Clonerr", "app.ir.Copier", [], id="similar C++ name for a Python rule"),
        pytest.param("app.ir.Cloner", "app.ir.Copier", ["app::ir::Cloner"], id="wrong separator"),
        pytest.param("shop.cart.compute_totals", "shop.cart.compute_total", [], id="migrated"),
        pytest.param("shop.compute_total", "shop.cart.compute_total", [], id="moved"),
    ],
)
def test_symbol_rule_without_a_match_suggests_qualified_names(old, new, expected):
    rule = Rule(RuleKind.SYMBOLS, old, new)
    assert build_test_plan(FILES, rule).unmatched_rules == {rule: expected}

"""Each remediation that a check suggests resolves its conflict."""

import tomllib
from typing import NamedTuple

import pytest

from codemods import preview, rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.remediations import AddRule, ExcludePath, ForceIncludePath, KeepText, SetOption
from codemods.report.conflicts.formatting import format_reason, format_remediation
from codemods.rules.parser import parse_document
from tests.support.harness import run_checked
from tests.support.memory import build_test_plan, get_held_names, migrate

NAME_RULE = rule("names", "old", "fresh")
WORD_RULE = rule("words", "mkldnn", "onednn")
SHARED_TARGET_RULES = [NAME_RULE, rule("names", "other", "fresh")]
PASTE = "enum { kGPU };\n#define USE(x, type) type a = k##x; auto b = #x;\nUSE(GPU, int)\n"


class Case(NamedTuple):
    files: dict
    rules: list
    setup: str = ""


CASES = {
    CheckConflict.UNDEFINED_COMMAND: Case({"CMakeLists.txt": "message(a)"}, [rule("names", "message", "notice")]),
    CheckConflict.NEW_NAME_IN_SAME_FILE: Case({"a.py": "use_mkldnn = use_onednn = 1"}, [WORD_RULE]),
    CheckConflict.NEW_NAME_IN_SAME_NAMESPACE: Case({"a.h": "#define old 1", "b.h": "#define fresh 1"}, [NAME_RULE]),
    CheckConflict.SHARED_TARGET_IN_SAME_FILE: Case({"a.py": "old = other = 1"}, SHARED_TARGET_RULES),
    CheckConflict.SHARED_TARGET_IN_SAME_NAMESPACE: Case(
        {"a.h": "int old();", "b.h": "int other();"}, SHARED_TARGET_RULES
    ),
    CheckConflict.DUPLICATE_DEFINITION: Case(
        {"a.py": "def old(): pass\ndef fresh(): pass\n"}, [rule("names", "old", "fresh", merge=True)]
    ),
    CheckConflict.RESERVED_WORD: Case({"a.cc": "int old;"}, [rule("names", "old", "new")]),
    CheckConflict.OPPOSITE_FLAG_POLARITY: Case(
        {"CMakeLists.txt": 'option(NO_LOG "" OFF)\nif(NO_LOG)\nendif()\n'}, [rule("names", "NO_LOG", "USE_LOG")]
    ),
    CheckConflict.PARTIAL_RENAME: Case(
        {".gitattributes": "b.h linguist-generated\n", "a.h": "int old();", "b.h": "int x = old();"}, [NAME_RULE]
    ),
    CheckConflict.EXTERNAL_HEADER: Case({"a.cc": "#include <mkldnn.hpp>\n"}, [WORD_RULE]),
    CheckConflict.EXTERNAL_NAME: Case({"a.py": "import engine\nengine.has_mkldnn()\n"}, [WORD_RULE]),
    CheckConflict.EXTERNAL_REFERENCE: Case({"a.py": "import engine\nmkldnn = engine.mkldnn\n"}, [WORD_RULE]),
    CheckConflict.FILE_EXTENSION: Case({"ci.yaml": ""}, [rule("words", "yaml", "config")]),
    CheckConflict.EXCLUDED_INCLUDER: Case(
        {"mkldnn_x.h": "", "vendor/a.cc": '#include "mkldnn_x.h"\n'},
        [rule("words", "mkldnn", "onednn", exclude=["vendor/"])],
    ),
    CheckConflict.PASTE_DEPENDS_ON_HELD_NAME: Case(
        {"a.cc": "DEFINE_bool(use_mkldnn, 0);\nbool use_onednn;\n", "b.cc": "bool b = FLAGS_use_mkldnn;\n"}, [WORD_RULE]
    ),
    CheckConflict.PASTE_RESULT_NOT_RENAMED: Case({"a.cc": PASTE}, [rule("names", "GPU", "CUDA")]),
    CheckConflict.PASTE_ARGUMENT_NOT_RENAMED: Case({"a.cc": PASTE}, [rule("names", "kGPU", "kCUDA")]),
    CheckConflict.PASTE_NOT_REWRITABLE: Case({"a.cc": PASTE}, [rule("names", "kGPU", "Device")]),
    CheckConflict.INCONSISTENT_INTERPOLATION: Case(
        {"a.cmake": "set(old_FLAGS 1)\nforeach(name old)\nf(${${name}_FLAGS})\nendforeach()\n"}, [NAME_RULE]
    ),
    CheckConflict.ORIGINAL_NAME_UNCHANGED: Case(
        {"a.cmake": "add_library(mkldnn)\nadd_library(onednn)\nf(libmkldnn.a)\n"}, [WORD_RULE]
    ),
    CheckConflict.DERIVED_NAME_HELD: Case(
        {"a.cmake": "project(mkldnn)\nset(mkldnn_VERSION 1)\nset(onednn_VERSION 2)\n"}, [WORD_RULE]
    ),
    CheckConflict.SYMBOL_NOT_EXPORTED: Case({"a.c": "int old();", "a.map": "{ global: ol*; };"}, [NAME_RULE]),
    CheckConflict.COMMAND_COLLISION: Case({"a.cmake": "function(old)\n", "b.cmake": "macro(FRESH)\n"}, [NAME_RULE]),
    CheckConflict.MOVE_COLLISION: Case({"mkldnn.txt": "a", "onednn.txt": "b"}, [WORD_RULE]),
    CheckConflict.NESTED_REPOSITORY: Case({"mkldnn/a.txt": ""}, [WORD_RULE], "git init -q mkldnn/library"),
    CheckConflict.MOVE_TARGET_IGNORED: Case({".gitignore": "onednn*\n", "mkldnn.txt": ""}, [WORD_RULE]),
}
KINDS_WITHOUT_REMEDIATIONS = {
    CheckConflict.INTERPOLATED_FLAG,
    CheckConflict.AMBIGUOUS_LANGUAGE,
    CheckConflict.UNSEARCHED_FILE,
    CheckConflict.IGNORED_FILE_EXPOSED,
    CheckConflict.SYNTAX_ERROR,
}


def apply_remediation(rules, remediation):
    match remediation:
        case AddRule(kind, old, new):
            return [*(existing for existing in rules if existing.old != old), rule(kind, old, new)]
        case SetOption(kind, old, new, option, value):
            return [*(existing for existing in rules if existing.old != old), rule(kind, old, new, **{option: value})]
        case KeepText(text):
            return [existing._replace(keep=(text,)) for existing in rules]
        case ExcludePath(path):
            return [existing._replace(excludes=((f"/{path}",),)) for existing in rules]
        case ForceIncludePath(path):
            return [existing._replace(force_includes=((f"/{path}",),)) for existing in rules]


def test_every_kind_has_a_case():
    assert CASES.keys() == set(CheckConflict) - KINDS_WITHOUT_REMEDIATIONS


@pytest.mark.parametrize("kind", CASES, ids=lambda kind: kind.name.lower())
def test_each_remediation_resolves_the_hold(repo, kind):
    files, rules, setup = CASES[kind]
    root = repo(files)
    run_checked(setup, root)
    hold = next(hold for hold in preview(root, rules).holds if hold.conflict.kind is kind)
    assert format_reason(hold.conflict)
    assert hold.conflict.remediations
    for remediation in hold.conflict.remediations:
        plan = preview(root, apply_remediation(rules, remediation))
        assert hold.name not in {remaining.name for remaining in plan.holds}, remediation


def test_formatted_remediations_resolve_the_holds():
    files = {"a.py": "use_mkldnn = use_onednn = 1", "a.cc": "#include <mkldnn.hpp>\n"}
    holds = build_test_plan(files, WORD_RULE).holds
    assert [len(hold.conflict.remediations) for hold in holds] == [3, 2]
    for hold in holds:
        for remediation in hold.conflict.remediations:
            document = {"words": {"mkldnn": "onednn"}} | tomllib.loads(format_remediation(remediation))
            assert hold.name not in get_held_names(files, *parse_document(document, "codemods.toml"))


def test_remediation_of_pasted_name_renames_the_argument():
    files, rules, _ = CASES[CheckConflict.PASTE_ARGUMENT_NOT_RENAMED]
    remediation = build_test_plan(files, *rules).holds[0].conflict.remediations[0]
    assert migrate(files, *apply_remediation(rules, remediation)) == {"a.cc": PASTE.replace("GPU", "CUDA")}


def test_remediation_of_command_collision_retains_the_options_of_the_rule():
    files = CASES[CheckConflict.COMMAND_COLLISION].files
    (hold,) = build_test_plan(files, rule("names", "old", "fresh", exclude=["vendor/"])).holds
    expected = {"names": {"old": {"to": "fresh", "exclude": ["vendor/"], "merge": True}}}
    assert tomllib.loads(format_remediation(hold.conflict.remediations[0])) == expected

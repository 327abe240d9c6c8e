"""Retiring a flag. «old|new» marks each change."""

import re

import pytest

from codemods import CodemodsError, rule
from codemods.base.parallel import MIN_PARALLEL_ITEMS
from codemods.changes.conflict_kinds.flags import RetirementConflict
from codemods.changes.conflicts import ConflictExtent
from codemods.report.summary import render_summary
from tests.support.memory import apply_plan, build_test_plan, migrate

RULES = rule("flags", "YES_F", True), rule("flags", "NO_F", False)
CMAKE = "CMakeLists.txt"
FORCING_COMMAND = 'set(NO_F ON CACHE BOOL "" FORCE)\n'

REWRITES = {
    "elif-becomes-else": ("a.cc", "#if A\na\n#«elif YES_F→else»\nb\n«#else\nc\n→»#endif\n"),
    "elifdef-becomes-ifdef": ("a.cc", "«#if NO_F\na\n#elifdef→#ifdef» A\nb\n#endif\n"),
    "continued-condition": (
        "a.cc",
        "#if defined(A) || «defined(NO_F) || \\\n    defined(B)→\\\n    defined(B)»\n#endif\n",
    ),
    "trailing-comment": ("a.cc", "#if A« && !defined(NO_F)→»\na\n#endif  // A« && !defined(NO_F)→»\n"),
    "comparison": ("a.cc", "«#if YES_F == 1\n→»a\n«#endif\n→»"),
    "arithmetic": ("a.cc", "#if «defined(NO_F)→0» + defined(A) > 1\n#endif\n"),
    "nested-directives": ("a.h", "«#ifdef YES_F\n→»#«  →»include <a>\n«#endif\n→»"),
    "code-keeps-indentation": ("a.cc", "void f() {\n«#ifdef YES_F\n→»  g();\n«#endif\n→»}\n"),
    "default-value": ("a.h", "«#ifndef NO_F\n#define NO_F 0\n#endif\n#if NO_F\na\n#endif\n→»b\n"),
    "value-in-dead-code": ("a.cc", "«#ifdef NO_F\nint a = NO_F;\n#endif\n→»b\n"),
    "blank-lines": ("a.cc", "a\n\n«#ifdef NO_F\nb\n#endif\n\n#ifdef NO_F\nb\n#endif\n\n→»c\n"),
    "crlf-and-bom": ("a.cc", "\ufeff«#ifdef YES_F\r\n→»a\r\n«#endif\r\n→»b\r\n"),
    "template": ("a.h.in", '«#cmakedefine YES_F\n#cmakedefine01 NO_F\n→»#define A "«@NO_F@→OFF»"\n'),
    "shader": ("a.glsl", "«#ifdef NO_F\na\n#endif\n→»b\n"),
    "suppressed": ("a.cc", "#ifdef NO_F  // codemods: ignore\na\n#endif\n"),
    "longer-name-and-mentions": ("a.cc", '#ifdef NO_F2\nf("NO_F");  // NO_F\n#endif\n'),
    "nested-dedent": (
        CMAKE,
        '«if(YES_F)\n  if(NOT NO_F)\n    →»set(A "x\n    y")\n«    →»f(a\n«    →»  b)\n«  endif()\nendif()\n→»',
    ),
    "repeated-condition": (CMAKE, "«IF(NO_F)\n  a()\nELSE→»IF(A)\n  b()\nELSE(«NO_F→A»)\n  c()\nENDIF(«NO_F→A»)\n"),
    "parentheses": (CMAKE, "if(NOT«(A OR NO_F)→ A»)\nendif()\nif(«(A OR B) AND YES_F→A OR B»)\nendif()\n"),
    "default-under-defined": (CMAKE, "«if(NOT DEFINED NO_F)\n  set(NO_F ON)\nendif()\n→»a()\n"),
    "emptied-block": (CMAKE, "«if(A)\n  add_definitions(-DNO_F)\nendif()\n→»a()\n"),
    "definitions": (CMAKE, "target_compile_definitions(t PRIVATE A« YES_F=1→»)\n«add_definitions(-DNO_F -DYES_F)\n→»"),
    "compiler-flags": (CMAKE, 'set(C_FLAGS "${C_FLAGS} -O2« -DYES_F→»")\n«set(C_FLAGS "${C_FLAGS} -DYES_F")\n→»'),
    "reference": (CMAKE, 'option(A "a" «${YES_F}→ON»)\nmessage("NO_F: «${NO_F}→OFF»")\n'),
    "positional-argument": (CMAKE, 'set_target_properties(t PROPERTIES A «$<$<BOOL:${NO_F}>:a>→""» B "«-DNO_F→»")\n'),
    "test-environment": (CMAKE, 'set_tests_properties(t PROPERTIES ENVIRONMENT "NO_F=«${NO_F}→OFF»")\n'),
    "captured-groups": (CMAKE, 'if(«YES_F→1» OR A MATCHES "(a)")\n  f(${CMAKE_MATCH_1})\nendif()\n'),
    "command-substitution": ("a.sh", "cmake« -DNO_F=`cat a`→» ..\n"),
    "advanced": (CMAKE, "«mark_as_advanced(NO_F)\n→»mark_as_advanced(A« NO_F→»)\n"),
    "dependency": (CMAKE, 'cmake_dependent_option(A "a" ON "«YES_F;→»B" OFF)\n'),
    "generator-condition": (CMAKE, "f(t« $<$<BOOL:${NO_F}>:a>→» «$<$<BOOL:${YES_F}>:b,c>→b,c»)\n"),
    "generator-chain": (CMAKE, "f($<«$<AND:$<NOT:$<BOOL:${NO_F}>>,$<CONFIG:Debug>>→$<CONFIG:Debug>»:a>)\n"),
    "generator-if": (CMAKE, "f(«$<IF:$<BOOL:${NO_F}>,a,b>→b» A=«$<BOOL:${YES_F}>→1»)\n"),
    "generator-definition": (CMAKE, "«target_compile_definitions(t PUBLIC $<$<BOOL:${YES_F}>:YES_F>)\n→»a()\n"),
    "shell": ("a.sh", 'cmake« -D NO_F:BOOL=OFF→» ..« "-DYES_F=ON" -DNO_F="${X:-OFF}"→»\nA="«-DNO_F=0→»"\n'),
    "shell-continuations": (
        "a.sh",
        "cmake \\\n«  -DNO_F=OFF \\\n→»  -DA=1« \\\n  -DNO_F=OFF \\\n  -DYES_F=ON→»\nmake\n",
    ),
    "yaml": ("ci.yml", 'args:\n«  - -DNO_F=OFF\n→»  - -DA=1\nflags: «-DNO_F=${{ matrix.a }}→""»\n'),
    "presets": ("CMakePresets.json", '{"cacheVariables": {\n  "A": "1"«,\n  "NO_F": "OFF",\n  "YES_F": true→»\n}}\n'),
    "python": ("setup.py", 'a = [«"-DNO_F=OFF", →»"-DA=1"]\nif b:\n    «a.append(f"-DYES_F={c}")→pass»\n'),
    "meson": ("meson.build", "args += «'-DNO_F'→[]»\n"),
    "detected-default": (
        "a.h",
        "«#if !defined(NO_F)\n#include <a>\n#if A\n#define NO_F 0\n#else\n#define NO_F B\n#endif\n#endif\n→»a\n",
    ),
    "conditional-default": ("a.h", "«#if !defined(NO_F) && A\n#define NO_F 1\n#endif\n#cmakedefine01 NO_F\n→»a\n"),
    "synopsis": ("README.md", "    cmake [-G a]« [-DNO_F=on|OFF]→» ..« -DYES_F=ON/OFF→»\n"),
    "bazel": ("BUILD.bazel", 'cc_library(\n  defines = [«"NO_F=0", →»"A"],\n  tags = ["NO_F"],\n)\n'),
    "check-result": (CMAKE, '«check_library_exists(a b "" YES_F)\ncheck_cxx_source_compiles("\nint a;" NO_F)\n→»a()\n'),
    "guarded-template": ("a.h.in", "«#if !defined(NO_F)\n#cmakedefine01 NO_F\n#endif  // !defined(NO_F)\n→»a\n"),
    "template-condition": ("a.cmake.in", "«if(@YES_F@)\n  →»a()\n«endif()\n→»if(A« OR @NO_F@→»)\nendif()\n"),
    "definition-list": (CMAKE, "set(ITEMS\n«  $<$<BOOL:${YES_F}>:YES_F>\n→»  A)\n"),
    "documentation": ("README.md", "Pass `-DNO_F=ON` for it.\n\n    cmake ..« -DNO_F=OFF→»\n"),
}

HOLDS = {
    "number": ({"a.cc": "#if YES_F > 2\n#endif\n"}, RetirementConflict.USED_AS_VALUE),
    "code": ({"a.cc": "int a = YES_F;\n"}, RetirementConflict.USED_AS_VALUE),
    "string": ({CMAKE: 'if(NO_F STREQUAL "AUTO")\nendif()\n'}, RetirementConflict.USED_AS_VALUE),
    "conditional-override": ({CMAKE: "if(APPLE)\n  set(YES_F OFF)\nendif()\n"}, RetirementConflict.SET_TO_OTHER_VALUE),
    "overridden-option": (
        {CMAKE: 'option(YES_F "" ON)\n', "a/CMakeLists.txt": "set(YES_F OFF)\n"},
        RetirementConflict.SET_TO_OTHER_VALUE,
    ),
    "always-forced-option": ({CMAKE: f'option(NO_F "" OFF)\n{FORCING_COMMAND}'}, RetirementConflict.SET_TO_OTHER_VALUE),
    "expanded-check-result": (
        {CMAKE: "check_include_file(a.h YES_F)\n", "a.h.in": "#define A @YES_F@\n"},
        RetirementConflict.EXPANDED_CHECK_RESULT,
    ),
    "checked-symbol": ({CMAKE: "check_symbol_exists(NO_F a.h A)\n"}, RetirementConflict.NAME_PASSED_TO_COMMAND),
    "defined-as-zero": (
        {"a.h": "#define NO_F 0\n", "a.cc": "#ifdef NO_F\n#endif\n"},
        RetirementConflict.DEFINED_WHEN_FALSE,
    ),
    "indirect-read": ({CMAKE: "foreach(a NO_F B)\nendforeach()\n"}, RetirementConflict.NAME_PASSED_TO_COMMAND),
    "external-project": (
        {CMAKE: "ExternalProject_Add(a URL a.zip CMAKE_ARGS -DNO_F=${NO_F})\n"},
        RetirementConflict.PASSED_TO_EXTERNAL_PROJECT,
    ),
    "concatenation": ({"a.py": 'a = ["-DNO_F=" + b]\n'}, RetirementConflict.INSEPARABLE_ARGUMENT),
    "generated-code": ({"a.py": 'a = """\n#ifdef YES_F\n#endif\n"""\n'}, RetirementConflict.TESTED_IN_STRING),
    "multiline-comment": ({"a.cc": "#if NO_F /*\n*/ || A\n#endif\n"}, RetirementConflict.USED_AS_VALUE),
    "unterminated": ({"a.cc": "#ifdef NO_F\n"}, RetirementConflict.UNTERMINATED_BLOCK),
}


@pytest.mark.parametrize(("path", "marked_text"), REWRITES.values(), ids=REWRITES)
def test_rewrite_is_exact_and_idempotent(path, marked_text):
    before, after = (re.sub(r"«([^→]*)→([^»]*)»", group, marked_text) for group in (r"\1", r"\2"))
    assert migrate({path: before}, *RULES) == {path: after}
    assert not build_test_plan({path: after}, *RULES).all_occurrences


@pytest.mark.parametrize(("files", "expected_kind"), HOLDS.values(), ids=HOLDS)
def test_undecidable_usage_holds_the_flag(files, expected_kind):
    plan = build_test_plan(files, *RULES)
    assert [hold.conflict.kind for hold in plan.holds] == [expected_kind]
    assert not plan.changes


@pytest.mark.parametrize(
    "blocking_file",
    [
        {"b.cc": "int a = NO_F;\n"},
        {"b.pb.cc": "// Generated by the protocol buffer compiler.  DO NOT EDIT!\n#if NO_F\n#endif\n"},
    ],
    ids=["usage", "check"],
)
def test_other_rules_apply_around_a_held_flag(blocking_file):
    files = {"a.cc": "#if NO_F && YES_F\nint old_name;\n#endif\n"} | blocking_file
    plan = build_test_plan(files, *RULES, rule("names", "old_name", "new_name"))
    assert {hold.name for hold in plan.holds} == {"NO_F"}
    assert apply_plan(files, plan)["a.cc"] == "#if NO_F\nint new_name;\n#endif\n"


def test_other_rules_apply_in_surviving_code():
    files = {
        "a.cc": "namespace n { void f(); }\nvoid g() {\n#if NO_F\n  n::f(); h(1);\n#else\n  n::f(); h(2);\n#endif\n}\n",
        CMAKE: "if(OLD AND YES_F)\n  if(YES_F)\n    a(OLD)\n  endif()\nendif(OLD AND YES_F)\n",
    }
    other_rules = (
        rule("symbols", "n::f", "n::e"),
        rule("names", "OLD", "NEW"),
        rule("patterns", "h($A)", "k($A, 0)", languages=["cpp"]),
    )
    assert migrate(files, *RULES, *other_rules) == {
        "a.cc": "namespace n { void e(); }\nvoid g() {\n  n::e(); k(2, 0);\n}\n",
        CMAKE: "if(NEW)\n  a(NEW)\nendif(NEW)\n",
    }


def test_summary_lists_leftovers():
    files = {
        CMAKE: "if(NO_F)\n  add_definitions(-DHAS_A -DHAS_B)\n  add_subdirectory(mlu)\n  f(x.cc y.cc)\nendif()\nf(y.cc)\n",
        "mlu/CMakeLists.txt": "",
        "x.cc": "",
        "y.cc": "#define HAS_B\n#if HAS_A || HAS_B\n#endif\n",
        "ci.sh": "cmake -DNO_F=OFF\ncmake -DNO_F=ON\n",
    }
    plan = build_test_plan(files, *RULES)
    assert [str(location) for location in plan.leftovers.other_value_locations] == ["ci.sh:2"]
    assert plan.leftovers.unreferenced_paths == ["mlu/CMakeLists.txt", "x.cc"]
    assert "  [flags]\n  HAS_A = false\nReview" in render_summary(plan, is_applied=False)


@pytest.mark.parametrize("other_files", [{}, {"a.cc": "int a = YES_F;\n"}], ids=["alone", "other-flag-held"])
def test_conditionally_forced_flag_holds_only_that_command(other_files):
    forcing_block = f"if(IOS)\n  {FORCING_COMMAND}endif()\n"
    files = {CMAKE: f'option(NO_F "" OFF)\n{forcing_block}if(NO_F)\n  a()\nendif()\n'} | other_files
    for _ in range(2):
        plan = build_test_plan(files, *RULES)
        (conflict,) = (hold.conflict for hold in plan.holds if hold.name == "NO_F")
        assert (conflict.kind, conflict.extent) == (RetirementConflict.FORCED_ON, ConflictExtent.OCCURRENCE)
        files = apply_plan(files, plan)
        assert files[CMAKE] == forcing_block


@pytest.mark.parametrize(
    ("definition", "expected_names"),
    [("#define NO_F 0", {"NO_F"}), ("#cmakedefine01 NO_F", {"NO_F"}), ("#cmakedefine NO_F", set())],
)
def test_pasted_false_flag_is_held_only_if_it_has_a_value(definition, expected_names):
    files = {"a.h.in": f"{definition}\n", "a.cc": "#define LACKS(x) NO_##x\n#if LACKS(F)\n#endif\n"}
    assert {hold.name for hold in build_test_plan(files, *RULES).holds} == expected_names


@pytest.mark.parametrize(
    ("name", "value", "setting", "is_held"),
    [
        ("BUILD_SHARED_LIBS", True, 'option(BUILD_SHARED_LIBS "" ON)', True),
        ("BUILD_SHARED_LIBS", True, "set(BUILD_SHARED_LIBS ON)  # codemods: ignore", False),
        ("BUILD_SHARED_LIBS", False, 'option(BUILD_SHARED_LIBS "" ON)', False),
        ("BUILD_TESTING", False, 'option(BUILD_TESTING "" OFF)', True),
        ("CMAKE_CXX_EXTENSIONS", False, "set(CMAKE_CXX_EXTENSIONS OFF)", True),
        ("CMAKE_CROSSCOMPILING", False, "", False),
        ("NDEBUG", True, "add_definitions(-DNDEBUG)", True),
    ],
)
def test_standard_flag_is_held_if_it_needs_its_setting(name, value, setting, is_held):
    plan = build_test_plan({CMAKE: f"{setting}\nif({name})\n  a()\nendif()\n"}, rule("flags", name, value))
    assert any(hold.conflict.kind is RetirementConflict.STANDARD_FLAG for hold in plan.holds) is is_held
    assert bool(plan.changes) is not is_held


def test_definition_under_another_condition_is_listed():
    text = "add_compile_definitions(\n$<$<CONFIG:Debug>:NO_F>\n$<$<BOOL:${NO_F}>:NO_F>\n)\n"
    plan = build_test_plan({CMAKE: text}, *RULES)
    assert [location.line for location in plan.leftovers.other_value_locations] == [2]


def test_large_repository_is_retired_and_checked_from_its_candidates():
    files = {f"other_{index}.cc": "int a;\n" for index in range(MIN_PARALLEL_ITEMS)} | {
        "a.cc": "#if NO_F\na\n#endif\n#if YES_F\n#endif\n",
        "paste.h": "#define HAS(x) YES_##x\n",
        "paste.cc": "#if HAS(F)\n#endif\n",
    }
    plan = build_test_plan(files, *RULES)
    assert {hold.name for hold in plan.holds} == {"YES_F"}
    assert apply_plan(files, plan) == files | {"a.cc": "#if YES_F\n#endif\n"}


def test_forced_flag_in_dead_code_is_not_held():
    assert migrate({CMAKE: f"if(NOT YES_F)\n  {FORCING_COMMAND}endif()\na()\n"}, *RULES) == {CMAKE: "a()\n"}


def test_bazel_definition_of_the_other_value_is_listed():
    plan = build_test_plan({"BUILD": 'cc_library(defines = [\n"YES_F=0",\n"YES_F",\n"NO_F",\n"NO_F=0",\n])\n'}, *RULES)
    assert [location.line for location in plan.leftovers.other_value_locations] == [2, 4]


def test_retired_flag_has_no_alias():
    with pytest.raises(CodemodsError, match="Remove `alias`"):
        rule("flags", "NO_F", False, alias=True)

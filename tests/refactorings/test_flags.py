"""Flags before and after, and random conditions evaluated by the preprocessor and by CMake."""

import itertools
import random
import re

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.flags import FlagConflict
from codemods.report.conflicts.formatting import format_reason
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from tests.support.harness import run_checked, write_tree
from tests.support.memory import build_test_plan, get_held_names, migrate

FLAG = rule("flags", "NO_LOG", "!USE_LOG")
OPTION = {"a.cmake": 'option(NO_LOG "" OFF)\n'}
DEFINED = {"CMakeLists.txt": "if(X)\n  add_definitions(-DNO_LOG)\nendif()\n"}

PREPROCESSOR_CASES = {
    "truth-test": ("#if NO_LOG", "#if !USE_LOG"),
    "double-negation": ("#if !(NO_LOG) || !!defined NO_LOG", "#if USE_LOG || !defined USE_LOG"),
    "line-continuation": ("#if (!defined(NO_LOG)) && \\\n    V > 2", "#if defined(USE_LOG) && \\\n    V > 2"),
    "de-morgan": ("#if !(defined(NO_LOG) || A)", "#if defined(USE_LOG) && !A"),
    "defined-in-arithmetic": ("#if defined(NO_LOG) + defined(A) == 1", "#if !defined(USE_LOG) + defined(A) == 1"),
    "elifndef": ("#elifndef NO_LOG", "#elifdef USE_LOG"),
    "negated-comment": ("#else  // !NO_LOG", "#else  // USE_LOG"),
    "keyword-comment": ("#endif /* ifndef NO_LOG */", "#endif /* ifdef USE_LOG */"),
    "condition-comment": ("#endif  // !defined(NO_LOG) && A", "#endif  // defined(USE_LOG) && A"),
    "define-and-undef-are-swapped": ("#define NO_LOG 1\n#undef NO_LOG", "#undef USE_LOG\n#define USE_LOG 1"),
}
CMAKE_CASES = {
    "repeated-condition": ("while(NOT (NO_LOG))\nendwhile(NOT (NO_LOG))", "while(USE_LOG)\nendwhile(USE_LOG)"),
    "mixed-operators": (
        "if(A OR NO_LOG AND NOT ${NO_LOG})\nelse()\nendif()",
        "if(A OR NOT USE_LOG AND ${USE_LOG})\nelse()\nendif()",
    ),
    "cache-literal": ('set(NO_LOG "On" CACHE BOOL "" FORCE)', 'set(USE_LOG "Off" CACHE BOOL "" FORCE)'),
    "parent-scope": ("set(NO_LOG ${NO_LOG} PARENT_SCOPE)", "set(USE_LOG ${USE_LOG} PARENT_SCOPE)"),
    "dependent-option": (
        'cmake_dependent_option(NO_LOG "" OFF "A" ON)',
        'cmake_dependent_option(USE_LOG "" ON "A" OFF)',
    ),
    "dependency-list": (
        'cmake_dependent_option(B "" ON "A;NOT NO_LOG" OFF)',
        'cmake_dependent_option(B "" ON "A;USE_LOG" OFF)',
    ),
    "generator-expression": (
        "f($<$<NOT:$<BOOL:${NO_LOG}>>:a> $<$<BOOL:${NO_LOG}>:b>)",
        "f($<$<BOOL:${USE_LOG}>:a> $<$<NOT:$<BOOL:${USE_LOG}>>:b>)",
    ),
    "own-generated-definition": (
        "add_compile_definitions($<$<BOOL:${NO_LOG}>:NO_LOG>)",
        "add_compile_definitions($<$<BOOL:${USE_LOG}>:USE_LOG>)",
    ),
    "generated-definition": (
        "add_compile_definitions($<$<CONFIG:Release>:NO_LOG>)",
        "add_compile_definitions($<$<NOT:$<CONFIG:Release>>:USE_LOG>)",
    ),
    "option-with-if": ('lib_option(B "" ON IF NOT NO_LOG)', 'lib_option(B "" ON IF USE_LOG)'),
    "forwarded-option": (
        "f(ARGS -DNO_LOG:BOOL=${NO_LOG} -DNO_LOG=ON)",
        "f(ARGS -DUSE_LOG:BOOL=${USE_LOG} -DUSE_LOG=OFF)",
    ),
    "definition-follows-option": (
        "if(NO_LOG)\n  add_definitions(-DNO_LOG)\nendif()\n",
        "if(USE_LOG)\n  add_definitions(-DUSE_LOG)\nendif()\n",
    ),
    "emptied-else": (
        "if(A)\n  f()\nelse()\n  add_definitions(-DNO_LOG)\nendif()\n",
        "if(A)\n  add_definitions(-DUSE_LOG)\n  f()\nendif()\n",
    ),
    "emptied-first-branch": (
        "IF(A)\r\n\tlist(APPEND DEFS NO_LOG)  # why\r\nELSE(A)\r\n\tf()\r\nENDIF(A)\r\n",
        "IF(NOT A)\r\n\tf()\r\n\tlist(APPEND DEFS USE_LOG)  # why\r\nENDIF(NOT A)\r\n",
    ),
    "appended-compiler-flags": (
        'if(A)\n  set(CMAKE_C_FLAGS "${CMAKE_C_FLAGS} -DNO_LOG -Os")\nendif()\n',
        'if(A)\n  set(CMAKE_C_FLAGS "${CMAKE_C_FLAGS} -Os")\nelse()\n  set(CMAKE_C_FLAGS "${CMAKE_C_FLAGS} -DUSE_LOG")\nendif()\n',
    ),
    "several-defining-branches": (
        "if(A)\n  add_definitions(-DNO_LOG)\nelseif(B OR C)\n  add_definitions(-DNO_LOG)\nendif()\n",
        "if(NOT A AND NOT (B OR C))\n  add_definitions(-DUSE_LOG)\nendif()\n",
    ),
}
CALLER_CASES = {
    "python": ("a.py", '["-D", "NO_LOG=Yes"], {"NO_LOG": True}', '["-D", "USE_LOG=No"], {"USE_LOG": False}'),
    "yaml": ("a.yml", 'run: cmake -DNO_LOG="ON"', 'run: cmake -DUSE_LOG="OFF"'),
    "preset": ("a.json", '"NO_LOG": {"type": "BOOL", "value": "ON"}', '"USE_LOG": {"type": "BOOL", "value": "OFF"}'),
    "documented-alternatives": ("a.md", "-DNO_LOG=ON/OFF", "-DUSE_LOG=ON/OFF"),
}
CONFLICT_CASES = {
    "defined-test": (OPTION | {"b.cmake": "if(DEFINED NO_LOG)\nendif()"}, OpaqueReason.DEFINED_TEST),
    "comparison": (OPTION | {"b.cmake": 'if(NO_LOG STREQUAL "AUTO")\nendif()'}, OpaqueReason.COMPARISON),
    "cmake-environment": (OPTION | {"b.cmake": "if($ENV{NO_LOG})\nendif()"}, OpaqueReason.ENVIRONMENT_VARIABLE),
    "computed-value": (OPTION | {"b.cmake": "set(NO_LOG ${QUIET})"}, OpaqueReason.COMPUTED_VALUE),
    "forwarded-value": (OPTION | {"b.cmake": "f(-DQUIET=${NO_LOG})"}, OpaqueReason.FORWARDED_UNDER_OTHER_NAME),
    "new-option-exists": (OPTION | {"b.cmake": 'option(USE_LOG "" OFF)'}, FlagConflict.NEW_FLAG_ALREADY_DEFINED),
    "template-variable": (OPTION | {"b.cmake.in": "set(Lib_NO_LOG @NO_LOG@)"}, OpaqueReason.FORWARDED_UNDER_OTHER_NAME),
    "shell-export": (OPTION | {"a.sh": "export NO_LOG=1"}, OpaqueReason.ENVIRONMENT_VARIABLE),
    "yaml-environment": (OPTION | {"a.yml": "env:\n  NO_LOG: ON"}, OpaqueReason.ENVIRONMENT_VARIABLE),
    "python-environment": (OPTION | {"a.py": 'os.environ["NO_LOG"] = "1"'}, OpaqueReason.ENVIRONMENT_VARIABLE),
    "makefile": (OPTION | {"Makefile": "CFLAGS += -DNO_LOG"}, OpaqueReason.EXTERNAL_DEFINITION),
    "cmakedefine01": (
        OPTION | {"a.h.in": "#cmakedefine01 NO_LOG\n#ifdef NO_LOG\n#endif"},
        FlagConflict.PRESENCE_TEST_OF_CMAKEDEFINE01,
    ),
    "value-in-code": (DEFINED | {"a.c": "int n = NO_LOG;"}, OpaqueReason.NUMERIC_VALUE),
    "numeric-comparison": (DEFINED | {"a.c": "#if NO_LOG > 1\n#endif"}, OpaqueReason.NUMERIC_VALUE),
    "conditional-default": (
        {"a.cmake": 'if(WIN32)\n  option(NO_LOG "" OFF)\nendif()\nif(NO_LOG)\nendif()'},
        FlagConflict.FLAG_HAS_NO_DEFAULT,
    ),
    "test-before-default": (
        {"a.cmake": 'if(NO_LOG)\nendif()\noption(NO_LOG "" OFF)'},
        FlagConflict.FLAG_HAS_NO_DEFAULT,
    ),
    "independent-definitions": (
        {"a.cmake": "if(A)\nadd_definitions(-DNO_LOG)\nendif()\nif(B)\nadd_definitions(-DNO_LOG)\nendif()"},
        FlagConflict.INDEPENDENT_DEFINITIONS,
    ),
    "unconditional-target-definition": (
        {"a.cmake": "target_compile_definitions(quiet PRIVATE NO_LOG)"},
        FlagConflict.UNCONDITIONAL_DEFINITION,
    ),
    "test-in-other-directory": (
        {"lib/CMakeLists.txt": DEFINED["CMakeLists.txt"], "app/a.c": "#ifdef NO_LOG\n#endif"},
        FlagConflict.FLAG_HAS_NO_DEFAULT,
    ),
    "included-template": (
        OPTION
        | {"a.c": '#include "config.h"\n#ifdef NO_LOG\n#endif', "config.h.cmake": "#cmakedefine01 NO_LOG"}
        | DEFINED,
        FlagConflict.PRESENCE_TEST_OF_CMAKEDEFINE01,
    ),
    "unknown-command": (OPTION | {"b.cmake": "unset(NO_LOG)"}, OpaqueReason.UNKNOWN_COMMAND),
}


@pytest.mark.parametrize(("before", "after"), PREPROCESSOR_CASES.values(), ids=PREPROCESSOR_CASES)
def test_inverts_directive(before, after):
    assert migrate(DEFINED | {"a.h": before}, FLAG)["a.h"] == after


@pytest.mark.parametrize(("before", "after"), CMAKE_CASES.values(), ids=CMAKE_CASES)
def test_inverts_cmake_command(before, after):
    assert migrate(OPTION | {"b.cmake": before}, FLAG)["b.cmake"] == after


@pytest.mark.parametrize(("path", "before", "after"), CALLER_CASES.values(), ids=CALLER_CASES)
def test_inverts_caller(path, before, after):
    assert migrate(OPTION | {path: before}, FLAG)[path] == after


@pytest.mark.parametrize(("files", "expected_kind"), CONFLICT_CASES.values(), ids=CONFLICT_CASES)
def test_conflict_holds_the_whole_flag(files, expected_kind):
    plan = build_test_plan(files, FLAG)
    assert [(hold.name, hold.conflict.kind) for hold in plan.holds] == [("NO_LOG", expected_kind)]
    assert plan.changes == []
    assert format_reason(plan.holds[0].conflict)


def test_a_default_value_is_inverted_and_keeps_its_guard():
    files = DEFINED | {"a.h": "#pragma once\n#ifndef NO_LOG\n#define NO_LOG 0\n#endif\n#if NO_LOG\n#endif\n"}
    assert migrate(files, FLAG) == {
        "CMakeLists.txt": "if(X)\n  add_definitions(-DUSE_LOG=0)\nendif()\n",
        "a.h": "#pragma once\n#ifndef USE_LOG\n#define USE_LOG 1\n#endif\n#if !USE_LOG\n#endif\n",
    }


def test_the_only_define_moves_to_the_other_branch():
    files = {"a.c": "#ifdef TINY\n#  define NO_LOG\n#endif\n#ifdef NO_LOG\n#endif\n"}
    assert migrate(files, FLAG)["a.c"] == "#ifndef TINY\n#  define USE_LOG\n#endif\n#ifndef USE_LOG\n#endif\n"


def test_other_renames_apply_to_a_moved_definition():
    files = {"a.cmake": "if(MKLDNN)\n  target_compile_definitions(mkldnn_ops PUBLIC NO_LOG NO_TLS)\nendif()\n"}
    assert migrate(files, FLAG, rule("flags", "NO_TLS", "!USE_TLS"), rule("words", "mkldnn", "onednn"))["a.cmake"] == (
        "if(NOT ONEDNN)\n  target_compile_definitions(onednn_ops PUBLIC USE_LOG)\n"
        "  target_compile_definitions(onednn_ops PUBLIC USE_TLS)\nendif()\n"
    )


def test_autoconf_defines_it_under_a_prefix():
    files = {"a.cmake": "if(X)\nadd_definitions(-DEV_NO_LOG)\nendif()", "a.c": "#ifdef EV_NO_LOG\n#endif"}
    assert get_held_names(files | {"configure.ac": "AC_DEFINE(NO_LOG, 1)"}, rule("flags", "EV_NO_LOG", "!EV_LOG")) == {
        "EV_NO_LOG"
    }


def test_a_rename_to_the_opposite_polarity_is_held():
    files = {"a.c": "#ifdef NO_LOG\n#endif"}
    assert get_held_names(files, rule("names", "NO_LOG", "USE_LOG")) == {"NO_LOG"}
    assert get_held_names(files, rule("names", "NO_LOG", "DISABLE_LOG")) == set()


def generate_condition(random_generator, atoms, dialect, depth=2):
    negation, operators = dialect
    operands = []
    for _ in range(random_generator.choice([1, 1, 2, 3, 5])):
        is_group = depth and random_generator.random() < 0.3
        operand = (
            f"({generate_condition(random_generator, atoms, dialect, depth - 1)})"
            if is_group
            else random_generator.choice(atoms)
        )
        operands += [random_generator.choice(["", negation]) + operand, random_generator.choice(operators)]
    return " ".join(operands[:-1])


def assert_simplified(text):
    assert not re.search(r"!!|NOT NOT|NO_LOG|(?<!end)if\(.*\)\n\s*(else|endif)|else\(\)\n\s*endif", text)


def test_the_preprocessor_takes_the_same_branches(tmp_path):
    random_generator = random.Random(1)
    atoms = [
        "NO_LOG",
        "defined(NO_LOG)",
        "defined NO_LOG",
        "A",
        "defined(B)",
        "(A + 1 > B)",
        "defined(NO_LOG) + A == 1",
    ]
    tests = (generate_condition(random_generator, atoms, ("!", ["&&", "||", "\\\n &&"])) for _ in range(400))
    before = "".join(f"#if {test}\nyes{n}\n#else\nno{n}\n#endif\n" for n, test in enumerate(tests))
    after = migrate(DEFINED | {"a.c": before}, FLAG)["a.c"]
    assert_simplified(after)
    write_tree(tmp_path, {"old.c": before, "new.c": after})
    for other_options, (old, new) in itertools.product(
        ["", "-DA", "-DB", "-DA -DB"], [("-DNO_LOG", ""), ("", "-DUSE_LOG")]
    ):
        expected = run_checked(f"c++ -E -P -x c++ {other_options} {old} old.c", tmp_path).stdout.split()
        assert run_checked(f"c++ -E -P -x c++ {other_options} {new} new.c", tmp_path).stdout.split() == expected


def generate_cmake_block(random_generator, define, depth=2):
    """Return the lines of a random `if` block that has `define` in at least one branch."""
    dialect = ("NOT ", ["AND", "OR"])
    tests = [
        generate_condition(random_generator, ["NO_LOG", "${NO_LOG}", "A", "B", "A STREQUAL B"], dialect)
        for _ in range(random_generator.randint(1, 3))
    ]
    headers = [
        f"if({tests[0]})",
        *(f"elseif({test})" for test in tests[1:]),
        *["else()"] * random_generator.randint(0, 1),
    ]
    defining_headers = random_generator.sample(headers[:-1] or headers, 1) + random_generator.sample(headers, 1) * (
        len(headers) > 2
    )
    lines = []
    for header in headers:
        body = [f"message(STATUS {random_generator.random()})"] * (
            header not in defining_headers or random_generator.random() < 0.5
        )
        if header in defining_headers:
            body += (
                generate_cmake_block(random_generator, define, depth - 1)
                if depth and random_generator.random() < 0.3
                else [define]
            )
        lines += [header, *(f"  {line}" for line in body)]
    return [*lines, "endif()"]


@pytest.mark.parametrize(
    ("old_definition", "new_definition"),
    [("#cmakedefine01 NO_LOG", "#cmakedefine01 USE_LOG"), ("#define NO_LOG 0", "#define USE_LOG 1")],
)
def test_guard_of_a_default_and_its_comment_are_not_negated(old_definition, new_definition):
    template = "#if !defined({0})\n{1}\n#endif  // !defined({0})\n"
    files = migrate(OPTION | {"a.h.in": template.format("NO_LOG", old_definition)}, FLAG)
    assert files["a.h.in"] == template.format("USE_LOG", new_definition)


def test_cmake_takes_the_same_branches_and_defines_the_opposite(tmp_path):
    random_generator = random.Random(2)
    lines = ['option(NO_LOG "" OFF)']
    while len(lines) < 2500:
        name = f"DEFS{len(lines)}"
        block = [
            *generate_cmake_block(random_generator, f"list(APPEND {name} NO_LOG)"),
            f'message(STATUS "defs=${{{name}}}")',
        ]
        # A definition in every branch has no complementary branch, and is held.
        if not get_held_names(OPTION | {"b.cmake": "\n".join(block)}, FLAG):
            lines += block
    before = "cmake_minimum_required(VERSION 3.16)\n" + "\n".join(lines) + "\n"
    after = migrate({"a.cmake": before}, FLAG)["a.cmake"]
    assert_simplified(after)
    write_tree(tmp_path, {"old.cmake": before, "new.cmake": after})
    flags = [("-DNO_LOG=ON", "-DUSE_LOG=OFF"), ("-DNO_LOG=OFF", "-DUSE_LOG=ON"), ("", "")]
    for a, b, (old, new) in itertools.product("01", "01", flags):
        old_output = run_checked(f"cmake -DA={a} -DB={b} {old} -P old.cmake", tmp_path).stdout.decode()
        expected = old_output.replace("=\n", "=USE_LOG\n").replace("=NO_LOG\n", "=\n")
        assert run_checked(f"cmake -DA={a} -DB={b} {new} -P new.cmake", tmp_path).stdout.decode() == expected

"""A [names] rule renames a macro argument whose only use is to produce the old name. «old|new» marks what changes."""

import subprocess

import pytest

from codemods import rule
from tests.support.memory import build_test_plan, migrate, split_before_after

RULE = rule("names", "kGPU", "kCUDA")
ENUMERATION = "enum { «kGPU|kCUDA», kCPU };\n"
USE = "#define USE(x) k##x\n"

RENAMED_SAMPLES = {
    "prefix": USE + "int a = USE(«GPU|CUDA»), b = USE(CPU), GPU;",
    "repeated_paste": "#define USE(n, x) n + k##x + k ## x\nint GPU, a = USE(GPU,\n  «GPU|CUDA» );",
    "call_in_macro_body": USE + "#define DEFAULT(n) n + USE(«GPU|CUDA»)\nint a = DEFAULT(1);",
    "parameter_in_comment": "#define USE(x) k##x /* x is a device */\nint a = USE(«GPU|CUDA»);",
    "definition_without_use": "#if A\n#define USE(x) 0\n#else\n" + USE + "#endif\nint a = USE(«GPU|CUDA»);",
}

HELD_SAMPLES = {
    "stringified": "#define USE(x) f(k##x, #x)\nint a = USE(GPU);",
    "copied": "#define USE(x) k##x + x\nint a = USE(GPU);",
    "pasted_to_another_name": "#define USE(x) k##x + x##_count\nint a = USE(GPU);",
    "result_pasted_again": "#define JOIN(a, b) a##b\n#define USE(x) k##x + JOIN(k##x, Count)\nint a = USE(GPU);",
    "forwarded": USE + "#define OUTER(x) USE(x)\nint a = OUTER(GPU);",
    "stringified_in_other_definition": "#if A\n#define USE(x) #x\n#else\n" + USE + "#endif\nauto a = USE(GPU);",
    "several_tokens": USE + "int a = USE(GPU + 1);",
    "captured_by_parameter": USE + "#define SUM(CUDA) CUDA + USE(GPU)\nint a = SUM(1);",
    "suppressed_call": USE + "int a = USE(GPU);  // codemods: ignore",
}


@pytest.mark.parametrize("name", RENAMED_SAMPLES)
def test_argument_is_renamed(name):
    before, after = split_before_after(ENUMERATION + RENAMED_SAMPLES[name])
    assert migrate({"a.cc": before}, RULE) == {"a.cc": after}
    subprocess.run(["g++", "-x", "c++", "-fsyntax-only", "-"], input=after, text=True, check=True)


@pytest.mark.parametrize("name", HELD_SAMPLES)
def test_name_is_held(name):
    plan = build_test_plan({"a.cc": "enum { kGPU };\n" + HELD_SAMPLES[name] + "\n"}, RULE)
    assert ({hold.name for hold in plan.holds}, plan.changes) == ({"kGPU"}, [])


def test_argument_is_renamed_in_a_file_without_the_old_name():
    files = {"a.h": "enum { kGPU };\n" + USE, "a.cc": '#include "a.h"\nint a = USE(GPU);\n'}
    assert migrate(files, RULE) == {path: text.replace("GPU", "CUDA") for path, text in files.items()}


@pytest.mark.parametrize(
    ("include", "options"),
    [
        pytest.param('#include "a.h"\n', {"exclude": ["a.cc"]}, id="excluded_call"),
        pytest.param("#include <vendor.h>\n", {}, id="definition_not_included"),
    ],
)
def test_call_in_another_file_holds_the_name(include, options):
    files = {"a.h": "enum { kGPU };\n" + USE, "a.cc": include + "int a = USE(GPU);\n"}
    plan = build_test_plan(files, rule("names", "kGPU", "kCUDA", **options))
    assert ({hold.name for hold in plan.holds}, plan.changes) == ({"kGPU"}, [])


def test_argument_of_a_library_macro_is_not_renamed():
    files = {"a.cc": 'DEFINE_bool(fast, true, "");\nbool a = FLAGS_fast;\n'}
    plan = build_test_plan(files, rule("names", "FLAGS_fast", "FLAGS_quick"))
    assert ({hold.name for hold in plan.holds}, plan.changes) == ({"FLAGS_fast"}, [])

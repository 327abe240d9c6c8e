"""Moves, and the references to them. In each sample, «old|new» marks what changes."""

import pytest

from codemods import rule
from tests.support.memory import get_held_names, migrate, split_before_after

TREE = {
    "sdk/dump/emit.h": "",
    "sdk/dump/emit.cc": "",
    "sdk/BUILD": "",
    "app/emit.h": "",
    "CMakeLists.txt": "project(torch)\n",
}
DIRECTORY = rule("paths", "sdk", "tools/dev")
FILE = rule("paths", "sdk/dump/emit.h", "core/write.h")

SAMPLES = {
    "root_includes": (DIRECTORY, "app/a.cc", '#include "«sdk|tools/dev»/dump/emit.h"\n#include <torch/«sdk|tools/dev»/dump/emit.h>\n#include "emit.h"\n#include <vendor/sdk/api.h>'),
    "relative_and_generated_includes": (DIRECTORY, "app/a.cc", '#include "../«sdk|tools/dev»/dump/emit.h"\n#include "«sdk|tools/dev»/dump/made.pb.h"'),
    "cmake_subdirectory": (DIRECTORY, "app/CMakeLists.txt", "add_subdirectory(${PROJECT_SOURCE_DIR}/«sdk|tools/dev» out)\nset(sdk 1)"),
    "bazel_labels": (DIRECTORY, "app/BUILD", 'deps = ["//«sdk|tools/dev»/dump:emit", "@other//sdk:x", ":sdk"]'),
    "shell_script": (DIRECTORY, "run.sh", "cd «sdk|tools/dev»\nls $ROOT/«sdk|tools/dev» $ANDROID_HOME/sdk\necho the sdk"),
    "codeowners": (DIRECTORY, ".github/CODEOWNERS", "/«sdk|tools/dev»/ @a"),
    "markdown_link": (DIRECTORY, "docs/a.md", "[x](../«sdk|tools/dev»/dump/emit.h#L1), https://example.org/sdk/dump/emit.h\n```\n- sdk.yaml\n```"),
    "sibling_include": (FILE, "sdk/dump/a.cc", '#include "«emit.h|../../core/write.h»"'),
    "cmake_source_list": (FILE, "app/CMakeLists.txt", "add_library(a emit.h ../«sdk/dump/emit.h|core/write.h»)"),
}  # fmt: skip


@pytest.mark.parametrize(("move_rule", "path", "marked"), SAMPLES.values(), ids=SAMPLES)
def test_sample(move_rule, path, marked):
    before, after = split_before_after(marked)
    assert migrate(TREE | {path: before}, move_rule)[path] == after


def test_moved_file_that_includes_its_sibling_with_a_prefix():
    result = migrate(TREE | {"sdk/dump/emit.cc": '#include "torch/sdk/dump/emit.h"\n'}, DIRECTORY)
    assert result["tools/dev/dump/emit.cc"] == '#include "torch/tools/dev/dump/emit.h"\n'


def test_move_and_name_rule_for_its_target_compose():
    files = {"rows.h": "", "rows.cc": '#include "rows.h"\n', "CMakeLists.txt": "add_library(rows rows.cc)\n"}
    rules = [rule("paths", f"rows.{suffix}", f"table.{suffix}") for suffix in ("h", "cc")]
    assert migrate(files, *rules, rule("names", "rows", "table", include=["CMakeLists.txt"])) == {
        "table.h": "",
        "table.cc": '#include "table.h"\n',
        "CMakeLists.txt": "add_library(table table.cc)\n",
    }


def test_a_case_only_rename():
    assert migrate({"Ring.h": "", "a.cc": '#include "Ring.h"\n'}, rule("paths", "Ring.h", "ring.h")) == {
        "ring.h": "",
        "a.cc": '#include "ring.h"\n',
    }


def test_a_header_cannot_leave_the_directory_that_an_include_starts_from():
    files = {"include/lib/a.h": "", "src/a.cc": "#include <lib/a.h>\n"}
    assert get_held_names(files, rule("paths", "include/lib", "headers/lib")) == {"include/lib"}

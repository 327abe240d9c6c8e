"""`--compile-commands`, with the real clangd. In each sample, «old|new» marks what changes."""

import json
import os
import shutil
import subprocess

import pytest

import codemods
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.semantic.cpp import clangd
from codemods.semantic.cpp.compilation_database import select_safe_options
from tests.support.harness import get_stdout, run_checked
from tests.support.memory import split_before_after

requires_clangd = pytest.mark.skipif(shutil.which("clangd") is None, reason="clangd is not installed")

RULE = codemods.rule("symbols", "Box::size", "Box::extent")
RULE_OPTIONS = "--symbol Box::size Box::extent"
CLASSES = """#pragma once
#include <dependency.h>
struct Box { int «size|extent»() const { return 1; } };
struct Bag { int size() const { return 2; } };
"""
# The dependency is outside the repository, so only a compiler knows the type that `identity` returns.
DEPENDENCY = """#pragma once
template <class T> T identity(T value) { return value; }
struct Buffer { int size() const { return 3; } };
#define CHECK(condition) if (!(condition)) return 0
"""
TARGET_CALL = "int f(Box box) { return identity(box).«size|extent»(); }\n"

RESOLVED_SAMPLES = {
    "target": TARGET_CALL,
    "other_class": "int f(Bag bag) { return identity(bag).size(); }\n",
    "external_class": "int f(Buffer buffer) { return identity(buffer).size(); }\n",
    "derived_class": "struct Crate : Box {};\nint f(Crate crate) { return identity(crate).«size|extent»(); }\n",
    "macro_argument": "int f(Box box) { CHECK(identity(box).«size|extent»()); return 1; }\n",
    "multibyte_prefix": f"/* 大小 😀 */ {TARGET_CALL}",
    "active_branch": f"#ifdef FROM_DATABASE\n{TARGET_CALL}#endif\n",
}
UNCERTAIN_SAMPLES = {
    "dependent_name": "template <class T> int f(T value) { return value.size(); }\n",
    "dependent_specialization": (
        "template <class T> struct Holder { Bag item; };\ntemplate <> struct Holder<int> { Box item; };\n"
        "template <class T> int f(Holder<T> holder) { return holder.item.size(); }\n"
    ),
    "inactive_branch": "int f(Box box, Bag bag) {\n#ifdef ABSENT\n  identity(box).size();\n#endif\n  return bag.size();\n}\n",
    "macro_body": "#define SIZE(x) identity(x).size()\nint f(Box box, Bag bag) { return SIZE(box) + SIZE(bag); }\n",
    "argument_with_two_meanings": (
        "#define BOTH(member) identity(box).member() + identity(bag).member()\n"
        "int f(Box box, Bag bag) { return BOTH(size); }\n"
    ),
    "conditional_alias": (
        "#ifdef ABSENT\nusing Item = Bag;\n#else\nusing Item = Box;\n#endif\n"
        "int f(Item item) { auto copy = identity(item); return copy.size(); }\n"
    ),
    "conditional_macro": (
        "#ifdef ABSENT\n#define ITEM Box\n#else\n#define ITEM Bag\n#endif\n"
        "int f(ITEM item) { return identity(item).size(); }\n"
    ),
    "conditional_variable": (
        "int f() {\n#ifdef ABSENT\n  Box item;\n#else\n  Bag item;\n#endif\n  return identity(item).size();\n}\n"
    ),
    "missing_header": f'#include "absent.h"\n{TARGET_CALL}',
    "compile_error": f"Undeclared variable;\n{TARGET_CALL}",
    "new_name_in_derived_class": (
        "struct Crate : Box { int extent() const; };\nint f(Crate crate) { return identity(crate).size(); }\n"
    ),
}


@pytest.fixture
def create_project(repo, tmp_path):
    """A function that returns a repository with `code` in main.cc, and its expected files. `../build` has the database."""

    def create(code, extra_files=None, compiler="c++", options=()):
        samples = {"classes.h": CLASSES, "main.cc": f'#include "classes.h"\n{code}', **(extra_files or {})}
        versions = {path: split_before_after(sample) for path, sample in samples.items()}
        root = repo({path: before for path, (before, _) in versions.items()})
        build_directory = tmp_path / "build"
        build_directory.mkdir()
        (build_directory / "dependency.h").write_text(DEPENDENCY)
        arguments = [compiler, "-I", ".", "-DFROM_DATABASE", *options, "-c", "../repo/main.cc"]
        entry = {"directory": str(build_directory), "file": "../repo/main.cc", "arguments": arguments}
        (build_directory / "compile_commands.json").write_text(json.dumps([entry]))
        return root, {path: after for path, (_, after) in versions.items()}

    return create


@pytest.fixture
def install_fake_clangd(tmp_path, monkeypatch):
    """A function that puts a shell script named clangd first on PATH."""

    def install(script):
        (tmp_path / "bin").mkdir()
        write_script(tmp_path / "bin/clangd", script)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    return install


def write_script(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def get_git_status(root):
    return get_stdout("git status --porcelain --ignored", root)


@requires_clangd
@pytest.mark.parametrize("name", RESOLVED_SAMPLES)
def test_certain_answer_resolves_occurrence(create_project, name):
    root, expected_files = create_project(RESOLVED_SAMPLES[name])
    assert codemods.preview(root, RULE).holds
    assert not codemods.apply(root, RULE, compile_commands="../build").holds
    assert {path: (root / path).read_text() for path in expected_files} == expected_files
    subprocess.run(["c++", "-fsyntax-only", "-DFROM_DATABASE", "-I../build", "main.cc"], cwd=root, check=True)


@requires_clangd
@pytest.mark.parametrize("name", UNCERTAIN_SAMPLES)
def test_uncertain_answer_holds_rename(create_project, name):
    root, _ = create_project(UNCERTAIN_SAMPLES[name])
    assert codemods.apply(root, RULE, compile_commands="../build").holds
    assert get_git_status(root) == ""


@requires_clangd
def test_files_without_database_entry_are_resolved(create_project):
    paths = ["inline.h", *(f"unit {index}.cc" for index in range(5))]
    root, expected_files = create_project("", dict.fromkeys(paths, f'#include "classes.h"\n{TARGET_CALL}'))
    run_checked(f"codemods apply {RULE_OPTIONS} --compile-commands ../build", root)
    assert {path: (root / path).read_text() for path in expected_files} == expected_files


@requires_clangd
def test_staged_header_that_differs_from_disk_is_not_trusted(create_project):
    root, _ = create_project("int f(Item item) { return identity(item).size(); }\n")
    header = root / "classes.h"
    classes = header.read_text()
    header.write_text(f"{classes}using Item = Box;\n")
    run_checked("echo >> main.cc; git add classes.h main.cc", root)
    header.write_text(f"{classes}using Item = Bag;\n")
    assert [finding.path for finding in codemods.check(root, RULE, compile_commands="../build")] == ["classes.h"]
    assert not codemods.check(root, RULE, "main.cc", compile_commands="../build")
    findings = codemods.check(root, RULE, staged=True, compile_commands="../build")
    assert [finding.path for finding in findings] == ["classes.h", "main.cc"]


@requires_clangd
def test_clangd_runs_no_project_code_and_writes_no_file(create_project, tmp_path, monkeypatch):
    compiler = tmp_path / "wrapper-g++"
    write_script(compiler, f"touch '{tmp_path}/executed'")
    monkeypatch.setenv("CLANGD_FLAGS", f"--query-driver={compiler}")
    # The sample compiles only if clangd ignores the configuration and the options that write a file.
    configuration = {".clangd": "CompileFlags:\n  Add: [-DFROM_CONFIGURATION]\n"}
    code = f"#if defined(FROM_CONFIGURATION) || __has_feature(modules)\n#error\n#endif\n{TARGET_CALL}"
    options = ["-fmodules", "-fmodules-cache-path=../repo/cache", "-MD", "-MF", "../repo/main.d"]
    root, _ = create_project(code, configuration, str(compiler), options)
    assert not codemods.preview(root, RULE, compile_commands="../build").holds
    assert not (tmp_path / "executed").exists()
    assert get_git_status(root) == ""
    assert sorted(os.listdir(tmp_path / "build")) == ["compile_commands.json", "dependency.h"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            "-Iinclude -isystem /opt -D A=1 -std=c++17 -include a.h",
            "-Iinclude -isystem /opt -D A=1 -std=c++17 -include a.h",
        ),
        ("-Xclang -load -Xclang plugin.so -fplugin=plugin.so -fpass-plugin=plugin.so -DA", "-DA"),
        ("@options.rsp -I @options.rsp --config a.cfg -Wp,-MD,a.d -o a.o -Xclang -DA", ""),
    ],
)
def test_only_safe_options_are_kept(arguments, expected):
    assert select_safe_options(arguments.split()) == expected.split()


@pytest.mark.parametrize(
    ("script", "expected_kind"),
    [("exit 1", GeneralConflict.SERVER_EXITED), ("exec sleep 600", GeneralConflict.SERVER_TIMED_OUT)],
)
def test_server_failure_holds_rename(create_project, install_fake_clangd, tmp_path, monkeypatch, script, expected_kind):
    root, _ = create_project(TARGET_CALL)
    install_fake_clangd(f"echo $$ > '{tmp_path}/pid'\n{script}")
    if expected_kind is GeneralConflict.SERVER_TIMED_OUT:
        monkeypatch.setattr(clangd, "TIMEOUT_SECONDS", 1.0)
    rule = codemods.rule("symbols", "Box::size", "Box::extent", unresolved="skip")
    plan = codemods.apply(root, rule, compile_commands="../build")
    assert [hold.conflict.kind for hold in plan.holds] == [expected_kind]
    assert get_git_status(root) == ""
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_server_is_not_started_without_unresolved_occurrence(create_project, install_fake_clangd, tmp_path):
    root, _ = create_project("int f(Box box) { return box.«size|extent»(); }\n")
    install_fake_clangd(f"touch '{tmp_path}/started'")
    assert not codemods.apply(root, RULE, compile_commands="../build").holds
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize("command", ["scan", "diff", "apply", "apply --commit", "check", "rebase HEAD"])
def test_missing_database_is_an_error(create_project, install_fake_clangd, command):
    root, _ = create_project("")
    install_fake_clangd("exit 1")
    process = run_checked(f"codemods {command} {RULE_OPTIONS} --compile-commands absent", root, 2)
    assert b"absent/compile_commands.json" in process.stderr
    assert get_git_status(root) == ""


@pytest.mark.parametrize("content", ["", "{}", "[]", '[{"file": "main.cc"}]'])
def test_malformed_database_is_an_error(create_project, install_fake_clangd, tmp_path, content):
    root, _ = create_project("")
    install_fake_clangd("exit 1")
    (tmp_path / "build/compile_commands.json").write_text(content)
    with pytest.raises(codemods.CodemodsError, match="is not a compilation database"):
        codemods.apply(root, RULE, compile_commands="../build")


def test_missing_clangd_is_an_error(create_project, tmp_path, monkeypatch):
    root, _ = create_project("")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(codemods.CodemodsError, match="clangd, which is not on PATH"):
        codemods.apply(root, RULE, compile_commands="../build")

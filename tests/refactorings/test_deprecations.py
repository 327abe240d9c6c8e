"""Deprecation shims keep external code working, as checked by Python, the compiler and CMake."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.files import DeprecationConflict
from tests.support.harness import run_case, run_checked
from tests.support.memory import build_test_plan


def migrate_repository(tmp_path, rules, files):
    """Apply `rules` to `files`, check the four invariants, and return the repository root."""
    unchecked_paths = [*files, "pkg/new/__init__.py", "pkg/new/sub.py", "inc/new.h"]
    run_case({"rules": rules, "before": files, "unchecked_paths": unchecked_paths}, tmp_path)
    return tmp_path / "repo"


def test_python_classes_are_the_same_object_under_each_old_name(tmp_path):
    files = {
        "pkg/__init__.py": "from .core import Old\n",
        "pkg/core.py": "class Old: ...\ndef probe(): ...\ndef __getattr__(name):\n    if name == 'lazy':\n        return 1\n    raise AttributeError(name)",
    }
    rules = '[symbols]\n"pkg.core.Old" = { to = "pkg.core.New", alias = true }\n[names]\nprobe = { to = "test", alias = true }\n'
    root = migrate_repository(tmp_path, rules, files)
    run_checked("python -W error -c 'import pkg; from pkg.core import *; pkg.New'", root)
    program = "import pkg; assert pkg.Old is pkg.core.Old is pkg.New and pkg.core.lazy == 1; pkg.core.probe()"
    assert run_checked(f"python -W always -c '{program}'", root).stderr.count(b"DeprecationWarning") == 3
    run_checked("echo 'from pkg.core import Old, probe' > user.py", root)
    assert run_checked("codemods check", root, 1).stdout.count(b"user.py") == 2
    assert run_checked("codemods apply; cat user.py", root).stdout == b"from pkg.core import New, test\n"


def test_a_moved_package_is_loaded_once(tmp_path):
    files = {"pkg/__init__.py": "", "pkg/old/__init__.py": "A = 1\n", "pkg/old/sub.py": "class B: ...\n"}
    root = migrate_repository(tmp_path, '[paths]\n"pkg/old" = { to = "pkg/new", alias = true }\n', files)
    run_checked(
        "python -c 'from pkg.old import *; from pkg.old.sub import B; import pkg.new.sub; assert A and B is pkg.new.sub.B'",
        root,
    )
    run_checked("echo 'import pkg.old.sub' > user.py; codemods check", root, 1)


HEADER = """\
#pragma once
#ifndef OLD_SIZE
#define OLD_SIZE 4
#endif
namespace lib {
class Later;
template <class T, int N = 2> struct OldBox { T item[N]; };
Later OldMake(int);
Later OldMake(const char*);  /* Two
  lines. */
struct Pool { int OldCount() const { return 1; } enum OldKind { kOne }; };
}
"""


def test_cpp_users_still_compile(tmp_path):
    old_names = ["OLD_SIZE", "OldBox", "OldMake", "OldCount", "OldKind"]
    rules = "[names]\n" + "".join(
        f'{old} = {{ to = "{old.replace("OLD", "NEW").replace("Old", "New")}", alias = true }}\n' for old in old_names
    )
    root = migrate_repository(
        tmp_path, rules + '[paths]\n"old.h" = { to = "inc/new.h", alias = true }\n', {"old.h": HEADER}
    )
    run_checked("g++ -std=c++14 -Wall -Werror -fsyntax-only -include inc/new.h -x c++ /dev/null", root)
    user = """
        #include "old.h"
        class lib::Later {};
        static_assert(NEW_SIZE == 8 && OLD_SIZE == 8, "");
        lib::OldBox<int> box; auto a = lib::OldMake(1), b = lib::OldMake("");
        int n = lib::Pool().OldCount(); lib::Pool::OldKind kind;
    """
    stderr = run_checked(
        "g++ -std=c++14 -DOLD_SIZE=8 -fsyntax-only -I. -x c++ -", root, stdin=user.encode()
    ).stderr.decode()
    assert all(f"use New{name}" in stderr for name in ("Make", "Count", "Kind")) and "old.h is deprecated" in stderr


def test_c_users_still_compile(tmp_path):
    files = {
        "lib.h": "typedef struct { int n; } old_t;\nint old_open(old_t *);\n",
        "lib.c": '#include "lib.h"\nint old_open(old_t *p) { return p->n; }\n',
    }
    root = migrate_repository(tmp_path, '[words]\nold = { to = "fresh", alias = true }\n', files)
    user = b'#include "lib.h"\nint main(void) { old_t value = {0}; return old_open(&value); }\n'
    assert b"deprecated" in run_checked("gcc -I. lib.c -x c - -o ../user; ../user", root, stdin=user).stderr


OPTION_CASES = {
    "default": ("", "loud"),
    "old_option_on": ("-DNO_LOG=ON", "quiet"),
    "old_option_off": ("-DNO_LOG=OFF", "loud"),
    "new_option_off": ("-DUSE_LOG=OFF", "quiet"),
    "new_option_takes_precedence": ("-DNO_LOG=OFF -DUSE_LOG=OFF", "quiet"),
}


@pytest.mark.parametrize(("options", "expected_output"), OPTION_CASES.values(), ids=OPTION_CASES)
def test_an_inverted_option_still_takes_effect(tmp_path, options, expected_output):
    text = 'cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\noption(NO_LOG "x" OFF)\nif(NO_LOG)\n  message(quiet)\nelse()\n  message(loud)\nendif()\n'
    root = migrate_repository(
        tmp_path, '[flags]\nNO_LOG = { to = "!USE_LOG", alias = true }\n', {"CMakeLists.txt": text}
    )
    stderr = run_checked(f"cmake -S . -B ../out {options}; cmake ../out", root).stderr.decode()
    assert stderr.count(expected_output) == 2 and stderr.count("is deprecated") == ("NO_LOG" in options)


UNSUPPORTED_ALIASES = {
    "virtual_function": ("a.h", "struct A { virtual int old(); };\n", DeprecationConflict.UNFORWARDABLE_FUNCTION),
    "cpp_variable": ("a.h", "extern int old;\n", DeprecationConflict.UNSUPPORTED_DECLARATION),
    "unnamed_parameter": ("a.h", "template <class> struct old {};\n", DeprecationConflict.UNNAMED_TEMPLATE_PARAMETER),
    "no_definition": ("a.sh", "echo $old\n", DeprecationConflict.NO_PUBLIC_DEFINITION),
}


@pytest.mark.parametrize(("path", "text", "expected_kind"), UNSUPPORTED_ALIASES.values(), ids=UNSUPPORTED_ALIASES)
def test_name_without_possible_alias_is_held(path, text, expected_kind):
    plan = build_test_plan({path: text}, rule("names", "old", "fresh", alias=True))
    assert not plan.changes
    assert [hold.conflict.kind for hold in plan.holds] == [expected_kind]

"""A name and the names that tools derive from it. «old|new» marks each change, in contents and in paths."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_kinds.cpp import CppConflict
from tests.support.memory import apply_plan, build_test_plan, get_held_names, migrate, split_before_after

NAME = rule("names", "geo", "atlas")
WORD = rule("words", "geo", "atlas")
LONGER_WORD = rule("words", "queue", "task_queue")
NAMESPACE = rule("symbols", "::geo", "::shapes")
OPTION = rule("names", "use_gpu", "use_device")
LISTS = "CMakeLists.txt"

CHANGED = {
    "project_variables": (
        NAME,
        {
            LISTS: "project(«geo|atlas»)\nf(${«geo|atlas»_BINARY_DIR} ${geo_SOURCES} ${GEO_VERSION})",
            "version.h.in": "#define MAJOR @«geo|atlas»_VERSION_MAJOR@",
        },
    ),
    "variable_is_no_project": (NAME, {LISTS: "set(«geo|atlas» 1)\nf(${geo_SOURCE_DIR} -lgeo)"}),
    "package_files": (
        rule("names", "Geo", "MapKit"),
        {
            LISTS: "find_package(«Geo|MapKit»)\nf(«Geo|MapKit»_DIR «GEO|MAPKIT»_FOUND «Geo|MapKit»Config.cmake.in)",
            "«Geo|MapKit»Config.cmake.in": "",
            "«geo|mapkit»-config-version.cmake": "",
            "a.cc": "int FindGeo(); int GeoConfig;",
        },
    ),
    "fetched_content": (
        rule("names", "Geo", "MapKit"),
        {LISTS: "FetchContent_Declare(«Geo|MapKit»)\nif(«geo|mapkit»_POPULATED ${«geo|mapkit»_SOURCE_DIR})"},
    ),
    "library_named_by_project": (
        WORD,
        {
            LISTS: "project(«geo|atlas»)\nadd_library(${PROJECT_NAME})\nadd_library(${PROJECT_NAME}_io)",
            "a.sh": "cc -l«geo|atlas» -l«geo|atlas»_io lib«geo|atlas».so.1 -lgeos libgeometry.a",
        },
    ),
    "library_named_by_variable": (
        NAME,
        {LISTS: "set(NAME «geo|atlas»)\nadd_library(${NAME})", "a.h": "#ifdef «geo|atlas»_EXPORTS\n#endif"},
    ),
    "macros_that_cmake_defines": (
        WORD,
        {
            LISTS: "add_library(«geo|atlas» SHARED a.cc)\ngenerate_export_header(«geo|atlas»)",
            "a.cc": '#include "«geo|atlas»_export.h"\n#ifdef «geo|atlas»_EXPORTS\n«GEO|ATLAS»_EXPORT int a;\n#endif',
        },
    ),
    "imported_library": (WORD, {LISTS: "add_library(«geo|atlas» SHARED IMPORTED)\nf(libgeo.so)"}),
    "hyphenated_library": (
        LONGER_WORD,
        {
            LISTS: "add_library(«queue|task-queue»-io)\ngenerate_export_header(«queue|task-queue»-io)",
            "a.h": '#include "«queue|task-queue»-io_export.h"\n«QUEUE|TASK_QUEUE»_IO_NO_EXPORT int a;',
            "a.pc.in": "Libs: -l«queue|task-queue»-io",
        },
    ),
    "library_with_longer_word": (LONGER_WORD, {LISTS: "add_library(«queue|task_queue»)\nf(lib«queue|task_queue».a)"}),
    "argument_prefix": (
        rule("names", "ARG", "OPT"),
        {LISTS: 'set(keys A B)\ncmake_parse_arguments(PARSE_ARGV 0 «ARG|OPT» "" "${keys}" "")\nf(«ARG|OPT»_B ARG_C)'},
    ),
    "command_in_any_case": (
        rule("names", "add_op", "add_kernel"),
        {LISTS: "macro(«ADD_OP|ADD_KERNEL»)\nendmacro()\n«add_op|add_kernel»(ADD_OP)\nif(COMMAND «Add_Op|add_kernel»)"},
    ),
    "command_with_partial_word": (WORD, {LISTS: "function(«Geo|Atlas»Add)\nendfunction()\n«geo|atlas»add()"}),
    "consistent_interpolation": (
        LONGER_WORD,
        {LISTS: "set(B_«queue|task_queue»_L 1)\nforeach(k «queue|task_queue»)\nf(${B_${k}_L})\nendforeach()"},
    ),
    "interpolation_with_other_values": (NAME, {LISTS: "set(«geo|atlas» 1)\nforeach(k a b)\nf(g${k})\nendforeach()"}),
    "renamed_wildcard": (WORD, {"a.c": "int «geo|atlas»_open();", "a.map": "{ global: «geo|atlas»_*; local: *; };"}),
    "mangled_word": (LONGER_WORD, {"a.map": "_ZN«5queue|10task_queue»4OpenEv; *«5queue|10task_queue»*;"}),
    "mangled_namespace": (
        NAMESPACE,
        {"a.cc": "namespace «geo|shapes» { int f(); }", "a.map": "_ZN«3geo|6shapes»1fEv; _ZN3lib3geo1fEv;"},
    ),
    "target_in_document": (
        NAMESPACE,
        {
            LISTS: "add_library(core)\ninstall(EXPORT all NAMESPACE geo::)",
            "a.cc": "namespace «geo|shapes» { int f(); }",
            "README.md": "Link `geo::core`, and call `«geo|shapes»::f`.",
        },
    ),
    "click_option": (
        OPTION,
        {
            "a.py": '@click.option("--«use-gpu|use-device»/--no-«use-gpu|use-device»")\ndef f(«use_gpu|use_device»): ...',
            "a.sh": "a --«use-gpu|use-device» --use-gpu-memory",
        },
    ),
    "explicit_destination": (OPTION, {"a.py": 'p.add_argument("--use-gpu", dest="«use_gpu|use_device»")'}),
    "option_of_another_program": (OPTION, {"a.py": '«use_gpu|use_device» = run("--use-gpu")'}),
    "title_with_two_names": (WORD, {"a.rst": "«=======|===========»\n«geo geo|atlas atlas»\n«=======|===========»"}),
    "long_underline": (WORD, {"a.rst": "«geo|atlas»\n========"}),
}


@pytest.mark.parametrize(("renaming_rule", "marked_files"), CHANGED.values(), ids=CHANGED)
def test_derived_names_follow(renaming_rule, marked_files):
    before, after = {}, {}
    for marked_path, marked_text in marked_files.items():
        old_path, new_path = map(str.strip, split_before_after(marked_path))
        before[old_path], after[new_path] = split_before_after(marked_text)
    assert migrate(before, renaming_rule) == after
    assert migrate(after, renaming_rule) == after


INTERPOLATION = {CheckConflict.INCONSISTENT_INTERPOLATION}
HELD = {
    "interpolated_value": (
        NAME,
        {LISTS: "set(geo_FLAGS 1)\nforeach(k geo)\nf(${${k}_FLAGS})\nendforeach()"},
        INTERPOLATION,
    ),
    "interpolated_parameter": (
        rule("names", "WITH_GEO", "USE_GEO"),
        {
            LISTS: "option(WITH_GEO)\nadd(geo)",
            "a.cmake": "function(add name)\nstring(TOUPPER ${name} upper)\nf(WITH_${upper})\nendfunction()",
        },
        INTERPOLATION,
    ),
    "interpolated_macro": (
        rule("names", "HAVE_geo", "HAS_geo"),
        {LISTS: "foreach(k geo)\nadd_definitions(-DHAVE_${k})\nendforeach()", "a.h": "#ifdef HAVE_geo\n#endif"},
        INTERPOLATION,
    ),
    "interpolated_file_name": (
        NAME,
        {LISTS: "foreach(k geo)\nadd_executable(${k} ${k}_main.cc)\nendforeach()", "geo_main.cc": ""},
        INTERPOLATION,
    ),
    "held_derived_name_of_name_rule": (
        NAME,
        {LISTS: "project(geo)\nset(geo_VERSION 1)\nset(atlas_VERSION 2)"},
        {CheckConflict.NEW_NAME_IN_SAME_FILE, CheckConflict.DERIVED_NAME_HELD},
    ),
    "function_exported_by_wildcard": (
        rule("names", "geo_open", "atlas_open"),
        {"a.c": "int geo_open() { return 0; }", "a.map": "{ global: geo_*; local: *; };"},
        {CheckConflict.SYMBOL_NOT_EXPORTED},
    ),
    "held_original": (
        WORD,
        {LISTS: "add_library(geo)\nadd_library(atlas)", "a.h": "#ifdef geo_EXPORTS\n#endif", "a.sh": "cc -lgeo"},
        {CheckConflict.NEW_NAME_IN_SAME_FILE, CheckConflict.ORIGINAL_NAME_UNCHANGED},
    ),
    "held_derived_name": (
        WORD,
        {LISTS: "project(geo)\nset(geo_VERSION 1)\nset(atlas_VERSION 2)"},
        {CheckConflict.NEW_NAME_IN_SAME_FILE, CheckConflict.DERIVED_NAME_HELD},
    ),
    "kept_original": (
        rule("words", "geo", "atlas", keep=["Geo"]),
        {LISTS: "find_package(Geo)\nif(GEO_FOUND)"},
        {CheckConflict.ORIGINAL_NAME_UNCHANGED},
    ),
    "command_in_another_file": (
        NAME,
        {LISTS: "function(geo)\nendfunction()", "a.cmake": "macro(ATLAS)\nendmacro()"},
        {CheckConflict.COMMAND_COLLISION},
    ),
    "mangled_name_in_new_scope": (
        rule("symbols", "::geo", "::lib::geo"),
        {"a.cc": "namespace geo { int f(); }", "a.map": "_ZN3geo1fEv;"},
        {CppConflict.MANGLED_NAME},
    ),
}


@pytest.mark.parametrize(("renaming_rule", "files", "expected_kinds"), HELD.values(), ids=HELD)
def test_whole_unit_is_held(renaming_rule, files, expected_kinds):
    plan = build_test_plan(files, renaming_rule)
    assert {hold.conflict.kind for hold in plan.holds} == expected_kinds
    assert apply_plan(files, plan) == files


def test_function_is_not_renamed_to_a_builtin_command():
    files = {"CMakeLists.txt": "function(say text)\nendfunction()\nsay(a)\nmessage(b)\n"}
    assert get_held_names(files, rule("names", "say", "MESSAGE")) == {"say"}

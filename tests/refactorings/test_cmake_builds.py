"""Projects that CMake or Python runs before and after a migration. «old|new» marks each change."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_kinds.files import FileConflict
from tests.support.harness import run_checked, write_tree
from tests.support.memory import build_test_plan, get_held_names, migrate, split_before_after

LISTS = "CMakeLists.txt"
PREAMBLE = "cmake_minimum_required(VERSION 3.23)\nproject(app NONE)\n"
BUILD_COMMAND = "cmake -S . -B build; cmake --build build; ctest --test-dir build --output-on-failure"
# CMake verifies that the sources of a custom target exist, and needs no compiler for it.
SOURCES = {"src/run.c": "", "src/main.c": "", "other/run.c": ""}
SOURCE_MOVE = rule("paths", "src/run.c", "src/core/run.c")
DIRECTORY_MOVE = rule("paths", "src", "lib")
PACKAGE = {"python/geo/__init__.py": ""}
ROOT_MOVE = rule("paths", "python", "lib")
PACKAGE_MOVE = rule("paths", "python/geo", "src/geo")


def assert_condition(condition):
    """Return CMake code that fails unless `condition` holds."""
    return f"\nif(NOT ({condition}))\nmessage(FATAL_ERROR unexpected)\nendif()\n"


def create_package_files(package, upper_case_component, component):
    """Return a project that finds `component` of `package` with a find module."""
    return {
        LISTS: f"set(CMAKE_MODULE_PATH ${{CMAKE_SOURCE_DIR}})\nfind_package({package} 2.1 REQUIRED {component} io)"
        + assert_condition(f"{package}_{component}_FOUND AND {package}_{upper_case_component}_FOUND"),
        f"Find{package}.cmake": assert_condition(f"{package}_FIND_REQUIRED_{component} AND {package}_FIND_VERSION_MAJOR")
        + f"foreach(name IN LISTS {package}_FIND_COMPONENTS)\nstring(TOUPPER ${{name}} upper)\n"
        f"set({package}_${{name}}_FOUND ${{{package}_FIND_REQUIRED_${{name}}}})\nset({package}_${{upper}}_FOUND 1)\n"
        "endforeach()" + assert_condition(f"${{CMAKE_FIND_PACKAGE_NAME}}_{component}_FOUND"),
    }  # fmt: skip


FOLLOWED_SAMPLES = {
    "package_of_component": (rule("names", "Geo", "MapKit"), create_package_files("«Geo|MapKit»", "CORE", "core")),
    "component": (rule("names", "core", "base"), create_package_files("Geo", "«CORE|BASE»", "«core|base»")),
    "word_in_package_and_component": (rule("words", "geo", "map_kit"), create_package_files("«Geo|MapKit»", "«GEO|MAP_KIT»_IO", "«geo|map_kit»_io")),
    "longer_component": (rule("words", "core", "base_lib"), create_package_files("Geo", "«CORE|BASELIB»", "«Core|BaseLib»")),
    "found_variable_of_no_component": (rule("names", "GEO", "MAP"), {LISTS: "find_package(«GEO|MAP» QUIET)\nset(GEO_BLAS_FOUND 1)", "«GEO|MAP»Config.cmake": ""}),
    "appended_directory": (SOURCE_MOVE, {LISTS: 'set(D ${CMAKE_SOURCE_DIR})\nstring(APPEND D "/src")\nadd_custom_target(a SOURCES ${D}/«run.c|core/run.c» other/run.c)'}),
    "appended_file_name": (SOURCE_MOVE, {LISTS: 'set(F src)\nstring(APPEND F "/«run.c|core/run.c»")\nadd_custom_target(a SOURCES ${F})'}),
    "concatenated_directory": (DIRECTORY_MOVE, {LISTS: 'string(CONCAT F ${CMAKE_SOURCE_DIR} "/" «src|lib» "/" run .c)\nadd_custom_target(a SOURCES ${F})'}),
    "replaced_suffix": (DIRECTORY_MOVE, {LISTS: 'string(REPLACE .h .c F «src|lib»/run.h)\nadd_custom_target(a SOURCES ${F})'}),
    "joined_directory": (DIRECTORY_MOVE, {LISTS: "cmake_path(APPEND CMAKE_SOURCE_DIR «src|lib» OUTPUT_VARIABLE D)\nadd_custom_target(a SOURCES ${D}/run.c)"}),
    "joined_file_name": (rule("paths", "src/main.c", "app/main.c"), {LISTS: 'cmake_path(APPEND F ${CMAKE_SOURCE_DIR} src "«main.c|../app/main.c»")\nadd_custom_target(a SOURCES ${F})'}),
    "parent_path": (SOURCE_MOVE, {LISTS: "cmake_path(SET F src/main.c)\ncmake_path(GET F PARENT_PATH D)\nadd_custom_target(a SOURCES ${D}/«run.c|core/run.c»)"}),
    "word_in_computed_name": (rule("words", "fast", "very_quick"), {LISTS: "set(USE_«FAST|VERY_QUICK» 1)\nstring(TOUPPER «fast|very_quick» mode)\nstring(CONCAT name USE_ ${mode})" + assert_condition("${name}")}),
    "printed_computed_name": (rule("names", "fast", "quick"), {LISTS: "set(FAST 1)\nstring(TOUPPER «fast|quick» mode)\nmessage(STATUS ${mode})"}),
    "parsed_argument": (rule("paths", "src/run.c", "core/go.c"), {LISTS: 'function(add_module name)\ncmake_parse_arguments(ARG "" "" SRCS ${ARGN})\nlist(TRANSFORM ARG_SRCS PREPEND ${name}/)\nadd_custom_target(${name} SOURCES ${ARG_SRCS})\nendfunction()\nadd_module(src SRCS «run.c|../core/go.c» main.c)\nadd_module(other SRCS run.c)'}),
    "file_without_suffix": (rule("paths", "VERSION", "meta/VERSION"), {LISTS: "file(READ «VERSION|meta/VERSION» VERSION)\ninstall(FILES «VERSION|meta/VERSION» DESTINATION share)", "«VERSION|meta/VERSION»": "1"}),
    "copied_directory": (DIRECTORY_MOVE, {LISTS: "file(COPY other «src|lib» DESTINATION ${CMAKE_BINARY_DIR})"}),
    "base_directory_of_file_set": (DIRECTORY_MOVE, {LISTS: "add_library(a INTERFACE)\ntarget_sources(a INTERFACE FILE_SET HEADERS BASE_DIRS «src|lib» FILES «src|lib»/run.c)"}),
    "parent_include_directory": (rule("paths", "app", "tools/app"), {LISTS: "add_subdirectory(«app|tools/app»)", "«app|tools/app»/CMakeLists.txt": "include_directories(«..|../..»)\nget_directory_property(D INCLUDE_DIRECTORIES)" + assert_condition("EXISTS ${D}/src")}),
    "path_in_working_directory": (rule("paths", "src/run.c", "lib/run.c"), {LISTS: "add_custom_target(a ALL COMMAND cat «run.c|../lib/run.c» WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/src)"}),
    "unchanged_filter": (rule("paths", "src/run.c", "src/go.c"), {LISTS: 'file(GLOB S src/*.c)\nlist(FILTER S EXCLUDE REGEX "main\\\\.c$")'}),
    "directory_leaves_parent": (rule("paths", "a/core", "core"), {LISTS: "add_subdirectory(a)", "a/CMakeLists.txt": "add_subdirectory(«core|../core ${PROJECT_BINARY_DIR}/core»)", "a/core/CMakeLists.txt": ""}),
    "variable_named_like_keyword": (rule("words", "range", "span"), {LISTS: "set(«RANGE|SPAN» 1)\nlist(APPEND «RANGE|SPAN» 2)" + assert_condition("«RANGE|SPAN»")}),
    "own_variable_with_reserved_prefix": (rule("words", "geo", "map"), {LISTS: "set(CMAKE_«GEO|MAP»_FLAGS 1)" + assert_condition("CMAKE_«GEO|MAP»_FLAGS")}),
    "wrapper_of_standard_command": (rule("names", "add_custom_target", "add_tool"), {LISTS: "macro(add_tool)\nendmacro()\n«add_custom_target|add_tool»(a)"}),
    "test_environment": (PACKAGE_MOVE, PACKAGE | {LISTS: 'enable_testing()\nadd_test(NAME a COMMAND python -c "import geo")\nset(D ${CMAKE_SOURCE_DIR}/python)\nset_tests_properties(a PROPERTIES ENVIRONMENT "PYTHONPATH=«|${D}/../src:»${D}:$ENV{PYTHONPATH}")', "python/tool.py": ""}),
    "test_command_environment": (ROOT_MOVE, PACKAGE | {LISTS: 'enable_testing()\nadd_test(NAME a COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=«python|lib» python -c "import geo" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})'}),
}  # fmt: skip

IMPORT = "python -c 'import geo'"
SEARCH_PATH_SAMPLES = {
    "variable_of_command": (ROOT_MOVE, {"run.sh": f"PYTHONPATH=«python|lib» {IMPORT}"}),
    "later_entry": (ROOT_MOVE, {"run.sh": f'export PYTHONPATH="$PWD/other:«python|lib»"\n{IMPORT}'}),
    "package_leaves_entry": (PACKAGE_MOVE, {"run.sh": f'export PYTHONPATH="«|$PWD/src:»$PWD/python:other"\n{IMPORT}'}),
    "package_leaves_script_relative_entry": (PACKAGE_MOVE, {"run.sh": "sh ci/test.sh", "ci/test.sh": f'PYTHONPATH=«|$(dirname "$0")/../src:»$(dirname "$0")/../python {IMPORT}'}),
    "new_root_is_present": (PACKAGE_MOVE, {"run.sh": f"PYTHONPATH=python:src {IMPORT}"}),
    "package_leaves_repository_root": (rule("paths", "tool", "src/tool"), {"tool/__init__.py": "", "run.sh": "PYTHONPATH=«|src:». python other/a.py", "other/a.py": "import tool"}),
    "workflow": (PACKAGE_MOVE, {"run.sh": f"PYTHONPATH=$(sed -n 's,.*PATH: ,,; s,${{{{[^}}]*}}}},.,gp' ci.yml) {IMPORT}", "ci.yml": "env:\n  PYTHONPATH: «|${{ github.workspace }}/src:»${{ github.workspace }}/python"}),
    "after_inherited_entries": (PACKAGE_MOVE, {"run.sh": f'export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}«|$PWD/src:»$PWD/python"\n{IMPORT}'}),
    "before_inherited_entries": (PACKAGE_MOVE, {"run.sh": f'export PYTHONPATH="«|src:»python${{PYTHONPATH:+:$PYTHONPATH}}"\n{IMPORT}'}),
    "makefile": (PACKAGE_MOVE, {"run.sh": "make", "Makefile": f"export PYTHONPATH := «|$(CURDIR)/src:»$(CURDIR)/python\nall:\n\t{IMPORT}"}),
    "environment_of_subprocess": (PACKAGE_MOVE, {"a.py": 'import os, subprocess\nROOT = os.path.dirname(__file__)\nos.environ["PYTHONPATH"] = «|os.path.join(ROOT, "src") + os.pathsep + »os.path.join(ROOT, "python") + os.pathsep + "other"\nsubprocess.check_call(["python", "-c", "import geo"])'}),
    "slice_assignment": (ROOT_MOVE, {"a.py": 'import sys\nsys.path[:0] = ["«python|lib»"]\nimport geo'}),
    "guarded_insertion": (ROOT_MOVE, {"a.py": 'import sys\nif "«python|lib»" not in sys.path:\n    sys.path.insert(0, "«python|lib»")\nimport geo\nsys.path.remove("«python|lib»")'}),
    "package_leaves_list_element": (PACKAGE_MOVE, {"a.py": 'import sys\nsys.path = [«|"src", »"python"] + sys.path\nimport geo'}),
    "package_leaves_assigned_entry": (PACKAGE_MOVE, {"a.py": 'import os, sys\n«|sys.path.insert(1, os.path.join(os.path.dirname(__file__), "src"))\n»sys.path[0] = os.path.join(os.path.dirname(__file__), "python")\nimport geo'}),
    "package_leaves_variable": (PACKAGE_MOVE, {"a.py": 'import sys, pathlib\nROOT = pathlib.Path(__file__).parent / "python"\nsys.path += [«|str(pathlib.Path(__file__).parent / "src"), »str(ROOT)]\nimport geo'}),
}  # fmt: skip

USE_FAST = "option(USE_FAST doc ON)\nstring(TOUPPER fast mode)\nstring(CONCAT name USE_ ${mode})\nif(${name})\nendif()"
LOWER_CASE_STEM = "string(TOLOWER Run stem)\nadd_custom_target(a SOURCES src/${stem}.c)"
REPLACED_STEM = "string(REPLACE src other F src/run.c)\nadd_custom_target(a SOURCES ${F})"
HELD_SAMPLES = {
    "lower_case_stem": (SOURCE_MOVE, LOWER_CASE_STEM, FileConflict.COMPUTED_PATH, 2),
    "operand_of_lower_case_stem": (rule("names", "Run", "Go"), LOWER_CASE_STEM, CheckConflict.INCONSISTENT_INTERPOLATION, 2),
    "result_of_replacement": (rule("paths", "other/run.c", "other/go.c"), REPLACED_STEM, FileConflict.COMPUTED_PATH, 2),
    "operand_of_replacement": (SOURCE_MOVE, REPLACED_STEM, FileConflict.COMPUTED_PATH, 2),
    "concatenated_name": (rule("names", "USE_FAST", "USE_QUICK"), USE_FAST, CheckConflict.INCONSISTENT_INTERPOLATION, 4),
    "operand_of_concatenated_name": (rule("names", "fast", "quick"), USE_FAST, CheckConflict.INCONSISTENT_INTERPOLATION, 4),
    "inverted_concatenated_flag": (rule("flags", "USE_FAST", "!NO_FAST"), USE_FAST, CheckConflict.INTERPOLATED_FLAG, 4),
    "retired_interpolated_flag": (rule("flags", "USE_A", "true"), "option(USE_A doc ON)\nforeach(name A B)\nif(USE_${name})\nendif()\nendforeach()", CheckConflict.INTERPOLATED_FLAG, 3),
    "platform_directory": (rule("paths", "os/Linux", "os/posix"), "add_custom_target(a SOURCES os/${CMAKE_SYSTEM_NAME}/io.c)", FileConflict.COMPUTED_PATH, 1),
    "cache_choice": (SOURCE_MOVE, "set(D other CACHE STRING doc)\nset_property(CACHE D PROPERTY STRINGS other src)\nadd_custom_target(a SOURCES ${D}/run.c)", FileConflict.COMPUTED_PATH, 3),
    "existence_test": (SOURCE_MOVE, "set(stem run)\nif(EXISTS ${CMAKE_SOURCE_DIR}/src/${stem}.c)\nendif()", FileConflict.COMPUTED_PATH, 2),
    "list_file_without_directory": (rule("paths", "os/CMakeLists.txt", "os/cmake/CMakeLists.txt"), "add_subdirectory(os)", FileConflict.COMPUTED_PATH, 1),
    "filtered_glob": (rule("paths", "src/run.c", "src/go.c"), 'file(GLOB S src/*.c)\nlist(FILTER S EXCLUDE REGEX "run\\\\.c$")', FileConflict.GLOB_FILTER_CHANGES, 2),
    "stem_names_target": (rule("paths", "src/run.c", "src/go.c"), "file(GLOB S src/*.c)\nforeach(F ${S})\nget_filename_component(name ${F} NAME_WE)\nadd_custom_target(${name})\nendforeach()\nadd_dependencies(run main)", FileConflict.STEM_IS_NAME, 6),
    "emptied_working_directory": (rule("paths", "other/run.c", "run.c"), "add_custom_target(a ALL COMMAND cat run.c WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/other)", FileConflict.DIRECTORY_REMOVED, 1),
    "path_through_removed_directory": (rule("paths", "other/run.c", "run.c"), "set(D ${CMAKE_SOURCE_DIR}/other)\nfile(READ ${D}/run.c text)", FileConflict.DIRECTORY_REMOVED, 2),
    "directory_leaves_glob": (rule("paths", "plugins/a", "extras/a"), "file(GLOB D plugins/*)\nadd_subdirectory(${D})", FileConflict.FILE_LEAVES_GLOB, 1),
    "computed_module_name": (rule("paths", "os/Util.cmake", "os/Tools.cmake"), "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/os)\nset(name Util)\ninclude(${name})", FileConflict.MODULE_LEAVES_SEARCH_PATH, 3),
    "configuration_file": (rule("paths", "os/FooConfig.cmake", "FooConfig.cmake"), "set(Foo_DIR ${CMAKE_SOURCE_DIR}/os)\nfind_package(Foo)", FileConflict.MODULE_LEAVES_SEARCH_PATH, 2),
    "standard_command": (rule("names", "message", "notice"), "message(STATUS a)", CheckConflict.UNDEFINED_COMMAND, 1),
    "leaves_copied_directory": (rule("paths", "src/run.c", "run.c"), "file(COPY src DESTINATION ${CMAKE_BINARY_DIR})", FileConflict.FILE_LEAVES_GLOB, 1),
}  # fmt: skip

CMAKE_NAME_SAMPLES = {
    "command": ("library", "add_library(a a.c)", "add_library"),
    "module": ("test", "include(CTest)", "CTest"),
    "module_command": ("check", "check_include_file(a.h A)", "check_include_file"),
    "variable": ("source", "f(${CMAKE_CURRENT_SOURCE_DIR})", "CMAKE_CURRENT_SOURCE_DIR"),
    "variable_of_language_and_configuration": ("flags", "set(CMAKE_CXX_FLAGS_DEBUG -g)", "CMAKE_CXX_FLAGS_DEBUG"),
    "variable_of_property": ("standard", "set(CMAKE_CXX_STANDARD 17)", "CMAKE_CXX_STANDARD"),
    "suffix_of_project_variable": ("source", "project(geo)\nf(${geo_SOURCE_DIR})", "geo_SOURCE_DIR"),
    "keyword": ("output", "add_custom_command(OUTPUT a COMMAND b)", "OUTPUT"),
    "keyword_of_set": ("cache", 'set(A 1 CACHE BOOL "")', "CACHE"),
    "property": ("name", "set_target_properties(a PROPERTIES OUTPUT_NAME b)", "OUTPUT_NAME"),
    "generator_expression": ("target", "f($<TARGET_FILE:a>)", "TARGET_FILE"),
    "external_component": ("interpreter", "find_package(Python3 COMPONENTS Interpreter)", "Interpreter"),
}
EXPORTING_PROJECT = {
    LISTS: "project(geo-kit)\nadd_library(geo-kit a.c)\ngenerate_export_header(geo-kit)\n"
    "string(MAKE_C_IDENTIFIER ${PROJECT_NAME} id)\nstring(TOUPPER ${id} id)\nadd_definitions(-D${id}_BUILD)",
    "a.c": '#include "geo-kit_export.h"\n#if defined(GEO_KIT_BUILD)\nGEO_KIT_EXPORT int a;\n#endif\n',
}


@pytest.mark.parametrize(("word", "code", "expected_name"), CMAKE_NAME_SAMPLES.values(), ids=CMAKE_NAME_SAMPLES)
def test_word_rule_holds_name_of_cmake(word, code, expected_name):
    assert get_held_names({LISTS: code}, rule("words", word, "other")) == {expected_name}


def test_macro_of_computed_definition_is_renamed():
    migrated_files = migrate(EXPORTING_PROJECT, rule("words", "geo", "map"))
    assert migrated_files["a.c"] == EXPORTING_PROJECT["a.c"].replace("geo", "map").replace("GEO", "MAP")


def test_hyphenated_target_is_held_with_its_macros():
    files = EXPORTING_PROJECT | {"b.c": "#define ATLAS_BUILD 1\n#define GEO_KIT_BUILD 2\n"}
    plan = build_test_plan(files, rule("words", "geo_kit", "atlas"))
    assert {"geo-kit", "GEO_KIT_BUILD", "GEO_KIT_EXPORT"} <= {hold.name for hold in plan.holds}
    assert plan.changes == []


def assert_migration_runs(migration_rule, marked_files, command, directory):
    """Assert that `migration_rule` makes the marked changes, and that `command` succeeds before and after them."""
    samples = [(*split_before_after(path), *split_before_after(text)) for path, text in marked_files.items()]
    files = {path.strip(): text for path, _, text, _ in samples}
    migrated_files = migrate(files, migration_rule)
    for _, new_path, _, expected_text in samples:
        if expected_text.strip():
            assert migrated_files[new_path.strip()] == expected_text
    for name, tree in {"before": files, "after": migrated_files}.items():
        write_tree(directory / name, tree)
        run_checked(command, directory / name)


@pytest.mark.parametrize(("migration_rule", "files"), FOLLOWED_SAMPLES.values(), ids=FOLLOWED_SAMPLES)
def test_migrated_project_builds(migration_rule, files, tmp_path):
    assert_migration_runs(migration_rule, SOURCES | files | {LISTS: PREAMBLE + files[LISTS]}, BUILD_COMMAND, tmp_path)


@pytest.mark.parametrize(("migration_rule", "files"), SEARCH_PATH_SAMPLES.values(), ids=SEARCH_PATH_SAMPLES)
def test_moved_package_is_importable(migration_rule, files, tmp_path):
    command = "sh -e run.sh" if "run.sh" in files else "python a.py"
    assert_migration_runs(migration_rule, PACKAGE | files, command, tmp_path)


@pytest.mark.parametrize(("migration_rule", "code", "expected_kind", "line"), HELD_SAMPLES.values(), ids=HELD_SAMPLES)
def test_migration_is_held(migration_rule, code, expected_kind, line):
    paths = ["os/Linux/io.c", "os/CMakeLists.txt", "os/Util.cmake", "os/FooConfig.cmake", "plugins/a/CMakeLists.txt"]
    files = SOURCES | dict.fromkeys(paths, "") | {LISTS: code}
    plan = build_test_plan(files, migration_rule)
    (hold,) = plan.holds
    assert hold.conflict.kind is expected_kind
    assert (LISTS, line) in [(location.path, location.line) for location in hold.locations]
    assert plan.changes == []

"""Moves and the CMake build. In each sample, «old|new» marks what changes."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.files import FileConflict
from tests.support.memory import build_test_plan, migrate, split_before_after

TREE = {
    "CMakeLists.txt": "project(geo)",
    "src/run.cc": "",
    "src/main.cc": "",
    "other/run.cc": "",
    "include/geo/api.h": "",
}
SOURCE_MOVE = rule("paths", "src/run.cc", "src/core/run.cc")
HEADER_MOVE = rule("paths", "include/geo/api.h", "src/api.h")
TEMPLATE_MOVE = rule("paths", "config.h.in", "cmake/config.h.in")
MODULE_MOVE = rule("paths", "cmake/FindFoo.cmake", "modules/FindFoo.cmake")

FOLLOWED_SAMPLES = {
    "variables_of_two_directories": (SOURCE_MOVE, {"CMakeLists.txt": "set(A src)\nset(B ${CMAKE_SOURCE_DIR}/other)\nadd_library(a ${A}/«run.cc|core/run.cc» ${B}/run.cc)"}),
    "reassigned_variable": (SOURCE_MOVE, {"CMakeLists.txt": "set(D other)\nadd_library(a ${D}/run.cc)\nset(D src)\nadd_library(b ${D}/«run.cc|core/run.cc»)"}),
    "variable_with_trailing_slash": (SOURCE_MOVE, {"CMakeLists.txt": 'set(D "src/")\nadd_library(a "${D}«run.cc|core/run.cc»")'}),
    "variable_of_parent_directory": (SOURCE_MOVE, {"CMakeLists.txt": "project(geo)\nset(D ${geo_SOURCE_DIR}/src)\nadd_subdirectory(other)", "other/CMakeLists.txt": "add_library(a ${D}/«run.cc|core/run.cc» run.cc)"}),
    "variable_of_included_module": (SOURCE_MOVE, {"CMakeLists.txt": "include(cmake/dirs.cmake)\nadd_library(a ${D}/«run.cc|core/run.cc»)", "cmake/dirs.cmake": "get_filename_component(D ${CMAKE_CURRENT_LIST_DIR}/../src ABSOLUTE)"}),
    "source_leaves_variable_directory": (rule("paths", "src/run.cc", "lib/run.cc"), {"CMakeLists.txt": "set(D src)\nadd_library(a ${D}/«run.cc|../lib/run.cc»)"}),
    "directory_of_variable_moves": (rule("paths", "src", "lib"), {"CMakeLists.txt": "set(D ${CMAKE_SOURCE_DIR}/«src|lib»)\nadd_library(a ${D}/run.cc)"}),
    "directory_in_bare_variable_moves": (rule("paths", "src", "lib"), {"CMakeLists.txt": "set(D «src|lib»)\nset(LABEL src)\nadd_library(a ${D}/run.cc)"}),
    "loop_over_file_names": (SOURCE_MOVE, {"CMakeLists.txt": "list(APPEND NAMES «run.cc|core/run.cc» main.cc)\nforeach(name IN LISTS NAMES)\ntarget_sources(a PRIVATE src/${name})\nendforeach()"}),
    "prepended_directory": (SOURCE_MOVE, {"CMakeLists.txt": "set(S «run.cc|core/run.cc» main.cc)\nlist(TRANSFORM S PREPEND src/)\nadd_library(a ${S})"}),
    "loop_over_subdirectories": (rule("paths", "src", "lib"), {"CMakeLists.txt": "foreach(d «src|lib» other)\nadd_subdirectory(${d})\nendforeach()", "src/CMakeLists.txt": ""}),
    "recursive_glob": (SOURCE_MOVE, {"CMakeLists.txt": "file(GLOB_RECURSE S src/*.cc)"}),
    "second_glob_of_same_target": (SOURCE_MOVE, {"CMakeLists.txt": "file(GLOB A src/*.cc)\nfile(GLOB B src/core/*.cc)\nadd_library(a ${A} ${B})"}),
    "glob_directory_moves": (rule("paths", "src", "lib"), {"CMakeLists.txt": "file(GLOB S «src|lib»/*.cc)\naux_source_directory(«src|lib» T)"}),
    "glob_moves_with_list_file": (rule("paths", "src", "lib"), {"CMakeLists.txt": "add_subdirectory(«src|lib»)", "src/CMakeLists.txt": "file(GLOB S *.cc)"}),
    "module_directory_moves": (rule("paths", "cmake", "modules"), {"CMakeLists.txt": "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/«cmake|modules»)\nfind_package(Foo)", "cmake/FindFoo.cmake": ""}),
    "template_changes_directory": (TEMPLATE_MOVE, {"CMakeLists.txt": "configure_file(«config.h.in|cmake/config.h.in» config.h)", "config.h.in": "", "src/main.cc": '#include "config.h"'}),
    "header_enters_other_include_directory": (HEADER_MOVE, {"CMakeLists.txt": "include_directories(include src)", "other/run.cc": "#include <«geo/api.h|api.h»>"}),
    "install_destination_of_file": (rule("paths", "src", "lib"), {"CMakeLists.txt": "install(FILES «src|lib»/run.cc DESTINATION src/examples)"}),
    "install_destination_of_public_headers": (rule("paths", "include/geo", "include/atlas"), {"CMakeLists.txt": "install(FILES include/«geo|atlas»/api.h DESTINATION include/«geo|atlas»)"}),
    "install_destination_below_includedir": (rule("paths", "include/geo", "include/atlas"), {"CMakeLists.txt": "install(FILES a.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/«geo|atlas»)\ninstall(FILES a.txt DESTINATION ${CMAKE_INSTALL_DATADIR}/geo)"}),
    "install_destination_of_relocated_headers": (rule("paths", "include", "lib/include"), {"CMakeLists.txt": "install(DIRECTORY «include|lib/include»/geo DESTINATION include)\ntarget_include_directories(a PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/«include|lib/include»> $<INSTALL_INTERFACE:include>)"}),
    "absolute_install_destination": (HEADER_MOVE, {"install.sh": "cp «include/geo/api.h|src/api.h» /usr/local/include/geo/api.h"}),
    "variable_named_like_install_directory": (rule("paths", "src/run.cc", "src/go.cc"), {"CMakeLists.txt": "set(PREFIX src)\nadd_library(a ${PREFIX}/«run|go».cc)"}),
    "header_named_like_dependency": (rule("paths", "src/zlib.h", "src/zip.h"), {"src/zlib.h": "", "other/run.cc": "#include <zlib.h>"}),
    "system_name_on_include_path": (rule("paths", "src/err.h", "src/fail.h"), {"CMakeLists.txt": "include_directories(src)", "src/err.h": "", "other/run.cc": "#include <«err|fail».h>"}),
    "system_name_below_include_path": (rule("paths", "include/geo/api.h", "include/geo/time.h"), {"CMakeLists.txt": "include_directories(include)", "src/main.cc": "#include <time.h>"}),
    "generated_header_named_by_project": (rule("words", "geo", "atlas"), {"CMakeLists.txt": "project(«geo|atlas»)\nconfigure_file(version.in ${PROJECT_NAME}_version.h)", "src/main.cc": '#include "«geo|atlas»_version.h"'}),
    "link_label_of_other_directory": (rule("paths", "src", "lib"), {"other/src/a.cc": "", "other/README.md": "[`src/`](./src/) [src/](src/) [`«src|lib»/`](../«src|lib»/)"}),
    "link_label_of_nested_directory": (rule("paths", "other/src", "other/lib"), {"other/src/a.cc": "", "other/README.md": "[`«src|lib»/`](./«src|lib»/) [`src/`](../src/)"}),
    "cyclic_include": (SOURCE_MOVE, {"a.cmake": "include(b.cmake)\nset(D ${D})\nadd_library(a ${D}/«src/run.cc|src/core/run.cc»)", "b.cmake": "include(a.cmake)"}),
}  # fmt: skip

HELD_SAMPLES = {
    "leaves_aux_source_directory": (SOURCE_MOVE, {"CMakeLists.txt": "aux_source_directory(src S)"}, FileConflict.FILE_LEAVES_GLOB),
    "leaves_installed_directory": (HEADER_MOVE, {"CMakeLists.txt": "install(DIRECTORY include/ DESTINATION include)"}, FileConflict.FILE_LEAVES_GLOB),
    "enters_glob": (SOURCE_MOVE, {"CMakeLists.txt": "file(GLOB S src/core/*.cc)"}, FileConflict.FILE_ENTERS_GLOB),
    "stem_is_also_target_name": (SOURCE_MOVE, {"CMakeLists.txt": "foreach(name run main)\nadd_executable(${name} src/${name}.cc)\nendforeach()"}, FileConflict.COMPUTED_PATH),
    "stem_is_function_argument": (SOURCE_MOVE, {"CMakeLists.txt": "function(add_tool name)\nadd_executable(${name} src/${name}.cc)\nendfunction()\nadd_tool(run)"}, FileConflict.COMPUTED_PATH),
    "function_of_other_directory": (SOURCE_MOVE, {"CMakeLists.txt": "macro(add_tool name)\nadd_executable(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cc)\nendmacro()", "src/CMakeLists.txt": "add_tool(run)"}, FileConflict.COMPUTED_PATH),
    "directory_is_also_target_name": (rule("paths", "src", "lib/core"), {"CMakeLists.txt": "set(D src)\nadd_library(${D} ${D}/run.cc)"}, FileConflict.COMPUTED_PATH),
    "leaves_module_path": (MODULE_MOVE, {"CMakeLists.txt": "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\nfind_package(Foo)", "cmake/FindFoo.cmake": ""}, FileConflict.MODULE_LEAVES_SEARCH_PATH),
    "shadows_system_header": (rule("paths", "include/geo/api.h", "include/time.h"), {"CMakeLists.txt": "target_include_directories(a PUBLIC $<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/include>)"}, FileConflict.HEADER_SHADOWS_EXTERNAL),
    "word_shadows_dependency": (rule("words", "zip", "zlib"), {"CMakeLists.txt": "include_directories(src)", "src/zip.h": "", "src/main.cc": "#include <zlib.h>"}, FileConflict.HEADER_SHADOWS_EXTERNAL),
    "shadows_dependency": (rule("paths", "include/geo/api.h", "include/zlib.h"), {"Makefile": "CFLAGS = -Iinclude", "src/main.cc": "#include <zlib.h>"}, FileConflict.HEADER_SHADOWS_EXTERNAL),
}  # fmt: skip


@pytest.mark.parametrize(("move_rule", "marked_files"), FOLLOWED_SAMPLES.values(), ids=FOLLOWED_SAMPLES)
def test_build_follows_move(move_rule, marked_files):
    samples = {path: split_before_after(text) for path, text in marked_files.items()}
    result = migrate(TREE | {path: before for path, (before, _) in samples.items()}, move_rule)
    for path, (_, expected) in samples.items():
        assert result[path if path in result else path.replace(move_rule.old, move_rule.new, 1)] == expected


@pytest.mark.parametrize(("move_rule", "files", "expected_kind"), HELD_SAMPLES.values(), ids=HELD_SAMPLES)
def test_move_is_held(move_rule, files, expected_kind):
    plan = build_test_plan(TREE | files, move_rule)
    assert [hold.conflict.kind for hold in plan.holds] == [expected_kind]
    assert plan.changes == []

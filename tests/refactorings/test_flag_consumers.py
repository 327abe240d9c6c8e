"""An inverted flag keeps its meaning for other targets, for consumers of installed files, and for a computed default."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.flags import FlagConflict
from codemods.report.conflicts.formatting import format_reason
from tests.support.harness import run_checked, write_tree
from tests.support.memory import build_test_plan, migrate

FLAG = rule("flags", "NO_LOG", "!USE_LOG")
MODULE = "if(NO_LOG)\nendif()\n"
PRIVATE = "target_compile_definitions(geo PRIVATE NO_LOG)"
PUBLIC = "target_compile_definitions(geo PUBLIC NO_LOG)"
APP = "add_executable(app main.cc)\n"
IN_MODULE = FlagConflict.READ_IN_INSTALLED_MODULE
IN_HEADER = FlagConflict.TEST_IN_INSTALLED_HEADER
IN_TARGET = FlagConflict.TEST_IN_TARGET_WITHOUT_DEFINITION

# The definition, the other commands, the other files, and the expected conflict.
CASES = {
    "installed-module": (PUBLIC, "install(FILES cmake/a.cmake DESTINATION lib)", {"cmake/a.cmake": MODULE}, IN_MODULE),
    "installed-directory": (PUBLIC, "install(DIRECTORY cmake/ DESTINATION lib)", {"cmake/a.cmake": MODULE}, IN_MODULE),
    "config-template": (PUBLIC, "", {"geoConfig.cmake.in": MODULE}, IN_MODULE),
    "config-template-stores-value": (PUBLIC, "", {"geoConfig.cmake.in": "set(NO_LOG @NO_LOG@)\n" + MODULE}, None),
    "module-not-installed": (PUBLIC, "install(FILES b.cmake DESTINATION lib)", {"a.cmake": MODULE}, None),
    "installed-header": (PRIVATE, "install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION .)", {}, IN_HEADER),
    "installed-glob": ("add_definitions(-DNO_LOG)", "file(GLOB H include/*.h)\ninstall(FILES ${H} TYPE INCLUDE)", {}, IN_HEADER),
    "public-header-property": (PRIVATE, 'set_target_properties(geo PROPERTIES PUBLIC_HEADER "a.h;include/geo.h")', {}, IN_HEADER),
    "installed-header-public-definition": (PUBLIC, "install(FILES include/geo.h DESTINATION include)", {}, None),
    "header-not-installed": (PRIVATE, "", {}, None),
    "linked-target-private-definition": (PRIVATE, APP + "target_link_libraries(app geo)", {}, IN_TARGET),
    "unlinked-target": (PUBLIC, APP, {}, IN_TARGET),
    "linked-target": (PUBLIC, APP + "add_library(geo::geo ALIAS geo)\ntarget_link_libraries(app geo::geo)", {}, None),
    "target-linked-by-variable": (PUBLIC, APP + "target_link_libraries(app ${LIBRARIES})", {}, None),
    "target-without-the-header": (PRIVATE, APP, {"main.cc": "int main() {}\n"}, None),
    "directory-definition": ("add_definitions(-DNO_LOG)", APP, {}, None),
}  # fmt: skip


@pytest.mark.parametrize(("definition", "commands", "other_files", "expected_kind"), CASES.values(), ids=CASES)
def test_flag_is_held_only_if_a_consumer_would_change(definition, commands, other_files, expected_kind):
    declarations = 'option(NO_LOG "" OFF)\nadd_library(geo lib.cc)\n'
    files = {
        "CMakeLists.txt": f"{declarations}if(NO_LOG)\n  {definition}\nendif()\n{commands}\n",
        "include/geo.h": "#ifndef NO_LOG\nvoid Log();\n#endif\n",
        "lib.cc": '#include "geo.h"\n',
        "main.cc": '#include "geo.h"\n',
    }
    holds = build_test_plan(files | other_files, FLAG).holds
    assert [hold.conflict.kind for hold in holds] == ([expected_kind] if expected_kind else [])
    assert all(format_reason(hold.conflict) for hold in holds)


@pytest.mark.parametrize(
    "declaration",
    [
        'option(NO_LOG "" ${MKL_QUIET})',
        'set(NO_LOG "${MKL_QUIET}" CACHE BOOL "")',
        'cmake_dependent_option(NO_LOG "" ${MKL_QUIET} "TRUE" OFF)',
    ],
)
def test_default_from_a_variable_is_negated(declaration, tmp_path):
    script = f'include(CMakeDependentOption)\n{declaration}\nif(NO_LOG)\n  message(STATUS "quiet")\nendif()\n'
    write_tree(tmp_path, migrate({"a.cmake": script}, FLAG, rule("words", "mkl", "dnnl")))
    run_checked('test "$(cmake -DDNNL_QUIET=ON -P a.cmake)" = "-- quiet"', tmp_path)
    run_checked('test -z "$(cmake -DDNNL_QUIET=OFF -P a.cmake; cmake -P a.cmake)"', tmp_path)


def test_other_option_keeps_the_old_value_as_its_default(tmp_path):
    script = 'option(NO_LOG "" OFF)\noption(SMALL "" ${NO_LOG})\nmessage(STATUS ${SMALL})\n'
    write_tree(tmp_path, migrate({"a.cmake": script}, FLAG))
    run_checked('test "$(cmake -P a.cmake)" = "-- OFF"', tmp_path)
    run_checked('test "$(cmake -DUSE_LOG=OFF -P a.cmake)" = "-- ON"', tmp_path)

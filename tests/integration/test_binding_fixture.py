"""A CMake package with a pybind11 extension builds, installs and imports before and after its migration."""

import shutil

from tests.support.harness import PROJECT, get_stdout, make_repo, read_tree, run_checked

BUILD_SCRIPT_TEMPLATE = """
export CXXFLAGS=-O0 CMAKE_GENERATOR=Ninja
output=$PWD/../{package}
cmake -S . -B "$output/build" -D{option}=ON -DCMAKE_INSTALL_PREFIX="$output/prefix" \
  -DPython_EXECUTABLE="$(command -v python)" -Dpybind11_DIR="$(python -m pybind11 --cmakedir)"
cmake --build "$output/build" --target install
PYTHONPATH="$output/prefix/python" python -B -c "import {package}.{module}"
PYTHONPATH="$output/prefix/python" python -B -m unittest tests/test_shapes.py
cmake -S consumer -B "$output/consumer" -DCMAKE_PREFIX_PATH="$output/prefix"
cmake --build "$output/consumer"
"""


def build_and_test(root, package, option, module):
    run_checked(BUILD_SCRIPT_TEMPLATE.format(package=package, option=option, module=module), root)
    assert get_stdout(f"../{package}/consumer/consumer", root) == "5\n"
    assert (root.parent / package / f"prefix/lib/lib{package}.a").is_file()


def test_builds_installs_and_imports_before_and_after(tmp_path):
    root = make_repo(shutil.copytree(PROJECT / "fixtures/geokit", tmp_path / "repo"), {})
    build_and_test(root, "geokit", "GEOKIT_BUILD_PYTHON", "_core")

    run_checked("codemods apply; codemods check", root)

    build_and_test(root, "planar", "PLANAR_BUILD_PYTHON", "_native")
    tree = read_tree(root)
    del tree["codemods.toml"]
    assert [path for path, (_, content) in tree.items() if b"geokit" in path.encode() + content.lower()] == []

"""The sample framework builds and runs the same before and after its migration."""

import re
import shutil

from tests.support.harness import PROJECT, get_stdout, make_repo, read_tree, run_checked

RUN_COMMAND_TEMPLATE = "TINYML_LIBRARY=../{0}/tinyml.so PYTHONPATH=python python -m tinyml"


def build_and_run(root, build_directory, options):
    run_checked(f"cmake -S . -B ../{build_directory} {options}; cmake --build ../{build_directory}", root)
    return get_stdout(RUN_COMMAND_TEMPLATE.format(build_directory), root).strip()


def get_ci_option(root):
    return re.search(r"-D\w+", (root / ".github/workflows/ci.yml").read_text())[0]


def test_builds_and_runs_before_and_after(tmp_path):
    root = make_repo(shutil.copytree(PROJECT / "fixtures/tinyml", tmp_path / "repo"), {})
    settings = {"=ON": "fast=1 gpus=0 relu=0,3", "=OFF -DWITH_GPU=ON": "fast=0 gpus=1 relu=0,3"}
    for stage in ("before", "after"):
        for index, (values, expected_output) in enumerate(settings.items()):
            assert build_and_run(root, f"{stage}{index}", get_ci_option(root) + values) == expected_output
        run_checked("codemods apply", root)

    tree = read_tree(root)
    del tree["codemods.toml"]
    remaining_lines = [
        line
        for _, content in tree.values()
        for line in content.splitlines()
        if re.search(rb"(?i)mkldnn|only_cpu", line)
    ]
    assert remaining_lines == [b"set(ONEDNN_URL https://example.org/intel/mkldnn/archive/v0.21.tar.gz)"]
    assert "src/onednn/onednn_relu.h" in tree

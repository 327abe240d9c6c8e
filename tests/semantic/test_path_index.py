"""Matching a written path against known paths."""

import pytest

from codemods.semantic.path_index import PathIndex, PathResolution, strip_relative_prefix

PATHS = ["sdk/a.h", "lib/sdk/a.h", "lib/mysdk/a.h", "b.h"]
RESOLUTIONS = {
    "root_and_inner_base": ("sdk/a.h", [PathResolution("sdk/a.h", ""), PathResolution("lib/sdk/a.h", "lib")]),
    "prefix_before_root": ("repo/b.h", [PathResolution("b.h", "", prefix="repo/")]),
    "partial_component": ("dk/a.h", []),
    "unknown_basename": ("sdk/c.h", []),
}
RELATIVE_PATHS = {
    "parent_directories": ("./../../sdk/a.h", "sdk/a.h"),
    "hidden_directory": ("../.config/a.h", ".config/a.h"),
}


@pytest.mark.parametrize(("text", "expected"), RESOLUTIONS.values(), ids=RESOLUTIONS)
def test_resolve_path(text, expected):
    assert PathIndex(PATHS).resolve_path(text) == expected


@pytest.mark.parametrize(("text", "expected"), RELATIVE_PATHS.values(), ids=RELATIVE_PATHS)
def test_strip_relative_prefix(text, expected):
    assert strip_relative_prefix(text) == expected

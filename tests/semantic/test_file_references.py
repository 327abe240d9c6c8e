"""Resolving a path in text, with no rules."""

import pytest

from codemods.semantic.file_references import FileReferenceResolver
from codemods.syntax.path_literal_parser import parse_path_literal
from codemods.syntax.path_literals import PathBase, PathKind
from codemods.syntax.path_references import PathReference
from codemods.syntax.source_file import SourceFile

NEW_PATHS = {"lib/old/a.h": "lib/new/a.h", "lib/old/b.h": "lib/new/b.h", "vendor/old/a.h": "vendor/old/a.h"}
REFERENCES = {
    "file": (PathReference(("lib",), "old", ("a.h",)), ["lib/old/a.h"], False),
    "directory": (PathReference(("lib",), "old", ()), ["lib/old/a.h", "lib/old/b.h"], False),
    "prefix_before_root": (PathReference(("repo", "lib"), "old", ("b.h",)), ["lib/old/b.h"], False),
    "unmoved_file": (PathReference(("vendor",), "old", ("a.h",)), [], True),
    "unknown_directory": (PathReference(("usr",), "old", ("a.h",)), [], False),
}
LITERALS = {
    "angle_include": ("a.cc", "#include <sdk/a.h>", PathBase.UNKNOWN, PathKind.ANGLE_INCLUDE),
    "bazel_package": ("BUILD", '"//sdk:a"', PathBase.ROOT, PathKind.BAZEL_PACKAGE),
    "subdirectory": ("CMakeLists.txt", "add_subdirectory(sdk)", PathBase.UNKNOWN, PathKind.CMAKE_SUBDIRECTORY),
    "script_directory": ("a.sh", "cd $SCRIPT_DIR/sdk", PathBase.FILE_DIRECTORY, PathKind.TOOL_INPUT),
}


@pytest.mark.parametrize(("reference", "expected_paths", "is_unmoved"), REFERENCES.values(), ids=REFERENCES)
def test_resolve_reference(reference, expected_paths, is_unmoved):
    resolver = FileReferenceResolver(NEW_PATHS)
    assert resolver.find_moved_targets(reference) == expected_paths
    assert resolver.is_target_unmoved(reference) == is_unmoved


@pytest.mark.parametrize(("path", "text", "expected_base", "expected_kind"), LITERALS.values(), ids=LITERALS)
def test_classify_literal(path, text, expected_base, expected_kind):
    literal = parse_path_literal(SourceFile(path, text.encode()), text.index("sdk"))
    assert (literal.base, literal.kind) == (expected_base, expected_kind)

"""GoogleTest's `FRIEND_TEST(suite, name)`, whose `suite` denotes what it does in the definition of that test."""

import re
from typing import TYPE_CHECKING

from codemods.base.enums import Language
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.cpp.library_macros import FIXTURE_TEST_MACROS
from codemods.syntax.cpp.nodes import Node
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

FRIEND_TEST_MACRO = "FRIEND_TEST"


def find_fixture_arguments(model: "CppModel", suite: bytes, test_name: bytes) -> list[Node]:
    """Return the first argument of each `TEST_F(suite, test_name)`, or of a similar macro."""
    macro_names = "|".join(FIXTURE_TEST_MACROS).encode()
    call_pattern = re.compile(rb"\b(?:%s)\s*\(\s*(%s)\s*,\s*%s\s*\)" % (macro_names, suite, re.escape(test_name)))
    project = model.project
    patterns = [create_literal_pattern(suite, first_match_only=True)]
    paths = project.find_matching_paths(patterns, project.list_paths_by_language(Language.CPP))
    sources: list[SourceFile] = list(filter(None, map(project.get_file, paths)))
    return [
        model.trees.find_node(source, call.start(1))
        for source in sources
        for call in call_pattern.finditer(source.masked_code)
    ]

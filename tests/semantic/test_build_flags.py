"""The classification of flag usages, with no rule."""

import pytest

from codemods.semantic.build_flags.branches import group_definitions
from codemods.semantic.build_flags.classifier import classify_usage
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.usages import FlagUsageKind
from codemods.syntax.source_file import SourceFile

CASES = {
    "ifdef": ("a.c", b"#ifdef FLAG", FlagUsageKind.TEST_PRESENCE, None),
    "default-guard": ("a.c", b"#ifndef FLAG\n#define FLAG 0\n#endif", FlagUsageKind.GUARD_DEFAULT, None),
    "function-like-macro": ("a.c", b"#define FLAG()", FlagUsageKind.DEFINE, OpaqueReason.COMPUTED_VALUE),
    "template": ("a.h.in", b"#cmakedefine FLAG", FlagUsageKind.DEFINE_CONDITIONALLY, None),
    "option": ("a.cmake", b'option(FLAG "")', FlagUsageKind.SET_VARIABLE, None),
    "partial-argument": ("a.cmake", b"if(${FLAG}x)", FlagUsageKind.READ_VARIABLE, OpaqueReason.PARTIAL_ARGUMENT),
    "shell-variable": ("a.sh", b"echo $FLAG", FlagUsageKind.MENTION, OpaqueReason.ENVIRONMENT_VARIABLE),
}


def classify_first_usage(path, content):
    start = content.index(b"FLAG")
    return classify_usage(SourceFile(path, content), start, start + len(b"FLAG"))


@pytest.mark.parametrize(("path", "content", "kind", "opaque_reason"), CASES.values(), ids=CASES)
def test_classify_usage(path, content, kind, opaque_reason):
    usage = classify_first_usage(path, content)
    assert (usage.kind, usage.opaque_reason) == (kind, opaque_reason)


def test_complementary_branches_include_the_implicit_else():
    usage = classify_first_usage("a.cmake", b"if(A)\nelseif(B)\nadd_definitions(-DFLAG)\nendif()\n")
    [group] = group_definitions([usage])
    assert [position.branch_index for position in group.find_complementary_branches()] == [0, 2]

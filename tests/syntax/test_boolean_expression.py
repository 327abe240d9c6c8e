"""The trees of preprocessor and CMake conditions."""

import pytest

from codemods.syntax.boolean_expression import CMAKE, PREPROCESSOR, Chain, Group, Negation, OperandRole, parse_condition

TREE_CASES = {
    "chain": (PREPROCESSOR, b"A && !defined(B)", [b"A", ("not", b"defined(B)")]),
    "group": (PREPROCESSOR, b"!(A || B > 1)", ("not", ("group", [b"A", b"B > 1"]))),
    "negation-binds-before-comparison": (PREPROCESSOR, b"!A == 1", b"!A == 1"),
    "ternary-is-one-term": (PREPROCESSOR, b"A ? B : C || D", b"A ? B : C || D"),
    "cmake-comparison-binds-before-negation": (CMAKE, b"NOT A EQUAL 1", ("not", b"A EQUAL 1")),
    "cmake-comment-and-string": (CMAKE, b'A # OR\n AND "x OR y"', [b"A", b'"x OR y"']),
}
ROLE_CASES = {
    "truth": (PREPROCESSOR, b"A || (X)", OperandRole.TRUTH),
    "defined": (PREPROCESSOR, b"defined X + 1", OperandRole.MACRO_PRESENCE),
    "comparison": (PREPROCESSOR, b"X > 1", OperandRole.VALUE),
    "cmake-defined": (CMAKE, b"NOT DEFINED X", OperandRole.VARIABLE_PRESENCE),
    "unbalanced": (PREPROCESSOR, b"(X", OperandRole.UNPARSABLE),
}


def describe_node(node, content):
    match node:
        case Chain():
            return [describe_node(operand, content) for operand in node.operands]
        case Negation():
            return "not", describe_node(node.operand, content)
        case Group():
            return "group", describe_node(node.inner, content)
    return content[node.start : node.end]


@pytest.mark.parametrize(("dialect", "content", "expected"), TREE_CASES.values(), ids=TREE_CASES)
def test_parse_condition(dialect, content, expected):
    assert describe_node(parse_condition(content, (0, len(content)), dialect).root, content) == expected


@pytest.mark.parametrize(("dialect", "content", "expected"), ROLE_CASES.values(), ids=ROLE_CASES)
def test_classify_operand(dialect, content, expected):
    assert parse_condition(content, (0, len(content)), dialect).classify_operand(content.index(b"X")) is expected

"""The pack `googletest-test-suite`. In each example, «old|new» marks a change."""

import pytest

from codemods.rules.loader import load_rules
from tests.support.memory import migrate, split_before_after

EXAMPLES = {
    "value-parameterized": "INSTANTIATE_TEST_«CASE|SUITE»_P(Small, SizeTest, testing::Values(1, 2));",
    "typed": "TYPED_TEST_«CASE|SUITE»(ListTest, Types);",
    "type-parameterized": (
        "TYPED_TEST_«CASE|SUITE»_P(ListTest);\nREGISTER_TYPED_TEST_«CASE|SUITE»_P(ListTest, IsEmpty);\n"
        "INSTANTIATE_TYPED_TEST_«CASE|SUITE»_P(My, ListTest, Types);"
    ),
    "fixture": "struct A : testing::Test { static void SetUpTest«Case|Suite»(); static void TearDownTest«Case|Suite»(); };",
    "listener": (
        "struct A : testing::EmptyTestEventListener {\n"
        "  void OnTest«Case|Suite»Start(const testing::Test«Case|Suite»&) override;\n"
        "  void OnTest«Case|Suite»End(const testing::Test«Case|Suite»&) override;\n};"
    ),
    "test information": (
        "auto a = testing::UnitTest::GetInstance()->current_test_info()->test_«case|suite»_name();\n"
        "auto f(const ::testing::TestInfo& info) { return info.test_«case|suite»_name(); }"
    ),
    "unit test": (
        "auto a = testing::UnitTest::GetInstance()->current_test_«case|suite»();\n"
        "auto f(testing::UnitTest* unit) { return unit->GetTest«Case|Suite»(unit->total_test_«case|suite»_count()); }"
    ),
    "namesakes": 'struct TestCase { int test_case_name(); };\nTEST_CASE("a") { TestCase own; own.test_case_name(); }',
}


@pytest.mark.parametrize("marked_text", EXAMPLES.values(), ids=EXAMPLES)
def test_example_is_migrated(marked_text):
    rules = load_rules(["googletest-test-suite"], "/project", "/project", {}.get, allow_scripts=False).rules
    before, after = ({"a.cc": text} for text in split_before_after("#include <gtest/gtest.h>\n" + marked_text))
    assert migrate(before, *rules) == after
    assert migrate(after, *rules) == after

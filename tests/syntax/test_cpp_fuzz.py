"""Mutated, repetitive and deeply nested C++: no crash, a linear number of parser steps, and local recovery."""

import random
import re
from pathlib import Path

import pytest

from codemods import rule
from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_NESTING
from codemods.syntax.cpp.parser_base import ParserBase
from codemods.syntax.cpp.syntax_tree import SyntaxTree
from codemods.syntax.source_file import SourceFile
from tests.refactorings.test_cpp_name_lookup import NESTED, SAMPLES, split_sample
from tests.support.memory import build_test_plan, get_held_names

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures"
CORPUS = [
    *(("a.cc", path.read_text()) for path in sorted(FIXTURE_DIRECTORY.rglob("*")) if path.suffix in (".cc", ".h")),
    *((sample.values[0], split_sample(sample.values[2])[0]) for sample in SAMPLES),
]
INSERTIONS = [
    *"( ) [ ] { } < > :: ; , : ... ~ * & = -> . \" ' /* ## old n operator template typename struct enum using".split(),
    *("namespace", "friend", "requires", "decltype", "\n#if A\n", "\n#else\n", "\n#endif\n", "\n#define M(x) ", "M("),
]
MAX_STEPS_PER_BYTE = 100
DEFINITION = "namespace n { int old; }\n"
NESTED_FORMS = {
    "parentheses": ("int a = ", "(", "n::old", ")", ";"),
    "calls": ("int a = ", "f(", "n::old", ")", ";"),
    "blocks": ("void f() ", "{", "n::old++;", "}", ""),
    "conditions": ("void f() {", "if (a) {", "n::old++;", "}", "}"),
    "lambdas": ("auto a = ", "[] { return ", "n::old", "; }", ";"),
    "namespaces": ("", "namespace m {", "int a = n::old;", "}", ""),
    "classes": ("", "struct S {", "int a = n::old;", "};", ""),
    "template_arguments": ("", "T<", "n::old", ">", " a;"),
    "declarators": ("int ", "(*", "a[n::old]", ")()", ";"),
    "parameters": ("void f", "(int g", "(int = n::old)", ")", ";"),
    "casts": ("int a = ", "static_cast<int>(", "n::old", ")", ";"),
}
REPEATED_UNITS = ["a < ", "a < b, ", "a<b>::", "a::", "* ", "M ", "M(a) ", "a ? b : ", "a = ", "a.b", "(a)", "if (a) ", "struct ", "template <> ", "a + ", "a, "]  # fmt: skip


@pytest.fixture
def count_steps(monkeypatch):
    """Return a function that parses all of a file, and returns how many tokens the parser read and nodes it built."""
    step_count = 0

    def add_counter(method):
        def call_method(*arguments, **options):
            nonlocal step_count
            step_count += 1
            return method(*arguments, **options)

        return call_method

    for name in ("accept", "peek", "create_node", "skip_group"):
        monkeypatch.setattr(ParserBase, name, add_counter(getattr(ParserBase, name)))

    def parse_file(path, text):
        initial_count = step_count
        list(SyntaxTree(SourceFile(path, text.encode()), {}).iter_nodes())
        return step_count - initial_count

    return parse_file


def mutate_text(text, generator):
    tokens = re.findall(r"\w+|::|\s+|.", text)
    for _ in range(generator.randint(1, 5)):
        index, other_index = generator.randrange(len(tokens)), generator.randrange(len(tokens))
        replacements = [[], [f" {generator.choice(INSERTIONS)} "], tokens[other_index : other_index + 8]]
        tokens[index : index + generator.randint(0, 1)] = generator.choice(replacements)
    return "".join(tokens)


def erase_renamed_names(content):
    return re.sub(rb"(?:\w*\s*::\s*)*(?:old|fresh)", b"", content)


def create_nested_text(form, depth):
    prefix, opening, center, closing, suffix = NESTED_FORMS[form]
    return DEFINITION + prefix + opening * depth + center + closing * depth + suffix + "\n"


@pytest.mark.parametrize("seed", range(2))
def test_mutated_source_is_parsed_and_renamed(seed, count_steps):
    generator = random.Random(seed)
    for path, original in CORPUS:
        text = mutate_text(original, generator)
        assert count_steps(path, text) <= MAX_STEPS_PER_BYTE * len(text), text
        for change in build_test_plan({path: text}, NESTED).changes:
            assert erase_renamed_names(change.after) == erase_renamed_names(change.before), text


@pytest.mark.parametrize("unit", REPEATED_UNITS)
def test_steps_are_linear_in_repetitions(unit, count_steps):
    def create_text(count):
        return "void f() { g(" + unit * count + "n::old > 1); " + unit * count + "n::old; }\n"

    assert count_steps("a.cc", create_text(200)) <= MAX_STEPS_PER_BYTE * len(create_text(200))
    plan = build_test_plan({"a.cc": DEFINITION + create_text(600)}, NESTED)
    assert plan.changes or plan.holds


@pytest.mark.parametrize("form", NESTED_FORMS)
def test_nesting_below_the_limit_is_renamed_or_held(form, count_steps):
    assert count_steps("a.cc", create_nested_text(form, 20)) <= 2.5 * count_steps("a.cc", create_nested_text(form, 10))
    text = create_nested_text(form, MAX_NESTING - 2)
    plan = build_test_plan({"a.cc": text}, NESTED)
    assert plan.holds or [change.after.decode() for change in plan.changes] == [text.replace("old", "fresh")]


@pytest.mark.parametrize("form", ["parentheses", "blocks", "namespaces"])
def test_nesting_past_the_limit_is_refused(form):
    with pytest.raises(CodemodsError, match=rf"a\.cc:2: .* limit of {MAX_NESTING}"):
        build_test_plan({"a.cc": create_nested_text(form, MAX_NESTING + 1)}, NESTED)


def test_skipped_range_holds_only_its_names():
    files = {"a.cc": "namespace n { int old, other; int f() { other++; = ? old % ; return other; } }\n"}
    assert get_held_names(files, NESTED, rule("symbols", "n::other", "n::another")) == {"n::old"}

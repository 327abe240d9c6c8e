"""C++ definitions that change namespace. In each sample, «old|new» marks what changes, and g++ checks both sides."""

import subprocess

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflict_kinds.general import GeneralConflict
from tests.support.memory import build_test_plan, migrate, split_before_after

MOVE = rule("symbols", "a::X", "b::X")
NESTED = rule("symbols", "app::a::X", "app::b::X")
ENTER = "«|}\n\nnamespace b {\n»"
EXIT = "«|\n}\n\nnamespace a {»"
NODE = "namespace a {\nstruct Node {};\n"

SAMPLES = {
    "only_declaration": ([MOVE], "namespace «a|b» {\nstruct X {};\n}  // namespace «a|b»\n«a|b»::X x;"),
    "comments": ([MOVE], NODE + ENTER + "// First.\n/* Second. */\nstruct X {};  // Third." + EXIT + "\n«|b::»X x;\n}"),
    "dependency": ([MOVE], NODE + ENTER + "struct X : «|a::»Node { Node* next; X() : Node() {} };\n}"),
    "overloads": ([MOVE], NODE + ENTER + "int X(int);\n\nint X(«|a::»Node) { return X(1); }\n}"),
    "variable": ([MOVE], NODE + ENTER + "extern «|a::»Node X;\n«|a::»Node X;\n}\nauto p = &«a|b»::X;"),
    "alias": ([MOVE], NODE + ENTER + "using X = «|a::»Node;\n}\n::«a|b»::X x;"),
    "specializations": ([MOVE], NODE + ENTER + "template <class T> struct X {};\ntemplate <> struct X<«|a::»Node> {};\ntemplate struct X<int>;\n}"),
    "function_specialization": ([MOVE], NODE + ENTER + "template <class T> void X(T) {}\ntemplate <> void X<int>(int) {}\n}"),
    "members": ([MOVE], NODE + ENTER + "struct X { X(); ~X(); struct Y; static int n; };\nX::X() { «|a::»Node n; }\nX::~X() {}\nstruct X::Y {};\nint X::n = 1;\n}"),
    "qualified_member": ([MOVE], NODE + ENTER + "struct X { void f(«|a::»Node); };\n}\nvoid «a|b»::X::f(«|a::»Node) {}"),
    "member_after_directive": ([MOVE], NODE + ENTER + "struct X { void f(«|a::»Node); };\n}\nusing namespace a;\nvoid «|b::»X::f(«|a::»Node) {}"),
    "operators": ([MOVE], NODE + ENTER + "struct X { friend bool operator==(X, X); };\nbool operator==(X, X);" + EXIT + "\nbool operator<(«|b::»X, Node);\n}\nbool f(«a|b»::X x) { return x == x; }"),
    "argument_lookup": ([MOVE], NODE + ENTER + "struct X {};" + EXIT + "\nint get_id(«|b::»X);\n}\nint f(«a|b»::X x) { return «|a::»get_id(x); }"),
    "unscoped_enum": ([MOVE], NODE + ENTER + "enum X { Red, Blue = Red };" + EXIT + "\nint n = «|b::»Red + «|b::»X::Blue;\n}\nint m = «a|b»::Blue;"),
    "scoped_enum": ([MOVE], "namespace «a|b» {\nenum class X { Red };\n}\nauto x = «a|b»::X::Red;"),
    "friend_of_moved_class": ([MOVE], NODE + "int f();\n«|class Late;\n»" + ENTER + "class X { friend struct «|a::»Node; friend class «|a::»Late; friend int «|a::»f(); };" + EXIT + "\nclass Late {};\n}"),
    "moved_friend": ([MOVE], NODE + "«|}\n\nnamespace b {\nclass X;\n}\n\nnamespace a {\n»class Y { friend class «|b::»X; };\n" + ENTER + "class X {};\n}"),
    "moved_friend_function": ([MOVE], NODE + ENTER + "int X();" + EXIT + "\nclass Y { friend int «|b::»X(); };\n}"),
    "using_declaration": ([MOVE], "namespace «a|b» {\nstruct X {};\n}\nusing «a|b»::X;\nX x;"),
    "nominated_namespace": ([MOVE], "namespace a {\n" + ENTER + "struct X {};\n}\nusing namespace a;\n«|b::»X x;"),
    "external_directive": ([MOVE], "#include <cstddef>\nnamespace a {\nusing namespace std;\n" + ENTER + "«|\nusing namespace std;\n»struct X { byte b; };\n}"),
    "macro_dependency": ([MOVE], "#define NEW_NODE Node()\n" + NODE + ENTER + "«|\nusing ::a::Node;\n»inline void X() { NEW_NODE; }\n}"),
    "split_overload_set": ([MOVE], "namespace a {\nint f(int);\nnamespace { int f() { return 0; } }\n" + ENTER + "«|\nusing namespace ::a;\n»int X() { return f() + f(1); }\n}"),
    "dependency_in_new_namespace": ([MOVE], "namespace b { struct Node {}; }\nnamespace a {\nusing b::Node;\n" + ENTER + "Node X;\n}"),
    "members_from_macro": ([MOVE], "namespace «a|b» {\nstruct X { X operator+(X); X operator-(X); };\n#define DEFINE(op) \\\n  X X::operator op(X x) { return x; }\nDEFINE(+);\nDEFINE(-)\n}"),
    "surrounding_macro_directives": ([MOVE], "namespace «a|b» {\n// The length.\n#define N 2\nstruct X { int v[N]; };\n#undef N  // Local.\n}\n«a|b»::X x;"),
    "directive_of_remaining_code": ([MOVE], "namespace a {\n#define N 2\nint v[N];\n" + ENTER + "struct X {};\n#undef N\n}"),
    "hidden_dependency": ([MOVE], "int n;\nnamespace b { int n; }\n" + NODE + ENTER + "int X() { return «|::»n; }\n}"),
    "hidden_namespace": ([MOVE], NODE + ENTER + "struct X {};" + EXIT + "\nstruct Y { struct b {}; «|::b::»X x; };\n}"),
    "conditional": ([MOVE], NODE + "#if 1\n" + ENTER + "struct X {};" + EXIT + "\n#endif\n}"),
    "unnamed_namespace": ([MOVE], "namespace «a|b» {\nnamespace {\nint X;\n}\n}\nint n = «a|b»::X;"),
    "nested_style": ([NESTED], "namespace app::«a|b» {\nstruct X {};\n} /* app::«a|b» */\nnamespace app { «a|b»::X x; }"),
    "enclosing_namespace": ([rule("symbols", "app::a::X", "app::X")], "namespace app {\n«namespace a {\n|»struct X {};\n«|namespace a {\n»X x;\n}\n«a::|»X y;\n}"),
    "inner_namespace": ([rule("symbols", "a::X", "a::b::X")], NODE + "«|namespace b {\n»struct X : Node {};«|\n}»\n«|b::»X x;\n}"),
    "friend_in_outer_namespace": ([rule("symbols", "a::X", "a::b::X")], NODE + "«|namespace b {\n»class X { friend struct «|a::»Node; };«|\n}»\n}"),
    "global_source": ([rule("symbols", "::X", "b::X")], "«|namespace b {\n\n»struct X {};«|\n\n}  // namespace b»\n«|b::»X x;"),
    "rename": ([rule("symbols", "a::X", "b::Y")], "namespace «a|b» {\nstruct «X|Y» { «X|Y»(); };\n«X|Y»::«X|Y»() {}\n}\n«a::X|b::Y» x;"),
    "two_moves": ([MOVE, rule("symbols", "a::Node", "b::Node")], "namespace «a|b» {\nstruct Node {};\nstruct X : Node {};\n}"),
    "renamed_dependency": ([MOVE, rule("symbols", "a::Node", "a::Item")], "namespace a {\nstruct «Node|Item» {};\n" + ENTER + "«Node|a::Item» X;\n}"),
    "renamed_namespace": ([MOVE, rule("symbols", "::a", "::c")], "namespace «a|c» {\nstruct Node {};\n" + ENTER + "«|c::»Node X;«|\n}\n\nnamespace c {»\nint n;\n}"),
}  # fmt: skip


@pytest.mark.parametrize("name", SAMPLES)
def test_definition_moves(name):
    rules, sample = SAMPLES[name]
    before, after = split_before_after(sample)
    assert migrate({"a.cc": before}, *rules)["a.cc"] == after


@pytest.mark.parametrize("side", [0, 1], ids=["before", "after"])
def test_samples_compile(tmp_path, side):
    for name, (_, sample) in SAMPLES.items():
        (tmp_path / f"{name}.cc").write_text(split_before_after(sample)[side])
    subprocess.run(["g++", "-std=c++17", "-fsyntax-only", *tmp_path.iterdir()], check=True)


@pytest.mark.parametrize("options", [{"move": False}, {"merge": True}])
def test_option_updates_only_references(options):
    before, after = split_before_after("namespace a { struct X {}; }\n«a|b»::X x;")
    assert migrate({"a.cc": before}, rule("symbols", "a::X", "b::X", **options))["a.cc"] == after


def test_merge_keeps_name_that_an_alias_chain_resolves():
    aliases = "namespace b { struct X {}; using Y = b::X; }\nusing X = b::Y;\nnamespace a { using X = b::X; }\n"
    before, after = split_before_after(aliases + "namespace a { X x; }\n«a|b»::X y;")
    assert migrate({"a.cc": before}, rule("symbols", "a::X", "b::X", merge=True))["a.cc"] == after


def test_reference_in_reparsed_template_arguments_is_updated():
    condition = "h && (std::is_same<T, typename C<«a|b»::X::Half>::type>::value || std::is_same<T, U>::value)"
    before, after = split_before_after(
        f"using type = typename std::conditional<{condition}, typename C<T>::type, T>::type;"
    )
    assert migrate({"a.cc": before}, rule("symbols", "a::X", "b::X", merge=True))["a.cc"] == after


def test_dependency_from_includer_is_qualified():
    files = {"a.h": NODE + "}\n", "a.inl": "namespace a {\nNode X;\n}\n", "a.cc": '#include "a.h"\n#include "a.inl"\n'}
    assert migrate(files, MOVE)["a.inl"] == "namespace b {\na::Node X;\n}\n"


def test_enumerator_is_updated_in_file_without_enumeration_name():
    files = {"a.h": "namespace a {\nenum X { Red };\n}\n", "a.cc": '#include "a.h"\nint n = a::Red;\n'}
    assert migrate(files, MOVE)["a.cc"] == '#include "a.h"\nint n = b::Red;\n'


@pytest.mark.parametrize(
    ("text", "expected_kind"),
    [
        pytest.param("namespace a { int X, Y; }", CppConflict.INSEPARABLE_DECLARATION, id="two_declarators"),
        pytest.param("#define DECLARE(n) int n;\nnamespace a { DECLARE(X) }", CppConflict.INSEPARABLE_DECLARATION, id="macro_declaration"),
        pytest.param("#define OPEN namespace a {\n#define CLOSE }\nOPEN\nint X;\nCLOSE", CppConflict.IMPLICIT_ENCLOSING_NAMESPACE, id="macro_namespace"),
        pytest.param("namespace a { class X { friend int f(X); }; int f(X); }", CppConflict.SEPARATED_FRIEND, id="friend_function"),
        pytest.param("namespace a { class X {}; void swap(X&, X&); }", CppConflict.SEPARATED_FUNCTION, id="customization_point"),
        pytest.param("namespace a { class Y { friend int X(); }; int X(); }", CppConflict.UNDECLARED_FRIEND, id="first_declared_as_friend"),
        pytest.param("namespace a { int X; } struct b {};", GeneralConflict.DEFINITION_NOT_MOVED, id="class_target"),
    ],
)  # fmt: skip
def test_move_is_held(text, expected_kind):
    plan = build_test_plan({"a.cc": text + "\n"}, MOVE)
    assert (plan.changes, [hold.conflict.kind for hold in plan.holds]) == ([], [expected_kind])

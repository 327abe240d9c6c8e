"""C++ patterns. In each case, «old|new» marks a change."""

import pytest

from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from tests.support.memory import apply_plan, build_test_plan, migrate, split_before_after


def create_rule(old, new, **options):
    return Rule(RuleKind.PATTERNS, old, new, languages=frozenset({Language.CPP}), **options)


def assert_rewrite(rule, marked_text, headers=None):
    before, after = ({"a.cu": text, **(headers or {})} for text in split_before_after(marked_text))
    assert migrate(before, rule) == after
    assert migrate(after, rule) == after


STATEMENT_CASES = {
    "type as an argument": ("SIZE($T)", "sizeof($T)", "«SIZE|sizeof»(unsigned int); «SIZE|sizeof»(Foo*);"),
    "type and expression": ("make<$T>($T())", "zero<$T>()", "«make<a::B>(a::B())|zero<a::B>()»; make<A>(B());"),
    "qualifier": ("$T::Get()", "Global<$T>()", "«a::B<int>::Get()|Global<a::B<int>>()»; Get();"),
    "literal type argument": (
        "cast<a::Id>($X)",
        "ToId($X)",
        "«cast<a::Id>|ToId»(x); «cast< ::a::Id >|ToId»(x); «cast<n::a::\nId>|ToId»(x); cast<Other>(Id);",
    ),
    "text in the form of Base64": (
        "max($A, $B)",
        "Max($A, $B)",
        "n = «max|Max»(1, static_cast<int>(BYTES_PER_LDG_2 / sizeof(U)));",
    ),
    "parenthesis in a literal or a comment": (
        "check($A, kOk)",
        "ok($A)",
        """«check(")", kOk)|ok(")")»; «check(')', kOk)|ok(')')»; «check(R"x(a")")x", kOk)|ok(R"x(a")")x")»; """
        """«check(f(/* )) */), kOk)|ok(f(/* )) */))»; «check(a / b, kOk)|ok(a / b)»; check("kOk", kBad);""",
    ),
    "product": ("$A * $A", "square($A)", "x = «a * a|square(a)» + a * b;"),
    "built-in type": ("(const $T*)$X", "as<$T>($X)", "p = «(const long long*)q|as<long long>(q)»; p = (int*)q;"),
    "array deletion": ("delete $P", "Free($P)", "«delete p|Free(p)»; delete[] q;"),
    "for clauses": ("for (; $C;) $B;", "while ($C) $B;", "«for (; a;)|while (a)» f(); for (a;;) f();"),
    "else": ("if ($C) { f(); }", "F($C);", "if (a) { f(); } else { g(); } if (b) {} else «if (c) { f(); }|F(c);»"),
    "statement list": ("if (kOn) { $$$BODY }", "$$$BODY", "«if (kOn) { a(); b(); }|a(); b();»"),
    "omitted semicolon": ("return Error($M)", "throw Error($M)", "«return|throw» Error(1);"),
    "sequence": ("$M.lock(); $M.unlock();", "$M.sync();", "«a.lock(); a.unlock();|a.sync();» a.lock(); b.unlock();"),
    "layout": ("$A.size() == 0", "$A.empty()", "f(«a.size ( )==0|a.empty()», a.size() == 1);"),
    "member name": ("kOld", "kNew", "f(«kOld|kNew», a.kOld, b::kOld);"),
    "kernel launch": ("Run<<<$G, $B>>>($$$A)", "launch($G, $B, $$$A)", "«Run<<<1, 2>>>(a)|launch(1, 2, a)»;"),
    "lambda": ("f($A)", "g($A)", "run([&] { return «f|g»(1); }, {«f|g»(2)});"),
    "merging signs": ("neg($X)", "-$X", "a = «neg(-x)|- -x»; a = b -«neg(x)| -x»;"),
    "comment start": ("ratio($A, $B)", "$A/$B", "x = «ratio(a, *p)|a/ *p»;"),
    "braceless if": ("stop($S)", "a($S);\nb($S);", "if (c)«\n    stop(s);| {\n    a(s);\n    b(s);\n  }»"),
    "dangling else": ("log($M);", "if (on) put($M);", "if (c) «log(m);|{\n    if (on) put(m);\n  }» else f();"),
    "deleted body": ("trace($M);", "", "if (c) «trace(m);|{}»\n«  trace(n);\n|»  f();"),
    "shadowing local": ("run($A)", "go($A)", "«run|go»(1); { auto run = [](int) {}; run(2); } «run|go»(3);"),
    "local receiver": ("ctx.old()", "ctx.fresh()", "Context ctx; ctx.«old|fresh»();"),
}
FILE_CASES = {
    "pointer in a typedef": ("typedef $T $A;", "using $A = $T;", "«typedef const char *A|using A = const char *»;"),
    "space before the pointer": ("$T $N = NULL;", "$T $N = nullptr;", "Foo *a = «NULL|nullptr»;"),
    "compound literal": ("($T)$X", "as<$T>($X)", "int a = (struct A){1, 2}, b = (c)-d, e = (Max)(f, g);"),
    "function type": ("Status($A)", "make($A)", "std::function<Status(Text)> f;\nvoid g(Status (*h)(Text));"),
    "branches": ("f($A)", "g($A)", "int a =\n#if A\n«f|g»(1);\n#elif B\n«f|g»(2);\n#else\n«f|g»(3);\n#endif"),
    "outside a function": ("OLD($A);", "NEW($A);", "«OLD|NEW»(a);\nclass A { «OLD|NEW»(A); };"),
    "constructor": ("Path($A)", "Parse($A)", "struct Path { Path(Text); };\nvoid f() { «Path|Parse»(a); }"),
    "macro parameter": ("need($C)", "fail(!$C)", "#define M(x) «need(x)|fail(!(x))»; «need(y)|fail(!y)»"),
    "declarator": ("typedef $T $A;", "using $A = $T;", "«typedef int A|using A = int»;\ntypedef int B[2];"),
    "variadic macro": ("f($A, $$$M)", "g(0, $$$M)", "#define M(...) «f(a|g(0», ##__VA_ARGS__)"),
    "comma in a macro argument": ("f($A)", "G($A)", "int a = «f(g<A, B>())|G((g<A, B>()))», b = «f|G»(g(1, 2));"),
    "whole macro body": ("f($A);", "a($A); b();", "#define M(x) «f(x);|{ a(x); b(); }»"),
    "macro value": ("twice($X)", "2 * $X", "#define M «twice(a)|(2 * a)»"),
    "continuation": ("f($A);", "a($A);\nb();", "#define M(x) \\\n  { \\\n    «f(x);|a(x); \\\n    b();» \\\n  }"),
    "unterminated macro": ("f($A)", "a($A); b();", "#define M(x) «f(x)|do { a(x); b(); } while (0)»"),
    "no literal": ("$A == $A", "true", "#define M («a == a|true»)\nbool b = «c == c|true»;"),
    "namespace": (
        "lib::run($A)",
        "lib::go($A)",
        "namespace lib { void run(int); void a() { «run|lib::go»(1); } }\nnamespace l = lib;\nvoid run(int);\n"
        "void b() { run(2); «l::run|lib::go»(3); }",
    ),
    "using-declaration": ("std::max($A, 0)", "clip($A)", "using std::max;\nint a = «max(b, 0)|clip(b)»;"),
    "using-directive": ("std::list<$T>", "Seq<$T>", "using namespace std;\n«list|Seq»<int> a;"),
    "shadowed constant": ("f(kOk)", "g()", "int kOk;\nvoid a(int kOk) { f(kOk); }\nvoid b() { «f(kOk)|g()»; }"),
}
INCLUDE_CASES = {
    "present": '#include "lib/m.h"\n',
    "sorted group": '#include "a.h"\n\n#include <map>\n\n#include "lib/a.h"\n«|#include "lib/m.h"\n»#include "lib/z.h"\n',
    "conditional": '#include <map>\n«|#include "lib/m.h"\n»#if A\n#include "lib/m.h"\n#endif\n',
    "after the license": '// License.\n\n«|#include "lib/m.h"\n\n»// The value.\n',
    "after pragma once": '#pragma once\n«|\n#include "lib/m.h"\n»\n',
}
TYPES_HEADER = """
struct Base {}; struct Derived : Base {};
using Owner = std::unique_ptr<Base>; typedef long Id;
struct Pool { Owner owner; std::shared_ptr<Base> shared; Derived* derived; Id id; int count; };
"""


@pytest.mark.parametrize(("old", "new", "marked_text"), STATEMENT_CASES.values(), ids=STATEMENT_CASES)
def test_statement_is_rewritten(old, new, marked_text):
    assert_rewrite(create_rule(old, new), f"void test() {{\n  {marked_text}\n}}")


@pytest.mark.parametrize(("old", "new", "marked_text"), FILE_CASES.values(), ids=FILE_CASES)
def test_file_is_rewritten(old, new, marked_text):
    assert_rewrite(create_rule(old, new), marked_text)


@pytest.mark.parametrize("marked_head", INCLUDE_CASES.values(), ids=INCLUDE_CASES)
def test_missing_include_is_added(marked_head):
    assert_rewrite(create_rule("f($A)", "g($A)", imports=('"lib/m.h"',)), marked_head + "int a = «f|g»(1);")


@pytest.mark.parametrize(
    ("type_name", "matching_field"),
    [("std::unique_ptr", "owner"), ("Owner", "owner"), ("Base*", "derived"), ("long", "id"), ("int", "count")],
)
def test_type_constraint_follows_aliases(type_name, matching_field):
    fields = ("owner", "shared", "derived", "id", "count")
    calls = " ".join(f"{'«f|g»' if field == matching_field else 'f'}(pool->{field});" for field in fields)
    rule = create_rule("f($A)", "g($A)", types=(("A", type_name),))
    assert_rewrite(rule, f'#include "pool.h"\nvoid test(Pool* pool) {{ {calls} }}', {"pool.h": TYPES_HEADER})


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        pytest.param(create_rule("f($A)", "g($A)", types=(("A", "int"),)), "int a = f(b);", id="unknown type"),
        pytest.param(create_rule("f($A)", "g($A, $A)"), "#define M(x) f(x)", id="repeated macro parameter"),
        pytest.param(create_rule("f($A)", "a($A); b();"), "int a = f(1);", id="statements in an expression"),
        pytest.param(create_rule("f($A, $B)", "g($B)"), "int a = f(\n#if A\n1,\n#endif\n2);", id="directive"),
        pytest.param(create_rule("f($A)", "g($A)"), "void h() { TYPE(x) f(1); }", id="call or declarator"),
        pytest.param(create_rule("f($A)", "g($A)"), "A<f(y)> a;", id="call or function type"),
        pytest.param(create_rule("Node*", "Handle"), "Node *a, *b;", id="pointer with another declarator"),
        pytest.param(create_rule("Handle", "Node*"), "Handle a, b;", id="new pointer with another declarator"),
        pytest.param(create_rule("Handle", "Node*"), "const Handle a;", id="constant pointer"),
        pytest.param(create_rule("Id", "unsigned long"), "auto a = Id(1);", id="functional cast"),
        pytest.param(create_rule("f($A)", "g($A, 0)"), "#define M(...) f(__VA_ARGS__)", id="variadic arguments"),
        pytest.param(
            create_rule("f($A, kOk)", "g($A)"), "int a = f(1) +* ;\nint b = f(1, kOk) +* ;", id="unparsed code"
        ),
    ],
)
def test_match_is_held(rule, text):
    files = {"a.cc": text + "\n"}
    plan = build_test_plan(files, rule)
    assert len(plan.holds) == 1
    assert apply_plan(files, plan) == files


@pytest.mark.parametrize("type_name", ["std::uniqe_ptr", "Missing", "std::vector<"])
def test_unknown_type_name_is_an_error(type_name):
    with pytest.raises(CodemodsError, match=f"unknown type `{type_name}`"):
        build_test_plan({"pool.h": TYPES_HEADER}, create_rule("f($A)", "g($A)", types=(("A", type_name),)))

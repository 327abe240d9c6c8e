"""C++ symbols in macro definitions and calls. «old|new» marks what changes, and g++ checks both sides."""

import subprocess

import pytest

from codemods import rule
from tests.support.memory import build_test_plan, migrate, split_before_after

SIZE = rule("symbols", "box::size", "box::extent")
FETCH = rule("symbols", "io::fetch", "io::load")
RED = rule("symbols", "Color::Red", "Color::Rose")
CLASS = rule("symbols", "app::Store", "app::Vault")
COUNT = rule("symbols", "app::count", "app::total")
FIXTURE = rule("symbols", "::DbTest", "::StoreTest")
BOX = "struct box { int «size|extent»; }; struct bag { int size; };\n"
HELD_BOX = "struct box { int size; }; struct bag { int size; };\n"
IO = "namespace io { int «fetch|load»(); } namespace db { int fetch(); }\n"
VIRTUAL = "struct box { virtual int «size|extent»(); virtual int «size|extent»(int) const; }; struct bag { virtual int size(); };\n"
TWO_ENUMS = '#define X(name) name,\nenum class Color {\n#include "%s"\n};\n#undef X\nenum class Wine { Red };\nauto c = Color::«Red|Rose»; auto w = Wine::Red;'

SAMPLES = {
    "declared_field": (SIZE, "#define FIELD(type, name) type name = {};\nstruct box { FIELD(int, «size|extent») }; struct bag { FIELD(int, size) };\nint f(box a, bag b) { return a.«size|extent» + b.size; }"),
    "field_in_body": (SIZE, "#define BODY int «size|extent»;\nstruct box { BODY }; struct bag { int size; };\nint f(box a, bag b) { return a.«size|extent» + b.size; }"),
    "getter_with_pasted_field": (SIZE, "#define PROP(name) int name##_; int name() const { return name##_; }\nstruct box { PROP(«size|extent») }; int f(box a) { return a.«size|extent»(); }"),
    "declared_local_shadows": (COUNT, "#define LOCAL(name) int name = 0\nnamespace app { int «count|total»; int f() { LOCAL(count); return count; } int g() { return «count|total»; } }"),
    "local_in_body_shadows": (COUNT, "#define SETUP int count = 0\nnamespace app { int «count|total»; int f() { SETUP; return count; } int g() { return «count|total»; } }"),
    "assign_or_return": (SIZE, BOX + "#define ASSIGN(lhs, value) auto temporary = value; lhs = temporary\nint f() { ASSIGN(box b, box()); return b.«size|extent»; } int g() { ASSIGN(auto b, bag()); return b.size; }"),
    "declared_class": (CLASS, "#define ERROR(name) struct name { name(); ~name(); }\nnamespace app { ERROR(«Store|Vault»); «Store|Vault» s; } namespace db { ERROR(Store); Store s; }"),
    "parameters_after_pasted_function_name": (CLASS, "#define FN(name) fast_##name\nnamespace app { struct «Store|Vault» {}; bool FN(is_empty)(«Store|Vault» s) { return true; } } struct Store {}; bool FN(is_full)(Store s);"),
    "return_type_before_pasted_function_name": (rule("symbols", "app::half", "app::real"), "#define __device__\n#define FN(name) fast_##name\nnamespace app { struct «half|real» {}; __device__ inline «half|real» FN(ceil)(«half|real» x) { return x; } namespace gpu { __device__ inline «half|real» FN(floor)(«half|real» x) { return x; } } }"),
    "disallow_copy": (CLASS, "#define NO_COPY(T) T(const T&) = delete; void operator=(const T&) = delete\nnamespace app { class «Store|Vault» { NO_COPY(«Store|Vault»); }; } class Store { NO_COPY(Store); };"),
    "declared_enumerator": (RED, "#define ENUM(name, ...) enum class name { __VA_ARGS__ }\nENUM(Color, Blue, «Red|Rose»); ENUM(Wine, Red, White); auto c = Color::«Red|Rose»; auto w = Wine::Red;"),
    "x_macro_parameter": (RED, "#define COLORS(X) X(«Red|Rose») X(Blue)\n#define ITEM(n) n,\n#define CASE(n) case Color::n: return 1;\nenum class Color { COLORS(ITEM) }; enum class Wine { Red };\nint f(Color c) { switch (c) { COLORS(CASE) } return Color::«Red|Rose» == c; }"),
    "x_macro_redefined": (RED, "#define COLORS X(«Red|Rose») X(Blue)\n#define X(n) n,\nenum class Color { COLORS };\n#undef X\n#define X(n) Color::n,\nColor all[] = { COLORS };\n#undef X\nenum class Wine { Red };"),
    "x_macro_fields": (SIZE, "#define FIELDS(X) X(int, «size|extent») X(long, mass)\n#define DECLARE(t, n) t n;\n#define SUM(t, n) + b.n\nstruct box { FIELDS(DECLARE) }; struct bag { int size; }; long f(box b) { return 0 FIELDS(SUM); }"),
    "nested_member_argument": (SIZE, BOX + "#define GET(o, m) (o).m\n#define TWICE(o, m) (GET(o, m) + GET(o, m))\nint f(box a, bag b) { return TWICE(a, «size|extent») + TWICE(b, size); }"),
    "variadic_forwarding": (SIZE, BOX + "#define GET(o, m) o.m\n#define CALL(f, ...) f(__VA_ARGS__)\nint f(box a, bag b) { return CALL(GET, a, «size|extent») + CALL(GET, b, size); }"),
    "variadic_comma_paste": (COUNT, "int print(const char*, ...);\n#define LOG(format, ...) print(format, ##__VA_ARGS__)\nnamespace app { int «count|total»; int n = LOG(\"\", «count|total»); }"),
    "named_variadic": (COUNT, "int print(const char*, ...);\n#define LOG(format, args...) print(format, ## args)\nnamespace app { int «count|total»; int n = LOG(\"\", «count|total», «count|total»); }"),
    "va_opt": (COUNT, "int print(const char*, ...);\n#define LOG(format, ...) print(format __VA_OPT__(,) __VA_ARGS__)\nnamespace app { int «count|total»; int n = LOG(\"\", «count|total»); }"),
    "alias_of_function_like_macro": (SIZE, BOX + "#define GET(o, m) o.m\n#define READ GET\nint size; int f(box a, bag b) { return READ(a, «size|extent») + READ(b, size); }"),
    "dispatch_by_argument_count": (SIZE, BOX + "#define GET1(o) 0\n#define GET2(o, m) o.m\n#define PICK(a, b, name, ...) name\n#define GET(...) PICK(__VA_ARGS__, GET2, GET1)(__VA_ARGS__)\nint f(box a, bag b) { return GET(a, «size|extent») + GET(b, size); }"),
    "dispatch_by_pasted_name": (SIZE, BOX + "#define GET_FIELD(o, m) o.m\n#define GET(kind, o, m) GET_##kind(o, m)\nint f(box a, bag b) { return GET(FIELD, a, «size|extent») + GET(FIELD, b, size); }"),
    "parenthesized_argument_list": (SIZE, BOX + "#define GET(o, m) o.m\n#define APPLY(f, arguments) f arguments\nint f(box a, bag b) { return APPLY(GET, (a, «size|extent»)) + APPLY(GET, (b, size)); }"),
    "pointer_to_member": (SIZE, BOX + "#define MEMBER(T, m) &T::m\nauto p = MEMBER(box, «size|extent»); auto q = MEMBER(bag, size);"),
    "offsetof": (SIZE, "#include <cstddef>\n" + BOX + "auto n = offsetof(box, «size|extent») + offsetof(bag, size);"),
    "opens_class": (SIZE, "#define BEGIN(name) struct name {\n#define END };\nBEGIN(box) int «size|extent»; END BEGIN(bag) int size; END\nint f(box a, bag b) { return a.«size|extent» + b.size; }"),
    "opens_named_namespace": (FETCH, "#define BEGIN(name) namespace name {\n#define END(name) }\nBEGIN(io) int «fetch|load»(); END(io) BEGIN(db) int fetch(); END(db)\nint n = io::«fetch|load»() + db::fetch();"),
    "namespace_is_macro": (FETCH, "#define NS io\nnamespace NS { int «fetch|load»(); } int fetch(); int n = NS::«fetch|load»() + io::«fetch|load»() + fetch();"),
    "using_namespace_macro": (FETCH, IO + "#define USE_IO using namespace io;\nint f() { USE_IO return «fetch|load»(); }"),
    "wraps_in_namespace": (FETCH, "#define IN_IO(...) namespace io { __VA_ARGS__ }\nIN_IO(int «fetch|load»(); int n = «fetch|load»();) int fetch();"),
    "qualifier_argument": (FETCH, IO + "#define CALL(space) space::«fetch|load»()\nint n = CALL(io);"),
    "qualified_argument": (FETCH, IO + "#define IO(f) io::f()\n#define DB(f) db::f()\nint n = IO(«fetch|load») + DB(fetch);"),
    "stringified_and_used": (COUNT, "#define SHOW(x) show(#x, x)\nint show(const char*, int); namespace app { int «count|total»; int n = SHOW(«count|total»); }"),
    "only_stringified": (COUNT, "#define NAME(x) #x\nnamespace app { int «count|total»; auto n = NAME(count); }"),
    "only_pasted": (COUNT, "#define GET(x) get_##x()\nnamespace app { int «count|total»; int get_count(); int n = GET(count); }"),
    "dropped_beside_stringified": (COUNT, "#ifdef DEBUG\n#define CHECK(name, x) (void)(#name, x)\n#else\n#define CHECK(name, x) (void)#name\n#endif\nnamespace app { int «count|total»; void f() { CHECK(a, «count|total»); } }"),
    "inside_stringified_expression": (COUNT, "#define CHECK(x) if (!(x)) fail(#x)\nvoid fail(const char*); namespace app { int «count|total»; void f() { CHECK(«count|total» > 1 && 2 < «count|total»); } }"),
    "body_with_receiver_parameter": (SIZE, BOX + "#define SIZE(o) ((o)->«size|extent»)\nint f(box* a) { return SIZE(a); }"),
    "body_with_local_of_caller": (SIZE, BOX + "#define SIZE item.size\nbox item; int f(bag item) { return SIZE; }"),
    "body_in_method": (SIZE, "#define GROW() ++«size|extent»\nstruct box { int «size|extent»; void f() { GROW(); } }; struct bag { int size; };"),
    "body_parameter_of_caller": (FETCH, "namespace io { int «fetch|load»();\n#define RUN fetch()\nint f(int (*fetch)()) { return RUN; } }"),
    "for_each": (SIZE, BOX + "#define EACH(x, xs) for (auto& x : xs)\nint f(box (&a)[2], bag (&b)[2]) { int n = 0; EACH(x, a) { n += x.«size|extent»; } EACH(x, b) n += x.size; return n; }"),
    "for_each_variable_scope": (COUNT, "#define REPEAT(i, n) for (int i = 0; i < n; ++i)\nnamespace app { int «count|total»; int f() { int n = 0; REPEAT(count, 3) { n += count; } return n + «count|total»; } }"),
    "statement_argument_sees_local": (COUNT, "#define WITH(...) do { int count = 1; __VA_ARGS__; } while (0)\nnamespace app { int «count|total»; int f(int n) { WITH(n += count); return n + «count|total»; } }"),
    "lambda_argument_sees_alias": (CLASS, "#define DISPATCH(...) [&] { using Store = int; return __VA_ARGS__(); }()\nnamespace app { struct «Store|Vault» {}; int f() { return DISPATCH([&] { Store s = 1; return s; }); } }"),
    "function_head": (SIZE, BOX + "#define HANDLER(name) int name(box& request)\nbag request; HANDLER(f) { return request.«size|extent»; }"),
    "method_head": (SIZE, "#define METHOD(name) int box::name()\nstruct box { int «size|extent»(); int f(); }; int size();\nMETHOD(«size|extent») { return 1; } METHOD(f) { return «size|extent»(); }"),
    "pragma_operator": (COUNT, 'namespace app { int «count|total»; void f() {\n_Pragma("omp parallel shared(«count|total»)")\n{ «count|total»++; } } }'),
    "pragma_through_macro": (COUNT, "#define PRAGMA(x) _Pragma(#x)\nnamespace app { int «count|total»; void f() {\nPRAGMA(omp parallel shared(«count|total»))\n{ «count|total»++; } } }"),
    "pragma_directive": (COUNT, "namespace app { int «count|total»; void f() {\n#pragma omp parallel for reduction(+ : «count|total»)\nfor (int i = 0; i < 2; i++) «count|total»++; }\nvoid g(int count) {\n#pragma omp parallel shared(count)\n{} } }"),
    "export_macro": (CLASS, "#define API\n#define ALIGN(n) alignas(n)\nnamespace app { class API «Store|Vault»; class ALIGN(8) «Store|Vault» {}; API «Store|Vault» make(); }"),
    "type_macro": (SIZE, BOX + "#define BOX box\nint f(BOX a, bag b) { return a.«size|extent» + b.size; }"),
    "using_namespace_macro_in_file": (FETCH, IO + "#define USE(space) using namespace space\nUSE(io); int n = «fetch|load»();"),
    "expression_macro": (SIZE, BOX + "#define AS(T, p) static_cast<T*>(p)\nint f(void* p) { return AS(box, p)->«size|extent» + AS(bag, p)->size; }"),
    "counted_arguments": (SIZE, BOX + "#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n#define NTH(a, b, n, ...) n\n#define COUNT(...) NTH(__VA_ARGS__, 2, 1)\n#define SUM1(a) o.a\n#define SUM2(a, b) o.a + o.b\n#define SUM(...) CAT(SUM, COUNT(__VA_ARGS__))(__VA_ARGS__)\nint f(box o) { return SUM(«size|extent», «size|extent»); } int g(bag o) { return SUM(size); }"),
    "msvc_expand_wrapper": (SIZE, BOX + "#define EXPAND(x) x\n#define GET_(o, m) o.m\n#define GET(...) EXPAND(GET_(__VA_ARGS__))\nint f(box a, bag b) { return GET(a, «size|extent») + GET(b, size); }"),
    "object_like_member_name": (SIZE, BOX + "#define FIELD «size|extent»\nint f(box a) { return a.FIELD; }"),
    "object_like_receiver": (SIZE, BOX + "box* get(); bag* other();\n#define CURRENT (*get())\n#define OTHER other()\nint n = CURRENT.«size|extent» + OTHER->size;"),
    "member_chain_in_body": (SIZE, BOX + "struct pair { box a; bag b; };\n#define A_SIZE a.«size|extent»\nint f(pair p) { return p.A_SIZE; }"),
    "designated_argument": (SIZE, BOX + "#define MAKE(T, ...) T{__VA_ARGS__}\nauto a = MAKE(box, .«size|extent» = 1); auto b = MAKE(bag, .size = 1);"),
    "base_class_argument": (SIZE, BOX + "#define DERIVE(name, base) struct name : base\nDERIVE(A, box) { int f() { return «size|extent»; } }; DERIVE(B, bag) { int f() { return size; } };"),
    "override_in_body": (SIZE, "struct box { virtual int «size|extent»(); };\n#define IMPL(n) int «size|extent»() override { return n; }\nstruct A : box { IMPL(1) }; struct B : box { IMPL(2) }; int f(B b) { return b.«size|extent»(); }"),
    "override_in_pasted_class": (SIZE, "struct box { virtual int «size|extent»(); };\n#define KIND(n) struct n##Box : box { int «size|extent»() override; }; int n##Box::«size|extent»()\nKIND(A) { return box::«size|extent»(); }"),
    "uncalled_macro": (CLASS, "namespace app { struct «Store|Vault» {}; }\n#define MAKE() ::app::«Store|Vault»()\n#define MAKE2() app::«Store|Vault»()"),
    "template_argument_with_comma": (CLASS, "template <class, class> struct P {};\n#define ID(...) __VA_ARGS__\nnamespace app { struct «Store|Vault» {}; ID(P<int, «Store|Vault»>) p; }"),
    "comment_in_body": (FETCH, IO + "#define RUN() /* don't */ \\\n  io::«fetch|load»() // x\nint n = RUN();"),
    "parameter_with_old_name": (FETCH, IO + "#define RUN(fetch) io::fetch()\nint n = RUN(«fetch|load»);"),
    "conditional_definitions": (SIZE, BOX + "#ifdef A\n#define GET(o, m) o.m\n#else\n#define GET(o, m) (&o)->m\n#endif\nint f(box a) { return GET(a, «size|extent»); }"),
    "self_referential": (FETCH, IO + "#define run(x) run(io::«fetch|load»() + x)\nint (run)(int); int n = run(io::«fetch|load»());"),
    "case_label": (RED, "enum class Color { «Red|Rose» }; enum class Wine { Red };\n#define CASE(T, n) case T::n: return #n\nauto f(Color c, Wine w) { switch (c) { CASE(Color, «Red|Rose»); } switch (w) { CASE(Wine, Red); } return \"abc\"; }"),
    "stream_macro": (SIZE, BOX + "struct L { L& operator<<(int); };\n#define LOG(level) if (level) ; else L()\nvoid f(box a, bag b) { LOG(1) << a.«size|extent» << b.size; }"),
    "explicit_instantiation": (CLASS, "#define INSTANTIATE(T) template struct «Store|Vault»<T>;\nnamespace app { template <class> struct «Store|Vault» {}; INSTANTIATE(int) INSTANTIATE(char) }"),
    "try_catch": (SIZE, BOX + "#define TRY try {\n#define CATCH } catch (box& e) {\n#define END }\nbag e; int f() { TRY return e.size; CATCH return e.«size|extent»; END }"),
    "annotation_argument": (SIZE, "#define GUARDED_BY(x)\nstruct box { int «size|extent»; int n GUARDED_BY(«size|extent»); }; struct bag { int size; int n GUARDED_BY(size); };"),
}  # fmt: skip

# The macros of these libraries are not in the project, so nothing compiles the samples.
LIBRARY_SAMPLES = {
    "fixture_member": (SIZE, "struct box : testing::Test { int «size|extent»; }; struct bag : testing::Test { int size; };\nTEST_F(box, A) { EXPECT_EQ(«size|extent», 1); } TEST_P(bag, B) { EXPECT_EQ(size, 1); }"),
    "test_name": (SIZE, "struct box : testing::Test { int «size|extent»; FRIEND_TEST(box, size); };\nTEST_F(box, size) { «size|extent» = 1; }"),
    "suite_name": (CLASS, "namespace app { struct «Store|Vault» {}; TEST(Store, Opens) { «Store|Vault» s; } }"),
    "parameterized_fixture": (FIXTURE, "struct «DbTest|StoreTest» : testing::TestWithParam<int> {};\nTEST_P(«DbTest|StoreTest», A) {}\nINSTANTIATE_TEST_SUITE_P(DbTest, «DbTest|StoreTest», testing::Values(1));"),
    "instantiation_prefix": (CLASS, "namespace app { struct «Store|Vault» {}; struct T {}; INSTANTIATE_TEST_SUITE_P(Store, T, testing::Values(«Store|Vault»())); }"),
    "typed_fixture": (FIXTURE, "template <class T> struct «DbTest|StoreTest» : testing::Test {};\nTYPED_TEST_SUITE(«DbTest|StoreTest», Types);\nTYPED_TEST(«DbTest|StoreTest», A) {}"),
    "typed_fixture_member": (SIZE, "template <class T> struct box : testing::Test { int «size|extent»; }; struct bag { int size; };\nTYPED_TEST(box, A) { this->«size|extent» = 1; }"),
    "registered_test_name": (FETCH, "namespace io { int «fetch|load»(); template <class T> struct F {};\nTYPED_TEST_P(F, fetch) { «fetch|load»(); }\nREGISTER_TYPED_TEST_SUITE_P(F, fetch); }"),
    "friend_of_fixture": (FIXTURE, "class Db { FRIEND_TEST(«DbTest|StoreTest», A); }; struct «DbTest|StoreTest» : testing::Test {};\nTEST_F(«DbTest|StoreTest», A) {}"),
    "mock_overloads": (SIZE, VIRTUAL + "struct M : box { MOCK_METHOD(int, «size|extent», (), (override)); MOCK_METHOD(int, «size|extent», (int), (const, override)); };\nstruct N : bag { MOCK_METHOD(int, size, ()); };\nvoid f(M m, N* n) { EXPECT_CALL(m, «size|extent»(1)); ON_CALL(*n, size()); EXPECT_CALL(m, «size|extent»); }"),
    "old_style_mock": (SIZE, VIRTUAL + "struct M : box { MOCK_METHOD0(«size|extent», int()); MOCK_CONST_METHOD1(«size|extent», int(int)); };\nvoid f() { testing::NiceMock<M> m; EXPECT_CALL(m, «size|extent»()); }"),
    "mock_signature": (CLASS, "namespace app { struct «Store|Vault» {}; struct M { MOCK_METHOD(«Store|Vault»*, get, (const «Store|Vault»& s), ()); MOCK_METHOD1(put, «Store|Vault»(«Store|Vault»*)); }; }"),
    "matcher_parameter": (COUNT, "namespace app { int «count|total»; MATCHER_P(Has, count, \"\") { return arg == count; } MATCHER(Is, \"\") { return arg == «count|total»; } }"),
    "catch_fixture": (SIZE, BOX + 'TEST_CASE_METHOD(box, "a", "[b]") { SECTION("c") { REQUIRE(«size|extent» == 1); } }\nTEST_CASE("d") { bag b; CHECK(b.size == 1); }'),
    "qt_signals_and_slots": (SIZE, "class box { Q_OBJECT\npublic: int «size|extent»() const;\nsignals: void changed();\npublic slots: void f() { emit changed(); «size|extent»(); } };"),
    "qt_foreach": (SIZE, BOX + "int f(QList<box> a, QList<bag> b) { foreach (const box& x, a) { return x.«size|extent»; } Q_FOREACH (bag x, b) { return x.size; } }"),
}  # fmt: skip

FILE_SAMPLES = {
    **{
        f"enumerators_in_{name}": (RED, {name: "X(«Red|Rose»)\nX(Blue)", "a.cc": TWO_ENUMS % name})
        for name in ("colors.def", "colors.inc", "colors.tbl", "colors.h")
    },
    "fields_in_fragment": (SIZE, {"fields.inc": "int «size|extent»;", "a.cc": 'struct box {\n#include "fields.inc"\n};\nint size; int f(box b) { return b.«size|extent» + size; }'}),
    "default_definition_in_fragment": (RED, {"colors.def": "#ifndef X\n#define X(name)\n#endif\nX(«Red|Rose»)\n#undef X", "a.cc": TWO_ENUMS % "colors.def"}),
    "fragment_included_twice": (RED, {"colors.def": "X(«Red|Rose»)", "a.cc": TWO_ENUMS % "colors.def" + '\n#define X(name) case Color::name: return 1;\nint f() { switch (c) {\n#include "colors.def"\n} return 0; }'}),
    "unrelated_x_macro": (RED, {"colors.def": "X(«Red|Rose»)", "wines.def": "X(Red)", "a.cc": '#define X(n) n,\nenum class Color {\n#include "colors.def"\n};\n#undef X\nenum class Wine { Red };\n#define X(n) Wine::n,\nWine all[] = {\n#include "wines.def"\n};'}),
    "vendored_googletest": (SIZE, {"gtest.h": "#define TEST_F(f, n) struct f##_##n##_Test : f { void Body(); }; void f##_##n##_Test::Body()", "a.cc": '#include "gtest.h"\n' + BOX + "TEST_F(box, size) { «size|extent» = 1; } TEST_F(bag, A) { size = 1; }"}),
    "own_macro_with_library_name": (FETCH, {"a.cc": "#define TEST(f, n) int n = f()\nnamespace io { int «fetch|load»(); TEST(«fetch|load», a); }"}),
}  # fmt: skip

HELD_SAMPLES = {
    "body_with_two_receivers": (SIZE, {"a.cc": HELD_BOX + "#define SIZE(o) o.size\nint f(box a, bag b) { return SIZE(a) + SIZE(b); }"}),
    "body_declares_in_two_classes": (SIZE, {"a.cc": "#define BODY int size;\nstruct box { BODY }; struct bag { BODY };\nint f(bag b) { return b.size; }"}),
    "argument_with_two_meanings": (SIZE, {"a.cc": HELD_BOX + "#define COPY(m) a.m = b.m\nvoid f(box a, bag b) { COPY(size); }"}),
    "pasted_getter": (SIZE, {"a.cc": "#define PROP(name) int name; int get_##name() { return name; }\nstruct box { PROP(size) }; int f(box b) { return b.get_size(); }"}),
    "pasted_result": (rule("symbols", "box::get_size", "box::extent"), {"a.cc": "#define PROP(name) int get_##name();\nstruct box { PROP(size) }; int f(box b) { return b.get_size(); }"}),
    "fragment_in_two_enums": (RED, {"c.def": "X(Red)", "a.cc": '#define X(n) n,\nenum class Color {\n#include "c.def"\n};\nenum class Wine {\n#include "c.def"\n};\nauto w = Wine::Red;'}),
    "qt_slot_by_name": (SIZE, {"a.cc": "struct box : QObject { void size(); }; struct bag : QObject { void size(); };\nvoid f(QObject* a, QObject* b) { QObject::connect(a, SIGNAL(done()), b, SLOT(size())); }"}),
    "initializer_argument": (SIZE, {"a.cc": "#define INIT(m) m(0)\nstruct box { int size; box(int size) : INIT(size) {} };"}),
    "declared_parameters": (COUNT, {"a.cc": "#define ARGS int count\nnamespace app { int count; int f(ARGS) { return count; } }"}),
    "qt_property": (SIZE, {"a.cc": "class box : public QObject { Q_OBJECT\nQ_PROPERTY(int size READ size)\npublic: int size() const; };"}),
    "serialized_field": (SIZE, {"a.cc": HELD_BOX + "UNKNOWN_REFLECT(box, size)"}),
}  # fmt: skip


def parametrize_samples(argument_name, samples):
    return pytest.mark.parametrize(("symbol_rule", argument_name), samples.values(), ids=samples)


def assert_migration(marked_files, symbol_rule):
    before, after = ({path: split_before_after(text)[side] for path, text in marked_files.items()} for side in (0, 1))
    assert migrate(before, symbol_rule) == after
    return before, after


def compile_versions(versions, directory):
    for index, files in enumerate(versions):
        (directory / str(index)).mkdir()
        for path, text in files.items():
            (directory / str(index) / path).write_text(text)
    subprocess.run(["g++", "-std=gnu++20", "-fopenmp", "-fsyntax-only", *directory.glob("*/a.cc")], check=True)


@parametrize_samples("marked_text", SAMPLES)
def test_rename_through_macro_compiles(symbol_rule, marked_text, tmp_path):
    compile_versions(assert_migration({"a.cc": marked_text}, symbol_rule), tmp_path)


@parametrize_samples("marked_files", FILE_SAMPLES)
def test_rename_in_included_file_compiles(symbol_rule, marked_files, tmp_path):
    compile_versions(assert_migration(marked_files, symbol_rule), tmp_path)


@parametrize_samples("marked_text", LIBRARY_SAMPLES)
def test_rename_through_library_macro(symbol_rule, marked_text):
    assert_migration({"a.cc": marked_text}, symbol_rule)


@parametrize_samples("files", HELD_SAMPLES)
def test_ambiguous_macro_holds_rename(symbol_rule, files):
    plan = build_test_plan({path: text + "\n" for path, text in files.items()}, symbol_rule)
    assert plan.changes == []
    assert plan.holds

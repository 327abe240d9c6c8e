"""C++ symbols and token pasting. In each sample, «old|new» marks what changes, and the compiler checks both sides."""

import subprocess

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflict_kinds.general import GeneralConflict
from tests.support.memory import build_test_plan, get_held_names, migrate, split_before_after

FETCH = rule("symbols", "io::fetch", "io::load")
CLASS = rule("symbols", "of::Global", "of::Single")
INNER = rule("symbols", "lib::detail", "lib::impl")
STATIC = rule("symbols", "rt::Program::Load", "rt::Program::Open")
MERGED = rule("symbols", "old::half", "phi::dtype::half", merge=True)
MOVED = rule("symbols", "common::errors", "phi::failures")
IO = "namespace io { struct File {}; inline int «fetch|load»(File = {}) { return 1; } }\n"
PROGRAM = "namespace rt { struct Program { static int «Load|Open»(); }; struct Disk { int Load(); }; }\n"
HALF = "namespace phi::dtype { struct half {}; }\nnamespace old { using half = phi::dtype::half; }\n"

SIZE = rule("symbols", "box::size", "box::extent")

SAMPLES = [
    pytest.param(SIZE, "template <class T> struct box { int «size|extent»; template <class W> int f(const box<W>& b) { return b.«size|extent»; } };", id="template_member"),
    pytest.param(SIZE, "#include <memory>\nstruct box { int «size|extent»; }; using ptr = std::shared_ptr<box>; int f(ptr p) { return p->«size|extent»; }", id="smart_pointer_alias"),
    pytest.param(SIZE, "#include <list>\nstruct box { int «size|extent»; }; int f(std::list<box>::iterator p) { return p->«size|extent»; }", id="iterator_receiver"),
    pytest.param(SIZE, "struct box { int «size|extent»; }; struct crate : box {}; using C = crate; int f(C c) { return c.«size|extent»; }", id="derived_class_alias"),
    pytest.param(FETCH, "namespace io { struct F {}; int «fetch|load»(F); } struct W { io::F rep; }; int f(W* w) { return «fetch|load»(w->rep); }", id="field_argument"),
    pytest.param(FETCH, "#define fetch(name) int name\nnamespace io { fetch(count); }", id="macro_call_is_no_reference"),
    pytest.param(FETCH, "namespace io {\n#ifdef HAVE_MMAP\nint «fetch|load»(int);\n#else\nint «fetch|load»(long);\n#endif\nint n = «fetch|load»(1); }", id="declared_with_and_without_feature"),
    pytest.param(SIZE, "int size; struct box { static const int «size|extent» = 2; static int a[«size|extent»], b; };\nint box::a[«size|extent»] = {«size|extent»}; int box::b = «size|extent»; int c = size;", id="static_member_definition"),
    pytest.param(SIZE, "namespace n { struct Base { virtual int «size|extent»(); }; } struct box : n::Base { int «size|extent»() override; };\nusing n::Base; int f(Base* b) { struct Local : box { int «size|extent»() { return 1; } }; return b->«size|extent»(); }", id="override_in_local_class"),
    pytest.param(SIZE, "struct box { int a, «size|extent»; box(int size); }; box::box(int size) : a{size}, «size|extent»(size) { a = size; }", id="initializer_and_parameter"),
    pytest.param(SIZE, "struct box { int a, «size|extent»; box(); }; box::box() : a{}, «size|extent»{a} { «size|extent»++; }", id="braced_initializer"),
    pytest.param(SIZE, "struct base { virtual int «size|extent»() = 0; }; struct box : base { int «size|extent»(); }; box b;", id="implicit_override"),
    pytest.param(SIZE, "struct box { int «size|extent»; }; struct bag { int size; }; struct A { box v; int f(); }; struct B { bag v; };\nint A::f() { return v.«size|extent»; }", id="field_receiver"),
    pytest.param(rule("symbols", "::db_t", "::store_t"), "typedef struct «db_t|store_t» «db_t|store_t»; struct «db_t|store_t» { int a; }; «db_t|store_t» x;", id="typedef_struct"),
    pytest.param(rule("symbols", "V::Int", "V::Long"), "using Int = long; struct V { using «Int|Long» = ::Int; ::Int f(); };\n#if defined(A)\n#endif\nInt V::f() { «Int|Long» n = 0; return n; }", id="member_alias"),
    pytest.param(FETCH, IO + "using namespace io; int n = «fetch|load»();", id="using_directive"),
    pytest.param(FETCH, IO + "int fetch(int); int f() { using io::«fetch|load»; return «fetch|load»(); } int n = fetch(1);", id="local_using_declaration"),
    pytest.param(FETCH, IO + "namespace io { int f(int fetch) { return fetch; } int g() { return «fetch|load»(); } }", id="shadowing_parameter"),
    pytest.param(FETCH, IO + "namespace io { int f() { { int fetch = 1; (void)fetch; } return 2 * «fetch|load»(); } }", id="shadowing_local"),
    pytest.param(FETCH, IO + "namespace io { int f(int load) { return load + «fetch|io::load»(); } }", id="new_name_shadowed"),
    pytest.param(FETCH, IO + "namespace io { struct A { int fetch(); int f(); }; struct B : A { int g() { return fetch(); } };\nint A::f() { return fetch() + io::«fetch|load»(); } }", id="shadowing_method"),
    pytest.param(FETCH, IO + "namespace api { using io::«fetch|load»; } int n = api::«fetch|load»();", id="reexport_by_declaration"),
    pytest.param(FETCH, IO + "namespace api { using namespace io; } int n = api::«fetch|load»();", id="reexport_by_directive"),
    pytest.param(FETCH, IO + "namespace i = io; namespace j = i; int n = j::«fetch|load»() + ::io :: «fetch|load»();", id="namespace_alias_chain"),
    pytest.param(FETCH, IO + "int f(io::File file) { return «fetch|load»(file); }", id="argument_dependent_lookup"),
    pytest.param(FETCH, IO + "#define GET «fetch|load»()\nnamespace io { int n = GET; }\nnamespace db { int fetch(); }", id="macro_expanded_in_namespace"),
    pytest.param(FETCH, IO + "#define GET fetch()\n#define CALL(fetch) fetch()\nnamespace db { int fetch(); int n = GET; }", id="macro_expanded_elsewhere"),
    pytest.param(FETCH, IO + '// See io::«fetch|load», but not db::io::fetch, and fetch it.\nauto text = "io::«fetch|load»() fetch";', id="comments_and_strings"),
    pytest.param(FETCH, "namespace io { inline namespace v1 { int «fetch|load»(); } }\nint n = io::«fetch|load»() + io::v1::«fetch|load»();", id="inline_namespace"),
    pytest.param(FETCH, "#define BEGIN namespace io {\n#define END }\nBEGIN\nint «fetch|load»();\nEND\nint fetch(); int n = fetch() + io::«fetch|load»();", id="namespace_macro"),
    pytest.param(FETCH, "namespace io { int «fetch|load»(); struct A { friend int «fetch|load»(); }; }\nint io::«fetch|load»() { return 0; }", id="friend_function"),
    pytest.param(FETCH, '#define C_BEGIN extern "C++" {\n#define C_END }\nnamespace io { C_BEGIN int «fetch|load»(); C_END int n = «fetch|load»(); }', id="linkage_macro"),
    pytest.param(CLASS, "namespace of { template <class T> struct «Global|Single» { explicit «Global|Single»(int); ~«Global|Single»(); static int n; };\ntemplate <class T> «Global|Single»<T>::«Global|Single»(int) {}\ntemplate <class T> «Global|Single»<T>::~«Global|Single»() {}\ntemplate <> struct «Global|Single»<int> {}; }", id="template_constructors"),
    pytest.param(CLASS, "namespace of { struct «Global|Single» { «Global|Single»(); };  // «Global|Single»\nstruct Sub : «Global|Single» { using «Global|Single»::«Global|Single»; Sub() : «Global|Single»() {} friend struct «Global|Single»; };\nauto make() -> «Global|Single»; void end(«Global|Single»* p) { p->~«Global|Single»(); } }", id="inherited_constructors"),
    pytest.param(CLASS, "namespace of { struct «Global|Single» {}; template <class Global> Global make(); enum class Kind { Global }; auto k = Kind::Global; }\nnamespace to { class Global; Global* p; }", id="unrelated_same_name"),
    pytest.param(INNER, "namespace lib::«detail|impl»::deep { int n; }  // namespace lib::«detail|impl»::deep\nnamespace lib { namespace «detail|impl» { int m; } /* «detail|impl» */\nint f(int detail) { return detail + «detail|impl»::m; } }\nnamespace app { namespace detail { int k; }  // namespace detail\nint j = detail::k; }", id="nested_namespace"),
    pytest.param(INNER, "#define OPEN namespace «detail|impl» {\n#define SHUT }\nnamespace lib { OPEN int n; SHUT using namespace «detail|impl»; namespace d = «detail|impl»; int m = d::n; }", id="namespace_in_macro"),
    pytest.param(STATIC, PROGRAM + "struct Sub : rt::Program {}; using P = rt::Program;\nint rt::Program::«Load|Open»() { return «Load|Open»() + Sub::«Load|Open»() + P::«Load|Open»(); }", id="static_method_qualifiers"),
    pytest.param(STATIC, PROGRAM + "rt::Disk* disk(); int f(rt::Program& p, rt::Disk d) { return p.«Load|Open»() + d.Load() + disk()->Load(); }", id="static_method_receiver"),
    pytest.param(rule("symbols", "ui::Color::kRed", "ui::Color::kRose"), "namespace ui { enum Color { «kRed|kRose», kBlue = «kRed|kRose» + 1 }; enum class Wine { kRed }; auto a = «kRed|kRose»; auto b = Wine::kRed; }\nint c = ui::«kRed|kRose» + ui::Color::«kRed|kRose»;", id="enumerator_with_enum"),
    pytest.param(rule("symbols", "ui::kRed", "ui::kRose"), "namespace ui { enum Color { «kRed|kRose» }; } int c = ui::«kRed|kRose» + ui::Color::«kRed|kRose»;", id="enumerator_without_enum"),
    pytest.param(rule("symbols", "Base::run", "Base::go"), "struct Base { virtual int «run|go»(); }; struct Sub : Base { int «run|go»() override; }; struct Other { int run(); };\nint f(Sub* s, Other o) { return s->«run|go»() + o.run(); }", id="virtual_method"),
    pytest.param(MERGED, HALF + "using «old::half|phi::dtype::half»; half a; namespace old { half b; }\nconst «::old::half|::phi::dtype::half» c;", id="merge_with_alias"),
    pytest.param(MERGED, HALF + "namespace app { struct phi; «old::half|::phi::dtype::half» a; } «old::half|phi::dtype::half» b;", id="merge_needs_global_qualifier"),
    pytest.param(MERGED, "namespace old { struct half { half(); }; half::half() {} }\nnamespace phi::dtype { using half = old::half; }\n«old::half|phi::dtype::half» a;", id="merge_keeps_definition"),
    pytest.param(MERGED, HALF + "namespace old { using namespace phi::dtype; half a; } «old::half|phi::dtype::half» b;", id="merge_already_visible"),
    pytest.param(MOVED, "namespace «common|phi» {\nnamespace «errors|failures» {\nint Bad();\n}  // namespace «errors|failures»\n}  // namespace «common|phi»\nint n = «common::errors|phi::failures»::Bad();", id="move_namespace"),
    pytest.param(MOVED, "namespace common {\nstruct Why {};\n«namespace errors {|}\nnamespace phi {\nnamespace failures {\nusing namespace ::common;»\nWhy Bad();\n«}|}\n}\nnamespace common {»\nWhy why = «errors|phi::failures»::Bad();\n}", id="move_adds_using_directive"),
    pytest.param(rule("symbols", "et", "torch::exec"), "«namespace et {|namespace torch {\nnamespace exec {» int n; «}|}\n}»\nint m = «et|torch::exec»::n;", id="move_to_nested_namespace"),
    pytest.param(rule("symbols", "a::x", "a::y", merge=True), "namespace a::y { int g(); } namespace a::«x|y» { int f(); } int n = a::«x|y»::f();", id="merge_namespaces"),
]  # fmt: skip


@pytest.mark.parametrize(("symbol_rule", "marked"), SAMPLES)
def test_rename_compiles_and_is_idempotent(symbol_rule, marked):
    before, after = split_before_after(marked)
    assert migrate({"a.cc": before}, symbol_rule) == {"a.cc": after}
    assert migrate({"a.cc": after}, symbol_rule) == {"a.cc": after}
    for text in (before, after):
        subprocess.run(["g++", "-std=c++17", "-fsyntax-only", "-x", "c++", "-"], input=text.encode(), check=True)


def test_header_is_visible_only_where_it_is_included():
    marked = {
        "io.h": IO,
        "db.h": "namespace db { int fetch(); }",
        "uses_io.h": '#include "io.h"\nusing namespace io;',
        "a.cu": '#include "uses_io.h"\n__global__ void k() { «fetch|load»(); }',
        "b.cc": '#include "db.h"\nusing namespace db;\nint n = fetch();',
        "gen.py": 'TEMPLATE = "return io::«fetch|load»();"\nfetch = 1',
        "README.md": "Call `io::«fetch|load»` to fetch.",
        "CMakeLists.txt": "target_link_libraries(a io::fetch)",
    }
    before, after = ({path: split_before_after(text)[side] for path, text in marked.items()} for side in (0, 1))
    assert migrate(before, FETCH) == after


def test_a_field_has_the_type_that_its_header_gives_it():
    marked = {
        "a.h": "struct box { int «size|extent»; }; struct bag { int size; }; struct A { box x; bag* y; int f(); };",
        "a.cc": '#include "a.h"\nint A::f() { return x.«size|extent» + y->size; }',
    }
    before, after = ({path: split_before_after(text)[side] for path, text in marked.items()} for side in (0, 1))
    assert migrate(before, SIZE) == after


def test_namespace_rule_and_nested_class_rule_compose():
    before, after = split_before_after(
        "namespace «of|flow» { struct «Global|Single» {}; } «of|flow»::«Global|Single» g;"
    )
    assert migrate({"a.cc": before}, CLASS, rule("symbols", "of", "flow")) == {"a.cc": after}


@pytest.mark.parametrize(
    ("symbol_rule", "text", "expected_kind"),
    [
        pytest.param(FETCH, "namespace io { int fetch(); int load(); }", GeneralConflict.NAME_COLLISION, id="collision"),
        pytest.param(FETCH, "int load(); namespace io { int fetch(); int n = load(); }", CppConflict.NAME_CAPTURE, id="capture"),
        pytest.param(FETCH, "namespace io { int fetch(); } namespace db { int fetch(int = 0); }\nusing namespace io; using namespace db; int n = fetch();", GeneralConflict.UNRESOLVED_OCCURRENCE, id="ambiguous_directives"),
        pytest.param(FETCH, "namespace io { int fetch(); } namespace db { int fetch(); }\n#define GET fetch()", GeneralConflict.UNRESOLVED_OCCURRENCE, id="unexpanded_macro"),
        pytest.param(FETCH, "namespace io { int fetch(); }\n#define GET(space) space::fetch()", GeneralConflict.UNRESOLVED_OCCURRENCE, id="macro_parameter"),
        pytest.param(FETCH, "namespace io { int fetch(int); }\ntemplate <class T> int f(T t) { return fetch(t); }", GeneralConflict.UNRESOLVED_OCCURRENCE, id="dependent_argument"),
        pytest.param(STATIC, "namespace rt { struct Program { static int Load(); }; struct Disk { static int Load(); }; }\ntemplate <class T> int f() { return T::Load(); }", GeneralConflict.UNRESOLVED_OCCURRENCE, id="dependent_qualifier"),
        pytest.param(STATIC, "namespace rt { struct Program { int Load(); }; struct Disk { int Load(); }; }\nint n = find(1).Load();", GeneralConflict.UNRESOLVED_OCCURRENCE, id="call_receiver"),
        pytest.param(rule("symbols", "io::stoi", "io::parse"), "namespace io {\n#if OLD\nint stoi();\n#else\nusing std::stoi;\n#endif\nint n = stoi(); }", GeneralConflict.DEFINITION_NOT_MOVED, id="using_declaration_in_other_branch"),
        pytest.param(rule("symbols", "io::iovec", "io::span"), "namespace io {\n#if !HAVE_SYS_UIO_H\nstruct iovec {};\n#endif\niovec* first; }", GeneralConflict.UNRESOLVED_OCCURRENCE, id="platform_fallback"),
        pytest.param(rule("symbols", "io::uint8_t", "io::byte"), "#if _MSC_VER < 1600\nnamespace io { typedef char uint8_t; }\n#else\n#include <stdint.h>\n#endif\nnamespace io { uint8_t first; }", GeneralConflict.UNRESOLVED_OCCURRENCE, id="fallback_for_a_system_header"),
        pytest.param(SIZE, "struct box : lib::base { int size() override; };", CppConflict.EXTERNAL_OVERRIDE, id="external_override"),
        pytest.param(rule("symbols", "box::begin", "box::first"), "struct box { int* begin(); int* end(); };", CppConflict.STANDARD_MEMBER, id="standard_member"),
        pytest.param(rule("symbols", "io::make_error_condition", "io::create"), "namespace io { enum class Code {}; std::error_condition make_error_condition(Code); }", CppConflict.STANDARD_MEMBER, id="customization_function"),
    ],
)  # fmt: skip
def test_unresolved_reference_is_held(symbol_rule, text, expected_kind):
    plan = build_test_plan({"a.cc": text + "\n"}, symbol_rule)
    assert plan.changes == []
    assert plan.holds[0].conflict.kind is expected_kind


FLAG = "#define GLUE(a, b) a##b\n#define INNER(n) bool GLUE(FLAGS_, n)\n#define FLAG(name, doc) INNER(name)\n"


@pytest.mark.parametrize(
    ("text", "rules", "names"),
    [
        pytest.param(FLAG + "FLAG(fast, 1); bool b = FLAGS_fast;", [rule("names", "fast", "quick")], {"fast"}, id="operand_only"),
        pytest.param(FLAG + "FLAG(fast, 1); bool b = FLAGS_fast;", [rule("names", "FLAGS_fast", "FLAGS_quick")], {"FLAGS_fast"}, id="result_only"),
        pytest.param(FLAG + "FLAG(fast, 1); bool b = FLAGS_fast;", [rule("regex", r"\bfast\b", "quick")], {r"\bfast\b"}, id="regex_operand"),
        pytest.param("DEFINE_bool(fast, 1, \"\"); bool b = FLAGS_fast;", [rule("names", "fast", "quick")], {"fast"}, id="gflags_macro"),
        pytest.param("#define ON(e) e##_hook()\nnamespace io { int open_hook(); int n = ON(open); }", [rule("symbols", "io::open_hook", "io::start")], {"io::open_hook"}, id="symbol_result"),
        pytest.param("#define HAS(x) NO_##x\n#if HAS(LOG) || NO_LOG\n#endif", [rule("flags", "NO_LOG", "!USE_LOG", merge=True)], {"NO_LOG"}, id="flag_result"),
        pytest.param("#define GET(x) mkl_##x()\nint n = GET(a);\nint mkl_a();", [rule("words", "mkl", "one", keep=["mkl_a"])], {"mkl_"}, id="kept_result"),
        # One side is held for a collision, so the other is too.
        pytest.param(FLAG + "FLAG(fast, 1); bool b = FLAGS_fast; int fast, quick;", [rule("words", "fast", "quick")], {"fast", "FLAGS_fast"}, id="operand_collision"),
        # Both sides change, nothing spells the built name, or the pasting is about something else.
        pytest.param(FLAG + "FLAG(fast, 1); bool b = FLAGS_fast;", [rule("names", "fast", "quick"), rule("names", "FLAGS_fast", "FLAGS_quick")], set(), id="both_sides"),
        pytest.param(FLAG + "FLAG(fast, 1);", [rule("names", "fast", "quick")], set(), id="result_unused"),
        pytest.param(FLAG + "FLAG(slow, fast); bool b = FLAGS_slow; int FLAGS_fast;", [rule("names", "fast", "quick")], set(), id="other_argument"),
        pytest.param("#define ON(e) e##_hook()\nint open_hook(); int n = ON(close);", [rule("names", "open_hook", "start")], set(), id="unrelated_result"),
    ],
)  # fmt: skip
def test_pasting(text, rules, names):
    assert get_held_names({"a.cc": text + "\n"}, *rules) == names


def test_two_rules_cannot_split_one_virtual_function():
    files = {"a.cc": "struct A { virtual int f(); }; struct B : A { int f() override; };\n"}
    rules = [rule("symbols", "A::f", "A::g"), rule("symbols", "B::f", "B::h")]
    assert (get_held_names(files, *rules), build_test_plan(files, *rules).changes) == ({"A::f"}, [])
    assert migrate(files, rules[0], rule("symbols", "B::f", "B::g"))["a.cc"].count("g()") == 2

"""C++ members and receiver types. «old|new» marks what changes, and the compiler checks both sides.

`Box` and `Bag` both have `size`, so a sample passes only if the type of each receiver is inferred correctly.
"""

import subprocess

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflict_kinds.general import GeneralConflict
from tests.support.memory import build_test_plan, get_held_names, migrate, split_before_after

SIZE = rule("symbols", "Box::size", "Box::extent")
HEADERS = "".join(
    f"#include <{name}>\n"
    for name in "algorithm array functional map memory optional set string tuple variant vector".split()
)
CLASSES = "struct Box { int «size|extent»; }; struct Bag { int size; };\n"
MOCK_LIBRARY = "namespace testing { template <class T> struct NiceMock : T {}; template <class T> struct TestWithParam { static const T& GetParam(); }; }\n"  # fmt: skip

# `@` is the renamed member.
RESOLVED_SAMPLES = {
    "pointers_and_arrays": "int f(Box** p, Box a[2][3], Bag* g) { return (*p)->@ + p[0][1].@ + a[0]->@ + (g + 1)->size + (&a[0][0])->@; }",
    "casts": "int f(void* p) { return static_cast<Box*>(p)->@ + ((Bag*)p)->size + reinterpret_cast<Box&>(p).@ + Box().@ + Bag{}.size + (new Box)->@; }",
    "call_chain": "struct A { Box& box(); Bag bag(); A* next(); }; auto make() -> A; int n = make().next()->box().@ + make().bag().size;",
    "overloads_by_count": "Box get(); Bag get(int); int n = get().@ + get(1).size;",
    "smart_pointers": "int f(std::unique_ptr<Box> u, std::weak_ptr<Box> w, std::unique_ptr<Bag[]> a) { return u->@ + u.get()->@ + (*u).@ + w.lock()->@ + a[0].size + std::make_shared<Box>()->@; }",
    "optional": "int f(std::optional<Box> o, std::optional<Bag*> g) { return o->@ + o.value().@ + (*g)->size + std::make_optional(*o)->@; }",
    "nested_containers": "int f(std::map<int, std::vector<Box>> m) { return m[0].size() + m.at(1).back().@ + m.begin()->second[0].@; }",
    "map_iterators": "int f(std::map<Bag*, Box> m) { auto i = m.find(nullptr); return i->first->size + (*i).second.@ + m.insert(*i).first->second.@ + m.equal_range(nullptr).first->second.@; }",
    "range_for": "int f(std::vector<Box*> v, Bag a, Bag b) { for (auto* p : v) return p->@; for (auto g : {a, b}) return g.size; return 0; }",
    "structured_binding": "int f(std::map<Bag*, Box> m) { for (auto& [k, v] : m) return k->size + v.@; return 0; }",
    "structured_binding_of_struct": "struct P { static int n; Bag a; int f(); Box b; }; int f(P p) { auto [a, b] = p; return a.size + b.@; }",
    "tuple": "int f(std::tuple<Bag, Box> t) { return std::get<0>(t).size + std::get<1>(t).@ + std::get<Box>(t).@ + std::get<1>(std::make_tuple(1, Box())).@; }",
    "variant": "int f(std::variant<Bag, Box> v) { return std::get<Box>(v).@ + std::get_if<Box>(&v)->@ + std::get_if<0>(&v)->size; }",
    "algorithms": "int f(std::vector<Box> v) { return std::find_if(v.begin(), v.end(), [](const Box& b) { return b.@; })->@ + std::begin(v)->@ + std::move(v[0]).@; }",
    "initializer_list": "int f(Box b) { auto list = {b, b}; auto copy{b}; return list.size() + copy.@; }",
    "lambdas": "int f(Box b, Bag g) { auto get = [&] { return b; }; return [c = g] { return c.size; }() + get().@ + [&]() -> Bag { return g; }().size; }",
    "function_objects": "struct F { Box operator()(); int size; }; int f(F a, std::function<Box()> b, F (*c)()) { return a().@ + b().@ + c().size + c()().@; }",
    "function_pointer_alias": "typedef Box* (*Factory)(int); struct A { Factory make; }; int f(A a) { return a.make(1)->@ + (*a.make)(1)->@; }",
    "function_of_converted_lambda": "struct Sub : Box { int size; }; std::function<Box()> make = [] { return Sub(); }; int n = make().@;",
    "project_smart_pointer": "template <class T> struct Ref { T* operator->(); T& operator*(); int size; }; int f(Ref<Box> r, Ref<Ref<Bag>> g) { return r->@ + (*r).@ + r.size + (*g)->size; }",
    "project_container": "template <class T> struct List { struct It { T& operator*(); It& operator++(); bool operator!=(It); }; It begin(); It end(); T& operator[](int); };\nint f(List<Box> l) { for (auto& b : l) return b.@; return l[0].@ + (*++l.begin()).@; }",
    "same_parameter_name": "template <class T> struct A { T a; }; template <class T> struct B { A<Bag> inner; T b; }; int f(B<Box> x) { return x.inner.a.size + x.b.@; }",
    "default_template_argument": "template <class K, class V = Box> struct M { V v; }; int f(M<Bag> m) { return m.v.@; }",
    "alias_template": "template <class T> using Ptr = std::shared_ptr<T>; int f(Ptr<Box> p) { return p->@; }",
    "deduced_template_argument": "template <class T> T* check(T* p); template <class T> T as(int); int f(Box* b) { return check(b)->@ + as<Bag>(1).size; }",
    "deduced_member_result": "template <class T> struct H { T v; auto& get() { return v; } }; int f(H<Box> h) { return h.get().@; }",
    "crtp": "template <class D> struct Base { D& self(); }; struct Sub : Base<Sub>, Box {}; int f(Sub s) { return s.self().@; }",
    "mixin": "template <class B> struct Logged : B {}; int f(Logged<Box> a, Logged<Logged<Bag>> b) { return a.@ + b.size; }",
    "traits": "template <class T> struct Of { using type = Bag; }; template <> struct Of<Bag> { using type = Box; }; int f(Of<Bag>::type a, Of<Box>::type b) { return a.@ + b.size; }",
    "virtual_inheritance": "struct L : virtual Box {}; struct R : virtual Box {}; struct D : L, R { int f() { return @ + this->@ + L::@; } };",
    "multiple_inheritance": "struct D : Box, Bag { int f() { return Box::@ + Bag::size; } }; int f(D d) { return d.Box::@ + d.Bag::size; }",
    "hiding": "struct D : Box { int size; }; int f(D d) { Box& b = d; return d.size + b.@ + d.Box::@; }",
    "using_declaration": "struct D : private Box { using Box::@; }; int f(D d) { return d.@; }",
    "pointer_to_member": "int Box::*a = &Box::@; auto b = &Bag::size; int n = sizeof(Box::@);",
    "pimpl": "struct W { struct Impl; std::unique_ptr<Impl> impl; int f(); }; struct W::Impl { Box b; int size; }; int W::f() { return impl->b.@ + impl->size; }",
    "local_and_unnamed_classes": "int f() { struct L { int size; Box b; } l; struct { Box b; int size; } u; return l.size + l.b.@ + u.size + u.b.@; }",
    "anonymous_union": "struct A { union { Box b; Bag g; }; }; int f(A a) { return a.b.@ + a.g.size; }",
    "designated_initializers": "struct A { Box b; Bag g; }; A a = {.b = {.@ = 1}, .g{.size = 2}}; std::vector<Box> v = {{.@ = 1}}; Box f(Bag) { f({.size = 1}); return {.@ = 1}; }",
    "conditional_and_assignment": "int f(Box* a, Box b, Bag g) { return (a ? *a : b).@ + (a = &b)->@ + (a, g).size; }",
    "member_operators": "struct V { Box operator+(V); Bag operator-(); Bag operator++(int); int size; }; int f(V v) { return (v + v).@ + (-v).size + (v++).size; }",
    "decltype": "Box make(); decltype(make()) a; std::decay_t<decltype(a)> b; int n = a.@ + b.@ + sizeof(std::declval<Bag>().size);",
    "shared_from_this": "struct A : std::enable_shared_from_this<A> { Box b; int f() { return shared_from_this()->b.@; } };",
    "standard_base_class": "struct Boxes : std::vector<Box> {}; int f(Boxes b) { return b.size() + b[0].@; }",
    "nested_type_of_standard_base": "struct Boxes : std::vector<Box> { int f(value_type b) { return b.@; } }; int f(Boxes::iterator i, Boxes::value_type b) { return i->@ + b.@; }",
    "generic_lambda_in_algorithm": "void f(std::vector<Box> v) { std::sort(v.begin(), v.end(), [](auto& a, const auto& b) { return a.@ < b.@; }); }",
    "dependent_type_name": "template <class T> void f() { using S = typename T::size; typename T::size s; }",
    "instantiated_class_templates": "template <class T> struct A { T t; int f() { return t.@; } }; template <class T> struct B { int f(T t) { return t.size; } }; A<Box> a; B<Bag> b;",
    "overload_that_returns_void": "Box get(char); void get(long); int n = get('a').@;",
    "instantiated_by_macro": "template <class T> struct A { T t; int f() { return t.@; } };\n#define DECLARE(type) A<type> a;\nDECLARE(Box)",
    "mock_wrapper": "using testing::NiceMock; int f(testing::NiceMock<Box> a, NiceMock<Box> b, NiceMock<Bag> g) { return a.@ + b.@ + g.size; }",
    "test_parameter": "struct T : testing::TestWithParam<Box> { int f() { return GetParam().@; } };",
    "exception_and_condition": "Box* find(); int f() { try { if (auto* b = find()) return b->@; } catch (const Bag& b) { return b.size; } return 0; }",
}  # fmt: skip

# Each `@` is the renamed member, with a receiver that a simpler inference would take for another class.
UNRESOLVED_SAMPLES = {
    "overloads_by_type": "Box get(char); Bag get(long); int n = get('a').@;",
    "instantiations_disagree": "template <class T> struct A { int f(T t) { return t.@; } }; A<Box> a; A<Bag> b;",
    "instantiated_in_template": "template <class T> struct A { int f(T t) { return t.@; } }; A<Bag> a; template <class U> int g(U u) { return A<U>().f(u); }",
    "generic_lambda": "auto f = [](auto b) { return b.@; }; int n = f(Box());",
    "deduced_class_arguments": "int f(Box b) { std::vector v{b}; std::pair p{1, b}; return v[0].@ + p.second.@; }",
    "overloaded_comparison": "struct E {}; Box operator==(E, E); int n = (E() == E()).@;",
    "non_member_operator": "Box operator+(int, Bag); int n = (1 + Bag()).@;",
    "non_member_beside_member_operator": "struct V { Bag operator*(int); }; Box operator*(V, V); int n = (V() * V()).@;",
    "user_defined_literal": 'Box operator""_box(unsigned long long); int n = (1_box).@;',
    "partial_specialization": "template <class T> struct U; template <class T> struct U<std::vector<T>> { T v; }; int f(U<std::vector<Box>> u) { return u.v.@; }",
    "variadic_bases": "template <class... B> struct All : B... {}; int f(All<std::exception, Box> a) { return a.@; }",
    "constexpr_branches": "template <bool B> auto make() { if constexpr (B) return Bag(); else return Box(); } int n = make<false>().@;",
    "conditional_type": "std::conditional_t<false, Bag, Box> b; int n = b.@;",
    "invoke": "Box make(); int n = std::invoke(make).@;",
    "call_operator_template": "struct F { template <class T> auto operator()(T t) { return t; } int size; }; int f(F a) { return a(Box()).@; }",
    "pointer_to_member_access": "struct A { Box b; int size; }; int f(A a, Box A::*m) { return (a.*m).@; }",
}  # fmt: skip


def mark_sample(sample):
    return CLASSES + sample.replace("@", "«size|extent»")


def compile_source(text, *options):
    subprocess.run(["g++", "-std=c++20", "-w", *options, "-x", "c++", "-"], input=text.encode(), check=True)


@pytest.mark.parametrize("side", [0, 1], ids=["before", "after"])
def test_samples_compile(side):
    samples = {**RESOLVED_SAMPLES, **UNRESOLVED_SAMPLES}
    marked = "".join(f"namespace sample_{name} {{ {mark_sample(sample)} }}\n" for name, sample in samples.items())
    compile_source(HEADERS + MOCK_LIBRARY + split_before_after(marked)[side], "-fsyntax-only")


@pytest.mark.parametrize("name", RESOLVED_SAMPLES)
def test_receiver_is_inferred(name):
    before, after = split_before_after(HEADERS + mark_sample(RESOLVED_SAMPLES[name]))
    assert migrate({"a.cc": before}, SIZE) == {"a.cc": after}


@pytest.mark.parametrize("name", UNRESOLVED_SAMPLES)
def test_unknown_receiver_is_held(name):
    before, _ = split_before_after(HEADERS + mark_sample(UNRESOLVED_SAMPLES[name]))
    plan = build_test_plan({"a.cc": before}, SIZE)
    assert (plan.changes, plan.holds[0].conflict.kind) == ([], GeneralConflict.UNRESOLVED_OCCURRENCE)


def test_generated_message_has_no_member_of_the_project():
    before, after = split_before_after(
        '#include "a.pb.h"\nstruct Box { int «size|extent»(); };\n'
        "namespace app::proto { class Shape; }\n"
        "namespace app { int f(proto::Shape* s, proto::Shape::Dim d) { return s->dim(0).size() + d.size(); } }"
    )
    schema = {"a.proto": "package app.proto;\nmessage Shape {\n  message Dim { int32 size = 1; }\n}\n"}
    assert migrate({"a.cc": before, **schema}, SIZE) == {"a.cc": after, **schema}


def test_call_does_not_denote_a_field_of_enumeration_type():
    before, after = split_before_after(
        "enum class Unit {}; struct Box { Unit «size|extent»; }; template <class T> int f(T t) { return t.size(); }"
    )
    assert migrate({"a.cc": before}, SIZE) == {"a.cc": after}


@pytest.mark.parametrize(
    ("other_files", "is_held"),
    [
        pytest.param({}, False, id="closed_class"),
        pytest.param({"generate.py": 'TEMPLATE = "struct Generated : Box {};"\n'}, True, id="named_by_generator"),
        pytest.param({"b.h": '#include "box.h"\nstruct Crate : Box {};\n'}, True, id="subclass"),
        pytest.param({"b.h": '#include "box.h"\ntypedef Box Crate;\n'}, True, id="alias"),
    ],
)
def test_undeclared_receiver_is_held_if_it_may_derive_from_the_class(other_files, is_held):
    source = '#include "box.h"\n#include "generated.h"\nint f(Generated g) { return g.size + g.inner.size; }\n'
    plan = build_test_plan({"box.h": "struct Box { int size; };\n", "a.cc": source, **other_files}, SIZE)
    assert [change.path for change in plan.changes] == ([] if is_held else ["box.h"])


@pytest.mark.parametrize(("access", "hold_count"), [("b.size()", 0), ("b.size", 1)])
def test_call_in_skipped_code_does_not_denote_a_field(access, hold_count):
    text = f"struct Box {{ int size; }};\nvoid f() {{ .def({access}); }}\n"
    assert len(build_test_plan({"a.cc": text}, SIZE).holds) == hold_count


RUN = rule("symbols", "A::run_job", "A::start_job")
DISPATCH_SAMPLES = {
    "overrides": "struct A { virtual int @() { return 1; } }; struct B : A { int @() { return 0; } }; int main() { B b; A& a = b; return a.@(); }",
    "two_interfaces": "struct A { virtual int @() = 0; }; struct I { virtual int @() { return 1; } }; struct B : A, I { int @() { return 0; } }; int main() { B b; I& i = b; return i.@(); }",
    "override_in_mixin": "struct A { virtual int @() { return 1; } }; template <class T> struct M : A { int @() override { return 0; } }; int main() { M<int> m; A& a = m; return a.@(); }",
    "overload_with_using": "struct A { int @(int) { return 0; } }; struct B : A { using A::@; int @(long) { return 1; } }; int main() { return B().@(1); }",
    "crtp_hides_default": "template <class D> struct Base { int run_job() { return 1; } int f() { return static_cast<D*>(this)->@(); } }; struct A : Base<A> { int @() { return 0; } }; int main() { return A().f(); }",
    "detection_idiom": "struct A { int @() { return 0; } }; template <class T> auto f(T t, int) -> decltype(t.@()) { return t.@(); } template <class T> int f(T, long) { return 1; } int main() { return f(A(), 0); }",
}  # fmt: skip


@pytest.mark.parametrize("name", DISPATCH_SAMPLES)
def test_dispatch_is_preserved(name, tmp_path):
    before, after = split_before_after(DISPATCH_SAMPLES[name].replace("@", "«run_job|start_job»"))
    assert migrate({"a.cc": before}, RUN) == {"a.cc": after}
    compile_source(after, "-o", tmp_path / "program")
    subprocess.run([tmp_path / "program"], check=True)


HELD_SAMPLES = {
    "new_override": "struct Base { virtual int start_job(); }; struct A : Base { int run_job(); };",
    "hidden_for_unknown_receiver": "struct A { int run_job(); }; struct B : A { int start_job(); }; template <class T> int f(T t) { return t.run_job(); }",
    "hides_for_unknown_receiver": "struct Base { int start_job(); }; struct A : Base { int run_job(); }; template <class T> int f(T t) { return t.start_job(); }",
    "hides_inherited_member": "struct Base { int start_job(); }; struct A : Base { int run_job(); }; int n = A().start_job();",
    "ambiguous_with_sibling": "struct A { int run_job(); }; struct B { int start_job(); }; struct D : A, B {}; int n = D().start_job();",
    "new_name_is_detected": "struct A { int run_job(); }; template <class T> auto f(T t) -> decltype(t.start_job());",
    "crtp_default": "template <class D> struct Base { int run_job(); int f() { return static_cast<D*>(this)->run_job(); } }; struct A : Base<A> { int run_job(); }; struct B : Base<B> {};",
    "override_through_parameter": "struct A { virtual int run_job(); }; template <class B> struct M : B { int run_job(); }; M<A> m;",
    "dependency_wrapper": "struct A { int run_job(); }; struct B { int run_job(); }; int f(lib::Wrapper<A> w) { return w.run_job(); }",
}  # fmt: skip


@pytest.mark.parametrize("name", HELD_SAMPLES)
def test_possible_change_of_binding_is_held(name):
    plan = build_test_plan({"a.cc": HELD_SAMPLES[name] + "\n"}, RUN)
    assert (plan.changes, len(plan.holds)) == ([], 1)


@pytest.mark.parametrize(
    ("member", "text", "is_held"),
    [
        pytest.param("begin", "struct A { int* begin(); int* end(); };", True, id="range"),
        pytest.param("begin", "struct A { int* begin(); }; struct B : A { int* end(); };", True, id="range_in_subclass"),
        pytest.param("begin", "struct A { void begin(); void commit(); };", False, id="begin_without_end"),
        pytest.param("begin", "struct A { void begin(int); void end(int); };", False, id="begin_with_parameter"),
        pytest.param("push_back", "struct A { using value_type = int; void push_back(int); }; A a; auto i = std::back_inserter(a);", True, id="back_inserter"),
        pytest.param("push_back", "struct A { void push_back(int); }; std::string s; auto i = std::back_inserter(s);", False, id="no_value_type"),
        pytest.param("end", "struct A { int begin, end; };", False, id="fields"),
        pytest.param("pointer", "struct A { using pointer = int*; A& operator++(); };", True, id="iterator_trait"),
        pytest.param("pointer", "struct A { using pointer = int*; }; struct B : A { B& operator++(); };", True, id="iterator_base"),
        pytest.param("pointer", "struct A { using pointer = int*; };", False, id="plain_alias"),
        pytest.param("construct", "struct A { int* allocate(int); void deallocate(int*, int); void construct(int*); };", True, id="allocator"),
        pytest.param("allocate", "struct A { int* allocate(int); };", False, id="arena"),
        pytest.param("what", "struct A : std::exception { const char* what() const noexcept; };", True, id="exception"),
        pytest.param("what", "struct A { const char* what(); };", False, id="plain_what"),
    ],
)  # fmt: skip
def test_member_is_held_only_if_the_library_can_find_it(member, text, is_held):
    plan = build_test_plan({"a.cc": text + "\n"}, rule("symbols", f"A::{member}", "A::renamed"))
    expected_kinds = [CppConflict.STANDARD_MEMBER] if is_held else []
    assert [hold.conflict.kind for hold in plan.holds] == expected_kinds


def test_local_that_a_macro_declares_does_not_get_the_outer_type():
    text = "struct Box { int size; }; struct Bag { int size; };\n#define WITH_BAG Bag item;\nBox item; int f() { WITH_BAG return item.size; }\n"  # fmt: skip
    assert get_held_names({"a.cc": text}, SIZE) == {"Box::size"}

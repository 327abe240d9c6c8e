"""Name lookup in C, C++ and CUDA. In each sample, `$` is the renamed name, and «old|new» is any other change.

The compiler checks both sides. A sample with `main` also runs, because a wrong binding would still compile.
"""

import subprocess

import pytest

from codemods import rule
from tests.support.memory import build_test_plan, migrate, split_before_after

NESTED = rule("symbols", "n::old", "n::fresh")
GLOBAL = rule("symbols", "::old", "::fresh")
MEMBER = rule("symbols", "S::old", "S::fresh")
VARIABLE = "namespace n { int $ = 1; }\n"
FUNCTION = "namespace n { struct A {}; int $(A = {}) { return 1; } }\n"
CLASS = "namespace n { struct $ { int v = 1; }; }\n"
COMMANDS = {
    "a.cc": ["g++", "-std=c++20", "-w", "-x", "c++"],
    "a.c": ["gcc", "-std=gnu11", "-w", "-x", "c"],
    "a.cu": ["g++", "-std=c++20", "-w", "-x", "c++", "-D__global__=", "-D__device__=", "-D__host__=", "-D__shared__=", "-D__launch_bounds__(x)="],
}  # fmt: skip

SHADOWING_SAMPLES = {
    "for_and_while": VARIABLE + "namespace n { int f() { for (int old = 0; old < 2; ++old) old++; while (int old = 0) return old; return $; } }",
    "switch_and_else": VARIABLE + "namespace n { int f() { switch (int old = 2; old) { case 1: return old; } if (int old = 0) {} else if (old) return old; else return old; return $; } }",
    "declaration_in_else_if": VARIABLE + "namespace n { int f(int a) { if (a) return $; else if (int old = a) return old; return $; } }",
    "declaration_as_substatement": VARIABLE + "namespace n { int f(int a) { if (a) int old = 2; else return $; do int old = 3; while (!$); return $; } }",
    "range_for": "namespace n { int $[2]; int f() { for (int old : $) return old; return $[0]; } }",
    "handler": VARIABLE + "namespace n { int f() { try { return $; } catch (int old) { return old; } catch (...) { return $; } } }",
    "function_try_block": VARIABLE + "namespace n { int f(int old) try { return old; } catch (...) { return old; }\nint g() try { return $; } catch (...) { return $; } }",
    "point_of_declaration": VARIABLE + "namespace n { int f() { int a = $, old = sizeof(old), b = old; return a + b; } }",
    "array_bound_precedes_declaration": "namespace n { const int $ = 2; int f() { int old[$]; return sizeof old; } }",
    "enumerator_value_precedes_declaration": "namespace n { const int $ = 2; int f() { enum { old = $ }; return old; } }",
    "prototype_scope": VARIABLE + "namespace n { int f(int old, decltype(old) b), c = $; int (*p)(int old) = $ ? nullptr : nullptr; int g(int (*h)(int old)) { return $; } }",
    "default_argument": VARIABLE + "namespace n { int f(int a = $, int old = 0) { return old; } }",
    "constructor_try_block": VARIABLE + "namespace n { struct A { int a; A(int old) try : a(old) {} catch (...) { old++; } int f() { return $; } }; }",
    "local_alias_of_same_name": CLASS + "namespace n { int f() { using old = $; old a; return a.v; } }",
    "local_object_with_empty_braces": CLASS + "namespace n { int f() { $ old{}; return old.v; } int g() { $(); $ a = $(); return a.v; } }",
    "local_pointer_to_function": VARIABLE + "namespace n { struct T {}; int f() { { T (*old)(int) = nullptr; old(1); } return $; } }",
    "static_local_in_lambda_argument": VARIABLE + "namespace n { template <class F> int g(F, int); int a = g([] { static int old; return old; }, $); }",
    "alternative_parameters": VARIABLE + "namespace n { int f(\n#if A\nint old\n#else\nlong old\n#endif\n) { return old; } }",
    "label": VARIABLE + "namespace n { int f() { goto old; old: return $; } }",
    "block_scope_extern": VARIABLE + "namespace n { int f() { extern int $; return $; } }",
    "block_scope_function_declaration": "namespace n { int f() { int $(int); return $(1); } int $(int a) { return a; } }\nint main() { return n::f() - 1; }",
    "local_class_member": VARIABLE + "namespace n { int f() { struct L { int g() { return old; } int old; }; return $; } }",
    "anonymous_union": VARIABLE + "namespace n { int f() { { union { int old; char c; }; old = 2; } return $; } }",
    "parenthesized_local": VARIABLE + "namespace n { int f() { { int (old) = 2; old++; } { int (*old)[2] = nullptr; old++; } return $; } }",
    "direct_initialized_local": VARIABLE + "namespace n { struct T { T(int); }; void f() { { T a($); } { T old(1); (void)old; } { T* old; old++; } } T t($); }",
    "direct_initialized_global": "namespace n { int a = 1; int $(a); int b = $; }",
    "member_declared_later": VARIABLE + "namespace n { struct S { int f() { return old; } int a = old; int old; }; }",
    "member_type_declared_later": "namespace n { struct $ {}; struct S { n::$ a; struct I { int f() { return old; } }; static int old; }; }",
    "dependent_base_is_not_searched": VARIABLE + "namespace n { template <class T> struct B { int old = 2; }; template <class T> struct D : B<T> { int f() { return $; } }; }\nint main() { return n::D<int>().f() - 1; }",
    "lambda_parameter": VARIABLE + "namespace n { int a = [](int old) { return old; }($); }",
    "lambda_init_capture": VARIABLE + "namespace n { int f() { return [old = $ + 1] { return old; }() + [a = $, &old = $]() mutable { return a + old; }(); } }",
    "init_capture_in_later_capture": VARIABLE + "namespace n { int f() { return [old = 5, b = $] { return old + b; }(); } }\nint main() { return n::f() - 6; }",
    "lambda_simple_capture": VARIABLE + "namespace n { int f(int old) { return [old] { return old; }() + [&old] { return old + n::$; }(); } }",
    "lambda_template_parameter": CLASS + "namespace n { auto f = []<class old>(old a) -> old { return a; }; $ b = f($()); }",
    "structured_binding": VARIABLE + "namespace n { struct P { int a, b; }; int f(P (&p)[2]) { { const auto& [old, b] = p[0]; b + old; } for (auto&& [a, old] : p) return old; if (auto [old, b] = p[1]; old) return old; return $; } }",
    "template_parameters": CLASS + "namespace n { template <int old> int f() { return old; } template <template <class> class old> old<int> g(); template <class... old> void h(old... a); template <class T = $> struct B; }",
    "inner_template_parameter": CLASS + "namespace n { template <template <class old> class T> $ f(); }",
    "requires_parameter": VARIABLE + "namespace n { template <class T> concept C = requires(T old) { old + 1; { old } noexcept; typename T::type; requires sizeof(old) > 1; } && sizeof($) > 1; }",
    "function_hides_class": "namespace n { struct $ { int v; }; int f(int old) { struct $ a; return old + sizeof($::v); } }",
    "unnamed_parameter_after_macro": "#define IN\n" + CLASS + "namespace n { int f(IN $); int g(IN $, IN const $&); int h(IN $) { $ a; return a.v; } }",
    "parameter_after_macro_type": "#define INT int\n" + VARIABLE + "namespace n { int f(INT old) { return old; } }",
    "statement_expression": VARIABLE + "namespace n { int f() { return ({ int old = 2; old; }) + $; } }",
    "comparison_like_template": VARIABLE + "namespace n { bool g(bool, bool); bool f(int a, int b) { a & $; return g(a < $, b > (a)) || $ < a || b > $; } }",
    "cast_like_expressions": VARIABLE + "namespace n { using T = int; int f(int a) { return (T)$ + (a) * $ + ($) - a + (T)-$ + T($) + sizeof $; } }",
    "case_and_bit_field": "namespace n { const int $ = 2; struct S { int a : $; int : $; unsigned b : $ = 1; }; int f(int a) { switch (a) { case $: return a ? $ : $; } return 0; } }",
}  # fmt: skip

TEMPLATE_SAMPLES = {
    "function_specialization": "namespace n { template <class T> int $(T) { return 0; } template <> int $<int>(int); template <> int $(char); template int $(long); extern template int $<short>(short); }",
    "class_specialization": "namespace n { template <class T> struct $; template <class T> struct $<T*> : $<T> {}; }\ntemplate <> struct n::$<int> { $(); }; n::$<int>::$() {} template struct n::$<int*>;",
    "variable_template": "namespace n { template <class T> constexpr int $ = 1; template <> constexpr int $<char> = 2; template <class T> constexpr int $<T*> = $<T> + $<int> * 2; }",
    "alias_template": "namespace n { template <class T> using $ = T*; $<$<int>> a; template <template <class> class> struct B {}; B<$> b; }",
    "deduction_guide": "namespace n { template <class T> struct $ { $(T); }; $(const char*) -> $<int>; template <class T> $(T*) -> $<T>; $ a(1); }",
    "concept": "namespace n { template <class T> concept $ = true; template <$ T> void f(T); void g($ auto a); template <class T> requires $<T> && (!$<T*>) void h(T) requires $<T>; }\ntemplate <n::$... T> void k(); template <class T> concept D = requires { { 1 } -> n::$; };",
    "friend_class": "namespace n { struct A { friend struct $; }; struct $ {}; struct B { friend $; template <class> friend struct C; }; }\nstruct D { friend struct n::$; friend struct old; };",
    "friend_template": "namespace n { template <class T> struct $; struct A { template <class T> friend struct $; friend struct $<int>; }; }",
    "hidden_friend": "namespace n { struct A { friend int $(A) { return 1; } }; }\nint a = $(n::A{});",
    "friend_specialization": "namespace n { template <class T> int $(T); template <class T> struct A { friend int $<>(A); }; }\nstruct B { friend int n::$<int>(int); };",
    "conversion_and_member_pointer": CLASS + "namespace n { struct B { operator $() const; operator const $*(); }; B::operator $() const { return {}; } int $::*p = &$::v; int ($::*q)(); $ a = B().operator $(); }",
    "elaborated_first_declaration": "namespace n { struct $* first(); struct $ {}; $* p = first(); }",
    "trailing_and_noexcept": FUNCTION + "namespace n { auto f() noexcept(noexcept($())) -> decltype($()); template <int (*F)(A) = $> struct B {}; B<&$> b; static_assert(sizeof($()) > 1); }",
    "fold_and_pack": FUNCTION + "namespace n { template <class... T> int f(T... a) { return (n::$(a) + ... + 0) + (... + n::$(a)); } }",
    "macro_call_as_qualifier": "#define SCOPE(x) x\nnamespace n { struct A { using T = int; }; template <class, class> struct $ {}; $<SCOPE(A)::T, int> a; auto b = $<int, SCOPE(A)::T>(); }",
    "constrained_function": "namespace n { template <class T> concept $ = true; template <class T> struct A { A() requires $<T> {} void f() requires $<T> or (sizeof(T) > 1) {} }; }",
    "attribute_arguments": "namespace n { constexpr int $ = 8; alignas($) int a; int b __attribute__((aligned($))); [[gnu::aligned($)]] int c; struct alignas($) S {}; }",
}  # fmt: skip

NAMESPACE_SAMPLES = {
    "lookup_by_base_and_template_argument": FUNCTION + "struct D : n::A {}; int a = $(D{}); int f(D* d) { return $(*d); }",
    "lookup_by_enumerator": "namespace n { enum E { e }; int $(E); }\nint a = $(n::e);",
    "member_suppresses_lookup_by_argument": FUNCTION + "struct S { int old(n::A); int f() { return old(n::A{}); } };",
    "parentheses_suppress_lookup_by_argument": FUNCTION + "int old(n::A); int a = (old)(n::A{});",
    "directive_in_block": VARIABLE + "namespace m { int old; } int f() { { using namespace n; $++; } using namespace m; return old; }",
    "transitive_directives": VARIABLE + "namespace a { using namespace n; } namespace b { using namespace a; } namespace c { using namespace b; } namespace d { using namespace c; } namespace e { using namespace d; } namespace g { using namespace e; int x = $; } int y = g::$;",
    "cyclic_directives": VARIABLE + "namespace a {} namespace b { using namespace a; } namespace a { using namespace b; using namespace n; } int y = b::$;",
    "directive_appears_in_common_ancestor": VARIABLE + "namespace m { int old = 2; int f() { using namespace n; return old; } }\nint main() { return m::f() - 2; }",
    "transitive_directive_is_hidden": VARIABLE + "namespace m { int old = 2; namespace a { using namespace n; } namespace b { using namespace a; int x = old; } }",
    "declaration_after_use": "int old = 2; namespace n { int a = old; int $ = 1; int b = $ + ::old; }\nint main() { return n::a - 2; }",
    "using_declaration_list": VARIABLE + "namespace n { int b; } namespace m { using n::b, n::$; } namespace k { using m::$; int a = $; }",
    "local_namespace_alias": VARIABLE + "namespace m { int old; } int f() { namespace a = n; { namespace a = m; a::old++; } return a::$; }",
    "nested_namespace_of_same_name": VARIABLE + "namespace m::n { int old; } namespace m { int a = n::old + ::n::$; }",
    "nested_inline_namespace": "namespace n::inline v1 { int $; } int a = n::$ + n::v1::$;",
    "unnamed_namespace": "namespace n { namespace { int $; } int a = $; } int b = n::$;",
    "out_of_line_definition": CLASS + "struct old {}; namespace n { struct S { ::old f($); static int a; struct I; }; ::old g($); }\nold n::S::f($) { $ a; return {}; } int n::S::a = $().v; struct n::S::I : $ { $ b; }; old n::g($) { return {}; }",
    "out_of_line_template_member": VARIABLE + "namespace n { template <class T> struct S { int old; template <class U> int f(); struct I { int g(); }; }; template <class T> template <class U> int S<T>::f() { return old + n::$; } }",
    "scoped_enumeration": "namespace n { enum class $ : int; enum class $ : int { a, old }; $ b = $::old; int f($ e) { using enum $; return e == old; } }",
    "unscoped_enumeration": "namespace n { enum $ { a }; enum $ b = $::a; typedef enum $ T; enum E : int { c = sizeof($) }; }",
    "enumerator_with_attribute": "namespace n { enum { a, $ [[deprecated]] = 2, b = $ }; enum class E { old, c = old }; }",
    "typedef_forms": "namespace n { typedef int a, (*$)(int), b[2]; $ f; $ g($ h) { return ($)h; } }",
    "function_returning_pointer": "namespace n { int (*$(int a))(int) { return a ? $(a - 1) : nullptr; } }",
    "alternative_function_heads": VARIABLE + "namespace n {\n#ifdef A\nint f(int a) {\n#else\nint f() {\n#endif\nreturn $; }\nint b = $; }\nint old;",
    "alternative_conditions": VARIABLE + "namespace n { int f(int a) {\n#if A\nif ($) {\n#elif B\nif (a) {\n#else\nif (!$) {\n#endif\nreturn $; } return $; } }\nint old;",
    "alternative_closing_braces": VARIABLE + "namespace n { int f() {\n#if A\nreturn $; }\n#else\nreturn -$; }\n#endif\nint b = $; }\nint old;",
    "alternative_ends_of_lambda_argument": VARIABLE + "struct S { template <class F> S add(F) { return *this; } };\nnamespace n { void f(S s) { s.add([] { return $;\n#if A\n});\n#elif B\n}).add($);\n#else\n}).add([](int old) { return old + n::$; });\n#endif\n$ = 2; } }",
    "alternative_final_arguments": VARIABLE + "int g(int, int);\nnamespace n { int f() { return g($,\n#if A\n$);\n#else\n-$);\n#endif\n} }",
    "alternative_ends_of_call_chain": VARIABLE + "struct S { S add(int); int old; };\nnamespace n { int f(S s) { return s.add($)\n#if A\n.old;\n#else\n.add($).old;\n#endif\n} }",
    "conditional_linkage": '#ifdef __cplusplus\nextern "C" {\n#endif\nint old;\n#ifdef __cplusplus\n}\n#endif\n' + VARIABLE,
    "alternative_class_heads": VARIABLE + "namespace n { struct B {};\n#if A\nstruct S : B {\n#else\nstruct S {\n#endif\nint f() { return $; } }; }",
    "disabled_unbalanced_branch": VARIABLE + "namespace n {\n#if 0\nint f() { {\n#endif\nint a = $; }\nint old;",
    "local_in_other_branch": VARIABLE + "namespace n { int f() {\n#if A\nint old = 2; return old;\n#else\nreturn $;\n#endif\n} }",
}  # fmt: skip

BINDING_SAMPLES = {
    "hidden_by_lambda_parameter": VARIABLE + "namespace n { int a = [](int fresh) { return «old|n::fresh» + fresh; }(2); }\nint main() { return n::a - 3; }",
    "hidden_by_member": VARIABLE + "namespace n { struct B { int fresh = 2; }; struct S : B { int f() { return «old|n::fresh»; } }; }\nint main() { return n::S().f() - 1; }",
    "hidden_by_template_parameter": CLASS + "namespace n { template <class fresh> «old|n::fresh» f(fresh); }",
    "hidden_by_inner_namespace": VARIABLE + "namespace n::m { int fresh = 2; int a = «old|n::fresh»; }\nint main() { return n::m::a - 1; }",
    "hidden_in_own_initializer": VARIABLE + "namespace n { int f() { int fresh = «old|n::fresh»; return fresh; } }\nint main() { return n::f() - 1; }",
    "ambiguous_with_directive": VARIABLE + "namespace m { int fresh; } using namespace m; using namespace n; int a = «old|n::fresh»;",
    "hidden_call_by_argument": FUNCTION + "int f(n::A fresh) { return «old|n::fresh»(fresh); }",
    "hidden_in_reexporting_namespace": VARIABLE + "namespace m { using namespace n; int fresh = 2; } int a = «m::old|n::fresh»;\nint main() { return a - 1; }",
    "unrelated_new_name": VARIABLE + "namespace m { int fresh; int a = fresh; } namespace n { int f(int fresh) { return fresh; } int b = m::fresh; }",
}  # fmt: skip

C_SAMPLES = {
    "tag_and_typedef": "typedef struct $ { struct $* next; } $; $ a; struct $ b;",
    "nested_enumeration": "struct S { enum { $, b } kind; }; int a = $;",
    "nested_structure": "struct S { struct $ { int v; } inner; }; struct $ a;",
    "field_does_not_hide": "enum { $ = 2 }; struct S { int old; int a[$]; };",
    "field_does_not_hide_type": "typedef int $; struct S { $ old; $ b; }; int f(struct S s) { return s.old; }",
    "old_style_definition": "int $; int f(a, old) int a; char* old; { return *old; }\nint g(a) int a; { return $ + a; }",
    "old_style_function_name": "int $(a, b) int a, b; { return a + b; }\nint f() { return $(1, 2); }",
    "keywords_as_identifiers": "int $; struct S { int class, new; }; int f(struct S* this, int new, int template) { int delete = $, private = new + $; this->class = $; new = $; return delete + $; }",
    "compound_literal": "struct $ { int old; }; int f(void) { return (struct $){ .old = 1 }.old + ((struct $[]){ [0] = { 1 } })->old; }",
    "generic_selection": "int $(int a); int f(int a) { _Static_assert(sizeof($(1)), \"\"); return _Generic(a, int: $, default: $)(a); }",
    "restrict_and_typeof": "int $; int f(int* restrict old) { return *old; } int g(int a[static 2]) { typeof($) b = $; _Atomic(int) old = b; return old; }",
    "typedef_of_unnamed_enumeration": "typedef enum { a } $; $ f($ b) { return ($)b; }",
    "local_tag": "struct $ { int v; }; int f(void) { struct old { char c; }; struct old a; return a.c; } struct $ b;",
    "range_designator": "enum { $ = 2 }; int a[] = { [0 ... $] = $, [$ + 1] = 1 };",
}  # fmt: skip

SAMPLES = [
    *(pytest.param("a.cc", NESTED, marked, id=name) for name, marked in (SHADOWING_SAMPLES | TEMPLATE_SAMPLES | NAMESPACE_SAMPLES | BINDING_SAMPLES).items()),
    *(pytest.param("a.c", GLOBAL, marked, id=f"c_{name}") for name, marked in C_SAMPLES.items()),
    pytest.param("a.cu", NESTED, "namespace n { template <class T> __global__ void __launch_bounds__(2) $(T* a) {} __host__ __device__ int f(int old) { return old; }\nvoid g(int* a) {\n#ifdef __CUDACC__\n{ extern __shared__ int old[]; old[0]++; }\n$<int><<<1, dim3(2), 0>>>(a); n::$<<<1, 2>>>(a);\n#endif\n} }", id="cuda_kernel"),
    pytest.param("a.cc", GLOBAL, "int $ = 1; namespace m { int fresh = 2; int a = «old|::fresh»; }\nint main() { return m::a - 1; }", id="global_hidden_by_namespace"),
    pytest.param("a.cc", MEMBER, "struct S { int $ = 1; int f(int fresh) { return «old|this->fresh» + fresh; } };\nint main() { return S().f(2) - 3; }", id="member_hidden_by_parameter"),
]  # fmt: skip


def split_sample(marked):
    return split_before_after(marked.replace("$", "«old|fresh»"))


def compile_and_run(path, text, output_directory):
    executable = output_directory / "program"
    has_main = "main(" in text
    options = ["-o", executable] if has_main else ["-fsyntax-only"]
    subprocess.run([*COMMANDS[path], *options, "-"], input=text.encode(), check=True)
    if has_main:
        subprocess.run([executable], check=True)


@pytest.mark.parametrize(("path", "symbol_rule", "marked"), SAMPLES)
def test_rename_preserves_bindings(path, symbol_rule, marked, tmp_path):
    before, after = split_sample(marked)
    for text in (before, after):
        compile_and_run(path, text, tmp_path)
    assert migrate({path: before}, symbol_rule) == {path: after}
    second_plan = build_test_plan({path: after}, symbol_rule)
    assert (second_plan.changes, second_plan.holds) == ([], [])


@pytest.mark.parametrize(
    ("new_by_old_name", "marked"),
    [
        pytest.param({"n::a": "n::b", "n::b": "n::a"}, "namespace n { int «a|b» = 1, «b|a» = 2; } int main() { return n::«b|a» - 2 * n::«a|b»; }", id="swap"),
        pytest.param({"n::a": "n::b", "n::b": "n::c"}, "namespace n { int «a|b» = 1, «b|c» = 2; int d = «b|c» - 2 * «a|b»; } int main() { return n::d; }", id="chain"),
        pytest.param({"n::a": "n::c", "n::m::b": "n::m::c"}, "namespace n { int «a|c» = 1; namespace m { int «b|c» = 2; int d = «b|c» - 2 * «a|n::c»; } } int main() { return n::m::d; }", id="same_new_name_in_nested_scopes"),
        pytest.param({"n::a": "n::b", "n::m::b": "n::m::a"}, "namespace n { int «a|b» = 1; namespace m { int «b|a» = 2; int d = «b|a» - 2 * «a|b»; } } int main() { return n::m::d; }", id="swap_across_scopes"),
    ],
)  # fmt: skip
def test_rules_apply_simultaneously(new_by_old_name, marked, tmp_path):
    before, after = split_before_after(marked)
    compile_and_run("a.cc", after, tmp_path)
    rules = [rule("symbols", old, new) for old, new in new_by_old_name.items()]
    assert migrate({"a.cc": before}, *rules) == {"a.cc": after}


@pytest.mark.parametrize(
    ("path", "symbol_rule", "text"),
    [
        pytest.param("a.cc", NESTED, "int fresh; namespace n { int old; namespace m { int a = fresh; } }", id="captures_global"),
        pytest.param("a.cc", NESTED, "int fresh; namespace n { int old; int f(int old) { return fresh; } }", id="captures_where_old_name_is_shadowed"),
        pytest.param("a.cc", NESTED, "int fresh; namespace n { int old; } using namespace n; int a = fresh;", id="ambiguous_by_directive"),
        pytest.param("a.cc", NESTED, "int fresh; namespace n { int old; } int f() { using n::old; return fresh; }", id="captures_by_using_declaration"),
        pytest.param("a.cc", NESTED, "namespace n { int old; } namespace m { int fresh; using n::old; }", id="using_declaration_collides"),
        pytest.param("a.cc", NESTED, "namespace m { int fresh; } namespace n { using namespace m; int old; } int a = n::fresh;", id="captures_qualified_name"),
        pytest.param("a.cc", NESTED, "namespace n { struct A {}; int old(A); } int fresh(const n::A&); int a = fresh(n::A{});", id="captures_by_argument"),
        pytest.param("a.cc", MEMBER, "int fresh; struct S { int old; int f(); }; int S::f() { return fresh; }", id="member_captures_global"),
    ],
)  # fmt: skip
def test_capture_is_held(path, symbol_rule, text, tmp_path):
    compile_and_run(path, text, tmp_path)
    plan = build_test_plan({path: text + "\n"}, symbol_rule)
    assert plan.changes == []
    assert [hold.name for hold in plan.holds] == [symbol_rule.old]


def test_header_that_only_c_includes_has_the_scopes_of_c():
    marked = {"a.h": "struct S { enum Kind { $ } kind; };", "a.c": '#include "a.h"\nint a = $;'}
    before, after = ({path: split_sample(text)[side] for path, text in marked.items()} for side in (0, 1))
    assert migrate(before, GLOBAL) == after


def test_tag_and_function_of_one_name_are_renamed_together():
    before, after = split_sample("struct $ { int v; }; int $(struct $* a); int f(struct $ a) { return $(&a); }")
    assert migrate({"a.c": before}, GLOBAL) == {"a.c": after}

"""Definitions that declare and name what the macros of common libraries do."""

from collections.abc import Iterable

from codemods.syntax.cpp.macros import Macro, parse_macros

FIXTURE_TEST_MACROS = ("TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "GTEST_TEST_F")
_MAX_ARITY = 10
_MOCK_METHODS = [
    f"MOCK_{qualifier}METHOD{arity}{suffix}"
    for qualifier in ("", "CONST_")
    for arity in range(_MAX_ARITY + 1)
    for suffix in ("", "_T")
]


def _define_matcher(arity: int) -> str:
    suffix = {0: "", 1: "_P"}.get(arity, f"_P{arity}")
    names = [f"p{index}" for index in range(arity)]
    parameters = ", ".join(f"auto {name}" for name in ("arg", "result_listener", "negation", *names))
    return f"MATCHER{suffix}({', '.join(('name', *names))}, ...) bool name({parameters})"


_REPLACEMENTS = [
    "offsetof(type, member) ((type*)0)->member",
    "container_of(pointer, type, member) ((type*)(pointer, ((type*)0)->member))",
    "TEST(suite, name) void suite##_##name##_Test()",
    "FRIEND_TEST(suite, name) friend class suite##_##name##_Test",
    "BOOST_AUTO_TEST_CASE(name, ...) void name##_invoker()",
    "BOOST_FIXTURE_TEST_CASE(name, fixture) void fixture::name##_invoker()",
    "TEST_CASE_METHOD(fixture, ...) void fixture::TestBody_()",
    "MOCK_METHOD(result, name, parameters, ...) virtual auto name parameters -> decltype(result)",
    "EXPECT_CALL(object, call) (object).call",
    "ON_CALL(object, call) (object).call",
    *(
        f"{macro}(fixture, name) void fixture::name##_TestBody()"
        for macro in (*FIXTURE_TEST_MACROS, "BENCHMARK_F", "BENCHMARK_DEFINE_F")
    ),
    *(
        definition
        for noun in ("SUITE", "CASE")
        for definition in (
            f"INSTANTIATE_TEST_{noun}_P(prefix, fixture, ...) fixture* prefix##_instance = (__VA_ARGS__)",
            f"INSTANTIATE_TYPED_TEST_{noun}_P(prefix, fixture, types, ...) fixture<types>* prefix##_instance",
            f"REGISTER_TYPED_TEST_{noun}_P(fixture, ...) fixture<int>* fixture##_tests = #__VA_ARGS__",
        )
    ),
    *(f"{macro}(name, ...) virtual decltype(__VA_ARGS__) name()" for macro in _MOCK_METHODS),
    *map(_define_matcher, range(_MAX_ARITY + 1)),
    *(f"{macro}(variable, range) for (variable : range)" for macro in ("Q_FOREACH", "BOOST_FOREACH")),
]
_FALLBACKS = [
    "foreach(variable, range) for (variable : range)",
    "ABSL_FLAG(type, name, ...) absl::Flag<type> FLAGS_##name(__VA_ARGS__)",
    "ABSL_DECLARE_FLAG(type, name) extern absl::Flag<type> FLAGS_##name",
    *(
        f"{verb}_{flag_type}(name, ...) extern int FLAGS_##name"
        for verb in ("DEFINE", "DECLARE")
        for flag_type in "bool int32 uint32 int64 uint64 double string".split()
    ),
]


def parse_library_macros() -> dict[bytes, list[Macro]]:
    """Return by name the definitions that also replace those of a vendored library. Their `path` is empty."""
    return _parse_definitions(_REPLACEMENTS)


def parse_fallback_macros() -> dict[bytes, list[Macro]]:
    """Return by name the definitions that apply only if the project has none. Their `path` is empty."""
    return _parse_definitions(_FALLBACKS)


def _parse_definitions(definitions: Iterable[str]) -> dict[bytes, list[Macro]]:
    text = "".join(f"#define {definition}\n" for definition in definitions)
    return {macro.name: [macro] for macro in parse_macros(text.encode())}

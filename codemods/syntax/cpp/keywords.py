"""The reserved words of C++23, and the groups of them that the parser distinguishes."""

BUILTIN_TYPES = frozenset(
    "auto bool char char8_t char16_t char32_t double float int long short signed unsigned void wchar_t "
    "__int8 __int16 __int32 __int64 __int128".split()
)
DECLARATION_SPECIFIERS = frozenset(
    "const consteval constexpr constinit explicit extern friend inline mutable register static thread_local typedef "
    "typename virtual volatile".split()
)
STANDARD_MACROS = frozenset(
    "NULL EOF BUFSIZ EXIT_FAILURE EXIT_SUCCESS INFINITY NAN RAND_MAX assert errno offsetof setjmp stderr stdin stdout "
    "va_arg va_end va_start linux unix".split()
)
CLASS_KEYS = frozenset({"class", "struct", "union", "enum"})
CASTS = frozenset({"const_cast", "dynamic_cast", "reinterpret_cast", "static_cast"})
KEYWORDS = (
    BUILTIN_TYPES
    | DECLARATION_SPECIFIERS
    | CLASS_KEYS
    | CASTS
    | frozenset(
        "alignas alignof and and_eq asm bitand bitor break case catch co_await co_return co_yield compl concept "
        "continue decltype default delete do else export false for goto if namespace new noexcept not not_eq nullptr "
        "operator or or_eq private protected public requires return sizeof static_assert switch template this throw "
        "true try typeid using while xor xor_eq".split()
    )
)
CPP_ONLY_KEYWORDS = CASTS | frozenset(
    "catch class co_await co_return co_yield concept consteval constinit decltype delete explicit export friend "
    "mutable namespace new noexcept operator private protected public requires template this throw try typeid "
    "typename using virtual".split()
)
"""The keywords that are identifiers in C."""

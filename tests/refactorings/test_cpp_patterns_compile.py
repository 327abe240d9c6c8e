"""C++ patterns whose results the compiler checks. In each case, «old|new» marks a change."""

import shutil
import subprocess

import pytest

from codemods import rule
from codemods.base.limits import MAX_NESTING
from tests.support.memory import migrate, split_before_after

PRELUDE = """\
#define FOREACH(n) for (int i = 0; i < (n); ++i)
constexpr int f(int a) { return a + 1; }
constexpr int g(int a) { return a + 1; }
constexpr int add(int a, int b) { return a + b; }
constexpr int x = 2, y = 3;
struct Box { constexpr Box(int a, int = 0) : value(a) {} int value; };
template <class T> using Ref = const T&;
template <class T, int N> struct Array {};
using BoxPointer = Box*;
using Count = unsigned long;
using count_t = long;
"""
DEPTH = MAX_NESTING - 2
CASES = {
    "body of a loop macro": (
        "f($A)",
        "g($A)",
        "void run() {\n  FOREACH(x) «f|g»(1);\n  if (x) FOREACH(y) «f|g»(y); else «f|g»(2);\n}",
    ),
    "statements in a loop macro": (
        "n = f($A);",
        "n = $A;\n++n;",
        "constexpr int run(int n) {\n  FOREACH(y) «n = f(n);|{\n    n = n;\n    ++n;\n  }»\n  return n;\n}\n"
        "static_assert(run(0) == 3);",
    ),
    "deletion in a loop macro": (
        "f($A);",
        "",
        "constexpr int run(int n) {\n  FOREACH(y) «f(n);|{}»\n  ++n;\n  return n;\n}\nstatic_assert(run(0) == 1);",
    ),
    "initializer outside a function": (
        "f($A)",
        "g($A)",
        "Box a(«f|g»(y)), b(«f|g»(«f|g»(x)), y);\nBox c(«f|g»(y + 1));\nArray<int, «f|g»(y)> d;\nint e = a.value;",
    ),
    "reference type": (
        "const $T&",
        "Ref<$T>",
        "static «const Box&|Ref<Box>» get(«const unsigned int &|Ref<unsigned int> »a, Box& b, const Box* c);\n"
        "Array<«const Box&|Ref<Box>», 1> d;",
    ),
    "pointer type": ("Box*", "BoxPointer", "«Box *|BoxPointer »a;\n«Box*|BoxPointer»* b = &a;\nconst Box* c = a;"),
    "built-in type": ("unsigned long", "Count", "const «unsigned long|Count»* a;\nunsigned long long b;\nlong c;"),
    "type as a macro body": (
        "unsigned long",
        "Count",
        "#define ID «unsigned long|Count»\n#define HALF unsigned\nID a;",
    ),
    "word of a built-in type": ("long", "int", "«long|int» a;\nunsigned long b;\nlong double c;"),
    "parameter": ("const Box& $N", "Box $N", "const Box& get(«const Box&|Box» a, «const Box&|Box» b = 1);"),
    "cast to an alias": (
        "(count_t)$X",
        "static_cast<count_t>($X)",
        "static_assert(«(count_t)(x + y)|static_cast<count_t>(x + y)» * «(count_t)-1|static_cast<count_t>(-1)» == -5);",
    ),
    "parentheses of a match": ("$A + 1", "f($A)", "static_assert(2 * «(x + 1)|f(x)» == 6 && («x + 1|f(x)») == 3);"),
    "parentheses of a capture": (
        "$A * 1",
        "add($A, 0)",
        "static_assert(«(x + y) * 1|add(x + y, 0)» == 5 && «(void(), y) * 1|add((void(), y), 0)» == 3);",
    ),
    "parentheses that stay necessary": ("$A * 2", "$A * x", "static_assert((x + y) * «2|x» == 10);"),
    "parentheses of a macro parameter": (
        "(int)$X",
        "static_cast<int>($X)",
        "#define CAST(a) «(int)(a)|static_cast<int>(a)»\nstatic_assert(CAST(1.5 + 1.5) == 3);",
    ),
    "added macro line": (
        "f($A);",
        "g($A);\ng(0);",
        "#define RUN(a) \\\n  do {         \\\n    «f(a);|g(a);      \\\n    g(0);»      \\\n  } while (0)\n"
        "void run() { RUN(1); }",
    ),
    "reordered macro lines": (
        "add($A, $B)",
        "Box($B, $A).value",
        "#define SUM(a)  \\\n  («add(a,       \\\n       100 + x)|Box(100 + x, \\\n       a).value» \\\n   + 1)\n"
        "int sum = SUM(1);",
    ),
    "special members": (
        "NO_COPY($T);",
        "$T(const $T&) = delete;\n$T& operator=(const $T&) = delete;",
        "class A {\n  «NO_COPY(A);|A(const A&) = delete;\n  A& operator=(const A&) = delete;»\n};",
    ),
    "destructor": ("virtual ~$T() {}", "virtual ~$T() = default;", "struct A {\n  virtual ~A() «{}|= default;»\n};"),
    "constructor": ("$T(const $T&);", "$T(const $T&) = delete;", "struct A {\n  A(const A&)«| = delete»;\n};"),
    "default constructor": ("$T() {}", "$T() = default;", "struct A {\n  A() «{}|= default;»\n  void run() {}\n};"),
    "qualified destructor": ("$T::~$T() {}", "$T::~$T() = default;", "struct A { ~A(); };\nA::~A() «{}|= default;»"),
    "block on one line": ("f($A);", "g($A);\ng(0);", "void run() { «f(1);|g(1); g(0);» }"),
    "indentation of a body": (
        "for (; $C;) { $$$BODY }",
        "while ($C) { $$$BODY }",
        "void run() {\n  «for (; x;)|while (x)» {\n    f(1);\n    f(2);\n  }\n}",
    ),
    "nesting below the limit": ("f($A)", "g($A)", f"static_assert({'«f|g»(' * DEPTH}0{')' * DEPTH} == {DEPTH});"),
}


def migrate_case(old, new, marked_text):
    before, _ = split_before_after(marked_text)
    return migrate({"a.cc": before}, rule("patterns", old, new, languages=["cpp"]))["a.cc"]


@pytest.mark.parametrize(("old", "new", "marked_text"), CASES.values(), ids=CASES)
def test_result_is_expected(old, new, marked_text):
    assert migrate_case(old, new, marked_text) == split_before_after(marked_text)[1]


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_results_compile():
    results = (f"namespace n{index} {{\n{migrate_case(*case)}}}\n" for index, case in enumerate(CASES.values()))
    command = ["g++", "-std=c++17", "-fsyntax-only", "-w", "-xc++", "-"]
    subprocess.run(command, input=PRELUDE + "".join(results), text=True, check=True)

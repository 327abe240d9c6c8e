"""What every language of [patterns] shares: nesting, other rules, comments, layout and idempotence."""

import pytest

from codemods import CodemodsError, rule
from codemods.changes.conflict_kinds.patterns import PatternConflict
from tests.support.memory import apply_plan, build_test_plan, migrate, split_before_after

PATHS = {"cpp": "a.cc", "python": "a.py", "cmake": "CMakeLists.txt"}


def create_pattern(old, new, language="cpp", **options):
    return rule("patterns", old, new, languages=[language], **options)


def assert_migration(marked_text, *rules):
    """Assert the result of `rules` with LF and with CRLF, and that a second run changes nothing."""
    path = PATHS[min(rules[0].languages)]
    for newline in ("\n", "\r\n"):
        before, after = (text.replace("\n", newline) for text in split_before_after(marked_text))
        assert migrate({path: before}, *rules) == {path: after}
        assert migrate({path: after}, *rules) == {path: after}


def wrap_in_function(statements):
    return f"void run() {{\n  {statements}\n}}"


CPP_CASES = {
    "nested-in-reordered": ("f($A, $B)", "g($B, $A)", "«f(f(a, b), f(c, f(d, e)))|g(g(g(e, d), c), g(b, a))»;"),
    "nested-insertions": ("$A.size()", "len($A)", "«a.size().size()|len(len(a))»;"),
    "nested-in-discarded": ("f($A, $B)", "g($A)", "«f(a, f(b, c))|g(a)»;"),
    "repeated-metavariable": ("f($A, $A)", "g($A)", "«f(a + 1, a+1)|g(a + 1)»; f(a, b);"),
    "empty-first": ("f($$$A)", "g($$$A, x)", "«f()|g(x)»;"),
    "empty-middle": ("f($$$A)", "g(x, $$$A, y)", "«f()|g(x, y)»;"),
    "empty-last": ("f($B, $$$A)", "g($B, $$$A)", "«f(b)|g(b)»;"),
    "empty-adjacent": ("f($$$A, k, $$$B)", "g(x, $$$A, $$$B)", "«f(k)|g(x)»; «f(k, b)|g(x, b)»;"),
    "delete-line": ("f($$$A);", "", "a();\n«  f(1,\n    2);\n|»  b();"),
    "delete-beside-code": ("f($$$A);", "", "«f(1); |»a();« f(2);|»"),
    "delete-keeps-comments": ("f($$$A);", "", "«f(1,  // one\n    2);  |// one\n  »// two"),
    "line-breaks": ("f($A, true, $$$M)", "g($A, $$$M)", "«f(a,\n    true,|g(a,»\n    m,\n    n);"),
    "line-breaks-at-literals": ("f($A, x, $B)", "f($A, y, $B)", "f(a,\n    «x|y»,\n    b);"),
    "line-breaks-reordered": ("f($A, $B)", "g($B, $A)", "«f(\n      a,\n      b)|g(\n      b,\n      a)»;"),
    "comment-in-unchanged-gap": ("f($A, $B)", "g($A, $B)", "«f|g»(a,  // one\n    b /* two */);"),
    "comment-follows-capture": ("f($A, $B)", "g($B, $A)", "«f(a,  // one\n    b)|g(b,\n    a  // one\n    )»;"),
    "comment-precedes-capture": ("f($A, $B)", "g($B, $A)", "«f(a, /*b=*/1)|g(/*b=*/1, a)»;"),
    "comment-without-capture": ("f(1, 2)", "g()", "«x = f(1,  // one\n    2)|// one\n  x = g()»;"),
    "equal-comments": ("f(1, 2)", "g()", "«f(1, // c\n 2) + f(1, // c\n 2)|// c\n  // c\n  g() + g()»;"),
    "block-comment-without-capture": ("f(1)", "g()", "«f(/* one */ 1)|/* one */ g()»;"),
    "tokens-stay-separate": ("f($A)", "-$A", "«f(-a)|- -a»;"),
    "own-result": ("f($A)", "f(wrap($A))", "f(«a|wrap(a)»); f(wrap(b));"),
    "own-result-appended": ("f($$$A)", "f($$$A, x)", "f(a«|, x»); f(b, x);"),
    "own-result-second-statement": ("f($A);", "check($A);\nf($A);", "«|check(a);\n  »f(a);"),
    "result-matches-again": ("f(f($A))", "f($A)", "«f(f(f(f(f(a)))))|f(a)»;"),
    "variadic-matches-again": ("f($$$A, k, $$$B)", "f($$$A, $$$B)", "f(«k, a, k, b, k|a, b»);"),
    "statement-run": ("lock();\n$$$BODY;\nunlock();", "", "«lock();\n  a();\n  unlock();\n  |»b();"),
}


@pytest.mark.parametrize(("old", "new", "statements"), CPP_CASES.values(), ids=CPP_CASES)
def test_cpp_replacement(old, new, statements):
    assert_migration(wrap_in_function(statements), create_pattern(old, new))


PYTHON_CASES = {
    "hanging-indent": ("f($A, $B)", "g($B, x=$A)", "«f(\n    a,\n    b,\n)|g(\n    b,\n    x=a,\n)»"),
    "trailing-comments": (
        "f($A, $B)",
        "g($B, $A)",
        "«f(\n    a,  # one\n    b,  # two\n)|g(\n    b,  # two\n    a,  # one\n)»",
    ),
    "comment-outside-brackets": ("f($A, $B)", "$A + $B", "«x = f(a,  # one\n      b)|# one\nx = a + b»"),
    "keyword-between-captured": ("f($$$A, k=1)", "g($$$A)", "«f(a, k=1, m=2)|g(a, m=2)»"),
    "keyword-joins-replacement": ("$A == None", "is_none($A)", "x = 1 if«(a)==None| is_none(a)» else 2"),
    "reindent-preserves-string": (
        "f($A)",
        "with lock:\n    g($A)",
        '«f([\n    """a\n b""",\n])|with lock:\n    g([\n        """a\n b""",\n    ])»',
    ),
    "reindent-block-with-nested-match": (
        "with old():\n    $$$BODY",
        "setup()\n$$$BODY",
        "«with old():\n    a()\n    with old():\n        b()\n        c()|setup()\na()\nsetup()\nb()\nc()»",
    ),
    "string-in-replacement": ("f()", 'g("""a\nb""")', 'if x:\n    «f()|g("""a\nb""")»'),
    "tuple-with-empty-first": ("f($$$A)", "($$$A, 0)", "x = «f()|(0,)» + «f(1)|(1, 0)»"),
    "tuple-with-empty-last": ("f($B, $$$A)", "($B, $$$A)", "x = «f(1)|(1,)» + «f(1, 2)|(1, 2)»"),
    "no-literal": ("$A * 2", "$A << 1", "x = «a * 2|a << 1»"),
}


@pytest.mark.parametrize(("old", "new", "marked_text"), PYTHON_CASES.values(), ids=PYTHON_CASES)
def test_python_replacement(old, new, marked_text):
    assert_migration(marked_text, create_pattern(old, new, "python"))


CMAKE_CASES = {
    "command-case": ("old($A)", "new($A)", "«Old (a)|new(a)»\nold(a b)\n# old(a)\nmessage(old)"),
    "argument-case": ("old(SRCS $A)", "new($A)", "old(srcs a)"),
    "plain-quotes": ("old(SRCS $A)", "new($A)", '«old("SRCS" "a b")|new("a b")»'),
    "quotes-of-a-variable": ("old(${A})", "new()", '«old(${A})|new()»\nold("${A}")'),
    "variable-reference": (
        "set($V ${$V} $$$A)",
        "list(APPEND $V $$$A)",
        "«set(a ${a}|list(APPEND a» b)\nset(a ${b} c)",
    ),
    "line-breaks-at-literals": ("link($$$A m $$$B)", "link($$$A M::m $$$B)", "link(a\n  «m|M::m»\n  b\n)"),
    "quotes-in-a-condition": ("if(A)", "if(B)", 'if(«A|B»)\nendif()\nif("A")\nendif()'),
    "nested-parentheses": ("if($A AND $B)", "if($B OR $A)", "if(«(a OR b) AND c|c OR (a OR b)»)\nendif()"),
    "bracket-argument": ("old($A $B)", "new($B $A)", "«old([[a\n )]] $ENV{B})|new($ENV{B} [[a\n )]])»"),
    "empty-captures": ("old($$$A K $$$B)", "new($$$A X $$$B Y $$$B)", "«old(K)|new(X Y)»"),
    "multi-line": (
        "old($NAME SRCS $$$S DEPS $$$D)",
        "new($NAME SOURCES $$$S LIBS $$$D)",
        "«old|new»(\n  net\n  «SRCS|SOURCES» a.cc # one\n       b.cc # two\n  «DEPS|LIBS» x)",
    ),
    "comment-in-discarded-capture": ("old($A $$$B)", "new($A)", "«old(a\n  b # one\n  c)|# one\nnew(a)»"),
    "two-commands": ("a($X)\nb($X)", "c($X)", "«a(1)\nb(1)|c(1)»\nif(x)\n  a(1)\nelse()\n  b(1)\nendif()"),
    "indented-commands": ("a($X)", "b($X)\nc($X)", "if(x)\n  «a(1)|b(1)\n  c(1)»\nendif()"),
    "delete": ("old($$$A)", "", "if(x)\n«  old(a\n    b)\n|»endif()"),
}


@pytest.mark.parametrize(("old", "new", "marked_text"), CMAKE_CASES.values(), ids=CMAKE_CASES)
def test_cmake_replacement(old, new, marked_text):
    assert_migration(marked_text, create_pattern(old, new, "cmake"))


def test_macro_body_keeps_its_continuations_and_comments():
    marked_text = "#define RUN(a) \\\n  «f(a, /* one */ \\\n    1, b)|g(b,           \\\n    a /* one */)»"
    assert_migration(marked_text, create_pattern("f($A, 1, $B)", "g($B, $A)"))


def test_deleting_the_last_statement_of_a_macro_does_not_extend_it():
    marked_text = "#define RUN() \\\n«  f(1); \\\n|»  a(); \\\n«  f(2);|»\nint x;"
    assert_migration(marked_text, create_pattern("f($A);", ""))


@pytest.mark.parametrize(
    ("new", "expected"),
    [("g($B, $A)", "g(inner::width, {0})"), ("g($A, $A)", "g({0}, {0})"), ("$A + 1", "{0} + 1")],
    ids=["reordered", "duplicated", "discarded"],
)
def test_other_rules_apply_in_captures(new, expected):
    marked_text = (
        "namespace «detail|inner» { int width; }\n"
        f"int a = «f(mkl_size + 0, detail::width)|{expected.format('dnnl_size + 0')}»;"
    )
    other_rules = rule("symbols", "detail", "inner", languages=["cpp"]), rule("words", "mkl", "dnnl")
    assert_migration(marked_text, create_pattern("f($A, $B)", new), *other_rules)


def test_qualifier_is_added_inside_a_leading_capture():
    files = {"a.cc": "namespace a { namespace b { extern S v; } int n = b::v.size(); }\n"}
    rules = create_pattern("$A.size()", "len($A)"), rule("symbols", "a::b::v", "c::b::v", move=False)
    assert "len(c::b::v)" in migrate(files, *rules)["a.cc"]


def test_removed_import_discards_the_edits_of_a_moved_module():
    files = {"pkg/__init__.py": "", "pkg/old.py": "def f(): ...\n", "a.py": "from pkg.old import f\nx = f()\n"}
    rules = create_pattern("pkg.old.f()", "None", "python"), rule("paths", "pkg/old.py", "pkg/sub/old.py")
    assert migrate(files, *rules)["a.py"] == "x = None\n"


def test_chained_patterns_reach_the_last_form():
    rules = create_pattern("a($X, $Y)", "b($Y, $X)"), create_pattern("b($X, $Y)", "c($X, $Y, 0)")
    marked_text = wrap_in_function("«a(mkl, 2)|c(2, dnnl, 0)»; «b(1, 2)|c(1, 2, 0)»;")
    assert_migration(marked_text, *rules, rule("words", "mkl", "dnnl"))


def test_where_makes_a_swap_idempotent():
    pattern = create_pattern("eq($A, $B)", "eq($B, $A)", where={"A": r"\d+"})
    assert_migration(wrap_in_function("eq(«1, x|x, 1»); eq(x1, y); eq(1, 2);"), pattern)


HOLD_CASES = {
    "held-outer-match": (
        [("square($X)", "$X * $X"), ("old()", "fresh()")],
        "square(«old|fresh»());",
        PatternConflict.REPEATED_EVALUATION,
    ),
    "cycle": (
        [("a($X)", "b($X)"), ("b($X)", "a($X)"), ("old()", "fresh()")],
        "a(«old|fresh»());",
        PatternConflict.NO_FIXED_POINT,
    ),
    "comment-in-replacement": ([("f()", "g()  // new")], "f() + 1;", PatternConflict.COMMENT_WITHOUT_POSITION),
}


@pytest.mark.parametrize(("patterns", "statements", "kind"), HOLD_CASES.values(), ids=HOLD_CASES)
def test_match_is_held_by_itself(patterns, statements, kind):
    before, after = split_before_after(wrap_in_function(statements))
    plan = build_test_plan({"a.cc": before}, *(create_pattern(*pattern) for pattern in patterns))
    assert [hold.conflict.kind for hold in plan.holds] == [kind]
    assert apply_plan({"a.cc": before}, plan) == {"a.cc": after}


def test_suppressed_match_keeps_its_inner_match_and_adds_no_import():
    rules = (
        create_pattern("f($A, $B)", "g($B, $A)", imports=['"g.h"']),
        create_pattern("old()", "fresh()"),
    )
    assert_migration(wrap_in_function("f(1,  // codemods: ignore\n    «old|fresh»());"), *rules)


def test_suppressed_match_is_not_changed_by_its_outer_match():
    marked_text = wrap_in_function("«f|g»(\n    f(1)  // codemods: ignore\n  );")
    assert_migration(marked_text, create_pattern("f($A)", "g($A)"))


def test_ban_changes_nothing_and_lets_inner_matches_apply():
    ban = create_pattern("unsafe($$$A)", None, why="It overflows.")
    assert_migration(wrap_in_function("unsafe(«old|fresh»());"), ban, create_pattern("old()", "fresh()"))


@pytest.mark.parametrize("language", PATHS)
def test_many_matches_in_one_file(language):
    separator = " " if language == "cmake" else ", "
    line = {"cpp": "int x = {};\n", "python": "x = {}\n", "cmake": "{}\n"}[language]
    pattern = create_pattern(f"f($A{separator}$B)", f"g($B{separator}$A)", language)
    result = migrate({PATHS[language]: line.format(f"f(a{separator}b)") * 500}, pattern)
    assert result == {PATHS[language]: line.format(f"g(b{separator}a)") * 500}


def test_long_python_chain():
    operands = [f"operand_{index}" for index in range(300)]
    files = {"a.py": f"x = {' + '.join(operands)}\n"}
    expected = f"x = {' - '.join(operands)}\n"
    assert migrate(files, create_pattern("$A + $B", "$A - $B", "python")) == {"a.py": expected}


def test_deeply_nested_matches():
    depth = 200
    files = {"a.cc": f"int x = a{'.f(1)' * depth};\n"}
    expected = f"int x = {'g(1, ' * depth}a{')' * depth};\n"
    assert migrate(files, create_pattern("$A.f($B)", "g($B, $A)")) == {"a.cc": expected}


@pytest.mark.parametrize(("language", "line"), [("python", "x = [{}]\n"), ("cpp", "int x[] = {{{}}};\n")])
@pytest.mark.parametrize(("call_count", "is_held"), [(199, False), (200, True)])
def test_result_is_held_if_it_exceeds_the_nesting_limit(language, line, call_count, is_held):
    path, chain = PATHS[language], "a" + ' + "("' * call_count
    files = {path: line.format("b + c") + line.format(chain) + line.format("d + e")}
    plan = build_test_plan(files, create_pattern("$A + $B", "add($A, $B)", language))
    expected = chain if is_held else "add(" * call_count + "a" + ', "(")' * call_count
    assert apply_plan(files, plan) == {path: "".join(map(line.format, ["add(b, c)", expected, "add(d, e)"]))}
    assert [hold.conflict.kind for hold in plan.holds] == ([PatternConflict.EXCESSIVE_NESTING] if is_held else [])


@pytest.mark.parametrize(
    ("old", "new", "language", "message"),
    [
        ("old($A", "new($A)", "cmake", "pattern is not valid cmake at column 1"),
        ("old($A)", "new($A) x", "cmake", "replacement is not valid cmake at column 9"),
        ("old($A)", 'new("$A")', "cmake", r"\$A, at column 6 of the replacement, is inside a string"),
        ("old($A.cc)", "new()", "cmake", r"\$A, at column 5 of the pattern, is only part of"),
        ("f($A)", "g($$$A)", "cpp", r"\$\$\$A, at column 3 of the replacement, is not captured"),
        ("f($A, $B)", "f($B, $A)", "cpp", "each run would change the code again"),
        ("$A", "g($A)", "cpp", "only a metavariable"),
    ],
)
def test_invalid_pattern_is_an_error(old, new, language, message):
    with pytest.raises(CodemodsError, match=message):
        migrate({}, create_pattern(old, new, language))


@pytest.mark.parametrize("language", ["java", "other"])
def test_unsupported_language_lists_those_with_a_parser(language):
    with pytest.raises(CodemodsError, match=r"Choose from: cmake, cpp, python\.$"):
        rule("patterns", "a", "b", languages=[language])

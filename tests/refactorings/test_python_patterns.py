"""Structural patterns in Python. «old|new» marks each change."""

import ast
import itertools

import pytest

from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.base.parallel import MIN_PARALLEL_ITEMS
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.rules.model import Rule, RuleKind
from tests.support.memory import apply_plan, build_test_plan, migrate, split_before_after


def create_rule(old, new, **options):
    return Rule(RuleKind.PATTERNS, old, new, languages=frozenset({Language.PYTHON}), **options)


def assert_rewrite(rule, marked_text, other_files=None, path="a.py"):
    before, after = split_before_after(marked_text)
    files = migrate({path: before, **(other_files or {})}, rule)
    assert files[path] == after
    assert migrate(files, rule) == files


STRUCTURE_CASES = {
    "attribute name": ("old($X).$NAME", "new($X).$NAME", "«old|new»(1).real"),
    "keyword name": ("old($NAME=$X)", "new($NAME=$X)", "«old|new»(a=1)\nold(1)\nold(**a)"),
    "keyword order": ("f(a=$A, b=$B)", "g($A, $B)", "«f(b=2, a=1)|g(1, 2)»\nf(a=1, c=2)"),
    "rest after a keyword": ("f(a=$A, $$$REST)", "g($A, $$$REST)", "«f(b=2, a=1, c=3)|g(1, b=2, c=3)»"),
    "keyword keeps its position": (
        "f($$$A, k=$K)",
        "g($$$A, k=$K)",
        "«f|g»(1, k=a(), z=b())\n«f|g»(k=1, z=2, **c)\n«f|g»(1, k=2, *b)\n«f|g»(1, z=2, k=3)\n«f|g»(k=1)",
    ),
    "keyword keeps its line": ("f($$$A, k=$K)", "g($$$A, k=$K)", "«f|g»(\n    1,\n    k=2,  # two\n    z=3,\n)"),
    "renamed keyword keeps its position": (
        "f($$$A, k=$K)",
        "f($$$A, j=not $K)",
        "f(1, «k=a or b|j=not (a or b)», z=3)\nf(«k=|j=not »a, z=3)",
    ),
    "renamed literal keyword": ("f($$$A, k=True)", "f($$$A, j=True)", "f(1, «k|j»=True, z=3)"),
    "two keywords keep their positions": (
        "f($$$A, k=$K, j=$J)",
        "g($$$A, k=$K, j=$J, new=0)",
        "«f|g»(1, k=2, y=3, j=4, z=5«|, new=0»)",
    ),
    "keyword before the rest": (
        "f(k=$K, $$$A)",
        "g(k=$K, $$$A)",
        "«f|g»(1, k=2, z=3)\n«f|g»(1, y=2, k=3)\n«f|g»(k=1, z=2)",
    ),
    "rest of a dict": ("{'a': $A, $$$REST}", "{'b': $A, $$$REST}", "x = {«'a'|'b'»: 1, 2: (3), **c}"),
    "quotes and trailing comma": ("f('a')", "g()", '«f("a",)|g()»\nf(b"a")\nf("b")'),
    "type of a literal": ("f(1)", "g()", "«f(1)|g()»\nf(True)\nf(1.0)"),
    "forwarded unpacked argument": ("f($A, $B)", "g($A, $B, c=1)", "«f|g»(*a, b«|, c=1»)"),
    "unpacked element": ("[$X]", "($X,)", "[*a]"),
    "keywords of a known function": (
        "f($A, $B)",
        "g($B * 2, $A)",
        "def f(a, b=0, c=0): ...\n«f(1, b=2 + 3)|g((2 + 3) * 2, 1)»\n«f(b=2, a=1)|g(2 * 2, 1)»\nf(1, c=2)",
    ),
    "keyword among the rest": (
        "f($A, $$$REST)",
        "g($A, $$$REST)",
        "def f(a, b, c): ...\n«f(b=2, a=1, c=3)|g(1, b=2, c=3)»",
    ),
    "keywords of a method": (
        "$A.put($B)",
        "$A.add($B)",
        "class C:\n    def put(self, a=0, b=0): ...\nC().«put(a=1)|add(1)»\nC().put(b=1)",
    ),
    "keywords of a builtin": ("open($A, 'rU')", "open($A)", "«open(a, mode='rU')|open(a)»\nopen(a, encoding='rU')"),
    "keywords of an inherited method": (
        "self.assertTrue($A, $B)",
        "assert $A, $B",
        "import unittest\nclass T(unittest.TestCase):\n    def f(self):\n        «self.assertTrue(a, msg=b)|assert a, b»",
    ),
    "start of a boolean chain": (
        "f($A) or f($B)",
        "g($A, $B)",
        "«f(a) or (f(b))|g(a, b)» or c or d\nc or f(a) or f(b)",
    ),
    "whole boolean chain": ("$A or None", "f($A)", "«(a) or b and c or (d) or None|f((a) or b and c or (d))»"),
    "await in a coroutine": ("f()", "await g()", "async def h():\n    «f()|(await g())».a"),
    "new keyword": ("f($A, $B)", "f($A, b=$B)", "f(1, «|b=»2)"),
    "operator": ("$A == None", "$A is None", "a «==|is» None\na != None\na == None == b"),
    "parenthesized constant": ("$A == None", "$A is None", "a «== (None)|is None»\nb = '== None'  # == None"),
    "brace in a new field": ("str($A)", "f'{$A}'", "«str({1})|f'{ {1}}'»"),
    "import statement": ("from old import $A", "from new import $A", "from «old|new» import a as b"),
    "slice": ("$A[:$B]", "head($A, $B)", "«a[:1]|head(a, 1)»\na[1:]\na[::1]"),
    "comprehension": ("set([$A for $B in $C])", "{$A for $B in $C}", "«set([a for a in (b)])|{a for a in b}»"),
    "f-string field": ("f($X)", "g($X, 'a')", "f'{«f(x)|g(x, \"a\")»!r} f(x)'"),
    "brace in an f-string field": ("f($X)", "{$X}", "f'{«f(x)| {x}»}'"),
    "definition name": (
        "def $NAME(self, old): $$$BODY",
        "def $NAME(self, old, new=None):\n    $$$BODY",
        "class A:\n    def f(self, old«|, new=None»):\n        return old\n    def g(self, old=1):\n        pass",
    ),
    "class": ("class $NAME(object): $$$BODY", "class $NAME:\n    $$$BODY", "class A«(object)|»:\n    a = 1\n    b = 2"),
    "elif is not if": ("if $A: old()", "new($A)", "«if a:\n    old()|new(a)»\nif b:\n    pass\nelif c:\n    old()"),
    "statements": ("$A = f()\nreturn $A", "return f()", "def g():\n    «a = f()\n    |»return «a|f()»"),
    "one-line if": ("$A.end()", "$A.flush()\n$A.close()", "if a:« a.end()|\n    a.flush()\n    a.close()»"),
    "semicolons": ("$A.end()", "$A.flush()\n$A.close()", "if a: «a.end()|a.flush(); a.close()»; b()"),
    "emptied block": ("log($$$_)", "", "if a:\n«    log(1)\n    log(2)|    pass»\n«log(3)\n|»b()"),
    "deletion keeps a comment": ("log($$$_)", "", "«log(1)  |»# Why.\nb()"),
    "indented block": (
        "if $A:\n    $$$BODY",
        "with lock:\n    while $A:\n        $$$BODY",
        "«if a:\n    b('''\n  c''')\n    d()|with lock:\n    while a:\n        b('''\n  c''')\n        d()»",
    ),
    "dedented block": (
        "with old():\n    $$$BODY",
        "$$$BODY",
        "def f():\n    «with old():\n        a()\n        if b:\n            c()|a()\n    if b:\n        c()»",
    ),
    "only generator": ("f($$$A)", "g($$$A)", "«f|g»(a for a in b)"),
    "generator and keyword": ("f($$$A)", "g($$$A, c=1)", "«f(a for a in b)|g((a for a in b), c=1)»"),
    "generator as an operand": ("f($A)", "$A.close()", "«f(a for a in b)|(a for a in b).close()»"),
    "parenthesized items": ("f($$$A)", "[$$$A]", "«f((a + b) * 2, (c))|[(a + b) * 2, (c)]»"),
    "integer receiver": ("real($A)", "$A.real", "«real(1)|(1).real»\n«real(1.5)|1.5.real»"),
    "walrus": ("f($A)", "g($A, b=1)", "«f|g»(a := 1«|, b=1»)"),
    "line break": ("f($A)", "$A", "a = «f(b +\n      c)|(b +\n      c)»"),
    "invalid file": ("f($A)", "g($A)", "f(1)\ndef"),
}


@pytest.mark.parametrize(("old", "new", "marked_text"), STRUCTURE_CASES.values(), ids=STRUCTURE_CASES)
def test_structure(old, new, marked_text):
    assert_rewrite(create_rule(old, new), marked_text)


EXPRESSIONS = [
    *("a", "1", "-a", "a ** b", "a * b", "a - b", "a | b", "a < b", "not a", "a and b", "a or b", "a if b else c"),
    *("lambda: a", "a := b", "a, b", "yield a", "await a", "a for a in b"),
]
CONTEXTS = [
    *("@.b", "@()", "b[@]", "-@", "@ ** b", "b ** @", "b - @", "@ - b", "@ < b", "not @", "@ and b", "b or @"),
    *("@ if b else c", "b if @ else c", "b if c else @", "lambda: @", "g(@)", "g(@, b)", "g(b=@)", "[*@]", "{**@}"),
    *("[b for b in @]", "[@ for b in c]", "{b: @}", "await @", "b = @", "return @", "assert @", "if @: pass"),
]


@pytest.mark.parametrize("context", CONTEXTS)
def test_parentheses_keep_the_tree(context):
    before = "".join(context.replace("@", f"old(({expression}))") + "\n" for expression in EXPRESSIONS)
    expected = "".join(context.replace("@", f"({expression})") + "\n" for expression in EXPRESSIONS)
    after = migrate({"a.py": before}, create_rule("old($A)", "$A"))["a.py"]
    for line, expected_line in itertools.zip_longest(after.splitlines(), expected.splitlines()):
        assert dump_flattened(line) == dump_flattened(expected_line)


NESTED_RULES = [
    create_rule("negate($A)", "-$A"),
    create_rule("add($A, $B)", "$A + $B"),
    create_rule("identity($A)", "$A"),
    create_rule("either($A, $B)", "($A or $B)"),
    create_rule("$A ** 2", "square($A)"),
    create_rule("$A.imag", "imaginary($A)"),
]
PARENTHESES_CASES = {
    "nested result binds less tightly": ("negate(add(a, b))", "-(a + b)"),
    "nested results as operands": ("add(add(a, b), add(c, d))", "a + b + (c + d)"),
    "nested result is the whole result": ("identity(identity(add(a, b))) * 3", "(a + b) * 3"),
    "nested result binds more tightly": ("negate(a) ** 2, (a ** 2).imag", "square(-a), imaginary(square(a))"),
    "nested result in a call": ("add(a, b).imag", "imaginary(a + b)"),
    "nested line break": ("identity(identity(a +\n b))", "(a +\n b)"),
    "became redundant": ("(a ** 2).real, (b ** 2) ** 3", "square(a).real, square(b) ** 3"),
    "redundant before": ("(a ** 2) + 1", "(square(a)) + 1"),
    "enclose a comment": ("(a ** 2  # Why.\n).real", "(square(a)  # Why.\n).real"),
    "part of the template": ("either(a, b).real", "(a or b).real"),
}


@pytest.mark.parametrize(("before", "expected"), PARENTHESES_CASES.values(), ids=PARENTHESES_CASES)
def test_parentheses_follow_precedence(before, expected):
    assert migrate({"a.py": before}, *NESTED_RULES) == {"a.py": expected}


def dump_flattened(text):
    """Return the tree of `text`, in which `(a or b) or c` equals `a or b or c`."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.BoolOp):
            groups = [
                value.values if type(getattr(value, "op", None)) is type(node.op) else [value] for value in node.values
            ]
            node.values = list(itertools.chain.from_iterable(groups))
    return ast.dump(tree)


ALLCLOSE = create_rule("numpy.allclose($$$A)", "numpy.testing.assert_allclose($$$A)")
EXIT = create_rule("exit($$$A)", "sys.exit($$$A)", imports=("import sys",))
NAME_CASES = {
    "module alias": (ALLCLOSE, "import numpy as np\nnp.«allclose|testing.assert_allclose»(a)"),
    "from import": (ALLCLOSE, "from numpy import «allclose|testing»\n«allclose|testing.assert_allclose»(a)"),
    "name alias": (ALLCLOSE, "from numpy import «allclose as eq|testing»\n«eq|testing.assert_allclose»(a)"),
    "wildcard": (create_rule("numpy.product($A)", "prod($A)"), "from numpy import *\n«product|prod»(a)"),
    "local import": (ALLCLOSE, "def f():\n    import numpy as np\n    np.«allclose|testing.assert_allclose»(a)"),
    "optional import": (
        ALLCLOSE,
        "try:\n    import numpy as np\nexcept ImportError:\n    np = None\nnp.«allclose|testing.assert_allclose»(a)",
    ),
    "other module": (ALLCLOSE, "import numpy\ndef f():\n    from jax import numpy\n    numpy.allclose(a)"),
    "shadowing parameter": (ALLCLOSE, "import numpy\ndef f(numpy):\n    numpy.allclose(a)"),
    "variable receiver": (create_rule("log.warn($A)", "log.warning($A)"), "def f(log):\n    log.«warn|warning»(a)"),
    "builtin": (EXIT, "import os\n«|import sys\n»import time\n\n«|sys.»exit(os, time)\na.exit(1)"),
    "builtin in the first line": (EXIT, "«|import sys\n\nsys.»exit(1)"),
    "imported builtin name": (EXIT, "from os import _exit as exit\nexit(1)"),
    "shadowed builtin": (EXIT, "def f(exit):\n    exit(1)"),
    "existing alias": (EXIT, "import sys as system\n«|system.»exit(1)"),
    "conditional import": (EXIT, "«|import sys\n\n»if a:\n    import sys\n«|sys.»exit(1)"),
    "unused import": (create_rule("six.text_type", "str"), "import os\n«import six\n|»\n«six.text_type|str»(os)"),
    "used import": (create_rule("six.text_type", "str"), "import six\n«six.text_type|str»(six.PY2)"),
    "exported import": (create_rule("six.text_type", "str"), "import six\n__all__ = ['six']\n«six.text_type|str»"),
    "new temporary": (create_rule("read($A)", "[line for line in $A]"), "«read(a)|[line for line in a]»"),
}


@pytest.mark.parametrize(("rule", "marked_text"), NAME_CASES.values(), ids=NAME_CASES)
def test_names_resolve_by_scope(rule, marked_text):
    assert_rewrite(rule, marked_text)


def test_pattern_with_the_keyword_wins_over_an_earlier_one():
    rules = create_rule("f($A)", "g($A)"), create_rule("f(a=$A)", "h($A)")
    assert migrate({"a.py": "f(1), f(a=2)"}, *rules) == {"a.py": "g(1), h(2)"}


def test_new_keyword_is_not_held_in_the_result():
    assert not build_test_plan({"a.py": "f(1, b=2)"}, create_rule("f($A, $B)", "f($A, b=$B)")).holds


def test_relative_import_and_reexport():
    library = {"lib/__init__.py": "from .core import old, new\n", "lib/core.py": "def old(): ...\ndef new(): ...\n"}
    marked_text = "«|import lib\n\n»from . import core\n\n«core.old()|lib.new()»\ncore.new()"
    assert_rewrite(create_rule("lib.old()", "lib.new()", imports=("import lib",)), marked_text, library, "lib/a.py")


def test_types_select_instances():
    rule = create_rule("$A.has_key($B)", "$B in $A", types=(("A", "dict"),))
    classes = "class Table(dict): ...\nclass Cache: ...\n"
    assert_rewrite(
        rule,
        classes + "def f(a: dict, b: Table, c: Cache):\n    «a.has_key(1), b.has_key(2)|1 in a, 2 in b», c.has_key(3)",
    )


INFERRED_TYPES = """\
import collections, json, os, pathlib

def read(text: str, table: collections.OrderedDict):
    «table.has_key(1)|1 in table»
    options = vars(os)
    «options.has_key(2)|2 in options»
    path = pathlib.Path(text).resolve()
    path.has_key(3)
    unknown = json.loads(text)
    unknown.has_key(4)
    factory = type(options)
    factory.has_key(5)
"""


@pytest.mark.parametrize("file_count", [1, MIN_PARALLEL_ITEMS])
def test_types_are_inferred_by_ty(file_count):
    before, after = split_before_after(INFERRED_TYPES)
    files = {"a.py": before} | {f"empty{index}.py": "" for index in range(file_count)}
    plan = build_test_plan(files, create_rule("$A.has_key($B)", "$B in $A", types=(("A", "dict"),)))
    assert apply_plan(files, plan)["a.py"] == after
    assert [location.line for hold in plan.holds for location in hold.locations] == [10, 12]


def test_type_of_a_call_is_inferred_from_its_attribute():
    rule = create_rule("$A.encode('utf-8')", "$A.encode()", types=(("A", "str"),))
    assert_rewrite(rule, "from pathlib import Path\nPath().read_text().encode(«'utf-8'|»)")


HELD_CASES = {
    "captured module": (EXIT, "def f(sys):\n    exit(1)", PatternConflict.CAPTURED_NAME),
    "captured builtin": (create_rule("size($A)", "len($A)"), "def f(len):\n    size(a)", PatternConflict.CAPTURED_NAME),
    "overwritten variable": (create_rule("f($A)", "t = $A\ng(t)"), "t = 1\nf(2)", PatternConflict.CAPTURED_NAME),
    "repeated keyword": (create_rule("f($$$A)", "g($$$A, b=1)"), "f(b=2)", PatternConflict.INVALID_RESULT),
    "positional after keyword": (create_rule("f($$$A)", "g($$$A, 1)"), "f(b=2)", PatternConflict.INVALID_RESULT),
    "invalid statement": (create_rule("f($$$A)", "assert g($$$A, 1)"), "f(b=2)", PatternConflict.INVALID_RESULT),
    "assignment target": (create_rule("$A.size", "len($A)"), "a.size = 1", PatternConflict.INVALID_RESULT),
    "self-documenting field": (create_rule("f($A)", "g($A)"), "f'{f(a)=}'", PatternConflict.INVALID_RESULT),
    "quote in a new field": (create_rule("f($A)", "f'{$A}'"), "f(a['b'])", PatternConflict.INVALID_RESULT),
    "statement in expression": (create_rule("f($A)", "del $A"), "b = f(a)", PatternConflict.STATEMENT_IN_EXPRESSION),
    "block after semicolon": (create_rule("f($A)", "if $A:\n    g()"), "b; f(a)", PatternConflict.BLOCK_IN_LINE),
    "keyword of unknown position": (create_rule("f($A)", "len($A)"), "f(a=1)", PatternConflict.KEYWORD_CAPTURE),
    "unpacked keywords": (create_rule("f($A)", "g($A)"), "f(**a)", PatternConflict.KEYWORD_CAPTURE),
    "discarded keyword": (create_rule("f($A, $_)", "g($A)"), "f(1, b=2)", PatternConflict.KEYWORD_CAPTURE),
    "moved unpacked argument": (create_rule("f($A)", "g($A, 1)"), "f(*a)", PatternConflict.UNPACKED_CAPTURE),
    "unpacked operand": (create_rule("f($A)", "$A + 1"), "f(*a)", PatternConflict.UNPACKED_CAPTURE),
    "yield from in a coroutine": (
        create_rule("for $A in $B:\n    yield $A", "yield from $B"),
        "async def f():\n    for a in b:\n        yield a",
        PatternConflict.INVALID_SCOPE,
    ),
    "await in a function": (create_rule("f()", "await g()"), "def h():\n    f()", PatternConflict.INVALID_SCOPE),
    "return in a module": (create_rule("f()", "return 1"), "f()", PatternConflict.INVALID_SCOPE),
    "unknown type": (
        create_rule("$A.has_key($B)", "$B in $A", types=(("A", "dict"),)),
        "def f(a):\n    a.has_key(1)",
        PatternConflict.UNKNOWN_TYPE,
    ),
}


@pytest.mark.parametrize(("rule", "text", "kind"), HELD_CASES.values(), ids=HELD_CASES)
def test_match_is_held(rule, text, kind):
    files = {"a.py": text + "\n"}
    plan = build_test_plan(files, rule)
    assert apply_plan(files, plan) == files
    assert [hold.conflict.kind for hold in plan.holds] == [kind]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (create_rule("f($A +)", "g($A)"), "not valid python at column 7"),
        (create_rule("f($A)", "g($A)", imports=("sys",)), "`sys`, which is not an import statement"),
        (create_rule("f($A)", "g($A)", types=(("A", "Missing"),)), "unknown type `Missing`"),
    ],
)
def test_invalid_rule_is_rejected(rule, message):
    with pytest.raises(CodemodsError, match=message):
        build_test_plan({"a.py": "f(1)\n"}, rule)

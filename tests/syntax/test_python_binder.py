"""Scopes and sites: direct cases, and random programs for which `symtable` is the reference."""

import random
import weakref

import pytest

from codemods.base.parallel import pause_garbage_collection
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.sites import find_sites
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile
from tests.support.symbol_tables import find_binder_differences

# The scope to which the last `x` refers, or None if it is undefined.
BINDING_SCOPES = {
    "walrus in a default": ("def f():\n def g(a=(x := 1)): pass\n x", "f"),
    "walrus in a decorator": ("def f():\n @(x := d)\n class A: pass\n x", "f"),
    "walrus in a comprehension": ("def f():\n [x := a for a in b]\n x", "f"),
    "walrus in a lambda": ("def f():\n lambda: (x := 1)\n x", None),
    "first iterable": ("class A:\n x = 1\n [a for a in x]", "A"),
    "second iterable": ("class A:\n x = 1\n [a for a in b for c in x]", None),
    "class variable before its assignment": ("x = 1\ndef f(x):\n class A:\n  x = x", ""),
    "class annotation without a value": ("x = 1\nclass A:\n x: int\n y: x", ""),
    "class loop variable": ("x = 1\nclass A:\n for x in x: pass", ""),
    "global before a tab": ("def f():\n global\tx\n x = 1\nx", ""),
    "nonlocal": ("def f(x):\n def g():\n  nonlocal x\n  x = 1", "f"),
    "mapping rest": ("def f():\n match a:\n  case {1: b, **x , }: x", "f"),
    "type parameter": ("x = 1\ndef f[x](a: x): pass", "<type parameters>"),
    "default outside type parameters": ("x = 1\ndef f[x](a=x): pass", ""),
    "type alias parameter": ("x = 1\ntype A[x] = list[x]", "<type parameters>"),
}
NAMES = ("a", "b", "c", "__d")
EXPRESSIONS = (
    "{name}",
    "({name} := {expression})",
    "(lambda {name}={expression}: {expression})",
    "({expression} for {name} in {expression} if {expression})",
    "({expression}, {expression})",
)
SIMPLE_STATEMENTS = (
    "{expression}",
    "{name}, [*{name}] = {expression}",
    "{name} += {expression}",
    "{name}: int",
    "del {name}",
    "global {name}",
    "nonlocal {name}",
    "import m as {name}",
)
COMPOUND_STATEMENTS = (
    "def {name}({name}={expression}):",
    "class {name}({expression}):",
    "for {name} in {expression}:",
    "with {expression} as {name}:",
    "try: pass\nexcept E as {name}:",
    "match {expression}:\n case [{name}, {{1: _, **{name}}}]:",
)


class Placeholder:
    """Generates other text each time that it is formatted."""

    def __init__(self, generate_text):
        self.generate_text = generate_text

    def __format__(self, specification):
        return self.generate_text()


def expand_template(generator, templates, depth=0):
    expressions = EXPRESSIONS if depth < 2 and generator.random() < 0.5 else EXPRESSIONS[:1]
    return generator.choice(templates).format(
        name=Placeholder(lambda: generator.choice(NAMES)),
        expression=Placeholder(lambda: expand_template(generator, expressions, depth + 1)),
    )


def generate_block(generator, depth=0):
    lines = []
    for _ in range(2):
        if depth < 3 and generator.random() < 0.5:
            lines += expand_template(generator, COMPOUND_STATEMENTS).split("\n")
            lines += ["  " + line for line in generate_block(generator, depth + 1)]
        else:
            lines.append(expand_template(generator, SIMPLE_STATEMENTS))
    return lines


def parse_module(text):
    return get_module_syntax(SourceFile("a.py", text.encode()))


@pytest.mark.parametrize("name", BINDING_SCOPES)
def test_binding_scope(name):
    text, expected = BINDING_SCOPES[name]
    site = find_sites(parse_module(text), "x")[-1]
    scope = site.scope.find_binding_scope("x", site.start)
    assert (scope and ".".join(scope.name)) == expected


def test_private_name_in_a_class_is_not_the_global():
    _, outside, inside = find_sites(parse_module("__x = 1\n__x\nclass _A:\n def f(self): __x"), "__x")
    assert outside.scope.find_binding_scope("__x").kind is ScopeKind.MODULE
    assert inside.scope.find_binding_scope("__x") is None
    assert inside.scope.mangle_name("__x") == "_A__x"


def test_binder_agrees_with_symtable_on_random_programs():
    generator = random.Random(0)
    compared_count = 0
    for _ in range(600):
        text = "\n".join(generate_block(generator))
        try:
            differences = find_binder_differences(text.encode())
        except SyntaxError:
            continue
        assert not differences, text
        compared_count += 1
    assert compared_count > 100


def test_released_module_is_freed_without_the_cycle_collector():
    source = SourceFile("a.py", b"def f():\n global x\n x = 1\n")
    with pause_garbage_collection():
        module = weakref.ref(get_module_syntax(source))
        assert all(site.scope.find_binding_scope("x") is module().scope for site in find_sites(module(), "x"))
        source.release_analyses()
        assert module() is None

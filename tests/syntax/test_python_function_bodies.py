"""A function body that is parsed on demand has the same tree as in a parse of the whole file."""

import ast

import pytest

from codemods.syntax.python.documents import find_document_sites
from codemods.syntax.python.parser import MIN_BYTES_FOR_DEFERRED_PARSING, PythonSyntaxError, parse_python
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile

LONG_STATEMENT = "x = " + " + ".join(["operand"] * 20)
LARGE_COMMENT = "#" * MIN_BYTES_FOR_DEFERRED_PARSING

DEFERRED_SOURCES = {
    "single line": "def f():\n    LONG  # é\n\n# comment\ny = 1",
    "method": "class A:\n    @wrap\n    async def f(self, a=(1, 2), b=')') -> int:  # c\n        LONG\n    y = 1",
    "nested function": "if a:\n  def f():\n    def g():\n      LONG\n    return g\nelse: pass",
    "dedented string": 'def f():\n    LONG\n    """\ndef g():\n"""\ny = 1',
    "dedented comment": "def f():\n    LONG\n# it's\n    y = 1;  \n    # end",
    "continuation line": "def f():\n    LONG + \\\n1",
    "f-strings": "def f():\n    LONG\n    return f'a {x} b' f'''\n{y!r}'''",
    "multi-line type parameters": "def f():\n    LONG\n    class A[\n        T,\n    ]: y\n    f'{z} a'\nw",
    "tabs": "def f():\n\tLONG\n\tif a:\n\t\tb\nc",
    "CRLF": "def f():\r\n    LONG\r\n\r\n    y\r\nz\r",
    "CR": "def f():\r    LONG\r    y\rz",
}
UNDEFERRED_SOURCES = {
    "function in a string": '"""\ndef f():\n    LONG\n"""',
    "dedented bracket": "def f():\n    LONG\n    y = [\n1,\n]",
    "form feed": "def f():\n    LONG\n\x0c    y = 1",
    "statement after the header": "def f(): return {1:\n    [LONG_EXPRESSION]}",
}


def encode_source(text):
    return f"\n{text}\n".replace("LONG_EXPRESSION", LONG_STATEMENT[4:]).replace("LONG", LONG_STATEMENT).encode()


def count_deferred_bodies(node):
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return int("body" not in vars(node))
    return sum(map(count_deferred_bodies, ast.iter_child_nodes(node)))


@pytest.mark.parametrize("case_name", DEFERRED_SOURCES | UNDEFERRED_SOURCES)
def test_deferred_tree_equals_complete_tree(case_name):
    content = encode_source((DEFERRED_SOURCES | UNDEFERRED_SOURCES)[case_name])
    tree = parse_python(content, defers_bodies=True).tree
    assert count_deferred_bodies(tree) == int(case_name in DEFERRED_SOURCES)
    assert ast.dump(tree, include_attributes=True) == ast.dump(parse_python(content).tree, include_attributes=True)


def test_error_in_a_deferred_body_affects_the_names_in_that_function():
    text = f"def broken():\n    LONG\n    print inner\ndef valid():\n    LONG\n    outer\n{LARGE_COMMENT}"
    source = SourceFile("a.py", encode_source(text))
    with pytest.raises(PythonSyntaxError) as raised:
        find_document_sites(source, "inner")
    assert raised.value.line == 4
    assert [site.site.scope.name for site in find_document_sites(source, "outer")] == [("valid",)]


def test_first_error_is_reported_if_the_outline_does_not_parse():
    source = SourceFile("a.py", encode_source(f"def f():\n    LONG\n    print a\nprint b\n{LARGE_COMMENT}"))
    with pytest.raises(PythonSyntaxError) as raised:
        get_module_syntax(source)
    assert raised.value.line == 4


def test_only_a_global_statement_requires_the_body():
    text = f"def read():\n    LONG\n    global_block(a)\ndef write():\n    LONG; global a; a = 1\n{LARGE_COMMENT}"
    module = get_module_syntax(SourceFile("a.py", encode_source(text)))
    assert len(module.scope.get_definitions("a")) == 1
    assert count_deferred_bodies(module.tree.root) == 1

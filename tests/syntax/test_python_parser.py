"""Every version of Python 3 parses on every interpreter, with exact offsets."""

import ast
import json

import pytest

from codemods.syntax.python.documents import find_document_sites
from codemods.syntax.python.parser import PythonSyntaxError, parse_python
from codemods.syntax.python.sites import SiteRole, find_sites
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile

VARIABLE_SOURCES = {
    "adjacent fields": 'f"{target}{target:{target}}"',
    "conversion before a space": 'f"{target!r }"',
    "debug field": 'f"{target = } {target=!s}"',
    "named escape": 'f"\\N{em dash} {target}"',
    "backslash in a raw f-string": 'rf"\\N{target}"',
    "nested quotes": 'f"{f"{target["a"]}" "b"}"',
    "comment in a field": 'f"{target # a\n}"',
    "generator in a field": 'f"{a for a in target} {a}"',
    "line break between fields": 'f"""{target}\n{target}"""',
    "t-string": 't"{target}"',
    "type parameter bound": "def f[T: dict[str, list[tuple[target, int]]]](): target",
    "type parameter default": "class A[T = target, *Ts = *target, **P = [target]](target): pass",
    "multi-line type parameters": "class A[\n    T: target,  # é\n\n    U: f'{target}',\n](target):\n    target",
    "type statement": "if a: type É[T: target] = target",
    "lazy import": "lazy import a\nlazy from b import c\ntarget",
    "exception types": "try: pass\nexcept A, target[0, 1]: pass",
    "unpacking comprehension": "[*a for a in target], {**a for a in target}",
    "form feed": "\x0ca = 1\n\x0c\ntarget",
    "byte order mark": "\ufefff'{target}'; type A = target",
    "long operator chain": " + ".join(["target"] * 400),
    "deep brackets": "[" * 90 + "target" + "]" * 90,
}


def parse_module(text):
    return get_module_syntax(SourceFile("a.py", text.encode()))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", VARIABLE_SOURCES)
def test_each_variable_has_a_name_node_at_its_offsets(name, newline):
    text = VARIABLE_SOURCES[name].replace("\n", newline) + newline
    module = parse_module(text)
    sites = find_sites(module, "target")
    assert len(sites) == text.count("target")
    for site in sites:
        assert (site.node.id, module.tree.get_range(site.node)) == ("target", (site.start, site.end))


@pytest.mark.parametrize("text", ['f"x{a!r:>9}y{b}"', '"x" f"{a}" r"y" f"{b}"', '("x"  # z\n f"{a}"\n f"y{b}")'])
def test_concatenated_strings_are_one_joined_string(text):
    node = parse_python(text.encode()).tree.body[0].value
    assert isinstance(node, ast.JoinedStr)
    assert [ast.unparse(value) for value in node.values] == ["'x'", "a", "'y'", "b"]


def test_string_on_the_next_line_is_another_statement():
    assert len(parse_python(b'a = f"{b}"  # c\n"Documentation."\nf"{d}"\n').tree.body) == 3


def test_lazy_import_is_one_statement_that_includes_its_keyword():
    module = parse_module("lazy from a import b\n")
    (statement,) = module.scope.bindings.imports
    assert (statement.start, statement.module_range, statement.suite.size) == (0, (10, 11), 1)


@pytest.mark.parametrize("error", ['f"{a"', 'f"a', 'f"{a b}"', "def f[T(): pass", "def f[T U](): pass", "print a"])
def test_invalid_code_is_an_error(error):
    with pytest.raises(PythonSyntaxError):
        parse_python(f"a = 1\n{error}\n".encode())


def test_error_line_counts_the_lines_of_type_parameters():
    with pytest.raises(PythonSyntaxError) as error:
        parse_python(b"class A[\n    T,\n]: pass\nprint a\n")
    assert error.value.line == 4


def test_equivalent_unicode_forms_are_one_identifier():
    sites = find_sites(parse_module("import a as \ufb01le\nfile  # \ufb01le\n"), "file")
    assert [(site.name, site.role) for site in sites] == [("file", SiteRole.IMPORT), ("file", SiteRole.VARIABLE)]
    assert sites[1].scope.get_definitions("file")[0].name_start == sites[0].start


@pytest.mark.parametrize("name", ["match", "case", "type", "lazy", "f", "r"])
def test_soft_keywords_and_string_prefixes_are_not_sites(name):
    module = parse_module(f'match a:\n case 1: r"", f"{{a}}"\ntype A = 1\nlazy import a\n{name}\n')
    assert [site.role for site in find_sites(module, name)] == [SiteRole.VARIABLE]


@pytest.mark.parametrize(
    ("cell", "is_code"),
    [
        ("%timeit -n 10 -r2 load(1)", True),
        ("for a in b:\n    !ls\n    c = %time load()", True),
        ("%%time\nload()", True),
        ("a = (b\n% load)", True),
        ("a?\nload()", True),
        ("%%bash\nload", False),
        ("!echo load", False),
    ],
)
def test_notebook_magics(cell, is_code):
    cells = [{"cell_type": "raw"}, {"cell_type": "code", "source": cell}]
    content = json.dumps({"metadata": {"source": "a"}, "cells": cells}).encode()
    (found,) = find_document_sites(SourceFile("a.ipynb", content), "load")
    assert (found.site is not None) == is_code

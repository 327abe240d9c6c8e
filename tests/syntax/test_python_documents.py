import json

from codemods.syntax.python.documents import find_document_sites
from codemods.syntax.python.embedded_modules import find_file_scopes
from codemods.syntax.source_file import SourceFile


def describe_sites(path, text, name="load"):
    source = SourceFile(path, text.encode())
    sites = find_document_sites(source, name)
    assert {source.content[site.start : site.end] for site in sites} == {name.encode()}
    return [(site.site and site.site.role.name, site.is_example) for site in sites]


DOCTEST = '''def load():
    """Call load.

    >>> load = load()
    >>> class Reader:
    ...     def read(self): return self.load
    """
'''


def test_doctest_sites_replace_the_string_sites_of_the_docstring():
    assert describe_sites("a.py", DOCTEST) == [
        ("DEFINITION", False),
        ("STRING", False),
        ("VARIABLE", True),
        ("VARIABLE", True),
        ("ATTRIBUTE", True),
    ]


def test_doctest_reads_the_host_until_it_binds_its_own_variable():
    source = SourceFile("a.py", DOCTEST.encode())
    definition, _, write, read, attribute = (found.site for found in find_document_sites(source, "load"))
    assert read.module.host is definition.module
    assert read.scope.find_binding_scope("load", read.start) is None
    assert write.scope.find_binding_scope("load").name != definition.scope.name
    assert find_file_scopes(source, attribute.scope.name) == [attribute.scope]


def test_document_has_text_and_example_sites():
    text = "Use load.\n```python\nfrom a import load\n```\n```sh\nload\n```\n"
    assert describe_sites("a.md", text) == [(None, False), ("IMPORT", True), (None, False)]


def test_notebook_cell_is_not_an_example():
    cells = [{"cell_type": "markdown", "source": ["load"]}, {"cell_type": "code", "source": ["x = 1\n", "x.load()"]}]
    assert describe_sites("a.ipynb", json.dumps({"cells": cells})) == [(None, False), ("ATTRIBUTE", False)]


def test_string_that_is_a_script_is_an_example():
    text = 'run("""\\\n    from a import load\n    load()\n    """)\n'
    assert describe_sites("a.py", text) == [("IMPORT", True), ("VARIABLE", True)]
    assert describe_sites("a.py", text.replace("load()", "Then call load.")) == [("IMPORT", True), ("STRING", False)]


def test_syntax_error_in_a_doctest_hides_only_its_line():
    assert describe_sites("a.md", ">>> print load\n>>> load()\n") == [(None, False), ("VARIABLE", True)]

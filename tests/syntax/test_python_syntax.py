"""The Python parser and embedded code, without rules."""

import pytest

from codemods.base.edits import TextEdit, apply_edits
from codemods.syntax.python.code_blocks import extract_code_blocks
from codemods.syntax.python.parser import PythonSyntaxError, parse_python_file
from codemods.syntax.source_file import SourceFile


def test_a_file_is_parsed_once():
    source = SourceFile("a.py", b"x = 1\n")
    assert parse_python_file(source) is parse_python_file(source)


def test_a_syntax_error_has_its_line():
    with pytest.raises(PythonSyntaxError) as error:
        parse_python_file(SourceFile("a.py", b"x = 1\nprint x\n"))
    assert error.value.line == 2


def test_a_line_inserted_in_a_doctest_gets_a_prompt():
    document = b"  >>> import a\n  >>> a.f()\n"
    code = extract_code_blocks(document, 0, len(document), is_document=True)
    edit = code.map_edit(TextEdit(8, 8, b"\nimport b"))
    assert apply_edits(document, [edit]) == b"  >>> import a\n  >>> import b\n  >>> a.f()\n"

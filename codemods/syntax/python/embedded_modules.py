"""The modules that a file embeds: one for each container, which is a string, a comment, a document or a notebook."""

import re
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.syntax.python.code_blocks import extract_code_blocks, extract_one_line_script, extract_script
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.embedded_code import EmbeddedCode
from codemods.syntax.python.lexer import TRIPLE_QUOTES
from codemods.syntax.python.notebooks import extract_notebook_cells
from codemods.syntax.python.parser import PythonSyntaxError, parse_python_file
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope, get_module_syntax
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile, cache_per_file

_CODE_BLOCK_MARKER = re.compile(rb"\n|>>>|import ")
"""A single line contains code only as a doctest or an import statement."""
_SCOPE_NAME = re.compile(r"<embedded at (?P<container_start>\d+)>")


class EmbeddedModule(NamedTuple):
    syntax: ModuleSyntax
    code: EmbeddedCode


def is_notebook(source: SourceFile) -> bool:
    """Return whether `source` is a Jupyter notebook."""
    return source.path.endswith(".ipynb")


def find_container_start(source: SourceFile, offset: int) -> int | None:
    """Return the start of the container at `offset`, or None if that is in the code of `source` itself."""
    if source.language is Language.OTHER and not source.is_path:
        return 0
    non_code_range = source.find_non_code_range(offset)
    return non_code_range[0] if non_code_range else None


def get_embedded_module(source: SourceFile, container_start: int) -> EmbeddedModule | None:
    """Return the Python in the container at `container_start`, which is parsed once, or None if it has none.

    Raise `PythonSyntaxError` for a notebook that is not valid JSON.
    """
    modules = _get_module_cache(source)
    if container_start not in modules:
        modules[container_start] = _build_embedded_module(source, container_start)
    return modules[container_start]


def find_file_scopes(source: SourceFile, name: QualifiedName) -> list[Scope]:
    """Return the scopes with that `name`, in `source` or in a module that it embeds, or raise `PythonSyntaxError`."""
    match = _SCOPE_NAME.fullmatch(name[0]) if name else None
    if not match:
        return get_module_syntax(source).find_scopes(name)
    embedded = get_embedded_module(source, int(match["container_start"]))
    return embedded.syntax.find_scopes(name) if embedded else []


@cache_per_file
def _get_module_cache(source: SourceFile) -> dict[int, EmbeddedModule | None]:
    return {}


def _build_embedded_module(source: SourceFile, container_start: int) -> EmbeddedModule | None:
    code = _extract_code(source, container_start)
    if code is None or not code.content:
        return None
    code_source = SourceFile(source.path, code.parsable_content, language=Language.PYTHON)
    try:
        parsed = parse_python_file(code_source)
    except PythonSyntaxError:
        return None
    host = get_module_syntax(source) if source.language is Language.PYTHON else None
    return EmbeddedModule(ModuleSyntax(code_source, parsed, (f"<embedded at {container_start}>",), host), code)


def _extract_code(source: SourceFile, container_start: int) -> EmbeddedCode | None:
    content = source.content
    if is_notebook(source):
        return extract_notebook_cells(content)
    if source.language is Language.OTHER:
        return extract_code_blocks(content, 0, len(content), is_document=is_documentation_file(source))
    non_code_range = source.find_non_code_range(container_start)
    if non_code_range is None:
        return None
    start, end, _ = non_code_range
    if not _CODE_BLOCK_MARKER.search(content, start, end):
        return None
    if content.endswith(TRIPLE_QUOTES, start + 3, end):
        start, end = start + 3, end - 3
        if script := extract_script(content, start, end):
            return script
    elif _is_plain_string(content, start, end) and (script := extract_one_line_script(content, start + 1, end - 1)):
        return script
    return extract_code_blocks(content, start, end, is_document=True)


def _is_plain_string(content: bytes, start: int, end: int) -> bool:
    """Return whether `start:end` is a whole string literal that has no replacement field."""
    quote = content[start : start + 1]
    is_formatted = b"f" in content[max(0, start - 2) : start].lower() and b"{" in content[start:end]
    return quote in (b"'", b'"') and content.endswith(quote, start + 1, end) and not is_formatted

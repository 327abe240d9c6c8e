"""The sites of a name in any file: in Python code, in its doctests, in a notebook or in a document's examples."""

from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.enums import Language
from codemods.syntax.identifiers import find_whole_identifiers, iter_whole_identifiers
from codemods.syntax.python.embedded_code import EmbeddedCode
from codemods.syntax.python.embedded_modules import find_container_start, get_embedded_module, is_notebook
from codemods.syntax.python.parser import InvalidBody, PythonSyntaxError
from codemods.syntax.python.sites import Site, find_sites
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile


class DocumentSite(NamedTuple):
    start: int
    end: int
    """The offsets in the file. Those of `site` refer to the code that contains it."""
    site: Site | None
    """None for text outside any Python code. In a Python file, such text is a string or comment site."""
    is_example: bool = False
    """Whether the site is in a doctest or in a document's code block. A notebook cell is not an example."""
    embedded_code: EmbeddedCode | None = None
    """The source map of `site.module`, unless that is the file itself."""

    def map_edit(self, edit: TextEdit) -> TextEdit:
        """Return the edit of the file that corresponds to an `edit` of `site.module`."""
        return self.embedded_code.map_edit(edit) if self.embedded_code else edit


def find_document_sites(source: SourceFile, name: str) -> list[DocumentSite]:
    """Return every occurrence of the identifier `name` in `source`, in order, or raise `PythonSyntaxError`."""
    if source.language is not Language.PYTHON or source.is_path:
        sites = {start: DocumentSite(start, end, None) for start, end in find_whole_identifiers(source, name)}
    elif next(iter_whole_identifiers(source, name), None):
        code_sites = find_sites(get_module_syntax(source), name)
        _reject_invalid_bodies(code_sites)
        sites = {site.start: DocumentSite(site.start, site.end, site) for site in code_sites}
    else:
        return []
    container_starts = {
        find_container_start(source, start)
        for start, document_site in sites.items()
        if document_site.site is None or not document_site.site.is_code
    }
    for container_start in container_starts:
        if container_start is not None:
            sites.update((site.start, site) for site in _find_embedded_sites(source, container_start, name))
    return [sites[start] for start in sorted(sites)]


def _reject_invalid_bodies(sites: list[Site]) -> None:
    for site in sites:
        if isinstance(site.node, InvalidBody):
            raise PythonSyntaxError(site.node.error_line)


def _find_embedded_sites(source: SourceFile, container_start: int, name: str) -> list[DocumentSite]:
    embedded = get_embedded_module(source, container_start)
    if embedded is None:
        return []
    code, is_example = embedded.code, not is_notebook(source)
    return [
        DocumentSite(*code.map_range(site.start, site.end), site, is_example, code)
        for site in find_sites(embedded.syntax, name)
    ]

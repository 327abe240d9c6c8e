"""Dotted names in strings, comments and documents: patch targets, entry points, packaging lists, cross-references."""

import ast
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.edits import TextEdit, minimize_edit
from codemods.base.encoding import decode, encode
from codemods.base.enums import LexicalContext
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.python.module_context import NameLookup
from codemods.refactorings.python.name_evidence import NameEvidence
from codemods.refactorings.python.occurrence_recorder import build_occurrence, is_identifier_rename
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import Match, is_code_like_name
from codemods.semantic.python.conventions.evaluated_strings import is_in_evaluated_string
from codemods.syntax.foreign_languages import CIMPORTED_MODULE
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward, scan_forward
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.documents import DocumentSite
from codemods.syntax.python.lexer import TRIPLE_QUOTES
from codemods.syntax.python.tool_settings import SettingRole, find_setting_role
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_MODULE_ARGUMENT_PREFIX = re.compile(
    rb"(?:import_module|__import__|importorskip|find_spec|patch|run_module|modules|import_?name)[(\[]\s*['\"]\Z"
    rb"|(?:\bfiles|get_data|resources\.\w+|\bresource_[a-z]+|PackageLoader|Extension)\(\s*['\"]\Z"
    rb"|__(?:package|name|module)__ [=!]= ['\"]\Z"
    rb"|package_(?:data|dir)['\"]?\s*[=:]\s*\{(?:(?:[^][{}]|\[[^]]*\])*,)?\s*['\"]\Z"
    rb"|(?:packages|py[_-]modules|include|known.first.party|source(?:_pkgs)?)\s*=\s*(?:[\[(][^\])]*['\"]|(?:[\w.,]+\s+)*|\s*)\Z"
    rb"|(?: -m|--cov|module::|:mod:`|:::)[ =~]*\Z|['\"]-m['\"],\s*['\"]\Z"
)
_COMPUTED_IMPORT = re.compile(rb"\b(?:import_module|__import__)\(\s*[A-Za-z_]\w*\s*[,)]")
_SPHINX_ROLE_PREFIX = re.compile(
    rb"(?:[:{](?:func|class|meth|obj|data|exc|attr)[:}]`(?:[^`<]*<)?[~.]?"
    rb"|(?:\.\. |\{)(?:py:|auto)?(?:function|class|data|exception)(?:::|\})\s*)\Z"
)
# In :meth:`app.run() <App.run>`, the title is a call on a variable.
_ROLE_TITLE_END = re.compile(rb"\([^`<]*<")
_CURRENT_MODULE_DIRECTIVE = re.compile(rb"(?:\.\. |\{)(?:py:)?(?:current|auto)?module(?:::|\})\s*([\w.]+)")
# In a regular expression, the dots are escaped.
_DOTTED_NAME = rb"[A-Za-z_]\w*(?:\\{0,2}\.[A-Za-z_]\w*)*"
_NAME_OR_ENTRY_POINT = re.compile(rb"%s(?::%s)?(?![:\w]|`\w)|\w+" % (_DOTTED_NAME, _DOTTED_NAME))
_FILE_SUFFIXES = frozenset(
    "py pyi h hpp c cc cpp txt md rst json yml yaml toml cfg ini so sh cmake in html log git com org io".split()
)
_MAX_PREFIX_LENGTH = 2000
_MAX_ROLE_LENGTH = 100
_SENTENCE_SEARCH_RADIUS = 200


class DocReference(NamedTuple):
    """A dotted name outside code."""

    start: int
    text: bytes
    parts: QualifiedName
    preceding_text: bytes
    is_in_sphinx_role: bool
    is_in_prose: bool
    is_in_message: bool
    """Whether it is in a string that is not triple-quoted."""
    is_evaluated: bool = False
    """Whether it is in the code for `eval` or `exec`."""


def find_doc_occurrence(
    source: SourceFile, site: DocumentSite, renames: PythonRenameMap, evidence: NameEvidence, look_up_name: NameLookup
) -> Occurrence | None:
    """Return the occurrence of the dotted name at `site`, if that name denotes a renamed symbol."""
    reference = find_doc_reference(source, site.start)
    if reference is None:
        return None
    parts = reference.parts
    role = find_setting_role(source, reference.start)
    # A setting such as coverage's `source` takes a directory, or else a module.
    path = posixpath.join(posixpath.dirname(source.path), decode(reference.text))
    if role is SettingRole.PATH and path in renames.modules.project.directories:
        return None
    if len(parts) > 1 and site.site and is_in_evaluated_string(site.site):
        reference = reference._replace(is_evaluated=True)
    for root in _iter_possible_roots(source, reference, renames, evidence, look_up_name):
        match = renames.match_prefix((*root, *parts[1:]))
        if match is None:
            continue
        replaced_count = match.length - len(root) + 1
        starts_with_alias = root[-1] != parts[0]
        if replaced_count < 1 or (replaced_count == 1 and starts_with_alias):
            continue
        has_file_suffix = len(parts) > replaced_count and parts[replaced_count] in _FILE_SUFFIXES
        if has_file_suffix and not renames.modules.is_module((*root, *parts[1 : replaced_count + 1])):
            return None
        may_be_word = replaced_count == len(root) == 1 and role is not SettingRole.MODULE
        if may_be_word and not (_denotes_module(reference, match, renames) or _is_cimported(source, reference)):
            return _hold_computed_import(site, match)
        return _build_occurrence(source, reference, replaced_count, root, match)
    return None


def _is_cimported(source: SourceFile, reference: DocReference) -> bool:
    """Return whether `reference` is the module of a Cython `cimport` statement."""
    statement = CIMPORTED_MODULE.match(source.content, source.get_line_range(reference.start)[0])
    return statement is not None and statement.start(1) == reference.start


def _hold_computed_import(site: DocumentSite, match: Match) -> Occurrence | None:
    """Return a held occurrence if `site` is a string that a computed import in its file may receive."""
    string = site.site
    if string is None or site.is_example or not string.is_whole_string or match.rename.rule.new is None:
        return None
    is_argument = isinstance(string.get_ancestor(1), ast.Call | ast.keyword)
    if is_argument or not _COMPUTED_IMPORT.search(string.module.source.masked_code):
        return None
    is_path_component = isinstance(parent := string.get_ancestor(1), ast.BinOp) and isinstance(parent.op, ast.Div)
    conflict = create_conflict(PythonConflict.STRING_LOOKUP)
    return None if is_path_component else build_occurrence(match.rename, site[:2])._replace(conflict=conflict)


def is_in_absolute_name(source: SourceFile, offset: int, renames: PythonRenameMap) -> bool:
    """Return whether `offset` is in a later component of a dotted name that starts with a module of the project."""
    reference = find_doc_reference(source, offset)
    return reference is not None and reference.start < offset and renames.modules.is_module(reference.parts[:1])


def find_doc_reference(source: SourceFile, offset: int) -> DocReference | None:
    """Return the dotted name at `offset`, unless it is part of a path, an option or a longer expression."""
    content = source.content
    search_start = scan_backward(content, offset, IDENTIFIER_BYTES + b".:\\")
    search_end = scan_forward(content, offset, IDENTIFIER_BYTES + b".:`\\")
    names = _NAME_OR_ENTRY_POINT.finditer(content, search_start, search_end)
    name = next((name for name in names if name.end() > offset), None)
    if name is None:
        return None
    preceding_text = content[max(0, name.start() - _MAX_PREFIX_LENGTH) : name.start()]
    continues_word = preceding_text.endswith((b"/", b"-", b"\\", b"$")) and not preceding_text.endswith(b"[mypy-")
    if continues_word or content.startswith((b"/", b"-"), name.end()):
        return None
    if preceding_text.endswith(b":`") and _ROLE_TITLE_END.match(content, name.end()):
        return None
    is_in_sphinx_role = _SPHINX_ROLE_PREFIX.search(preceding_text[-_MAX_ROLE_LENGTH:]) is not None
    if preceding_text.endswith((b".", b"::")) and not is_in_sphinx_role:
        return None
    parts = tuple(re.split(r"\\*[.:]", decode(name[0])))
    is_in_prose, is_in_message = _is_in_prose(source, offset), _is_in_message(source, offset)
    return DocReference(name.start(), name[0], parts, preceding_text, is_in_sphinx_role, is_in_prose, is_in_message)


def _is_in_message(source: SourceFile, offset: int) -> bool:
    non_code_range = source.find_non_code_range(offset)
    if non_code_range is None:
        return False
    start, _, context = non_code_range
    return context is LexicalContext.STRINGS and not source.content.startswith(TRIPLE_QUOTES, start)


def _is_in_prose(source: SourceFile, offset: int) -> bool:
    """Return whether `offset` is in a document, a comment, a docstring or a string of several words."""
    if is_documentation_file(source):
        return True
    non_code_range = source.find_non_code_range(offset)
    if non_code_range is None:
        return False
    start, end, context = non_code_range
    if context is LexicalContext.COMMENTS or source.content.startswith(TRIPLE_QUOTES, start):
        return True
    search_start, search_end = max(start, offset - _SENTENCE_SEARCH_RADIUS), min(end, offset + _SENTENCE_SEARCH_RADIUS)
    return b" " in source.content[search_start:search_end]


def _iter_possible_roots(
    source: SourceFile,
    reference: DocReference,
    renames: PythonRenameMap,
    evidence: NameEvidence,
    look_up_name: NameLookup,
) -> Iterator[QualifiedName]:
    """Yield the qualified names that the first part of `reference` may denote, the most likely first."""
    name = reference.parts[0]
    yield (name,)
    if reference.is_in_sphinx_role:
        if current_modules := _CURRENT_MODULE_DIRECTIVE.findall(source.content, 0, reference.start):
            yield (*decode(current_modules[-1]).split("."), name)
    elif not (reference.is_evaluated or _is_code_in_prose(reference)):
        return
    # A message and the test that compares it are in different modules, and must get the same result.
    is_unqualified_message = reference.is_in_message and len(reference.parts) == 1
    if is_unqualified_message:
        return
    if resolved_name := look_up_name(name):
        yield resolved_name
        return
    yield from renames.iter_implied_roots(reference.parts)
    if (reference.is_in_sphinx_role or is_code_like_name(name)) and (target := evidence.find_unique_definition(name)):
        yield target


def _is_code_in_prose(reference: DocReference) -> bool:
    is_quoted_identifier = reference.preceding_text.endswith((b"`", b"`@")) and is_code_like_name(reference.parts[0])
    return reference.is_in_prose and (is_quoted_identifier or len(reference.parts) > 1)


def _denotes_module(reference: DocReference, match: Match, renames: PythonRenameMap) -> bool:
    """Return whether the context shows that the first part is a top-level module, and not an ordinary word."""
    if _MODULE_ARGUMENT_PREFIX.search(reference.preceding_text):
        return True
    if len(reference.parts) == 1:
        return False
    old_module, member = reference.parts[:1], reference.parts[1]
    is_quoted = reference.is_in_prose and reference.preceding_text.endswith(b"`")
    return is_quoted or any(renames.reexports.is_defined((*module, member)) for module in (old_module, match.new))


def _build_occurrence(
    source: SourceFile, reference: DocReference, replaced_count: int, root: QualifiedName, match: Match
) -> Occurrence:
    rename = match.rename
    part_ends = [part.end() for part in re.finditer(rb"\w+", reference.text)]
    old_text = reference.text[: part_ends[replaced_count - 1]]
    start, end = reference.start, reference.start + len(old_text)
    new_parts = _abbreviate_name(match.new, reference.parts[:replaced_count], root)
    edit = minimize_edit(source.content, TextEdit(start, end, encode(_join_parts(new_parts, reference, old_text))))
    keeps_qualifier = new_parts[:-1] == reference.parts[: replaced_count - 1]
    if reference.is_evaluated and not (keeps_qualifier or rename.is_module):
        # The namespace of the evaluated code may lack the new module.
        return build_occurrence(rename, (start, end))._replace(conflict=create_conflict(PythonConflict.STRING_LOOKUP))
    is_independent = is_identifier_rename(rename) and keeps_qualifier
    return build_occurrence(rename, (start, end), edit)._replace(is_identifier_rename=is_independent)


def _abbreviate_name(new_name: QualifiedName, old_parts: QualifiedName, root: QualifiedName) -> QualifiedName:
    """Return `new_name` without the qualifiers that `old_parts`, whose first part denotes `root`, omits."""
    if new_name[: len(root)] == root:
        return (old_parts[0], *new_name[len(root) :])
    omitted = root[:-1]
    keeps_omitted_prefix = new_name[: len(omitted)] == omitted and root[-1] == old_parts[0]
    keeps_a_qualifier = len(new_name) > len(root) or len(old_parts) == 1
    return new_name[len(omitted) :] if keeps_omitted_prefix and keeps_a_qualifier else new_name


def _join_parts(parts: QualifiedName, reference: DocReference, old_text: bytes) -> str:
    """Join `parts` as in `old_text`: with escaped dots, or with the colon of an entry point before the attributes."""
    escaped_dot = re.search(rb"\\+\.", reference.text)
    dot = decode(escaped_dot[0]) if escaped_dot else "."
    _, colon, attributes = old_text.partition(b":")
    if not colon:
        return dot.join(parts)
    attribute_count = attributes.count(b".") + 1
    return f"{dot.join(parts[:-attribute_count])}:{dot.join(parts[-attribute_count:])}"

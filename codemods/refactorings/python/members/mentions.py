"""What the surrounding text says about a member's name outside Python code."""

import re
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_CONTEXT_LENGTH = 200
_QUALIFIER = re.compile(rb"(?<![\w.])~?\.?((?:[A-Za-z_]\w*(?:\\*\.|:))+)\Z")
_SPHINX_ROLE = re.compile(
    rb"(?:[:{](?:meth|attr|class|obj|data|func)[:}]`[~.]*|\.\. (?:auto)?(?:method|attribute):: )\Z"
)
_OPEN_TEMPLATE_TAG = re.compile(rb"(?:\{[{%]|\$\{|<%)(?:(?!\}\}|%\}|%>).)*\Z", re.DOTALL)
_OPEN_FORMAT_FIELD = re.compile(rb"\{[\w.\[\]]*\Z")
_ATTRIBUTE_DOT = re.compile(rb"""[\w)\]}"']\.\Z""")
_PYTHON_COMMAND = re.compile(rb"(?i)python\S* +-c +[^\n]*\Z")
_FIELD_LIST = re.compile(rb"""(?:namedtuple|make_dataclass|Enum|Flag)\(\s*["']\w+["'],\s*["'][\w\s,]*\Z""")


class MentionKind(Enum):
    WORD = auto()
    """An ordinary word, unless the name is distinctive."""
    PROSE = auto()
    """Marked as code by a dot, backquotes or parentheses."""
    CROSS_REFERENCE = auto()
    TEMPLATE = auto()
    """An attribute in a format field, a template expression or a `python -c` command."""
    SOURCE_STRING = auto()
    """An attribute in a string that may be source code."""
    FOREIGN_STRING = auto()
    """A whole string in a file of another language, or a value in a configuration file."""
    FIELD_LIST = auto()
    """One of the field names in `namedtuple("Point", "x y")`."""


class Mention(NamedTuple):
    kind: MentionKind
    qualifier: tuple[str, ...] = ()
    """The dotted name before the member's."""


def read_mention(source: SourceFile, start: int, end: int, site: Site | None) -> Mention:
    """Return how the text at `start:end` mentions a member."""
    before, after = source.content[max(0, start - _CONTEXT_LENGTH) : start], source.content[end : end + 1]
    qualifier = _QUALIFIER.search(before) if before.endswith(b".") else None
    parts = tuple(re.findall(r"\w+", decode(qualifier[1]))) if qualifier else ()
    if (_SPHINX_ROLE.search(before) and b"`" in before[-3:] + after) or before.endswith(b":: "):
        return Mention(MentionKind.CROSS_REFERENCE)
    is_evaluated = not is_documentation_file(source) if site is None else _is_runtime_string(site)
    if is_evaluated and (kind := _classify_evaluated_text(source, before, after)):
        return Mention(kind, parts)
    is_marked = before.endswith((b".", b"`")) or after == b"("
    return Mention(MentionKind.PROSE if is_marked else MentionKind.WORD, parts)


def _is_runtime_string(site: Site) -> bool:
    return site.role is SiteRole.STRING and not site.is_docstring


def _classify_evaluated_text(source: SourceFile, before: bytes, after: bytes) -> MentionKind | None:
    is_attribute = _ATTRIBUTE_DOT.search(before[-2:]) is not None
    is_template = source.language is not Language.CPP and b"${{" not in before and _OPEN_TEMPLATE_TAG.search(before)
    if is_attribute and is_template:
        return MentionKind.TEMPLATE
    if source.language is not Language.PYTHON:
        return _classify_foreign_text(source, before, after)
    if is_attribute:
        return MentionKind.TEMPLATE if _OPEN_FORMAT_FIELD.search(before) else MentionKind.SOURCE_STRING
    return MentionKind.FIELD_LIST if _FIELD_LIST.search(before) else None


def _classify_foreign_text(source: SourceFile, before: bytes, after: bytes) -> MentionKind | None:
    if before.endswith(b".") and _PYTHON_COMMAND.search(before):
        return MentionKind.TEMPLATE
    is_quoted = after in (b'"', b"'") and before.endswith(after)
    is_configuration = source.path.endswith((".yaml", ".yml", ".toml", ".ini", ".cfg"))
    is_entry = is_configuration and (after in (b":", b"=") or before.endswith((b": ", b"= ", b"- ")))
    return MentionKind.FOREIGN_STRING if is_quoted or is_entry else None

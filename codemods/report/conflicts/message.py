"""The template of one conflict kind."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

EDIT_OR_SUPPRESS = "Edit that location manually, or mark its line with a `codemods: ignore` comment."


class ConflictMessage(NamedTuple):
    """Each text is a `str.format` template over the conflict's arguments."""

    reason: str
    """A clause that follows "Held NAME:", with no final period."""
    manual_fix: str = ""
    """Sentences that describe a resolution outside the rule file."""
    captions: Mapping[Any, str] = MappingProxyType({})
    """The line that introduces each type of remediation or value of an option, if not the default."""
    cause: str = ""
    """The name whose hold causes this conflict, if there is one."""

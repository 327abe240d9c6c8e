"""Why an occurrence is neither edited nor a finding. `report/skips.py` has the wording."""

from enum import Enum, auto


class SkipReason(Enum):
    EXCLUDED = auto()
    """The rule does not apply there. Such an occurrence is not counted in the summary."""
    NOT_SELECTED = auto()
    KEPT = auto()
    SUPPRESSED = auto()
    CHANGELOG = auto()
    URL = auto()
    ENCODED_DATA = auto()
    PARTIAL_WORD = auto()
    TARGET_NOT_MOVED = auto()
    UNQUALIFIED_STRING = auto()
    UNRESOLVED = auto()
    MENTION = auto()
    """In a comment, a document or a longer string, where it may mean something else. It is listed for review."""
    SUBMODULE = auto()
    BINARY_CONTENT = auto()
    UNSEARCHED = auto()
    GIT_IGNORED = auto()
    LOCK_FILE = auto()
    BINARY_ATTRIBUTE = auto()
    GENERATED = auto()
    VENDORED = auto()


DATA_FILE_REASONS = (SkipReason.LOCK_FILE, SkipReason.BINARY_ATTRIBUTE, SkipReason.GENERATED, SkipReason.VENDORED)
"""The reasons that apply to a whole file, and that `force_include` overrides."""

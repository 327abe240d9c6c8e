"""The three results of classifying an occurrence, and the effect of the option `unresolved`."""

from enum import Enum, auto

from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.remediations import SetOption
from codemods.changes.skip_reasons import SkipReason
from codemods.rules.model import UnresolvedPolicy
from codemods.semantic.language_server import FailureKind, ServerFailure

_FAILURE_CONFLICTS = {
    FailureKind.NOT_STARTED: GeneralConflict.SERVER_NOT_STARTED,
    FailureKind.EXITED: GeneralConflict.SERVER_EXITED,
    FailureKind.TIMED_OUT: GeneralConflict.SERVER_TIMED_OUT,
    FailureKind.INVALID_RESPONSE: GeneralConflict.INVALID_SERVER_RESPONSE,
}


class Classification(Enum):
    TARGET = auto()
    """The occurrence refers to the rule's symbol."""
    OTHER = auto()
    """It provably refers to something else."""
    UNRESOLVED = auto()


def create_failure_conflict(failure: ServerFailure) -> Conflict:
    """Return the conflict of an occurrence that a language server left unanswered because of `failure`."""
    return create_conflict(_FAILURE_CONFLICTS[failure.kind], server=failure.server_name)


def apply_unresolved_policy(occurrence: Occurrence, failure: ServerFailure | None = None) -> Occurrence:
    """Return the unresolved `occurrence`, which has the edits that would rename it: held, renamed or skipped.

    `failure` is that of a language server which might have resolved it. The option was chosen for the occurrences
    that a working server leaves, so it does not apply then.
    """
    rule = occurrence.rule
    if failure:
        return occurrence._replace(conflict=create_failure_conflict(failure))
    if rule.unresolved is UnresolvedPolicy.RENAME:
        return occurrence
    if rule.unresolved is UnresolvedPolicy.SKIP:
        return occurrence._replace(edits=(), shared_edits=None, skip_reason=SkipReason.UNRESOLVED)
    policies = (UnresolvedPolicy.RENAME, UnresolvedPolicy.SKIP)
    remediations = [SetOption.from_rule(rule, "unresolved", policy) for policy in policies]
    return occurrence._replace(conflict=create_conflict(GeneralConflict.UNRESOLVED_OCCURRENCE, *remediations))

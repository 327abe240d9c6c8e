"""The base class of conflict kinds. It is in this layer so that an analyser can define its own."""

from enum import Enum


class ConflictKind(Enum):
    """Why a rename is held. Most subclasses are in `changes/conflict_kinds/`."""

"""The base class of enumerations whose members are parts of frequently hashed keys."""

from enum import Enum


class KeyEnum(Enum):
    """Hashes a member by identity, in C. `Enum.__hash__` is a Python function, and several times slower."""

    __hash__ = object.__hash__

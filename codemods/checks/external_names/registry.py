"""Deferred imports: most word rules match no method that may override a dependency's."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.checks.external_names.name_index import NameIndex, Reference


def load_python_override_predicate() -> "Callable[[Reference, NameIndex, bool], bool]":
    """Return the function `overrides_external_method`."""
    from codemods.checks.external_names.python_bases import overrides_external_method

    return overrides_external_method


def load_python_attribute_predicate() -> "Callable[[Reference, NameIndex], bool]":
    """Return the function `overrides_external_attribute`."""
    from codemods.checks.external_names.python_bases import overrides_external_attribute

    return overrides_external_attribute

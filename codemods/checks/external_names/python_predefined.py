"""The names that Python and pytest define without an import."""

import builtins
import types
from functools import cache

from codemods.changes.occurrences import Occurrence
from codemods.checks.external_names.name_index import NameIndex
from codemods.syntax.python.sites import SiteRole
from codemods.syntax.python.variables import (
    find_site,
)
from codemods.syntax.source_file import SourceFile

_PYTEST_FIXTURES = frozenset(
    "cache capfd caplog capsys doctest_namespace monkeypatch pytestconfig record_property recwarn request tmp_path "
    "tmp_path_factory tmpdir tmpdir_factory".split()
)
_SPECIAL_NAMES = frozenset(
    f"__{name}__"
    for name in "all main file path cached slots post_init missing fspath getattr del copy deepcopy setstate "
    "getnewargs length_hint match_args future metaclass array traceback enter exit aenter aexit set_name index".split()
)
"""The special names of the language that no builtin type has as an attribute."""


def is_language_name(source: SourceFile, occurrence: Occurrence) -> bool:
    """Return whether `occurrence` is a special name such as `__name__`, or reads a builtin."""
    name = occurrence.old
    if name.endswith("__"):
        return name in _list_special_names()
    if name not in vars(builtins):
        return False
    site = find_site(source, occurrence.start, occurrence.end)
    if site is None or not site.is_variable_read or b"import *" in source.content:
        return False
    return site.scope.find_binding_scope(name) is None


def is_pytest_name(source: SourceFile, occurrence: Occurrence, index: NameIndex) -> bool:
    """Return whether `occurrence` implements a hook of pytest, or requests one of its fixtures."""
    name, content = occurrence.old, source.content
    if name.startswith("pytest_") and content.endswith(b"\ndef ", 0, occurrence.start):
        return not any(file.content.endswith(b".", 0, start) for file, start, _ in index.mentions[name])
    if name not in _PYTEST_FIXTURES or b"def test" not in content:
        return False
    site = find_site(source, occurrence.start, occurrence.end)
    is_test_parameter = site and site.role is SiteRole.PARAMETER and site.scope.name[-1].startswith("test")
    mentions = index.mentions[name]
    return bool(is_test_parameter) and not any(file.content.endswith(b"def ", 0, start) for file, start, _ in mentions)


@cache
def _list_special_names() -> frozenset[str]:
    values = (*vars(builtins).values(), *vars(types).values(), property, builtins)
    return _SPECIAL_NAMES.union(vars(builtins), *map(dir, values))

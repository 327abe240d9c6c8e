"""The Python members that may override a dependency's. Text selects the candidates, so few files are parsed."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.checks.external_names.name_index import ExternalUsage, Mention, NameIndex, Reference
from codemods.checks.external_names.registry import load_python_attribute_predicate, load_python_override_predicate
from codemods.semantic.name_words import is_generic_name
from codemods.syntax.source_file import SourceFile

_BASE_LIST = re.compile(rb"class \w+\(([^)]*)")
_NON_CALL_PREFIX = re.compile(rb"(?:\bdef |#.*|\bsuper\(.*\)\.)\Z")
_UNBOUND_CALL_SUFFIX = re.compile(rb"\(\s*(?:self|cls)\b")
_OVERRIDE_MARKER = re.compile(rb"(?:\bsuper\([^()]*\)\.|@(?:\w+\.)?override\s+(?:async )?def )\Z")
_MAX_PREFIX_BYTES = 200
DISPATCHED_METHOD = re.compile(r"((?:visit|leave|depart|do)_)([A-Z]\w*)")
"""The name of a method that a visitor or a request handler computes: its prefix, and the class or the verb."""


def find_external_overrides(definitions: Sequence[Reference], index: NameIndex) -> list[ExternalUsage]:
    """Return those of `definitions`, each of which follows `def`, that a dependency's class may call."""
    methods_by_name = defaultdict(list)
    for source, occurrence in definitions:
        remains_test = occurrence.old.startswith("test") and (occurrence.new or "").startswith("test")
        if not remains_test and source.get_indentation(occurrence.start):
            methods_by_name[occurrence.old].append((source, occurrence))
    usages = []
    for name, methods in methods_by_name.items():
        is_probable_override = _is_probable_override(name, index)
        for method in methods:
            is_candidate = is_probable_override or _may_override_standard_method(method[0], name)
            if is_candidate and load_python_override_predicate()(method, index, is_probable_override):
                usages.append(ExternalUsage(*method))
    return usages


def find_external_attributes(assignments: Sequence[Reference], index: NameIndex) -> list[ExternalUsage]:
    """Return those of `assignments` that set an attribute which only a dependency's base class can read."""
    is_unread_by_name: dict[str, bool] = {}
    usages = []
    for source, occurrence in assignments:
        name = occurrence.old
        if name not in is_unread_by_name:
            is_unread_by_name[name] = not name.isupper() and all(map(_is_assignment, index.mentions[name]))
        is_candidate = is_unread_by_name[name] and _BASE_LIST.search(source.content)
        if is_candidate and load_python_attribute_predicate()((source, occurrence), index):
            usages.append(ExternalUsage(source, occurrence))
    return usages


def _is_assignment(mention: Mention) -> bool:
    source, start, end = mention
    return source.content.startswith(b" = ", end) and source.content.endswith((b"  ", b"\t", b"self."), 0, start)


def _is_probable_override(name: str, index: NameIndex) -> bool:
    """Return whether a base class that cannot be read must be assumed to declare the method `name`."""
    if is_generic_name(name) or DISPATCHED_METHOD.fullmatch(name):
        return True
    mentions = list(index.iter_mentions(name, Language.PYTHON))
    return not any(map(_may_be_own_call, mentions)) or any(map(_has_override_marker, mentions))


def _may_be_own_call(mention: Mention) -> bool:
    source, start, end = mention
    line_start = max(source.get_line_range(start)[0], start - _MAX_PREFIX_BYTES)
    is_delegation = source.content.endswith(b".", 0, start) and _UNBOUND_CALL_SUFFIX.match(source.content, end)
    return not is_delegation and not _NON_CALL_PREFIX.search(source.content, line_start, start)


def _has_override_marker(mention: Mention) -> bool:
    source, start, _ = mention
    return _OVERRIDE_MARKER.search(source.content, max(0, start - _MAX_PREFIX_BYTES), start) is not None


def _may_override_standard_method(source: SourceFile, name: str) -> bool:
    """Return whether a base class in `source` is from a standard package that defines a function `name`."""
    roots = {root for bases in _BASE_LIST.findall(source.content) for root in re.findall(rb"(?<![\w.])\w+", bases)}
    packages = set(roots)
    for package, names in re.findall(rb"from (\w+)[\w.]* import (\([^)]*|.*)", source.content):
        if not roots.isdisjoint(re.findall(rb"\w+", names)):
            packages.add(package)
    standard_packages = sys.stdlib_module_names.intersection(map(decode, packages))
    return any(b"def %s(" % encode(name) in _read_standard_package(package) for package in standard_packages)


@cache
def _read_standard_package(name: str) -> bytes:
    """Return the concatenated source of the standard module or package `name`. Importing it would be slower."""
    directory = Path(os.__file__).parent
    paths = [directory / f"{name}.py", *(directory / name).glob("*.py")]
    return b"".join(path.read_bytes() for path in paths if path.is_file())

"""The uses that a team lives with for now.

An entry is an old name and a checksum of its line, less white space. Its path is only where to look first, so a use
is forgiven wherever its line or its file moves. One entry forgives one use.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from zlib import crc32

from codemods.base.encoding import decode, encode
from codemods.base.errors import CodemodsError
from codemods.lint.findings import Finding
from codemods.rules.loader import BASELINE_FILE

VERSION = 1
_HEADER = f"# Uses that `codemods check` forgives. `codemods check --write-baseline` writes this.\nversion {VERSION}\n"
_ENTRY = re.compile(r"\s+(?P<checksum>[0-9a-f]{8})\s+(?P<name>.+)")

Baseline = dict[str, list[str]]
"""Entries by path."""


def _spelled(text: str) -> str:
    is_plain = text.isprintable() and text == text.strip() and not text.startswith(('"', "#", "<", "=", ">", "|"))
    return text if is_plain else json.dumps(text)


def compute_fingerprint(finding: Finding) -> str:
    line = "".join(f"{finding.before}{finding.text}{finding.after}".split()) if finding.line else ""
    return f"{crc32(encode(line)):08x} {_spelled(finding.old)}"


def get_baselined_names(baseline: Baseline) -> set[str]:
    return {_unquote(entry[9:]) for entries in baseline.values() for entry in entries}


def build_baseline(findings: Iterable[Finding]) -> Baseline:
    baseline = defaultdict(list)
    for finding in findings:
        baseline[finding.path].append(compute_fingerprint(finding))
    return baseline


def serialize_baseline(baseline: Baseline) -> bytes:
    groups = (
        f"\n{_spelled(path)}\n" + "".join(f"  {e}\n" for e in sorted(baseline[path])) for path in sorted(baseline)
    )
    return encode(_HEADER + "".join(groups))


def parse_baseline(data: bytes) -> Baseline:
    """Return the entries in `data`, the content of a baseline file. Raise if it is malformed."""
    if b"\0" in data:
        raise CodemodsError(f"{BASELINE_FILE}: contains NUL bytes, as UTF-16 text does. Save it as UTF-8.")
    all_lines = re.split(r"[\r\n]", decode(data).removeprefix("\ufeff"))
    lines = [line.rstrip() for line in all_lines if line.strip() and line[0] != "#"]
    if any(line[0] in "<=>|" for line in lines):
        raise _build_format_error("it has a merge conflict")
    _check_version(lines[0] if lines else "")
    baseline: Baseline = {}
    entries: list[str] = []
    for line in lines[1:]:
        if line[0] not in " \t":
            entries = baseline.setdefault(_unquote(line), [])
        elif entry := _ENTRY.fullmatch(line):
            entries.append(f"{entry['checksum']} {_spelled(_unquote(entry['name']))}")
        else:
            raise _build_format_error(f"{line.strip()!r} is not a checksum and a name")
    return baseline


def _check_version(first_line: str) -> None:
    version = first_line.removeprefix("version ").strip()
    if not version.isdecimal():
        raise _build_format_error("it does not begin with its version")
    if int(version) > VERSION:
        raise CodemodsError(f"{BASELINE_FILE}: written by a newer codemods (format {version}). Upgrade codemods.")


def _unquote(text: str) -> str:
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:
        raise _build_format_error(f"{text!r} is not a valid quoted string") from None


def _build_format_error(cause: str) -> CodemodsError:
    return CodemodsError(f"{BASELINE_FILE}: {cause}. Run `codemods check --write-baseline` to regenerate it.")


def filter_baselined(
    findings: Sequence[Finding],
    baseline: Baseline,
    was_searched: Callable[[str], bool],
    search: Callable[[list[str]], Sequence[Finding]],
) -> tuple[list[Finding], int]:
    """The findings that are new, and the number of entries that forgave nothing."""
    unclaimed = {path: list(entries) for path, entries in baseline.items()}

    def claim(some: Iterable[Finding]) -> list[tuple[Finding, str]]:
        credit: dict[str, Counter[str]] = {}
        strays = []
        for finding in some:
            if (own := credit.get(finding.path)) is None:
                own = credit[finding.path] = Counter(unclaimed.get(finding.path, ()))
            if own.get(entry := compute_fingerprint(finding)):
                own[entry] -= 1
            else:
                strays.append((finding, entry))
        unclaimed.update({path: list(own.elements()) for path, own in credit.items()})
        return strays

    strays = claim(findings)
    wanted = {entry for _, entry in strays}
    # A stray may have moved from a file that was not searched, unless it is still there too.
    if elsewhere := [path for path in unclaimed if not was_searched(path) and not wanted.isdisjoint(unclaimed[path])]:
        claim(search(elsewhere))
    spare = Counter(entry for entries in unclaimed.values() for entry in entries)
    new = []
    for finding, entry in strays:
        if spare[entry]:
            spare[entry] -= 1
        else:
            new.append(finding)
    return new, spare.total()

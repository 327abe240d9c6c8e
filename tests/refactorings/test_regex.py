"""The timeout of a [regex] rule counts only the matcher's CPU time."""

import time
from types import SimpleNamespace

from codemods import rule
from codemods.refactorings.textual import regex
from codemods.syntax.source_file import SourceFile


def find_occurrences():
    return regex.ReplaceRegex([rule("regex", r"a(\d)", r"b\1")], SimpleNamespace(project=None)).analyze_file(
        SourceFile("a.txt", b"a1\n" * 1000), [(0, 1)]
    )


def test_timeout_excludes_the_work_of_the_caller(monkeypatch):
    monkeypatch.setattr(regex, "REGEX_TIMEOUT_SECONDS", 0.1)
    occurrences = find_occurrences()
    next(occurrences)
    time.sleep(0.2)
    assert len(list(occurrences)) == 999


def test_wall_timeout_without_cpu_time_is_retried(monkeypatch):
    monkeypatch.setattr(regex, "REGEX_TIMEOUT_SECONDS", 1e-5)
    monkeypatch.setattr(regex, "REGEX_TIMEOUT_SECONDS_PER_MB", 0)
    monkeypatch.setattr(regex, "time", SimpleNamespace(thread_time=lambda: 0))
    assert len(list(find_occurrences())) == 1000

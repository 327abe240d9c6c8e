"""The scanner reports what `re` reports, wherever a match is in its input."""

import random
import re

import pytest

from codemods.search.scanner import Scanner, SearchPattern

PATTERN_FORMS = (
    rb"%s",
    rb"%s[-_]?lite",
    rb"a[-_]?%s",
    rb"(?m)(?:^|\W)%s(?:[^\w\n]|$)",
    rb"(?:^|\W)%s\s*[=:;(]",
    rb"(class|def)\s+%s\s*[(:[]",
)
TEXT_FORMS = (b"%s", b"%s_lite", b"a_%s", b"%s =", b"class %s:")


def test_match_at_the_end_of_short_input_is_found():
    scanner = Scanner(
        [
            SearchPattern(b"yaml", ignore_case=True),
            SearchPattern(rb"define[ \t]+\w+\(", first_match_only=True),
            SearchPattern(b"yml[-_]?lite", ignore_case=True, first_match_only=True),
        ]
    )
    for length in range(200):
        assert scanner.scan(b"x" * length + b"yaml", "path") == [(0, length + 4)]


def test_match_does_not_extend_past_the_input():
    assert Scanner([SearchPattern(rb"class\s")]).scan(b"class", "path") == []


@pytest.mark.parametrize("seed", range(20))
def test_matching_patterns_equal_those_of_re(seed):
    generator = random.Random(seed)
    names = [bytes(generator.choices(b"abxyT", k=generator.choice([1, 2, 4, 8]))) for _ in range(3)]
    patterns = [
        SearchPattern(generator.choice(PATTERN_FORMS) % name, generator.random() < 0.5, generator.random() < 0.5)
        for name in names
    ]
    scanner = Scanner(patterns)
    regexes = [re.compile(pattern.pattern, re.IGNORECASE if pattern.ignore_case else 0) for pattern in patterns]
    for _ in range(300):
        prefix = bytes(generator.choices(b"    \nqa/.(", k=generator.randint(0, 150)))
        content = prefix + generator.choice(TEXT_FORMS) % generator.choice(names) + generator.choice([b"", b" ", b"\n"])
        expected_indexes = {index for index, regex in enumerate(regexes) if regex.search(content)}
        assert {index for index, _ in scanner.scan(content, "path")} == expected_indexes, content

"""CODEOWNERS patterns, as GitHub and GitLab document them."""

import pytest

from codemods.base.errors import CodemodsError
from codemods.git.codeowners import read_owners

GITHUB, GITLAB = ".github/CODEOWNERS", ".gitlab/CODEOWNERS"


def get_owners(files, path):
    return read_owners({name: text.encode() for name, text in files.items()}.get)(path)


@pytest.mark.parametrize(
    ("pattern", "path", "matches_on_github", "matches_on_gitlab"),
    [
        pytest.param("*", "a/b.py", True, True, id="wildcard"),
        pytest.param("*.py", "a/b.py", True, True, id="suffix"),
        pytest.param("*.PY", "a/b.py", False, False, id="case-sensitive"),
        pytest.param("/b.py", "a/b.py", False, False, id="anchored-file"),
        pytest.param("docs/", "a/docs/b/c.md", True, True, id="directory-at-any-depth"),
        pytest.param("docs/", "docs", False, False, id="directory-pattern-and-file"),
        pytest.param("/docs", "docs/a.md", True, False, id="directory-without-slash"),
        pytest.param("docs/*", "docs/a.md", True, True, id="direct-child"),
        pytest.param("docs/*", "docs/a/b.md", False, False, id="nested-child"),
        pytest.param("**/docs/*", "a/docs/b/c.md", False, False, id="nested-child-at-any-depth"),
        pytest.param("docs/a.md", "x/docs/a.md", False, True, id="relative-path"),
        pytest.param("/docs/**", "docs/a/b.md", True, True, id="trailing-double-star"),
        pytest.param("/docs/**/*.md", "docs/a.md", True, True, id="double-star-matches-zero-directories"),
        pytest.param(r"a\ b.md", "a b.md", True, True, id="escaped-space"),
        pytest.param(r"\#a", "#a", False, True, id="escaped-hash"),
        pytest.param("a[bc].md", "ab.md", False, True, id="character-class"),
        pytest.param(r"/\[id\]/", "[id]/a.js", True, True, id="escaped-brackets"),
        pytest.param("a[z-a]", "ab", False, False, id="reversed-range"),
        pytest.param("a[", "ab", False, False, id="unclosed-bracket"),
        pytest.param("a\\", "a", False, False, id="trailing-backslash"),
        pytest.param("!", "a", False, False, id="empty-negation"),
    ],
)
def test_pattern(pattern, path, matches_on_github, matches_on_gitlab):
    results = [get_owners({name: f"{pattern} @a\n"}, path) == "@a" for name in (GITHUB, GITLAB)]
    assert results == [matches_on_github, matches_on_gitlab]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param({GITHUB: "* @a", "CODEOWNERS": "* @b", GITLAB: "* @c"}, "@a", id="github-directory-first"),
        pytest.param({"CODEOWNERS": "* @b", "docs/CODEOWNERS": "* @c"}, "@b", id="root-before-docs"),
        pytest.param({"docs/CODEOWNERS": "* @c", GITLAB: "* @d"}, "@c", id="docs-before-gitlab-directory"),
        pytest.param({"CODEOWNERS": "b/c.py @a"}, "", id="root-defaults-to-github"),
        pytest.param({"CODEOWNERS": "b/c.py @a", ".gitlab-ci.yml": ""}, "@a", id="pipeline-selects-gitlab"),
        pytest.param({"CODEOWNERS": "[Code]\nb/c.py @a"}, "@a", id="section-selects-gitlab"),
        pytest.param({GITHUB: "* @a\n[Code]\n*.py @b"}, "@b", id="github-has-no-sections"),
        pytest.param({GITHUB: "* @a\n!*.py"}, "@a", id="github-has-no-exclusions"),
        pytest.param({GITHUB: "* @a\n*.py"}, "", id="ownerless-entry-clears"),
        pytest.param({GITHUB: "\ufeff* @a # not @b\r\n"}, "@a", id="bom-crlf-and-comment"),
        pytest.param({GITLAB: "* @a\n^[Code][2] @b\n*.py"}, "@a @b", id="section-default-owners"),
        pytest.param({GITLAB: "!*.py\nc.py @a\n[Code]\n* @b"}, "@b", id="exclusion-is-final-in-its-section"),
    ],
)
def test_dialect_and_precedence(files, expected):
    assert get_owners(files, "a/b/c.py") == expected


def test_utf16_is_an_error():
    with pytest.raises(CodemodsError, match="UTF-8"):
        read_owners({GITHUB: "* @a\n".encode("utf-16")}.get)

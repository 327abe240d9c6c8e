"""Paths that look like those of the repository, but denote a checkout directory or an installed package."""

import posixpath
import re

from codemods.syntax.source_file import SourceFile

_CONTEXT_BYTES = 400
_CLONE_THEN_CD = rb"\b(?:git|hg|gh repo) clone +([^\n;&#]+)(?:(?!\b(?:cd|pushd)\s)[\s\S])*\b(?:cd|pushd) +[\"']?\Z"
_SITE_PACKAGES = rb"(?i)(?:(?:site|dist)[-_]?packages|purelib|platlib|site_?(?:lib|arch)|get_python_lib)[^\s/]*/\Z"


def is_external_directory(source: SourceFile, start: int, text: str) -> bool:
    """Return whether the path `text` at `start` is in site-packages, or enters the directory that a clone created."""
    preceding_text = source.content[max(0, start - _CONTEXT_BYTES) : start]
    if re.search(_SITE_PACKAGES, preceding_text) or re.search(r"(?:site|dist)-packages/", text):
        return True
    clone = re.search(_CLONE_THEN_CD, preceding_text)
    if clone is None:
        return False
    names = (posixpath.basename(argument.strip(b"\"'/")).removesuffix(b".git") for argument in clone[1].split())
    return text.removeprefix("./").partition("/")[0].encode(errors="replace") in names

"""Attributes are the same before and after the reader starts to skip queries."""

from contextlib import closing

import pytest

from codemods.git.attributes import AttributeReader
from tests.support.harness import run_checked

SETUPS = {
    "root": "echo '*.pb binary' > .gitattributes",
    "subdirectory": "echo '*.pb binary' > a/.gitattributes",
    "info": "mkdir -p .git/info; echo '*.pb binary' > .git/info/attributes",
    "setting": "echo '*.pb binary' > ../global; git config core.attributesFile \"$PWD/../global\"",
    "macro": "echo '[attr]blob binary' > .gitattributes; echo '*.pb blob' > a/.gitattributes",
}


@pytest.mark.parametrize("setup", SETUPS.values(), ids=SETUPS)
def test_attribute_is_found_in_every_query(repo, setup):
    root = repo({"a/b/x.pb": ""})
    run_checked(setup, root)
    with closing(AttributeReader(str(root))) as reader:
        for _ in range(100):
            assert reader.get_attributes("a/b/x.pb").is_binary
            assert not reader.get_attributes("y.py").is_binary

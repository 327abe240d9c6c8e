"""The files that contain an identifier, for any number of expected names."""

import pytest

from codemods.semantic.python.identifier_index import IdentifierIndex
from tests.support.models import create_model

FILES = {"a.py": "total", "b.py": "subtotal = total_2\n", "c.py": "x = 'cart.total'\n", "d.py": "größe = 1\n"}


@pytest.mark.parametrize("other_name_count", [0, 300])
def test_index_lists_whole_identifiers(other_name_count):
    index = create_model(IdentifierIndex, FILES)
    index.expect_names(["größe", "absent", *(f"name_{number}" for number in range(other_name_count))])
    assert index.list_paths("total") == ["a.py", "c.py"]
    assert index.list_paths("größe") == ["d.py"]
    assert index.list_paths("absent") == []

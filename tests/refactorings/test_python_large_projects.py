"""A hold does not depend on the size of the project."""

import pytest

from codemods import rule
from tests.support.memory import get_held_names

RECORD = "from dataclasses import dataclass\n@dataclass\nclass Item:\n    unit_price: int\n"
RULE = rule("symbols", "shop.Item.unit_price", "shop.Item.unit_cost")
CLIENTS = {
    "assignment of the new name": "from shop import Item\nitem = Item(1)\nitem.unit_cost = 2\n",
    "construction from data": "import json\nfrom shop import Item\nItem(**json.loads(input()))\n",
}


@pytest.mark.parametrize("file_count", [0, 700])
@pytest.mark.parametrize("client", CLIENTS)
def test_conflict_in_another_file_holds_the_member(client, file_count):
    files = {f"unrelated_{index}.py": "pass\n" for index in range(file_count)}
    files |= {"shop.py": RECORD, "client.py": CLIENTS[client]}
    assert get_held_names(files, RULE) == {RULE.old}

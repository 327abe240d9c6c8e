"""Members that code finds by a name that it computes, or from which a library derives another name."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.python_members import MemberConflict
from tests.support.memory import build_test_plan

VISITOR = """\
class Visitor:
    def dispatch(self, node_class):
        key = {key}
        return getattr(self, key)
    def {name}(self): return self._reset()
    def _reset(self): ...
Visitor().{name}()
"""


def list_conflict_kinds(source, old_name, new_name):
    plan = build_test_plan({"app.py": source}, rule("symbols", f"app.Visitor.{old_name}", f"app.Visitor.{new_name}"))
    return [hold.conflict.kind for hold in plan.holds]


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("node_class.__name__", "Nonlocal"),
        ("node_class.__name__.upper()", "NONLOCAL"),
        ("node_class.__name__.lower()", "constant"),
    ],
    ids=["unchanged", "upper", "lower"],
)
def test_only_the_handler_for_an_external_class_is_held(key, name):
    source = VISITOR.format(key=key, name=name)
    assert list_conflict_kinds(source, name, "handle") == [MemberConflict.COMPUTED_NAME]
    assert list_conflict_kinds(source, "_reset", "_clear") == []


def test_an_alias_that_only_a_computed_lookup_reaches_is_held():
    source = "class Visitor:\n    def run(self): return getattr(self, input())\n    start = run\n"
    assert list_conflict_kinds(source, "start", "begin") == [MemberConflict.COMPUTED_NAME]


def test_an_attrs_field_that_becomes_private_is_held():
    source = "import attrs\n@attrs.define\nclass Visitor:\n    size: int\nVisitor(size=1)\n"
    assert list_conflict_kinds(source, "size", "_size") == [MemberConflict.INVALID_NAME]

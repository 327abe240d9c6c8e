"""Module names and paths, without rules."""

from itertools import permutations

import pytest

from codemods.project.project import Project
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.module_resolver import ModuleResolver
from tests.support.memory import MemoryTree

SAME_NAMED_PACKAGES = ["a/pkg/__init__.py", "a/pkg/x.py", "b/pkg/__init__.py", "b/pkg/y.py"]


def create_resolver(paths):
    project = Project(MemoryTree(dict.fromkeys(paths, "")), frozenset())
    return SemanticDatabase(project).get_model(ModuleResolver)


@pytest.mark.parametrize("order", list(permutations(["pkg", "pkg.x", "pkg.y"])), ids="-".join)
def test_query_order_does_not_change_results(order):
    resolver = create_resolver(SAME_NAMED_PACKAGES)
    files = {name: resolver.get_module_file(tuple(name.split("."))) for name in order}
    assert files == {"pkg": "a/pkg/__init__.py", "pkg.x": "a/pkg/x.py", "pkg.y": "b/pkg/y.py"}


def test_import_roots_apply_only_to_the_view():
    resolver = create_resolver(SAME_NAMED_PACKAGES)
    view = resolver.with_import_roots([("pkg", "y")])
    assert view.get_module_file(("pkg",)) == "b/pkg/__init__.py"
    assert resolver.get_module_file(("pkg",)) == "a/pkg/__init__.py"


def test_virtual_packages_apply_only_to_the_view():
    resolver = create_resolver(SAME_NAMED_PACKAGES)
    view = resolver.with_packages([("a", "moved")])
    assert view.get_module_name(("a", "moved", "x")) == ("moved", "x")
    assert resolver.get_module_name(("a", "moved", "x")) == ("a", "moved", "x")

"""The command and the packs work when installed outside the checkout."""

import shutil
import sys

import pytest

from tests.support.harness import PROJECT, make_repo, run_checked, write_tree

PACKS = sorted(path.stem for path in PROJECT.glob("codemods/packs/*.toml"))
# Only ty knows the return type of `random.choice`.
SHOP = """\
import random
class Cart:
    def total(self): ...
    def add(self): ...
class Order:
    def total(self): ...
    def ship(self): ...
carts = []
if len(carts) == 0: random.choice([Cart()]).total(), random.choice([Order()]).total()
"""


@pytest.fixture
def source(tmp_path):
    """A repository with the package as it is in the working tree."""
    shutil.copytree(PROJECT / "codemods", tmp_path / "source/codemods", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, tmp_path / "source")
    return make_repo(tmp_path / "source", {})


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_command(origin, source, repo, tmp_path):
    if origin == "wheel":
        run_checked("python -m build --no-isolation --wheel --outdir ../dist", source)
    target = "dist/*.whl" if origin == "wheel" else f"git+{source.as_uri()}"
    run_checked(f"python -m pip install -q --no-deps --no-build-isolation --target site {target}", tmp_path)
    root = repo({"a.py": "use_mkldnn = 1\n"})
    # -S disables the editable installation; PYTHONPATH provides the dependencies.
    libraries = ":".join(path for path in sys.path if path.endswith("site-packages"))
    command = f"PYTHONPATH={tmp_path}/site:{libraries} python -S {tmp_path}/site/bin/codemods"
    run_checked(f"{command} apply -r mkldnn-to-onednn", root)
    assert (root / "a.py").read_text() == "use_onednn = 1\n"
    assert "mkldnn-to-onednn" in PACKS
    write_tree(root, {"shop.py": SHOP})
    run_checked(
        f"{command} apply --symbol shop.Cart.total shop.Cart.amount --pattern python 'len($A) == 0' 'not $A'", root
    )
    assert (
        (root / "shop.py")
        .read_text()
        .endswith("if not carts: random.choice([Cart()]).amount(), random.choice([Order()]).total()\n")
    )
    for pack in PACKS:
        run_checked(f"{command} check --allow-scripts -r {pack}", root)

"""A definition move under `--commit`, `undo`, `rebase` and path arguments, verified with git."""

import pytest

from tests.support.harness import get_stdout, read_tree, run_checked

FILES = {
    "codemods.toml": '[symbols]\n"shop.cart.price" = "shop.money.price"\n',
    "shop/__init__.py": "",
    "shop/cart.py": "price = 1\n",
    "app.py": "from shop.cart import price\n",
}


def test_undo_removes_the_new_module(repo):
    root = repo(FILES)
    before = read_tree(root)
    run_checked("codemods check", root, 1)
    run_checked("codemods apply && codemods check && test -f shop/money.py && codemods undo", root)
    assert read_tree(root) == before


def test_local_edit_of_the_definition_is_not_committed(repo):
    root = repo(FILES)
    run_checked("echo 'price = 2' > shop/cart.py; codemods apply --commit", root)
    assert get_stdout("git show HEAD:shop/money.py; cat shop/money.py", root) == "price = 1\nprice = 2\n"
    assert get_stdout("git status --porcelain", root) == " M shop/money.py\n"


def test_local_edit_of_the_target_is_not_committed(repo):
    root = repo(FILES | {"shop/money.py": "A = 1\n"})
    run_checked("echo 'A = 2' > shop/money.py; codemods apply --commit", root)
    assert get_stdout("git show HEAD:shop/money.py HEAD:shop/cart.py", root) == "A = 1\n\nprice = 1\n"
    assert get_stdout("git status --porcelain", root) == " M shop/money.py\n"


@pytest.mark.parametrize(
    ("path", "expected"), [("shop/cart.py", " M shop/cart.py\n?? shop/money.py\n"), ("app.py", " M app.py\n")]
)
def test_definition_moves_if_its_module_is_selected(repo, path, expected):
    root = repo(FILES)
    run_checked(f"codemods apply {path}", root)
    assert get_stdout("git status --porcelain", root) == expected


def test_rebase_applies_an_edit_of_the_definition_to_the_new_module(repo):
    root = repo(FILES)
    run_checked(
        "git branch -M main; git checkout -qb topic; echo 'price = 2' > shop/cart.py; git commit -qam edit; "
        "git checkout -q main; codemods apply --commit; git checkout -q topic; codemods rebase main",
        root,
    )
    assert get_stdout("cat shop/cart.py shop/money.py", root) == "price = 2\n"

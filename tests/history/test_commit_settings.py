"""`apply --commit` under index bits, filters and other git settings."""

import pytest

from tests.support.harness import get_stdout, read_tree, run_checked

RULES = {"codemods.toml": '[words]\nmkldnn = "onednn"\n'}
ROT13 = "tr A-Za-z N-ZA-Mn-za-m"
ROT13_FILTER = f"git config filter.secret.clean '{ROT13}'; git config filter.secret.smudge '{ROT13}'"
COMMIT_ALL = "git add -A; git commit -qm setup"


@pytest.mark.parametrize(
    ("bit", "tag"), [("--skip-worktree", "S"), ("--assume-unchanged", "h")], ids=["skip-worktree", "assume-unchanged"]
)
@pytest.mark.parametrize("local_edit", ["", "private\n"], ids=["clean", "local-edit"])
@pytest.mark.parametrize("content", ["mkldnn\n", "unrelated\n"], ids=["edited-content", "move-only"])
def test_moved_file_keeps_its_bit_and_its_local_edit(repo, bit, tag, local_edit, content):
    root = repo(RULES | {"mkldnn.cfg": content})
    run_checked(
        f"git update-index {bit} mkldnn.cfg; printf '{local_edit}' >> mkldnn.cfg; codemods apply --commit", root
    )
    expected = content.replace("mkldnn", "onednn")
    assert get_stdout("git show HEAD:onednn.cfg; git status --porcelain", root) == expected
    assert get_stdout("git ls-files -v '*.cfg'", root) == f"{tag} onednn.cfg\n"
    assert (root / "onednn.cfg").read_text() == expected + local_edit


def test_intent_to_add_file_moves_in_the_index(repo):
    root = repo(RULES | {"a.py": "mkldnn = 1\n"})
    run_checked("echo x > 'mkldnn *.txt'; git add -N .; codemods apply --commit", root)
    assert get_stdout("git status --porcelain", root) == ' A "onednn *.txt"\n'


@pytest.mark.parametrize(
    "setup",
    [
        pytest.param("git config core.ignoreStat true", id="ignore-stat"),
        pytest.param(
            "git config core.splitIndex true; git update-index --split-index --index-version 4", id="split-index"
        ),
        pytest.param("git config core.symlinks false; rm mkldnn/link; git checkout -q .", id="no-symlinks"),
        pytest.param("git config core.fileMode false; chmod -x mkldnn/run.sh", id="no-file-mode"),
        pytest.param("git config core.autocrlf true; git config core.safecrlf true", id="autocrlf"),
        pytest.param(
            "echo '*.sh eol=crlf' > .git/info/attributes; rm mkldnn/run.sh; git checkout -q .", id="eol-attribute"
        ),
        pytest.param("git config core.ignoreCase true", id="ignore-case"),
        pytest.param("git sparse-checkout set --sparse-index mkldnn onednn", id="sparse-with-target"),
        pytest.param("git sparse-checkout set --sparse-index mkldnn", id="sparse-without-target"),
        pytest.param("git sparse-checkout set --no-cone /mkldnn /codemods.toml", id="sparse-no-cone"),
        pytest.param(
            f"git init -q lib; git -C lib commit -q --allow-empty -m a; {COMMIT_ALL}; git -C lib commit -q --allow-empty -m b",
            id="modified-submodule",
        ),
        pytest.param("git worktree add -q ../linked; cd ../linked", id="linked-worktree"),
        pytest.param("git checkout -q --detach", id="detached-head"),
    ],
)
def test_commit_does_not_depend_on_git_settings(repo, setup):
    files = {"mkldnn/run.sh": {"text": "echo mkldnn\n", "mode": "755"}, "mkldnn/link": {"link": "run.sh"}}
    root = repo(RULES | files | {"other/a.txt": "unrelated\n"})
    output = get_stdout(
        f"""{setup}
        status=$(git status --porcelain)
        codemods apply --commit
        test "$(git status --porcelain)" = "$status"
        git diff --name-status --no-renames HEAD~2 HEAD -- ':!mkldnn' ':!onednn'
        git ls-tree -r HEAD mkldnn onednn | cut -c1-6
        git show HEAD:onednn/run.sh""",
        root,
    )
    assert output == "A\t.git-blame-ignore-revs\n120000\n100755\necho onednn\n"


def test_moved_file_keeps_committed_crlf_under_autocrlf(repo):
    root = repo(RULES | {"mkldnn.txt": "mkldnn\r\nend\r\n"})
    run_checked("git config core.autocrlf input; codemods apply --commit", root)
    assert get_stdout("git show HEAD:onednn.txt; git status --porcelain", root) == "onednn\r\nend\r\n"


@pytest.mark.parametrize("options", ["--commit", "--split rule"], ids=["single-commit", "split-by-rule"])
@pytest.mark.parametrize("local_edit", ["", "private\n"], ids=["clean", "local-edit"])
def test_encoding_filter_is_applied_to_the_committed_content(repo, options, local_edit):
    root = repo({"codemods.toml": '[words]\nmkldnn = "onednn"\nfoo = "bar"\n', ".gitattributes": "*.txt filter=secret"})
    run_checked(
        f"{ROT13_FILTER}; echo mkldnn foo > mkldnn.txt; {COMMIT_ALL}; printf '{local_edit}' >> mkldnn.txt", root
    )
    run_checked(f"codemods apply {options}", root)
    assert get_stdout(f"git show HEAD:onednn.txt | {ROT13}", root) == "onednn bar\n"
    assert get_stdout("git status --porcelain", root) == (" M onednn.txt\n" if local_edit else "")
    run_checked("! git log -p -- '*.txt' | grep -E '^[+]onednn'", root)


def test_lines_that_a_filter_removes_are_not_committed(repo):
    root = repo(RULES | {".gitattributes": "*.cfg filter=secret\n"})
    run_checked("git config filter.secret.clean 'sed /^mkldnn_token/d'", root)
    run_checked(f"printf 'mkldnn = 1\\nmkldnn_token = private\\n' > a.cfg; {COMMIT_ALL}; codemods apply --commit", root)
    assert get_stdout("git show HEAD:a.cfg :a.cfg", root) == "onednn = 1\n" * 2
    assert "private" in (root / "a.cfg").read_text()


def test_move_out_of_an_encoding_filter_is_refused(repo):
    root = repo(RULES)
    run_checked(f"{ROT13_FILTER}; echo 'mkldnn.txt filter=secret' > .git/info/attributes", root)
    run_checked(f"echo mkldnn private > mkldnn.txt; {COMMIT_ALL}", root)
    before = read_tree(root)
    assert b"clean filter" in run_checked("codemods apply --commit", root, 2).stderr
    assert read_tree(root) == before


@pytest.mark.parametrize("local_edit", ["", "private\\n"], ids=["clean", "local-edit"])
def test_working_tree_encoding_is_committed_as_utf8(repo, local_edit):
    root = repo(RULES | {".gitattributes": "*.txt working-tree-encoding=ISO-8859-1\n"})
    run_checked(f"printf 'caf\\351 mkldnn\\n' > a.txt; {COMMIT_ALL}; printf '{local_edit}' >> a.txt", root)
    run_checked("codemods apply --commit", root)
    assert get_stdout("git show HEAD:a.txt", root) == "café onednn\n"


def test_message_outside_the_commit_encoding_is_utf8(repo):
    root = repo({"codemods.toml": '[words]\nmkldnn = { to = "onednn", why = "中" }\n', "a.py": "mkldnn = 1\n"})
    run_checked("git config i18n.commitEncoding ISO-8859-1; codemods apply --commit", root)
    assert "onednn: 中" in get_stdout("git log --encoding=UTF-8 -1 HEAD~", root)


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"], ids=["index-lock", "ref-lock"])
def test_lock_of_another_git_process_changes_nothing(repo, lock):
    root = repo(RULES | {"mkldnn.py": "mkldnn = 1\n"})
    run_checked(f"echo staged >> mkldnn.py; git add .; touch .git/{lock}", root)
    query = "git ls-files -sv; git rev-parse HEAD"
    before = read_tree(root), get_stdout(query, root)
    run_checked("codemods apply --commit", root, 2)
    assert (read_tree(root), get_stdout(query, root)) == before


def test_staged_file_is_migrated_when_head_has_no_old_name(repo):
    root = repo(RULES)
    run_checked("echo mkldnn > mkldnn.txt; git add .; codemods apply --commit", root)
    assert get_stdout("git status --porcelain; git rev-list --count HEAD", root) == "A  onednn.txt\n1\n"


def test_blame_setting_is_suggested_until_it_is_set(repo):
    root = repo({"a.py": "old_a = 1\n"})
    assert b"git config blame.ignoreRevsFile" in run_checked("codemods apply --commit --name old_a b", root).stderr
    run_checked("git config blame.ignoreRevsFile .git-blame-ignore-revs", root)
    assert b"blame.ignoreRevsFile" not in run_checked("codemods apply --commit --name b c", root).stderr


def test_symbolic_link_moves_while_another_file_is_modified(repo):
    root = repo(RULES | {"a.txt": "mkldnn\n", "mkldnn.txt": {"link": "a.txt"}})
    run_checked("echo private >> a.txt; codemods apply --commit", root)
    assert get_stdout("git show HEAD:onednn.txt; git status --porcelain", root) == "a.txt M a.txt\n"


@pytest.mark.parametrize("local_edit", ["", "private\\n"], ids=["clean", "local-edit"])
def test_utf16_working_tree_encoding_is_committed_as_utf8(repo, local_edit):
    root = repo(RULES | {".gitattributes": "*.txt working-tree-encoding=UTF-16LE\n"})
    convert = "iconv -f UTF-8 -t UTF-16LE"
    run_checked(f"echo mkldnn | {convert} > a.txt; {COMMIT_ALL}; printf '{local_edit}' | {convert} >> a.txt", root)
    run_checked("codemods apply --commit", root)
    assert get_stdout("git show HEAD:a.txt", root) == "onednn\n"
    assert get_stdout("git status --porcelain", root) == (" M a.txt\n" if local_edit else "")


def test_modified_vendored_file_is_not_migrated_in_the_commit(repo):
    root = repo(RULES | {".gitattributes": "lib.txt linguist-vendored\n", "a.txt": "mkldnn\n", "lib.txt": "mkldnn_x\n"})
    run_checked("echo private >> lib.txt; codemods apply --commit", root)
    assert get_stdout("git show HEAD:a.txt HEAD:lib.txt", root) == "onednn\nmkldnn_x\n"

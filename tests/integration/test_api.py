import pytest

import codemods
from tests.support.harness import read_tree


def test_check_diff_apply_and_undo(repo):
    root = repo({"a.py": "x = 1\nuse_mkldnn = 2\n"})
    before, rule = read_tree(root), codemods.rule("words", "mkldnn", "onednn")
    [finding] = codemods.check(root, rule)
    assert isinstance(finding, codemods.Finding)
    assert (finding.path, finding.line, finding.column, finding.new) == ("a.py", 2, 1, "use_onednn")
    assert b"+use_onednn = 2\n" in codemods.diff(root, rule)
    assert [change.path for change in codemods.apply(root, [rule]).changes] == ["a.py"]
    assert codemods.check(root, "mkldnn-to-onednn") == []
    assert codemods.undo(root) == ["a.py"]
    assert read_tree(root) == before


def test_invalid_rule_raises():
    with pytest.raises(codemods.CodemodsError, match="comments"):
        codemods.rule("names", "a", "b", in_=["coments"])


def test_parallel_and_serial_diffs_are_equal(repo, monkeypatch):
    root = repo({f"d{index % 9}/f{index}.py": f"use_mkldnn = {index}\n" for index in range(400)})
    parallel_diff = codemods.diff(root, "mkldnn-to-onednn")
    monkeypatch.setattr("codemods.base.parallel.MAX_WORKERS", 1)
    monkeypatch.delattr("os.fork")
    assert codemods.diff(root, "mkldnn-to-onednn") == parallel_diff
    assert parallel_diff.count(b"+use_onednn") == 400

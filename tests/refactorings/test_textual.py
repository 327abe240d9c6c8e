"""One file before and after a rule. Where `after` is missing, nothing may change."""

import pytest

from codemods import rule
from tests.support.memory import migrate

MKLDNN = rule("words", "mkldnn", "onednn", camel="OneDNN")
QUEUE = rule("words", "queue", "task_queue")
OLD = rule("names", "old", "fresh")
IN_CODE = rule("names", "old", "fresh", in_=["code"])
BLOB = "iVBORw0KGgoAAAANSUhEUg4xGpuB9z7Qk2LmC8vT1yHn5RsD3fWj6eXb0aZc"

CHANGED = {
    "case_styles": (
        MKLDNN,
        "a.h",
        "TestMKLDNN_INT8 FLAGS_use_MKLDNN mkldnnOn MklDNNOp",
        "TestOneDNN_INT8 FLAGS_use_ONEDNN onednnOn OneDNNOp",
    ),
    "repeated_word": (MKLDNN, "a.py", "test_mkldnn_conv_mkldnn", "test_onednn_conv_onednn"),
    "variable_in_url": (
        MKLDNN,
        "a.sh",
        "get https://a.org/$MKLDNN_V/${MKLDNN_T}/mkldnn",
        "get https://a.org/$ONEDNN_V/${ONEDNN_T}/mkldnn",
    ),
    "f_string_in_url": (MKLDNN, "a.py", 'f"https://a.org/{mkldnn_v}/mkldnn"', 'f"https://a.org/{onednn_v}/mkldnn"'),
    "added_subword": (
        QUEUE,
        "a.txt",
        "queueSize QueueSize QUEUE_MAX --queue-size",
        "taskQueueSize TaskQueueSize TASK_QUEUE_MAX --task-queue-size",
    ),
    "minus_sign": (QUEUE, "a.py", "x = queue-1", "x = task_queue-1"),
    "shell_variable": (QUEUE, "a.sh", "echo $queue-a", "echo $task_queue-a"),
    "camel_case_rule": (
        rule("words", "StreamRole", "StreamType"),
        "a.h",
        "stream_role kStreamRole",
        "stream_type kStreamType",
    ),
    "escape_sequences": (OLD, "a.sh", r"printf '\033[1mold\told'", r"printf '\033[1mfresh\tfresh'"),
    "byte_order_mark": (OLD, "a.py", "\ufeffold = 1", "\ufefffresh = 1"),
    "f_string_code": (
        IN_CODE,
        "a.py",
        'f"{d["old"] + old!r:>{old}} old {{old}}"',
        'f"{d["old"] + fresh!r:>{fresh}} old {{old}}"',
    ),
    "continued_comment": (IN_CODE, "a.cc", "// old \\\nold\nold", "// old \\\nold\nfresh"),
    "apostrophe_in_directive": (IN_CODE, "a.cc", "#error don't\nold", "#error don't\nfresh"),
    "cmake_arguments": (
        IN_CODE,
        "a.cmake",
        'f([=[old]=] "${a_${old}} \\"old" old)',
        'f([=[old]=] "${a_${fresh}} \\"old" fresh)',
    ),
    "regex_crlf": (rule("regex", r"^old (\w+)$", r"new\n\1"), "a.txt", "é\r\nold é\r\n", "é\r\nnew\r\né\r\n"),
    "regex_alternatives": (rule("regex", r"\d+(?:px|em)", "0"), "a.css", "a 12px 3em", "a 0 0"),
    "text_crlf": (rule("text", "a\nb", "c\nd"), "a.txt", "a\r\nb\r\n", "c\r\nd\r\n"),
    "replacement_contains_old": (rule("text", "v1", "v1.1"), "a.txt", "v1 v1.1", "v1.1 v1.1"),
    # A line that outgrows the column takes the others along.
    "continuation_column_grows": (
        OLD,
        "a.h",
        "#define A \\\n  old(12) \\\n  b;      \\\n  c\n",
        "#define A   \\\n  fresh(12) \\\n  b;        \\\n  c\n",
    ),
    "continuation_tabs": (
        OLD,
        "a.h",
        "#define A\t\\\r\n  old(1)\t\\\r\n  c\r\n",
        "#define A\t\\\r\n  fresh(1)\t\\\r\n  c\r\n",
    ),
    "continuation_unaligned": (OLD, "a.h", "#define A \\\n  old(12) \\\n  c\n", "#define A \\\n  fresh(12) \\\n  c\n"),
}
UNCHANGED = {
    "base64": (rule("words", "gpu", "cuda"), "a.ipynb", BLOB),
    "subtraction": (rule("words", "new_ir", "pir"), "a.py", "x = new-ir"),
    "longer_number": (rule("words", "conv2", "conv"), "a.py", "conv23"),
    "escape_letter": (rule("names", "n", "count"), "a.c", '"\\n"'),
    "already_renamed": (QUEUE, "a.txt", "--task-queue TaskQueue queues"),
    "url": (MKLDNN, "a.cmake", "${GIT_URL}/intel/mkldnn.git github.com/intel/mkldnn"),
    "changelog": (OLD, "docs/CHANGES.rst", "old"),
    "lfs_pointer": (OLD, "a.bin", "version https://git-lfs.github.com/spec/v1\nold"),
    "other_language": (rule("names", "old", "fresh", languages=["cpp"]), "a.py", "old"),
}


@pytest.mark.parametrize(("test_rule", "path", "before", "after"), CHANGED.values(), ids=CHANGED)
def test_changed(test_rule, path, before, after):
    assert migrate({path: before}, test_rule) == {path: after}
    assert migrate({path: after}, test_rule) == {path: after}


@pytest.mark.parametrize(("test_rule", "path", "text"), UNCHANGED.values(), ids=UNCHANGED)
def test_unchanged(test_rule, path, text):
    assert migrate({path: text}, test_rule) == {path: text}


def test_include_names_a_changelog():
    files = {"docs/CHANGELOG.md": "old"}
    assert migrate(files, rule("names", "old", "fresh", include=["docs/"])) == files
    assert migrate(files, rule("names", "old", "fresh", include=["CHANGELOG.md"])) == {"docs/CHANGELOG.md": "fresh"}


def test_prefilter_of_many_word_rules_matches_every_case_style():
    rules = [rule("words", f"old_item{index}_size", f"new_entry{index}_count") for index in range(150)]
    before = "OldItem7Size --old-item70-size OLD_ITEM7_SIZE item7_size old_item7"
    expected = "NewEntry7Count --new-entry70-count NEW_ENTRY7_COUNT item7_size old_item7"
    assert migrate({"a.txt": before}, *rules) == {"a.txt": expected}

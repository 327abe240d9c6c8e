"""Renames inside `#include` directives."""

from codemods import rule
from tests.support.memory import get_held_names, migrate

RULE_WITHOUT_VENDOR = rule("words", "mkldnn", "onednn", exclude=["vendor/"])


def test_only_external_headers_are_held():
    files = {
        "CMakeLists.txt": "configure_file(in.txt mkldnn_made.h)\nfind_path(P mkldnn_system.h)",
        "onednn_moved.h": "",
        "mkldnn_config.h.in": "",
        "mkldnn.cmake": "",
        "a.cc": "".join(f"#include <mkldnn{name}.h>\n" for name in ("", "_made", "_moved", "_config", "_system")),
    }
    assert get_held_names(files, rule("words", "mkldnn", "onednn")) == {"mkldnn.h", "mkldnn_system.h"}


def test_include_of_excluded_header_is_not_changed():
    files = {"vendor/mkldnn/x.h": "", "src/mkldnn/y.h": "", "a.cc": '#include "mkldnn/x.h"\n#include "mkldnn/y.h"\n'}
    assert migrate(files, RULE_WITHOUT_VENDOR)["a.cc"] == '#include "mkldnn/x.h"\n#include "onednn/y.h"\n'


def test_header_of_excluded_includer_does_not_move():
    files = {"mkldnn_x.h": "", "vendor/a.cc": '#include "mkldnn_x.h"\n'}
    assert get_held_names(files, RULE_WITHOUT_VENDOR) == {"mkldnn_x"}


def test_hidden_header_is_part_of_the_repository():
    files = {".mkldnn.h": "", "a.cc": '#include ".mkldnn.h"\n'}
    assert migrate(files, rule("words", "mkldnn", "onednn"))["a.cc"] == '#include ".onednn.h"\n'

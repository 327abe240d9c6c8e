"""A word rule holds the names of dependencies, and renames the repository's own.

In each case, `mkldnn` in any case style must be renamed, except between «».
"""

import pickle
import re
import tomllib

import pytest

from codemods import rule
from codemods.changes.remediations import KeepText, SetOption
from codemods.planner import repository_scan
from codemods.planner.pipeline import build_plan
from codemods.report.conflicts.formatting import format_remediation
from codemods.rules.model import RuleSet
from codemods.rules.parser import parse_document
from codemods.workspace.path_filter import PathFilter
from tests.support.memory import MemoryTree, apply_plan, build_test_plan, migrate, split_before_after

WORD_RULE = rule("words", "mkldnn", "onednn")
NEW_WORDS = {"mkldnn": "onednn", "Mkldnn": "Onednn", "MKLDNN": "ONEDNN"}
LIBRARY_HEADER = "#include <«mkldnn».h>\n"

EXTERNAL_CASES = {
    "python_module": {"a.py": "import «mkldnn»\n«mkldnn».run()\n"},
    "python_module_with_the_name_of_an_own_directory": {
        "include/mkldnn/a.h": "",
        "a.py": "import os, «mkldnn»\n«mkldnn».run('include/mkldnn/a.h')\ndef f(mkldnn): return mkldnn\n",
    },
    "python_imported_name": {"a.py": "from engine import (\n    «has_mkldnn»,\n)\nuse_mkldnn = «has_mkldnn»()\n"},
    "python_import_alias_is_own": {"a.py": "from engine import «has_mkldnn» as is_mkldnn\nis_mkldnn()\n"},
    "python_attribute_with_the_name_of_an_own_module": {
        "app/mkldnn.py": "",
        "app/__init__.py": "import torch\nfrom app import mkldnn\ntorch.backends.«mkldnn».enabled = True\n",
    },
    "python_attribute_with_the_name_of_an_own_function": {
        "a.py": "import engine as e\ndef has_mkldnn():\n    return hasattr(e, '«has_mkldnn»') and e.«has_mkldnn»()\n"
    },
    "python_keyword": {"a.py": "import engine\ndef run(use_mkldnn):\n    engine.run(1, «use_mkldnn»=use_mkldnn)\n"},
    "python_keyword_on_its_own_line": {"a.py": "import engine\nengine.run(\n    f(1),  # x\n    «use_mkldnn»=1,\n)\n"},
    "python_optional_import": {
        "a.py": "try:\n    import engine\nexcept ImportError:\n    engine = None\nengine.«has_mkldnn»()\n"
    },
    "python_instance": {"a.py": "from engine import Config\nconfig = Config()\nconfig.«use_mkldnn» = True\n"},
    "python_annotated_parameter": {"a.py": "import engine\ndef f(config: engine.Config):\n    config.«use_mkldnn»()\n"},
    "python_call_result": {"a.py": "import torch\ntensor = torch.ones(1)\ntensor.«to_mkldnn»()\n"},
    "python_inherited_method": {"a.py": "import engine\nclass A(engine.B):\n    def f(self): self.«to_mkldnn»()\n"},
    "python_patch_target": {"a.py": "import engine\nengine.«has_mkldnn»()\npatch('engine.«has_mkldnn»')\n"},
    "python_uncalled_method_of_an_external_subclass": {
        "a.py": "import engine\nclass A(engine.B):\n    def «on_mkldnn_start»(self): pass\n"
    },
    "python_override_with_an_indirect_base": {
        "base.py": "from engine import B\nclass Base(B): pass\n",
        "a.py": "from base import Base\nclass A(Base):\n    def «init_mkldnn»(self): super().«init_mkldnn»()\n"
        "A().«init_mkldnn»()\n",
    },
    "python_setting_of_an_external_base": {
        "a.py": "import orm\nclass A(orm.B):\n    «mkldnn_table» = 'a'\n    mkldnn_field = orm.Field()\n"
        "    class Meta:\n        «mkldnn_order» = []\n    def f(self):\n        mkldnn_unused = 1\n"
    },
    "python_pytest_hook": {"conftest.py": "import os\ndef «pytest_mkldnn_setup»(): pass\n"},
    "python_dynamic_import": {"a.py": "import importlib\nmkldnn = importlib.import_module('«mkldnn»')\n"},
    "python_attribute_that_cpp_reads": {"a.cc": 'auto a = py::module_::import("engine").attr("«has_mkldnn»");\n'},
    "python_requirement": {
        "a.py": "import «mkldnn»\ndef f(mkldnn): pass\n",
        "requirements.txt": "«mkldnn»>=1\n",
        "pyproject.toml": '[project]\ndependencies = ["«mkldnn»[cpu]"]\n',
    },
    "environment_variable_that_is_only_set": {
        "a.py": "import os\nos.environ['«MKLDNN_VERBOSE»'] = '1'  # «MKLDNN_VERBOSE»\n",
        "run.sh": "export «MKLDNN_VERBOSE»=2\n",
    },
    "cpp_override_with_an_out_of_line_definition": {
        "a.cc": "#include <engine/api.h>\nstruct A : B {\n  bool «UseMkldnn»() final;\n};\nbool A::«UseMkldnn»() {}\n"
    },
    "cpp_uncalled_method_of_an_external_subclass": {
        "a.cc": "#include <engine/api.h>\nstruct A : engine::B {\n  virtual void «OnMkldnn»() {}\n};\n"
    },
    "cpp_method_with_the_name_of_an_own_variable": {
        "a.cc": "#include <engine/api.h>\nvoid f(B b) {\n  int «mkldnn» = b.«mkldnn»();\n}\n"
    },
    "cpp_namespace_with_the_name_of_an_own_directory": {
        "mkldnn/a.cc": LIBRARY_HEADER + "«mkldnn»::memory mkldnn_buffer;\nbool mkldnn = true;\n"
    },
    "cpp_using_directive": {"a.cc": LIBRARY_HEADER + "using namespace «mkldnn»;\n"},
    "cpp_type_constant_and_macro": {
        "a.cc": LIBRARY_HEADER + "#if «MKLDNN_VERSION» > 1\nconst «mkldnn_status_t» s = «mkldnn_success»;\n#endif\n"
    },
    "cpp_indirect_include": {"a.h": "#include <engine/api.h>\n", "a.cc": '#include "a.h"\nint a = «has_mkldnn»();\n'},
    "cpp_qualified_by_a_dependency": {
        "a.cc": "#include <ATen/ATen.h>\nint mkldnn_conv() { return at::«mkldnn_conv»(); }\n"
    },
    "cpp_namespace_alias": {
        "a.cc": "#include <engine/api.h>\nnamespace e = engine;\nstruct mkldnn { e::«mkldnn» value; };\n"
    },
    "cpp_alias_of_an_own_namespace_in_an_earlier_file": {
        "a.cc": "namespace own { struct mkldnn {}; }\nnamespace e = own;\ne::mkldnn value;\n",
        "b.cc": "#include <engine/api.h>\nnamespace e = engine;\ne::«mkldnn_engine» other;\nint mkldnn_engine;\n",
    },
    "cpp_alias_of_an_own_namespace_in_a_later_file": {
        "a.cc": "#include <engine/api.h>\nnamespace e = engine;\ne::«mkldnn_engine» other;\nint mkldnn_engine;\n",
        "b.cc": "namespace own { struct mkldnn {}; }\nnamespace e = own;\ne::mkldnn value;\n",
    },
    "cpp_namespace_in_a_header_without_includes": {
        "a.h": "engine::«mkldnn» get();\n",
        "b.cc": '#include <engine/api.h>\n#include "a.h"\nstruct mkldnn { engine::«mkldnn» value; };\n',
    },
    "cpp_same_qualified_name_is_own_and_external": {
        "a.cc": "namespace own { struct «mkldnn» {}; }\nnamespace e = own;\ne::«mkldnn» value;\n",
        "b.cc": "#include <engine/api.h>\nnamespace e = engine;\ne::«mkldnn» other;\n",
    },
    "cpp_override": {"a.cc": "#include <engine/api.h>\nstruct A : B {\n  bool «UseMkldnn»() const override;\n};\n"},
    "cpp_using_declaration": {
        "a.cc": "#include <engine/api.h>\nusing engine::«mkldnn»;\n«mkldnn» a;\nvoid f(int «mkldnn»);\n"
    },
    "cpp_name_that_contains_an_unpasted_macro_argument": {
        "a.cc": "#include <engine/api.h>\nvoid f(int mkldnn) { LOG(mkldnn); «open_mkldnn»(); }\n"
    },
    "cmake_installed_library": {
        "CMakeLists.txt": 'check_library_exists(«mkldnn» f "" HAVE_MKLDNN)\ntarget_link_libraries(a «mkldnn»)\n'
    },
    "cmake_linked_library": {"CMakeLists.txt": "option(WITH_MKLDNN x)\ntarget_link_libraries(a «mkldnn»)\n"},
    "cmake_package": {
        "CMakeLists.txt": "find_package(«MKLDNN» REQUIRED)\noption(WITH_MKLDNN x)\nif(«MKLDNN_FOUND»)\n"
        "target_link_libraries(a «MKLDNN»::«mkldnn» ${«MKLDNN_LIBRARIES»})\nendif()\n"
    },
}
OWN_CASES = {
    "python_package": {"src/lib/__init__.py": "def has_mkldnn(): pass\n", "a.py": "import lib\nlib.has_mkldnn()\n"},
    "python_forwarded_keywords": {
        "a.py": "import functools\ndef f(use_mkldnn): pass\nfunctools.partial(f, use_mkldnn=1)(**dict(use_mkldnn=1))\n"
    },
    "python_command_line_option": {
        "a.py": "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--use-mkldnn')\n"
        "args = parser.parse_args()\nargs.use_mkldnn\n"
    },
    "python_extension_module": {
        "a.cc": 'PYBIND11_MODULE(native, m) { m.def("has_mkldnn", [] { return 1; }); }\n',
        "a.py": "import native\nnative.has_mkldnn()\n",
    },
    "python_generated_module": {
        "api.proto": "message MkldnnConfig {}\n",
        "a.py": "import api_pb2\napi_pb2.MkldnnConfig()\n",
    },
    "python_stale_import": {"onednn_util.py": "", "a.py": "import mkldnn_util\n"},
    "python_called_method_of_an_external_subclass": {
        "a.py": "import engine\nclass A(engine.B):\n    def init_mkldnn(self): pass\nA().init_mkldnn()\n"
    },
    "python_methods_of_a_standard_subclass": {
        "a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_mkldnn(self): pass\n"
        "    def init_mkldnn(self): pass\n"
    },
    "python_method_that_a_decorator_registers": {
        "a.py": "import engine\nclass A(engine.B):\n    @engine.hook\n    def check_mkldnn(self): pass\n"
    },
    "python_visitor_of_an_own_class": {
        "a.py": "import engine\nclass MkldnnOp: pass\nclass A(engine.Visitor):\n    def visit_MkldnnOp(self): pass\n"
    },
    "python_method_without_an_external_base": {"a.py": "class A(object):\n    def mkldnn(self): pass\n"},
    "python_registered_operator": {
        "a.cc": 'TORCH_LIBRARY(mkldnn, m) { m.def("mkldnn_add(Tensor mkldnn_input) -> Tensor"); }\n',
        "a.py": "import torch\ntorch.ops.mkldnn.mkldnn_add(mkldnn_input=1)\n",
    },
    "environment_variable_that_is_read": {
        "a.py": "import os\nos.environ['MKLDNN_DEBUG'] = '1'\nos.getenv('MKLDNN_HOME')\n",
        "a.cc": 'auto debug = getenv("MKLDNN_DEBUG");\n',
    },
    "environment_variable_that_is_derived": {
        "a.py": "import os\nenv_prefix = 'MKLDNN_'\nos.environ['MKLDNN_DEBUG'] = '1'\n",
        "b.py": "import os\nuse_mkldnn = 1\nos.environ['APP_USE_MKLDNN'] = '1'\n",
    },
    "environment_variable_with_an_own_prefix": {
        "a.py": "import os\nos.environ['FLAGS_mkldnn_removed'] = '1'\n",
        "a.cc": "int FLAGS_mkldnn_level = 1;\n",
    },
    "python_base_class_that_is_not_on_the_path": {
        "checks/ops/base.py": "class Base: pass\n",
        "a.py": "from ops.base import Base\nclass A(Base):\n    def build_mkldnn(self): pass\n",
    },
    "cpp_override_of_an_own_method": {
        "a.cc": "#include <engine/api.h>\nstruct B {\n  virtual bool\n  UseMkldnn();\n};\n"
        "struct A : B {\n  bool UseMkldnn() override;\n};\n"
    },
    "cpp_generated_accessor": {
        "api.proto": "message Config { bool use_mkldnn = 1; }\n",
        "a.cc": '#include "api.pb.h"\nvoid f(Config c) { c.set_use_mkldnn(true); }\n',
    },
    "cpp_flag_macro": {"a.cc": "#include <gflags/gflags.h>\nDEFINE_bool(use_mkldnn, 0);\nint a = FLAGS_use_mkldnn;\n"},
    "cpp_build_definitions": {
        "CMakeLists.txt": "add_definitions(-DMKLDNN_LEVEL=1)\n",
        "a.cc": "#include <engine/api.h>\n#ifdef NO_MKLDNN\nint a = MKLDNN_LEVEL;\n#endif\n",
    },
    "cpp_stale_reference": {
        "a.h": "#include <engine/api.h>\nint init_onednn();\n",
        "a.cc": '#include "a.h"\nint a = init_mkldnn();\n',
    },
    "cpp_namespace": {"a.h": "namespace mkldnn { int f(); }\n", "a.cc": "#include <vector>\nint a = mkldnn::f();\n"},
    "cmake_target_of_a_function": {"CMakeLists.txt": "add_kernel(mkldnn a.cc)\ntarget_link_libraries(a mkldnn)\n"},
    "cmake_consumer_of_the_project": {
        "CMakeLists.txt": "project(mkldnn)\n",
        "example/CMakeLists.txt": "find_package(mkldnn)\ntarget_link_libraries(a mkldnn::mkldnn)\n",
    },
}


def remove_markers(files):
    return {path: re.sub("[«»]", "", text) for path, text in files.items()}


def rename_unmarked_words(files):
    def rename(text):
        return re.sub("«(.*?)»|(?i:mkldnn)", lambda match: match[1] or NEW_WORDS[match[0]], text)

    return {rename(path): rename(text) for path, text in files.items()}


@pytest.mark.parametrize("name", EXTERNAL_CASES)
def test_external_name_is_held(name):
    files, expected = remove_markers(EXTERNAL_CASES[name]), rename_unmarked_words(EXTERNAL_CASES[name])
    plan = build_test_plan(files, WORD_RULE)
    assert apply_plan(files, plan) == expected
    assert build_test_plan(expected, WORD_RULE).changes == []

    remediations = [remediation for hold in plan.holds for remediation in hold.conflict.remediations]
    kept_texts = [remediation.text for remediation in remediations if isinstance(remediation, KeepText)]
    assert migrate(files, rule("words", "mkldnn", "onednn", keep=kept_texts)) == expected
    assert migrate(files, rule("words", "mkldnn", "onednn", external=True)) == rename_unmarked_words(files)


@pytest.mark.parametrize("name", OWN_CASES)
def test_own_name_is_renamed(name):
    assert migrate(OWN_CASES[name], WORD_RULE) == rename_unmarked_words(OWN_CASES[name])


@pytest.mark.parametrize(
    ("path", "marked_text"),
    [
        ("a.py", "import queue\njob_«queue|buffer» = queue.Queue()"),
        ("a.cc", "#include <queue>\nstruct «queue|buffer» { std::queue<int> items; };"),
        ("a.cc", "#include <sys/queue.h>\nint run_«queue|buffer»() { return sigqueue(0) + mq_queue_size(); }"),
    ],
)
def test_standard_library_name_is_held(path, marked_text):
    before, after = split_before_after(marked_text)
    assert apply_plan({path: before}, build_test_plan({path: before}, rule("words", "queue", "buffer"))) == {
        path: after
    }


@pytest.mark.parametrize(
    ("word", "held_name", "text"),
    [
        ("set", "setUp", "import unittest\nclass A(unittest.TestCase):\n    def setUp(self): pass\nA().setUp()\n"),
        ("name", "visit_Name", "import ast\nclass A(ast.NodeVisitor):\n    def visit_Name(self, node): pass\n"),
        ("find", "find_class", "from pickle import Unpickler\nclass A(Unpickler):\n    def find_class(self): pass\n"),
        ("do", "do_quit", "import cmd\nclass A(cmd.Cmd):\n    def do_quit(self): pass\n"),
        (
            "forward",
            "forward",
            "from torch import nn\nclass A(nn.Module):\n    def forward(self): pass\nA().forward()\n",
        ),
        ("name", "__name__", "print(__name__)\n"),
        ("diff", "maxDiff", "import unittest\nclass A(unittest.TestCase):\n    def f(self): self.maxDiff = None\n"),
        ("tmp", "tmp_path", "def test_a(tmp_path): tmp_path.mkdir()\n"),
        ("filter", "filter", "filter(None, [])\n"),
        ("count", "count", "def f(text):\n    count = text.count('a')\n"),
    ],
)
def test_name_of_the_language_or_of_a_base_class_is_held(word, held_name, text):
    plan = build_test_plan({"a.py": text}, rule("words", word, "other"))
    assert plan.changes == []
    assert [hold.name for hold in plan.holds] == [held_name]


def test_entry_point_is_held():
    files = {"a.cc": "int main_loop();\nint main() {}\n"}
    plan = build_test_plan(files, rule("words", "main", "primary"))
    assert apply_plan(files, plan) == {"a.cc": "int primary_loop();\nint main() {}\n"}


def test_name_rule_renames_an_external_name():
    files = {"a.py": "import engine\nengine.old()\n"}
    assert migrate(files, rule("names", "old", "fresh")) == {"a.py": "import engine\nengine.fresh()\n"}


def test_plan_of_some_files_finds_declarations_in_the_others():
    files = {"a.h": "#include <vector>\nint init_mkldnn();\n", "a.cc": '#include "a.h"\nint a = init_mkldnn();\n'}
    plan = build_plan(RuleSet((WORD_RULE,)), MemoryTree(files), PathFilter(analyzed_paths=frozenset({"a.cc"})))
    assert plan.holds == []


def test_qualified_text_is_held_in_the_results_of_every_worker(monkeypatch):
    def map_in_separate_workers(function, items):
        return [pickle.loads(pickle.dumps(result)) for result in map(function, items) if result]

    monkeypatch.setattr(repository_scan, "parallel_filter_map", map_in_separate_workers)
    files = dict.fromkeys(("a.py", "b.py"), "import engine\nmkldnn = engine.mkldnn\n")
    assert apply_plan(files, build_test_plan(files, WORD_RULE)) == dict.fromkeys(
        files, "import engine\nonednn = engine.mkldnn\n"
    )


def test_suggested_rule_retains_its_own_settings():
    options = {"to": "onednn", "keep": ["a"], "include": ["*.py"], "exclude": ["b/"], "force_include": ["c"]}
    rules = parse_document({"keep": ["shared"], "exclude": ["d/"], "words": {"mkldnn": options}}, "codemods.toml")
    (hold,) = build_test_plan({"a.py": "import mkldnn\n"}, *rules).holds
    (suggestion,) = (found for found in hold.conflict.remediations if isinstance(found, SetOption))
    assert tomllib.loads(format_remediation(suggestion)) == {"words": {"mkldnn": options | {"external": True}}}


def test_suggested_name_rule_has_the_scope_of_the_word_rule():
    word_rule = rule("words", "mkldnn", "onednn", include=["*.py"], camel="OneDNN")
    (hold,) = build_test_plan({"a.py": "use_mkldnn = use_onednn = 1\n"}, word_rule).holds
    expected = {"names": {"use_mkldnn": {"to": "use_onednn", "include": ["*.py"], "merge": True}}}
    assert tomllib.loads(format_remediation(hold.conflict.remediations[0])) == expected

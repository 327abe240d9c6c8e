"""[symbols] rules whose name also occurs in Cython, SWIG, operator registrations or a foreign function interface."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.bindings import BindingConflict
from tests.support.memory import apply_plan, build_test_plan, migrate, split_before_after

HEADER = "namespace geo { int «measure|length»(int x); }"
C_FUNCTION = {"sum.c": "int «add_ints|sum_ints»(int a) { return a; }"}
CPP_RENAME = ("geo::measure", "geo::length")
C_RENAME = ("add_ints", "sum_ints")
OPERATOR_LIBRARY = """\
namespace vision {{ int nms(int x); }}
TORCH_LIBRARY({namespace}, m) {{ m.def("{operator}(Tensor {parameter}, float limit=0.5) -> Tensor"); }}
TORCH_LIBRARY_IMPL({namespace}, CPU, m) {{ m.impl("{operator}", &vision::nms); }}
TORCH_LIBRARY(other, m) {{ m.def("nms(Tensor boxes) -> Tensor"); }}
PYBIND11_MODULE(_C, m) {{ m.def("nms", &vision::nms); }}"""
OPERATOR_USES = """\
import torch
torch.ops.{namespace}.{operator}({parameter}=1)
torch.ops.other.nms(boxes=1)
torch.library.register_fake("{namespace}::{operator}")"""


def create_operator_project(namespace="vision", operator="nms", parameter="boxes"):
    names = {"namespace": namespace, "operator": operator, "parameter": parameter}
    return {"ops.cc": OPERATOR_LIBRARY.format(**names), "app.py": OPERATOR_USES.format(**names)}


def split_files(files):
    return [{path: split_before_after(text)[index] for path, text in files.items()} for index in (0, 1)]


UNRESOLVED = {
    "cython-extern-function": (
        CPP_RENAME,
        "decl.pxd:2",
        {
            "geo.h": HEADER,
            "decl.pxd": 'cdef extern from "measure.h" namespace "geo":\n    int «measure|length»(int x)',
            "fast.pyx": "cimport decl\ndef measure(x):  # measure\n    return decl.«measure|length»(x)",
        },
    ),
    "cython-namespace-string": (
        ("geo", "geometry"),
        "decl.pxd:1",
        {
            "geo.h": "namespace «geo|geometry» {}",
            "decl.pxd": 'cdef extern from "geo.h" namespace "«geo|geometry»": pass',
        },
    ),
    "cython-use-of-python-function": (
        ("util.helper", "util.assist"),
        "fast.pyx:2",
        {"util.py": "def «helper|assist»(): pass", "fast.pyx": "from util import «helper|assist»\n«helper|assist»()"},
    ),
    "cython-use-of-python-method": (
        ("util.Box.volume", "util.Box.capacity"),
        "fast.pyx:1",
        {
            "util.py": "class Box:\n    def «volume|capacity»(self): pass",
            "fast.pyx": "def f(box, volume): box.«volume|capacity»()",
        },
    ),
    "cython-definition": (
        ("pkg.fast.scale", "pkg.fast.resize"),
        "pkg/fast.pyx:1",
        {"pkg/fast.pyx": "def «scale|resize»(): pass", "pkg/__init__.py": "from .fast import «scale|resize»"},
    ),
    "swig-declaration": (
        CPP_RENAME,
        "geo.i:2",
        {"geo.h": HEADER, "geo.i": "%module geopy\nnamespace geo { int «measure|length»(int x); }"},
    ),
    "swig-wrapped-header": (
        CPP_RENAME,
        "geo.i:2",
        {
            "geo.h": HEADER,
            "geo.i": '%module geopy\n%include "geo.h"',
            "app.py": "import geopy\ngeopy.«measure|length»(1)",
        },
    ),
    "grammar-action": (C_RENAME, "parser.y:2", C_FUNCTION | {"parser.y": "%%\nsum: term { «add_ints|sum_ints»(1); }"}),
    "cgo": (C_RENAME, "a.go:2", C_FUNCTION | {"a.go": 'import "C"\nvar a = C.«add_ints|sum_ints»(1)'}),
    "module-definition-file": (C_RENAME, "a.def:2", C_FUNCTION | {"a.def": "EXPORTS\n  «add_ints|sum_ints»"}),
    "ctypes-with-imported-handle": (
        C_RENAME,
        "app.py:2",
        C_FUNCTION
        | {
            "base.py": "import ctypes\nLIB = ctypes.CDLL('a')",
            "app.py": "from base import LIB\nLIB.«add_ints|sum_ints»(1)",
        },
    ),
    "cffi-declaration": (
        C_RENAME,
        "app.py:2",
        C_FUNCTION | {"app.py": "import cffi\ncffi.FFI().cdef('int «add_ints|sum_ints»(int a);')"},
    ),
    "boost-python": (
        ("ext.greet", "ext.welcome"),
        "a.cc:2",
        {
            "a.cc": '#include <boost/python.hpp>\nBOOST_PYTHON_MODULE(ext) { def("«greet|welcome»", greet); }',
            "app.py": "import ext\next.«greet|welcome»()",
        },
    ),
    "macro-named-module": (
        ("ext.forward", "ext.run"),
        "a.cc:1",
        {
            "a.cc": 'PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("«forward|run»", &forward); }',
            "setup.py": "CppExtension('ext', ['a.cc'])",
            "app.py": "import ext\next.«forward|run»()",
        },
    ),
    "operator-of-macro-named-library": (
        ("torch.ops._C.nms", "torch.ops._C.suppress"),
        "a.cc:1",
        {
            "a.cc": 'TORCH_LIBRARY(TORCH_EXTENSION_NAME, m) { m.def("«nms|suppress»(Tensor a) -> ()"); }',
            "app.py": "import torch\ntorch.ops._C.«nms|suppress»(1)",
        },
    ),
    "embedded-python": (
        ("util.helper", "util.assist"),
        "a.cc:3",
        {
            "util.py": "def «helper|assist»(): pass",
            "a.cc": 'void helper() { py::exec(R"(\nfrom util import «helper|assist»\n«helper|assist»()\n)"); }',
        },
    ),
}
RENAMED = {
    "operator": (("torch.ops.vision.nms", "torch.ops.vision.keep"), create_operator_project(operator="«nms|keep»")),
    "operator-namespace": (
        ("torch.ops.vision", "torch.ops.image"),
        create_operator_project(namespace="«vision|image»"),
    ),
    "operator-parameter": (
        ("torch.ops.vision.nms(boxes)", "torch.ops.vision.nms(regions)"),
        create_operator_project(parameter="«boxes|regions»"),
    ),
    "cpp-namespace-keeps-the-operator-namespace": (
        ("vision", "image"),
        {
            "a.cc": 'namespace «vision|image» { int nms(); }\nTORCH_LIBRARY(vision, m) { m.def("vision::nms", &«vision|image»::nms); }',
            "app.py": 'register_fake("vision::nms")',
        },
    ),
    "cpp-function-keeps-the-operator-name": (
        ("vision::nms", "vision::keep"),
        {
            "a.cc": 'namespace vision { int «nms|keep»(); }\nTORCH_LIBRARY(vision, m) { m.def("nms", &vision::«nms|keep»); }',
            "app.py": 'register_fake("vision::nms")',
        },
    ),
    "cython-name-without-extern-declaration": (CPP_RENAME, {"geo.h": HEADER, "a.pyx": "cdef int measure = 1"}),
    "cython-local-variable": (
        ("util.helper", "util.assist"),
        {"util.py": "def «helper|assist»(): pass", "a.pyx": "from util import other\nhelper = 1"},
    ),
    "cython-import-with-alias": (
        ("util.helper", "util.assist"),
        {"util.py": "def «helper|assist»(): pass", "a.pyx": "from util import «helper|assist» as run\nrun()"},
    ),
    "swig-qualified-name": (CPP_RENAME, {"geo.h": HEADER, "a.i": "%module a\n%ignore geo::«measure|length»;"}),
    "swig-interface-of-a-dependency": (
        ("numpy.float_", "numpy.float64"),
        {"numpy.i": "%define TYPEMAPS", "app.py": "import numpy\nnumpy.«float_|float64»"},
    ),
    "python-stub-in-a-separate-directory": (
        ("util.helper", "util.assist"),
        {"util.py": "def «helper|assist»(): pass", "stubs/util.pyi": "def «helper|assist»(): ..."},
    ),
    "go-without-cgo": (C_RENAME, C_FUNCTION | {"a.go": "func add_ints() {}"}),
    "bound-function-beside-ctypes": (
        C_RENAME,
        {
            "a.cc": 'int «add_ints|sum_ints»();\nPYBIND11_MODULE(ext, m) { m.def("add_ints", &«add_ints|sum_ints»); }',
            "app.py": "import ctypes, ext\next.add_ints()",
        },
    ),
    "definition-that-was-renamed-manually": (
        ("fast.scale", "fast.resize"),
        {"fast.pyx": "def resize(): pass", "app.py": "import fast\nfast.«scale|resize»()"},
    ),
}
DEFINITION_NOT_FOUND = {
    "protocol-buffer-message": (
        ("api_pb2.Query", "api_pb2.Request"),
        {"api.proto": "message Query {}", "app.py": "import api_pb2\napi_pb2.Query()"},
    ),
    "cython-module": (("fast", "quick"), {"fast.pyx": "def f(): pass", "app.py": "import fast\nfast.f()"}),
    "swig-wrapped-function": (
        ("geopy.measure", "geopy.length"),
        {"geo.h": "int measure();", "geo.i": '%module geopy\n%include "geo.h"', "app.py": "from geopy import measure"},
    ),
    "computed-binding-name": (
        ("ext.get_x", "ext.read_x"),
        {
            "a.cc": 'PYBIND11_MODULE(ext, m) { m.def(("get_" + field).c_str(), &f); }',
            "app.py": "import ext\next.get_x()",
        },
    ),
}


@pytest.mark.parametrize("case_name", UNRESOLVED)
def test_unresolved_reference_is_held_and_follows_the_option(case_name):
    names, expected_location, files = UNRESOLVED[case_name]
    before, after = split_files(files)
    plan = build_test_plan(before, rule("symbols", *names))
    assert apply_plan(before, plan) == before
    assert expected_location in {str(location) for hold in plan.holds for location in hold.locations}

    assert migrate(before, rule("symbols", *names, unresolved="rename")) == after
    assert migrate(after, rule("symbols", *names)) == after


@pytest.mark.parametrize("case_name", RENAMED)
def test_rename_is_not_held(case_name):
    names, files = RENAMED[case_name]
    before, after = split_files(files)
    assert migrate(before, rule("symbols", *names)) == after
    assert migrate(after, rule("symbols", *names)) == after


@pytest.mark.parametrize("case_name", DEFINITION_NOT_FOUND)
def test_rule_without_a_resolved_definition_is_held(case_name):
    names, files = DEFINITION_NOT_FOUND[case_name]
    plan = build_test_plan(files, rule("symbols", *names, unresolved="rename"))
    assert plan.changes == []
    assert [hold.conflict.kind for hold in plan.holds] == [BindingConflict.DEFINITION_NOT_FOUND]
    assert build_test_plan(files, rule("symbols", *names, move=False)).holds == []


@pytest.mark.parametrize(
    ("old_path", "new_path", "importer", "text", "expected_lines"),
    [
        ("pkg/util.py", "pkg/tools.py", "pkg/a.pyx", "from . import util\nutil.run()\n", [2]),
        ("pkg/util.py", "pkg/tools.py", "pkg/a.pyx", "from pkg.util import run\nutil = 1\nutil.real\n", []),
        ("pkg/fast.pyx", "pkg/quick.pyx", "pkg/a.py", "from .fast import run\n", [1]),
        ("pkg/fast.pyx", "pkg/quick.pyx", "pkg/a.py", "from other.fast import run\n", []),
        ("pkg/fast.pyx", "pkg/quick.pyx", "pkg/a.py", "from .fast import run  # codemods: ignore\n", []),
        ("pkg/fast.pxd", "pkg/sub/fast.pxd", "a.pyx", "from pkg.fast cimport run\n", [1]),
        ("pkg/", "lib/", "pkg/a.pyx", "from .fast cimport run\nfrom pkg.fast cimport run\nimport pkg.util\n", []),
    ],
)
def test_move_is_held_at_each_stale_cython_reference(old_path, new_path, importer, text, expected_lines):
    files = dict.fromkeys(("pkg/__init__.py", "pkg/util.py", "pkg/fast.pyx", "pkg/fast.pxd"), "") | {importer: text}
    plan = build_test_plan(files, rule("paths", old_path, new_path))
    assert [location.line for hold in plan.holds for location in hold.locations] == expected_lines


@pytest.mark.parametrize("names", [("fast.Shape.area", "fast.Shape.size"), ("fast.scale(x)", "fast.scale(y)")])
def test_member_or_parameter_of_a_cython_definition_is_held(names):
    files = {
        "fast.pyx": "cdef class Shape:\n    def area(self): pass\ndef scale(x): pass\n",
        "app.py": "import fast\nfast.Shape().area()\nfast.scale(x=1)\n",
    }
    plan = build_test_plan(files, rule("symbols", *names, unresolved="rename"))
    assert plan.changes == []
    assert [hold.conflict.kind for hold in plan.holds] == [BindingConflict.UNANALYZED_OWNER]

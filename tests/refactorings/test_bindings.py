"""[symbols] rules in projects with pybind11, nanobind or C API bindings."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.changes.conflict_kinds.general import GeneralConflict
from tests.support.memory import build_test_plan, migrate, split_before_after

HEADER = "#include <pybind11/pybind11.h>\nnamespace py = pybind11;\n"
SHAPE = "namespace geo { struct Shape { virtual int «area|get_area»(); }; }\n"
UNCHANGED_SHAPE = "namespace geo { struct Shape { virtual int area(); }; }\n"
BIND_MACRO = "#define BIND(function) m.def(#function, &function)\n"
MEASURE = {"geo._core.measure": "geo._core.length"}
AREA = {"geo._core.Shape.area": "geo._core.Shape.get_area"}
CPP_AREA = {"geo::Shape::area": "geo::Shape::get_area"}
MODULE = {"geo._core": "geo._native"}


def create_project(body, python="", prefix="", module="_core"):
    return {
        "bind.cc": f"{HEADER}{prefix}\nPYBIND11_MODULE({module}, m) {{\n{body}\n}}",
        "geo/__init__.py": f"from . import {module}\n{python}",
    }


def create_trampoline(name, call):
    return f"struct PyShape : geo::Shape {{ int {name}() override {{ {call}; }} }};"


RENAMED = {
    "function-and-overload": (
        MEASURE,
        create_project(
            'm.def("«measure|length»", &measure, "measure"); m.def("«measure|length»", &other);\n'
            'py::class_<A>(m, "A").def("measure", &A::measure); m.def_submodule("io").def("measure", &f);',
            "_core.«measure|length»(); _core.A().measure(); _core.io.measure()",
        ),
    ),
    "signature-string": (
        MEASURE,
        create_project('m.def("«measure|length»", &f, nb::sig("def «measure|length»(x: int) -> int"), "measure it");'),
    ),
    "parameter-in-signature-string": (
        {"geo._core.measure(x)": "geo._core.measure(y)"},
        create_project('m.def("measure", &f, "«x|y»"_a, nb::sig("def measure(«x|y»: int, max: int) -> int"));'),
    ),
    "string-in-a-lambda": (MEASURE, create_project('m.def("«measure|length»", [] { log("measure(x)"); });')),
    "unique-method-with-an-unknown-receiver": (
        AREA,
        create_project('py::class_<Shape>(m, "Shape").def("«area|get_area»", &f);', "def f(a): a.«area|get_area»()"),
    ),
    "export-list": (
        MEASURE,
        create_project('m.def("«measure|length»", &f); m.attr("__all__") = py::make_tuple("«measure|length»");'),
    ),
    "stub-in-a-separate-directory": (
        AREA,
        create_project('py::class_<Shape>(m, "Shape").def("«area|get_area»", &f);')
        | {"stubs/geo/_core.pyi": "class Shape:\n    def «area|get_area»(self): ...\ndef area(area: int): ..."},
    ),
    "keyword-that-cpp-passes": (
        {"geo.helper(scale)": "geo.helper(factor)"},
        create_project(
            'py::module_::import("geo").attr("helper")("«scale|factor»"_a = 2); m.def("f", &f, "scale"_a);',
            "def helper(«scale|factor»): pass",
        ),
    ),
    "keyword-table-of-a-constructor": (
        {"geo._core.Shape(sides)": "geo._core.Shape(edges)"},
        {
            "a.c": 'static int init(PyObject* self) { static char* kwlist[] = {"«sides|edges»", NULL}; }\n'
            'static PyTypeObject Type = {.tp_name = "geo._core.Shape", .tp_init = (initproc) init};\n'
            "PyMODINIT_FUNC PyInit__core(void) {}",
            "geo/__init__.py": "from . import _core\n_core.Shape(«sides|edges»=3)",
        },
    ),
    "reexported-function": (
        {"geo.measure": "geo.length"},
        create_project('m.def("«measure|length»", &f);', "from ._core import «measure|length»")
        | {"app.py": "import geo\ngeo.«measure|length»()"},
    ),
    "wildcard-import": (
        MEASURE,
        create_project('m.def("«measure|length»", &f);', "from ._core import *")
        | {"app.py": "import geo\ngeo.«measure|length»()"},
    ),
    "stub": (
        MEASURE,
        create_project('m.def("«measure|length»", &f);') | {"geo/_core.pyi": "def «measure|length»() -> int: ..."},
    ),
    "stub-without-the-class": (
        AREA,
        create_project('py::class_<S>(m, "Shape").def("«area|get_area»", &f);', "_core.Shape().«area|get_area»()")
        | {"geo/_core.pyi": "version: int"},
    ),
    "pure-python-fallback": (
        MEASURE,
        create_project('m.def("«measure|length»", &f);') | {"geo/_core.py": "def «measure|length»(): ..."},
    ),
    "submodule-passed-to-another-file": (
        {"geo._core.io.read": "geo._core.io.load"},
        create_project('auto io = m.def_submodule("io"); bind_io(io); m.def("read", &f);', "_core.io.«read|load»()")
        | {"io.cc": HEADER + 'void bind_io(py::module_& m) { m.def("«read|load»", &read); }'},
    ),
    "submodule": (
        {"geo._core.io": "geo._core.files"},
        create_project('m.def_submodule("«io|files»").def("read", &f);', "_core.«io|files».read()"),
    ),
    "class": (
        {"geo._core.Shape": "geo._core.Figure"},
        create_project('py::class_<Shape> shape(m, "«Shape|Figure»");', "_core.«Shape|Figure»()"),
    ),
    "class-name-passed-to-a-helper": (
        {"geo._core.Shape": "geo._core.Figure", "unresolved": "rename"},
        create_project('bind<int>(m, "«Shape|Figure»");', "_core.«Shape|Figure»()"),
    ),
    "method-and-overrides": (
        AREA,
        create_project(
            'py::class_<Shape> shape(m, "Shape"); shape.def("«area|get_area»", &Shape::area);\n'
            'py::class_<Circle, Shape>(m, "Circle").def("«area|get_area»", &Circle::area);\n'
            'py::class_<Land>(m, "Land").def("area", &Land::area);',
            "class Square(_core.Shape):\n  def «area|get_area»(self): ...\n"
            "circle = _core.Circle()\ncircle.«area|get_area»()\n_core.Land().area()",
        ),
    ),
    "property": (
        {"geo._core.Shape.size": "geo._core.Shape.extent"},
        create_project('py::class_<S>(m, "Shape").def_rw("«size|extent»", &S::size);', "_core.Shape().«size|extent»"),
    ),
    "enumerator": (
        {"geo._core.Color.RED": "geo._core.Color.CRIMSON"},
        create_project('py::enum_<C>(m, "Color").value("«RED|CRIMSON»", C::RED);', "_core.Color.«RED|CRIMSON»"),
    ),
    "attribute-and-lookup": (
        {"geo._core.LIMIT": "geo._core.MAX"},
        create_project('m.attr("«LIMIT|MAX»") = 1; use(m.attr("«LIMIT|MAX»"));', "_core.«LIMIT|MAX»"),
    ),
    "lookup-of-a-python-function": (
        {"geo.util.helper": "geo.util.assist"},
        create_project('py::module_::import("geo.util").attr("«helper|assist»")();')
        | {"geo/util.py": "def «helper|assist»(): ..."},
    ),
    "parameter": (
        {"geo._core.measure(unit)": "geo._core.measure(scale)"},
        create_project(
            'm.def("measure", &f, py::arg("«unit|scale»") = 1); m.def("measure", &g, "«unit|scale»"_a);\n'
            'm.def("convert", &h, "unit"_a); py::dict("unit"_a = 1);',
            "_core.measure(«unit|scale»=2); _core.convert(unit=2)",
        ),
    ),
    "constructor-parameter": (
        {"geo._core.Shape(side)": "geo._core.Shape(edge)"},
        create_project(
            'py::class_<S>(m, "Shape").def(py::init<int>(), "«side|edge»"_a);', "_core.Shape(«side|edge»=2)"
        ),
    ),
    "module-and-target": (
        MODULE,
        create_project('m.def("f", &f);', module="«_core|_native»")
        | {
            "CMakeLists.txt": "pybind11_add_module(«_core|_native» bind.cc)\n"
            "install(TARGETS «_core|_native» DESTINATION _core)\nmessage($<TARGET_FILE:«_core|_native»>)"
        },
    ),
    "module-and-output-name": (
        MODULE,
        create_project("", module="«_core|_native»")
        | {"CMakeLists.txt": "add_library(x bind.cc)\nset_target_properties(x PROPERTIES OUTPUT_NAME «_core|_native»)"},
    ),
    "module-and-setup-script": (
        MODULE,
        create_project("", module="«_core|_native»") | {"setup.py": "Extension('geo.«_core|_native»', ['bind.cc'])"},
    ),
    "top-level-module": (
        {"fast": "quick"},
        {"bind.cc": HEADER + "NB_MODULE(«fast|quick», m) {}", "app.py": "import «fast|quick»"},
    ),
    "plugin-with-a-method-of-two-classes": (
        {"fast.Index.knn_query": "fast.Index.search"},
        {
            "bind.cc": HEADER + 'PYBIND11_PLUGIN(fast) { py::module m("fast");\n'
            'py::class_<I>(m, "Index").def("«knn_query|search»", &f); py::class_<B>(m, "Flat").def("knn_query", &g); }',
            "app.py": "import fast\nfast.Index().«knn_query|search»()\nfast.Flat().knn_query()",
        },
    ),
    "c-api-tables": (
        MEASURE | AREA | {"geo._core.scale(by)": "geo._core.scale(factor)"},
        {
            "core.c": '#include <Python.h>\nPyObject* scale() { static char* kwlist[] = {"«by|factor»", NULL}; }\n'
            'static PyMethodDef functions[] = {{"«measure|length»", f}, {"area", g}, {"scale", scale}, {NULL}};\n'
            'static PyGetSetDef fields[] = {{"«area|get_area»", get}, {"measure", get}, {NULL}};\n'
            'static PyTypeObject Shape = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "_core.Shape", '
            ".tp_getset = fields};\n"
            'static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_core", NULL, -1, functions};\n'
            "PyMODINIT_FUNC PyInit__core(void) { return PyModule_Create(&module); }",
            "geo/__init__.py": "from . import _core\n_core.«measure|length»(_core.Shape().«area|get_area»)\n"
            "_core.scale(«by|factor»=1)",
        },
    ),
    "c-api-module": (
        MODULE,
        {
            "core.c": 'static PyModuleDef module = {PyModuleDef_HEAD_INIT, "«_core|_native»"};\n'
            "PyMODINIT_FUNC PyInit_«_core|_native»(void) { return PyModule_Create(&module); }",
            "geo/__init__.py": "from . import «_core|_native»",
        },
    ),
    "cpp-rule-keeps-the-override-name": (
        CPP_AREA,
        create_project(
            'py::class_<geo::Shape, PyShape>(m, "Shape").def("area", &geo::Shape::«area|get_area»);',
            prefix=SHAPE
            + create_trampoline(
                "«area|get_area»", 'PYBIND11_OVERRIDE_PURE«|_NAME»(int, Shape, «area|"area", get_area», )'
            ),
        ),
    ),
    "cpp-rule-keeps-the-nanobind-override-name": (
        CPP_AREA,
        create_project(
            "", prefix=SHAPE + create_trampoline("«area|get_area»", 'NB_OVERRIDE«(area|_NAME("area", get_area»)')
        ),
    ),
    "python-rule-sets-the-override-name": (
        AREA,
        create_project(
            'py::class_<geo::Shape, PyShape>(m, "Shape").def("«area|get_area»", &geo::Shape::area);',
            prefix=UNCHANGED_SHAPE
            + create_trampoline("area", 'PYBIND11_OVERRIDE«|_NAME»(int, geo::Shape, «|"get_area", »area, )'),
        ),
    ),
    "both-rules-keep-the-override-macro": (
        AREA | CPP_AREA,
        create_project(
            'py::class_<geo::Shape, PyShape>(m, "Shape").def("«area|get_area»", &geo::Shape::«area|get_area»);',
            prefix=SHAPE
            + create_trampoline("«area|get_area»", "PYBIND11_OVERRIDE(int, geo::Shape, «area|get_area», )"),
        ),
    ),
    "cpp-rule-expands-a-stringifying-macro": (
        {"measure": "length"},
        create_project(
            '«BIND(measure)|m.def("measure", &length)»; BIND(other);',
            "_core.measure()",
            BIND_MACRO + "int «measure|length»(); int other();",
        ),
    ),
    "python-rule-expands-a-stringifying-macro": (
        MEASURE,
        create_project('«BIND(measure)|m.def("length", &measure)»;', "_core.«measure|length»()", BIND_MACRO),
    ),
}
HELD = {
    "collision": (
        MEASURE,
        create_project('m.def("measure", &f); m.def("length", &g);'),
        GeneralConflict.NAME_COLLISION,
    ),
    "move": (
        {"geo._core.measure": "geo.util.measure"},
        create_project('m.def("measure", &f);', "_core.measure()"),
        GeneralConflict.DEFINITION_NOT_MOVED,
    ),
    "computed-class-name": (
        AREA,
        create_project("", prefix='void bind(py::module_& m, char* name) { py::class_<S>(m, name).def("area", &f); }'),
        GeneralConflict.UNRESOLVED_OCCURRENCE,
    ),
    "string-in-a-macro-body": (
        MEASURE,
        create_project("ADD(m);", prefix='#define ADD(x) x.def("measure", &f)'),
        GeneralConflict.UNRESOLVED_OCCURRENCE,
    ),
    "exported-enumerator": (
        {"geo._core.Color.RED": "geo._core.Color.CRIMSON"},
        create_project('py::enum_<C>(m, "Color").value("RED", C::RED).export_values();', "_core.RED"),
        BindingConflict.SHARED_STRING,
    ),
    "incomplete-stub": (
        AREA,
        create_project('py::class_<S>(m, "Shape").def("area", &f);') | {"geo/_core.pyi": "class Shape: ..."},
        BindingConflict.MISSING_FROM_STUB,
    ),
    "macro-that-repeats-its-argument": (
        {"measure": "length"},
        create_project("BIND(measure);", prefix="int measure();\n#define BIND(f) m.def(#f, &f); check(&f)"),
        BindingConflict.STRINGIFIED_NAME,
    ),
    "computed-target-name": (
        MODULE,
        create_project("") | {"CMakeLists.txt": "pybind11_add_module(_${name} bind.cc)"},
        BindingConflict.UNKNOWN_BUILD_TARGET,
    ),
}


def create_rules(table):
    options = {key: value for key, value in table.items() if key == "unresolved"}
    return [rule("symbols", old, new, **options) for old, new in table.items() if old not in options]


@pytest.mark.parametrize(("table", "marked_files"), RENAMED.values(), ids=RENAMED)
def test_renames_bindings(table, marked_files):
    before, expected = (
        {path: split_before_after(text)[index] for path, text in marked_files.items()} for index in range(2)
    )
    assert migrate(before, *create_rules(table)) == expected
    assert migrate(expected, *create_rules(table)) == expected


@pytest.mark.parametrize(("table", "files", "conflict_kind"), HELD.values(), ids=HELD)
def test_holds_binding_that_cannot_be_followed(table, files, conflict_kind):
    plan = build_test_plan(files, *create_rules(table))
    assert {hold.conflict.kind for hold in plan.holds} == {conflict_kind}
    assert not plan.changes


@pytest.mark.parametrize(
    ("other_binding", "stub"),
    [
        ('py::class_<Room>(m, "Room").def("area", &g);', None),
        ('py::class_<Room>(m, "Room").def("area", &g);', "class Shape:\n    def area(self): ...\nclass Room: ..."),
        ('get_class().def("area", &g);', None),
    ],
)
def test_unknown_receiver_is_held_if_another_binding_has_the_name(other_binding, stub):
    files = create_project(f'py::class_<Shape>(m, "Shape").def("area", &f); {other_binding}', "def f(a): a.area()")
    if stub:
        files["geo/_core.pyi"] = stub
    plan = build_test_plan(files, rule("symbols", *next(iter(AREA.items()))))
    assert "geo/__init__.py:2" in {str(location) for hold in plan.holds for location in hold.locations}

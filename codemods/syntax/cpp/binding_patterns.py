"""Patterns that select the files with Python bindings before any is parsed."""

BINDING_FILE_PATTERN = rb"pybind11|PYBIND11_|nanobind|NB_[MO]|py::|nb::|Python\.h|PyObject|PyM[eo]\w+Def|PyInit_"
"""Matches each file that can have a binding."""
MODULE_PREFIX_PATTERN = rb"(?:(?:PYBIND11_(?:(?:EMBEDDED_)?MODULE|PLUGIN)|NB_MODULE)\s*\(\s*|PyInit_)"
"""Matches the text before the name in the definition of an extension module."""
MACRO_NAMED_MODULE_PATTERN = rb"(?:PYBIND11|NB)_MODULE\s*\(\s*[A-Z][A-Z\d]*_[A-Z\d_]+\s*,"
"""Matches the definition of an extension module whose name is a macro, such as `TORCH_EXTENSION_NAME`."""

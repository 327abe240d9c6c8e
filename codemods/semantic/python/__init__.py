"""Cross-file models of Python code: modules, names, classes, calls and the flow of values."""

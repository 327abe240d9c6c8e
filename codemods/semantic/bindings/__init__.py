"""The Python API that C and C++ extension modules declare."""

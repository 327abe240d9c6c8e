"""The shims of Python names: one module for each kind of alias."""

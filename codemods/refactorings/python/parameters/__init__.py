"""Rename a parameter of a Python function."""

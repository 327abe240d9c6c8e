"""Moves a C++ definition to another namespace within its files."""

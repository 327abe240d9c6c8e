"""Renames of Python symbols and modules."""

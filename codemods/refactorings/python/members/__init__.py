"""Renames and bans of the members of Python classes."""

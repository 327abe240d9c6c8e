"""Conventions by which a string, a keyword or a parameter refers to a declaration. One provider for each."""

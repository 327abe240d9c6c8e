"""The multi-pattern scan."""

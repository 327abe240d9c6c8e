"""Utilities with no knowledge of rules or languages."""

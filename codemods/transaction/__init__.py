"""Journalled, atomic writes to the working tree."""

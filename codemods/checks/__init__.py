"""Conflict checks over the occurrences of all rules."""

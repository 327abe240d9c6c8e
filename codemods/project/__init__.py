"""The owner of every source file."""

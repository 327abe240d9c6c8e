"""What a file move changes in Python path expressions, `sys.path` entries, and packaging and tool settings."""

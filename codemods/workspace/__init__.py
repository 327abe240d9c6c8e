"""Read-only file trees: the working tree, the index and commits."""

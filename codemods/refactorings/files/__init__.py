"""[paths]: move a file or directory, and update the references to it."""

"""Cross-file queries about C++."""

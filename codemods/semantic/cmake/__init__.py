"""Cross-file queries about CMake code."""

"""The tokens and commands of CMake files."""

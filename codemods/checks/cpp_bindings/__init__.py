"""The renames that would change what a C++ name denotes."""

"""The C++ part of [symbols]."""

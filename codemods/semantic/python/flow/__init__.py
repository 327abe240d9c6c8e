"""Which objects reach an expression, followed on demand through assignments, calls and attributes."""

"""Rules: their kinds and options, and their conversion from and to TOML."""

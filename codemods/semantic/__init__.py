"""Cross-file queries. No rule is visible here."""

"""The rule kinds that replace text in place."""

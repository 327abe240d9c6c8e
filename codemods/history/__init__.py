"""Apply, commit and undo a migration, and rebase branches onto it."""

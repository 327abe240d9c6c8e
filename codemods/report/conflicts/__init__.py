"""The wording of conflicts: one table for each enumeration of `changes/conflict_kinds/`."""

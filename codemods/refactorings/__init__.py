"""The refactorings: each turns the search matches in one file into occurrences with edits."""

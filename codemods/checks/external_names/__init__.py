"""The names that a word rule matches, and that belong to a dependency. A module is named after its language."""

"""`alias = true`: keep a working, deprecated old name for users outside the repository.

Suppression comments cover the old name in each shim, so that `check` accepts it.
"""

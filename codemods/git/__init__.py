"""Git subprocesses and object access."""

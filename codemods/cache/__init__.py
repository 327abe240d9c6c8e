"""The summary cache: facts that depend only on a file's bytes, stored under the git directory."""

"""Output formats and message wording. Each function returns text; none prints."""

"""The pipeline that turns occurrences into one plan: its changes, holds and skipped occurrences."""

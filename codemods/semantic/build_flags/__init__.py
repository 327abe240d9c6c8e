"""Read-only classification of the usages of build flags."""

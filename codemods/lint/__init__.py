"""The lint check: findings, the baseline that suppresses some of them, and the files that `init` writes."""

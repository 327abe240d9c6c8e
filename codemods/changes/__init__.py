"""The data that refactorings, checks and the planner exchange."""

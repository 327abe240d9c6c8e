"""Moving Python functions, classes and variables between modules."""

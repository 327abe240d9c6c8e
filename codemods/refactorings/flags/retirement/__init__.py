"""Flag retirement: the new tree equals the old tree built with one value of the flag."""

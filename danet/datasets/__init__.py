"""Public data sets of shapes."""

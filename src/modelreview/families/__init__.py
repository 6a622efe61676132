"""The model families: their estimators, defaults, search spaces, and the work that their candidates share."""

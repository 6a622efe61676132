"""What a model relies on, found by asking it."""

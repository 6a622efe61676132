"""Ways in which a test is easier than the model's real work will be."""

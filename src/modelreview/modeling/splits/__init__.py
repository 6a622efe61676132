"""Which rows train, choose and test."""

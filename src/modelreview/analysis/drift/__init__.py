"""How far the rows have moved from their reference."""

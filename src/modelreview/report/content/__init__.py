"""What the report says, as blocks that every format lays out."""

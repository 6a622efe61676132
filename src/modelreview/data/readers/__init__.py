"""Files, frames and queries, as far as a header and columns of cells."""

"""Pages in the rows of a table: Parquet and JSON Lines."""

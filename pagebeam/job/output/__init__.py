"""A job's output folder: Parquet parts, completion markers and the summary."""

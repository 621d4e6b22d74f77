"""The stated limits on one document."""

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 1024
MAX_ELEMENTS = 1_000_000  # of a page; so many take about 1.5 GB to read, which a job's default cap allows

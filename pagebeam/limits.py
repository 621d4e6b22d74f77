"""The stated limits on one document."""

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 1024

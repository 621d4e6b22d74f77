"""The worker processes that extract units, and their supervision."""

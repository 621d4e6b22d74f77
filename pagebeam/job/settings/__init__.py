"""A job's settings, from flags, config files and keyword arguments."""

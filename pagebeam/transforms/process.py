"""Fitting a Beam process for parsing. The job's own workers get the same from their environment, at their start."""

import gc
from functools import cache


@cache
def settle_memory() -> None:
    """Keep the collector and the allocator from doing the same work again for each page."""
    gc.freeze()  # Beam's million objects live on, and each full collection would visit them all
    # glibc keeps freed memory up to twice the largest block that it has seen freed. After this one, it no longer
    # returns each page's tree to the system only to fault it in for the next.
    bytes(31 << 20)

"""When the page parser's loops are compiled."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# Entered around the compiler's work. It is told whether the code is compiled anew, and not only loaded from the cache.
while_compiling: Callable[[bool], AbstractContextManager[object]] = nullcontext


def expect(size: int) -> None:
    """Compile now if this many bytes of pages, which are about to come, make it worth the wait."""

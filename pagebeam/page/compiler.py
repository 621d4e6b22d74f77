"""When the page parser's loops are compiled: not before enough work has come to repay the wait."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from pagebeam.page.kernels.registry import COMPILED

# Bytes of pages that the interpreter reads in about the time that it takes to load compiled code, and to compile it.
_WORTH_LOADING, _WORTH_COMPILING = 2_000_000, 16_000_000
_PAGE_OVERHEAD = 4000  # the work on a page that its size does not tell, in bytes

# Entered around the compiler's work. It is told whether the code is compiled anew, and not only loaded from the cache.
while_compiling: Callable[[bool], AbstractContextManager[object]] = nullcontext

_lock = threading.Lock()
_work = 0
_enough_work = _WORTH_LOADING


def compile_ahead() -> None:
    """Compile the page parser now, or load it from the cache, so that no later call waits for that."""
    import pagebeam.page.parser  # noqa: F401 (it brings in every kernel)

    with _lock:
        if not COMPILED:
            is_new = not _is_cached()
            with while_compiling(is_new):
                from pagebeam.page.kernels.machine_code import compile_kernels

                compile_kernels()


def expect(size: int) -> None:
    """Compile now if this many bytes of pages, which are about to come, make it worth the wait."""
    global _enough_work
    if COMPILED or _work + size < _enough_work:
        return
    if _work + size >= _WORTH_COMPILING or _is_cached():
        compile_ahead()
    else:
        _enough_work = _WORTH_COMPILING


def count_page(size: int) -> None:
    """Count a page that is about to be read, and compile first if it is time."""
    global _work
    expect(size)
    _work += size + _PAGE_OVERHEAD


def _is_cached() -> bool:
    with while_compiling(False):  # importing numba is a wait too
        from pagebeam.page.kernels.machine_code import is_cached

        return is_cached()

"""Compiling the kernels with numba, and keeping the result in its cache. No other module imports numba."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import FunctionType
from typing import Any, get_args, get_origin

import numba
from filelock import FileLock, Timeout
from numba.extending import overload

import pagebeam
from pagebeam.page.kernels.builtin_loops import LOOPS
from pagebeam.page.kernels.registry import COMPILED, HELPERS, KERNELS, Marked
from pagebeam.page.kernels.rows import Buffer, IntMatrix, Ints, Matrix, Rows

# Kernels allocate nothing, so numba need not count references to arrays, which would take much of their time.
_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy", "boundscheck": False}
_TYPES: dict[Any, Any] = {
    int: numba.int64,
    bool: numba.boolean,
    float: numba.float64,
    bytes: numba.typeof(b""),
    Buffer: numba.uint8[::1],
    Ints: numba.int64[::1],
    IntMatrix: numba.int64[:, ::1],
    Matrix: numba.float32[:, ::1],
}


def is_cached() -> bool:
    """Return whether an earlier process has left every kernel in the cache."""
    places = ((dispatcher.stats.cache_path, dispatcher.__qualname__) for dispatcher in _dispatchers().values())
    return all(folder and any(Path(folder).glob(f"*.{name}-*.nbi")) for folder, name in places)


def compile_kernels() -> None:
    """Compile each kernel, or load it from the cache. Processes that start together share the work."""
    for timeout in (0, -1):  # first the kernels that no other process is at, then the rest
        for function, dispatcher in _dispatchers().items():
            if dispatcher.signatures:
                continue
            try:
                with _lock(dispatcher, timeout):
                    dispatcher.compile(_signature(function))
            except Timeout:
                continue
            dispatcher.disable_compile()
    COMPILED.update(_dispatchers())


@cache
def _dispatchers() -> dict[Callable[..., Any], Any]:
    for function, loop, options in (*((function, function, options) for function, options in HELPERS), *LOOPS):
        overload(function, jit_options=_OPTIONS | options, strict=False)(_always(loop))
    return {kernel.function: _dispatcher(kernel) for kernel in KERNELS}


def _always(loop: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: loop


def _dispatcher(kernel: Marked) -> Any:
    # numba's cache notices a change to a kernel's own file only, so the name that it is kept under covers all files.
    function = FunctionType(kernel.function.__code__, kernel.function.__globals__)
    function.__qualname__ += f"_{_source_digest()}"
    options = _OPTIONS | kernel.options
    try:
        return numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no folder for the cache is writable
        return numba.njit(nogil=True, **options)(function)


def _signature(function: Callable[..., Any]) -> tuple[Any, ...]:
    kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]
    return tuple(
        numba.from_dtype(get_args(kind)[0].dtype)[::1] if get_origin(kind) is Rows else _TYPES[kind] for kind in kinds
    )


@cache
def _source_digest() -> str:
    package = Path(pagebeam.__file__).parent
    files = sorted([package / "limits.py", *package.glob("html/*.py"), *package.glob("page/**/*.py")])
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _lock(dispatcher: Any, timeout: int) -> AbstractContextManager[object]:
    folder = dispatcher.stats.cache_path
    return FileLock(Path(folder, f"{dispatcher.__name__}.lock"), timeout) if folder else nullcontext()

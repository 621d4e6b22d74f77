"""The decorators that mark kernels and helpers, and the lists that the compiler takes them from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from pagebeam.page.kernels.rows import Rows

Function = TypeVar("Function", bound=Callable[..., Any])


class Marked(NamedTuple):
    """A function to compile, and the options that numba is given for it."""

    function: Callable[..., Any]
    options: dict[str, bool]


KERNELS: list[Marked] = []
HELPERS: list[Marked] = []

# The compiled form of each kernel. While a kernel is not here, it is interpreted.
COMPILED: dict[Callable[..., Any], Callable[..., Any]] = {}


def helper(function: Function) -> Function:
    """Mark a function that kernels call. Ordinary code can still call it."""
    HELPERS.append(Marked(function, {"boundscheck": True}))
    return function


def inlined(function: Function) -> Function:
    """Mark a helper that is called so often that the compiler should copy it into its callers."""
    HELPERS.append(Marked(function, {"boundscheck": True, "forceinline": True}))
    return function


def unchecked(function: Function) -> Function:
    """Mark a helper of an `arithmetic_kernel`."""
    HELPERS.append(Marked(function, {"forceinline": True}))
    return function


def kernel(function: Function, *, boundscheck: bool = True) -> Function:
    """Mark a loop that ordinary code calls, with positional arguments. Its annotations are its compiled signature.

    An index out of bounds raises `IndexError`, compiled or not.
    """
    KERNELS.append(Marked(function, {"boundscheck": boundscheck}))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if compiled := COMPILED.get(function):
            return compiled(*[argument.array if type(argument) is Rows else argument for argument in arguments])
        return function(*map(_for_interpreter, arguments))

    return cast(Function, call)


def arithmetic_kernel(function: Function) -> Function:
    """Mark a kernel that reads no byte of a page. It has no bounds checks, which would rule out vector instructions."""
    return kernel(function, boundscheck=False)


def _for_interpreter(argument: Any) -> Any:
    """Return the argument in a form whose items are Python's own numbers, which are quick and never overflow."""
    if isinstance(argument, Rows):
        return argument.listed()
    return argument.data if isinstance(argument, np.ndarray) else argument

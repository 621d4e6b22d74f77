"""Keeping libraries from loading optional packages that a process has no use for."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def hidden(*packages: str) -> Iterator[None]:
    """Within the block these packages seem not to be installed. A library that looks for one may remember that."""

    class Finder:
        def find_spec(self, name: str, *_: object) -> None:
            if name in packages:
                raise ModuleNotFoundError(name, name=name)

    sys.meta_path.insert(0, finder := Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)

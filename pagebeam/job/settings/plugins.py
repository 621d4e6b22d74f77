"""A user's own parser, named by its import path or given as an object."""

import os
import pickle
import pkgutil
import sys
from dataclasses import dataclass
from typing import Any

from pagebeam.job.faults import SettingError


@dataclass(frozen=True)
class Shipped:
    """An object on its way to a worker process, pickled by value since its class may live in `__main__`."""

    name: str | None
    pickled: bytes


def plugin_name(plugin: object) -> str | None:
    """Return the import path of a parser, or of its class."""
    if plugin is None or isinstance(plugin, str):
        return plugin
    if isinstance(plugin, Shipped):
        return plugin.name
    named = plugin if isinstance(plugin, type) else type(plugin)
    return f"{named.__module__}:{named.__qualname__}"


def load_plugin(plugin: object, port: type) -> Any:
    """Return the object that fills a port. A class is called without arguments.

    Its module may be in the current folder.
    """
    loaded: Any = pickle.loads(plugin.pickled) if isinstance(plugin, Shipped) else plugin
    if isinstance(loaded, str):
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        loaded = pkgutil.resolve_name(loaded)
    if isinstance(loaded, type):
        loaded = loaded()
    for method in vars(port):
        if not method.startswith("_") and not callable(getattr(loaded, method, None)):
            raise SettingError(f"it is no {port.__name__}: it has no `{method}` method")
    return loaded

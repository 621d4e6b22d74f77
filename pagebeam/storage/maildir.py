"""What a message's path says, in a Maildir."""

import binascii
import os
import re

_DELIVERY_NAME = re.compile(r"\d{9,}\.[^.]+\.")  # seconds, something unique, the host
_THUNDERBIRD_NAME = re.compile(r"\d{13,}(?:\.eml)?")
_SAVED_NAME = re.compile(r"\.(?:eml|mbox|mht|mhtml|txt)$", re.IGNORECASE)  # any folder may be called "new"
_IMAP_UTF7 = re.compile(r"&((?:[A-Za-z0-9+,]{8})*(?:[A-Za-z0-9+,]{3}){0,2})-")  # how servers spell folders' names


def folder_of(path: str) -> str | None:
    """Return the name of the Maildir folder that holds this file, if one does.

    >>> folder_of("/mail/.Lists.python/cur/1614676502.M3P1.host:2,S")
    'Lists.python'
    """
    parts = _parts(path)
    if len(parts) > 1 and (parts[-2] == "cur" or (parts[-2] == "new" and not _SAVED_NAME.search(parts[-1]))):
        name = parts[-3].rpartition("!")[2].removeprefix(".") if len(parts) > 2 else ""
        return _IMAP_UTF7.sub(_from_imap_utf7, name)
    return None


def is_delivered(path: str) -> bool:
    """Return whether a file has the kind of name that only a Maildir gives."""
    name = _parts(path)[-1]
    return ":2," in name or bool(_DELIVERY_NAME.match(name) or _THUNDERBIRD_NAME.fullmatch(name))


def is_undelivered(path: str) -> bool:
    """Return whether a file's name puts it in a Maildir's `tmp`. Archives and stores keep no empty `cur` to go by."""
    parts = _parts(path)
    return len(parts) > 1 and parts[-2] == "tmp" and _DELIVERY_NAME.match(parts[-1]) is not None


def is_tmp(folder: str) -> bool:
    """Return whether this local folder is a Maildir's `tmp`."""
    parent, name = os.path.split(folder)
    return name == "tmp" and os.path.isdir(os.path.join(parent, "cur"))


def _from_imap_utf7(run: re.Match[str]) -> str:
    return binascii.a2b_base64(run[1].replace(",", "/") + "==").decode("utf-16-be", "replace") or "&"


def _parts(path: str) -> list[str]:
    return path.replace(os.sep, "/").replace("!cur/", "/cur/").replace("!new/", "/new/").rsplit("/", 3)

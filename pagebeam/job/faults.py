"""The two ways in which a whole job fails."""

import errno
import os

from pagebeam.errors import PagebeamError


class SettingError(PagebeamError, ValueError):
    """The call or a setting is wrong. It is found before any work."""


class JobError(PagebeamError):
    """The job cannot go on, as when the disk is full. What it finished is kept."""


def reason_of(error: OSError) -> str:
    """Return why storage failed, in a few words. Arrow wraps those of a full disk in a long sentence."""
    if error.errno in (errno.ENOSPC, errno.EFBIG):
        return os.strerror(error.errno)
    return error.strerror or str(error)

"""Failures of the database, the store or the disk, which say nothing against the work itself."""

import errno

from django.db import InterfaceError, OperationalError

from idcurate.core.errors import OutageError

OUTAGES = (OutageError, OperationalError, InterfaceError)


def is_outage(error: BaseException | None) -> bool:
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_full or isinstance(error, OUTAGES)


def cause_of(error: BaseException) -> str:
    if isinstance(error, OutageError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror}."
    return f"The database failed: {str(error).partition(chr(10))[0].rstrip('.')}."

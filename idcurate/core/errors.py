"""Failures that users are told about in plain words, whichever interface they came through."""

from typing import TypedDict


class BadFileError(Exception):
    """One file cannot be used. It is listed with this reason and the batch goes on."""


class UsageError(Exception):
    """The request itself is wrong, so nothing was done."""


class ConflictError(Exception):
    """Someone else changed the same thing first."""


class StoppedError(Exception):
    """The work cannot go on, for example because there is no model yet."""


class OutageError(Exception):
    """A server that idcurate stands on fails. The same work may succeed later."""


class RefusedError(OutageError):
    """The store is there, and says no."""


class Failure(TypedDict):
    file: str
    reason: str

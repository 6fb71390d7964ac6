"""Tell which picture kills the process that works on it, and keep it from doing so again."""

from collections.abc import Callable

from idcurate.core.errors import BadFileError

# A scan's id, or the name of a file that is being read.
Culprit = int | str

# Set in a process that is being watched.
witness: Callable[[Culprit], object] | None = None
# (scan id, reason)
when_a_scan_is_set_aside: list[Callable[[int, str], None]] = []
_reasons: dict[Culprit, str] = {}


def approach(picture: Culprit) -> None:
    """Call this before decoding. A crash is blamed on the last picture approached."""
    if picture in _reasons:
        raise BadFileError(_reasons[picture])
    if witness:
        witness(picture)


def set_aside(picture: Culprit, reason: str) -> None:
    _reasons[picture] = reason
    if isinstance(picture, int):
        for remember in when_a_scan_is_set_aside:
            remember(picture, reason)


def forget() -> None:
    """The reason has reached whoever asked for the picture."""
    _reasons.clear()

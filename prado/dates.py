"""First-issue dates as people write them, with no silent guess between day and month."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from idcurate.core.errors import BadFileError

PRADOS_UNKNOWN_DATE = date(1900, 1, 1)
DAY_FIRST, MONTH_FIRST = "%d %m %Y", "%m %d %Y"
UNMISTAKABLE = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]


def orders_used(column: Iterable[str]) -> list[str]:
    """Day first, month first or either: a date such as 25/03/2019 settles it for its column."""
    readings = [_readings(text, [DAY_FIRST, MONTH_FIRST]) for text in column]
    shown = {order for each in readings if len(each) == 1 for order in each}
    return sorted(shown) or [DAY_FIRST, MONTH_FIRST]


def parse_issue_date(text: str, orders: list[str]) -> tuple[int | None, date | None]:
    """The year, and the day where the text names one."""
    if year := re.fullmatch(r"([12]\d{3})(\.0+)?", text):
        return int(year[1]), None
    days = set(_readings(text, [*UNMISTAKABLE, *orders]).values())
    if len(days) != 1:
        problem = "could be day first or month first" if days else "is not a date"
        raise BadFileError(f"'{text}' {problem}; write it as YYYY-MM-DD.")
    day = days.pop()
    return (None, None) if day == PRADOS_UNKNOWN_DATE else (day.year, day)


def _readings(text: str, formats: list[str]) -> dict[str, date]:
    words = re.sub(r"[-/., ]+", " ", re.sub(r"[T ]\d\d?:\d\d.*", "", text))
    readings = {}
    for format in formats:
        if format != MONTH_FIRST or "." not in text:  # nobody writes the month first with dots
            with suppress(ValueError):
                readings[format] = datetime.strptime(words, format).date()
    return readings

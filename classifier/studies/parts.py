"""What a report is made of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from classifier.studies.plots import Plot

Row = dict[str, Any]


class Cell(NamedTuple):
    """`value` is what it sorts by, `style` a CSS class, and `bar` a length from 0 to 100."""

    text: str
    value: float | None = None
    aside: str = ""
    style: str = ""
    bar: int | None = None


class Table(NamedTuple):
    """Each row has a name and its cells. `style` is sortable, matrix, captioned or empty."""

    title: str
    header: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell]]]
    style: str = ""


class Section(NamedTuple):
    """A `folded` one opens on a click. `pictures` has a caption and an address for each."""

    title: str
    note: str = ""
    plot: Plot | None = None
    tables: Sequence[Table] = ()
    pictures: Sequence[tuple[str, str]] = ()
    folded: bool = False


def milliseconds(value: float) -> Cell:
    return Cell(f"{value:,.1f}" if value < 10 else f"{value:,.0f}", value)

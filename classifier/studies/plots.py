"""Where things go in a plot of shares. templates/studies/plot.html draws it, in the theme."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

WIDTH, LEFT, TOP, BELOW = 860, 50, 14, 46
# Room for names beside the last marks.
RIGHT = 150
LETTER, LINE = 6.6, 13
COLOURS = 8


class Mark(NamedTuple):
    name: str
    x: int
    y: int
    low: int
    high: int
    label_y: int


class Curve(NamedTuple):
    name: str
    colour: int
    points: list[tuple[int, int]]
    label_y: int


@dataclass
class Plot:
    title: str
    x_title: str
    height: int
    x_ticks: list[tuple[int, str]]
    lowest: float = 0
    marks: list[Mark] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    width, left, right = WIDTH, LEFT, WIDTH - RIGHT

    def y(self, share: float) -> int:
        return round(TOP + (1 - share) / (1 - self.lowest) * (self.height - TOP - BELOW))

    @property
    def y_ticks(self) -> list[tuple[int, str]]:
        shares = [self.lowest + (1 - self.lowest) * step / 5 for step in range(6)]
        return [(self.y(share), f"{share:.0%}") for share in shares]


def against_time(rows: Sequence[tuple[str, float, float, Sequence[float]]]) -> Plot:
    """From each method's name, milliseconds, accuracy and interval."""
    powers = [math.log10(max(row[1], 0.1)) for row in rows]
    first = math.floor(min(powers))
    last = max(first + 1, math.ceil(max(powers)))
    x = _scale(first, last)
    plot = Plot(
        "Accuracy against time",
        "Milliseconds of one core per picture",
        max(340, 16 * len(rows)),
        [(x(power), f"{10**power:,g}") for power in range(first, last + 1)],
        lowest=min(0.9, math.floor(10 * min(row[3][0] for row in rows)) / 10),
    )
    labels = _Labels(plot)
    for power, (name, _, share, (low, high)) in zip(powers, rows, strict=True):
        across, down = x(power), plot.y(share)
        label_y = labels.place(name, across, down)
        plot.marks.append(Mark(name, across, down, plot.y(low), plot.y(high), label_y))
    return plot


def curves(title: str, x_title: str, steps: list[str], shares: Mapping[str, list[float]]) -> Plot:
    """A line for each name, through evenly spaced steps."""
    x = _scale(0, len(steps) - 1)
    ticks = [(x(number), step) for number, step in enumerate(steps)]
    plot = Plot(title, x_title, max(280, 16 * len(shares) + BELOW + TOP), ticks)
    labels = _Labels(plot)
    for name in sorted(shares, key=lambda name: -shares[name][-1]):
        points = [(x(step), plot.y(share)) for step, share in enumerate(shares[name])]
        colour = list(shares).index(name) % COLOURS
        plot.curves.append(Curve(name, colour, points, labels.place(name, *points[-1])))
    return plot


def _scale(first: float, last: float) -> Callable[[float], int]:
    return lambda value: round(LEFT + (value - first) / (last - first) * (WIDTH - LEFT - RIGHT))


class _Labels:
    """Puts each name at the nearest height where it covers no other."""

    def __init__(self, plot: Plot) -> None:
        self._bottom = plot.y(plot.lowest)
        self._taken: list[tuple[float, float, int]] = []

    def place(self, name: str, x: int, y: int) -> int:
        end = x + LETTER * len(name) + LINE
        beside = [height for left, right, height in self._taken if left < end and x < right]
        inside = sorted(range(TOP, self._bottom + 1), key=lambda height: abs(height - y))
        free = next((h for h in inside if all(abs(h - other) >= LINE for other in beside)), y)
        self._taken.append((x, end, free))
        return free

"""What was measured at each size, and which targets it misses."""

import statistics
from collections import defaultdict
from typing import NamedTuple

PAGE_MILLISECONDS, HELP_MILLISECONDS = 200, 500
# Work may grow with the scans, and by this much more before it is taken for worse than linear.
SLACK = 1.5
HELP = "--help"


class Figure(NamedTuple):
    milliseconds: float
    # Of the largest process.
    megabytes: float | None


class Results:
    def __init__(self) -> None:
        self.size = 0
        self._figures: dict[tuple[str, str], dict[int, list[Figure]]] = defaultdict(dict)

    def add(
        self, interface: str, name: str, seconds: float, megabytes: float | None = None
    ) -> None:
        of_size = self._figures[interface, name].setdefault(self.size, [])
        of_size.append(Figure(1000 * seconds, megabytes))

    def names(self, *interfaces: str) -> set[str]:
        return {name for interface, name in self._figures if interface in interfaces}

    def print_table(self, sizes: list[int]) -> None:
        print(f"| Through | What | {' | '.join(f'{size:,} scans' for size in sizes)} |")
        for (interface, name), figures in self._medians().items():
            cells = [_cell(figures[size]) if size in figures else "" for size in sizes]
            print(f"| {interface} | `{name}` | {' | '.join(cells)} |")

    def misses(self) -> list[str]:
        found = []
        for (interface, name), figures in self._medians().items():
            small, large = min(figures), max(figures)
            slowest = max(each.milliseconds for each in figures.values())
            if figures[large][0] > SLACK * large / small * figures[small][0]:
                found.append(f"{interface} {name} grows faster than the dataset")
            if interface in ("page", "page's request") and slowest > PAGE_MILLISECONDS:
                found.append(f"{interface} {name} takes the server {slowest:.0f} ms")
            if name == HELP and slowest > HELP_MILLISECONDS:
                found.append(f"{HELP} takes {slowest:.0f} ms")
        return found

    def _medians(self) -> dict[tuple[str, str], dict[int, Figure]]:
        return {
            key: {
                size: Figure(statistics.median(each[0] for each in taken), taken[-1].megabytes)
                for size, taken in by_size.items()
            }
            for key, by_size in sorted(self._figures.items(), key=lambda item: item[0][0])
        }


def _cell(figure: Figure) -> str:
    if figure.megabytes is None:
        return f"{figure.milliseconds:.0f} ms"
    return f"{figure.milliseconds / 1000:.1f} s, {figure.megabytes:.0f} MB"

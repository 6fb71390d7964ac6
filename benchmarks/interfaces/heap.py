"""The files that a newcomer brings, generated from a seed that nothing was tuned on."""

import os
from dataclasses import dataclass
from pathlib import Path

from classifier.demo_files import write_catalog, write_photos, write_table
from classifier.vision import specimens
from idcurate.core.progress import Progress

SEED, DESIGNS, SHOWN, UNLISTED = 1212, 60, 18, 2


@dataclass(frozen=True)
class Heap:
    catalog: Path
    photos: Path
    labels: Path

    @property
    def files(self) -> list[Path]:
        return sorted(self.photos.iterdir())


def make(folder: Path, sizes: list[int]) -> dict[int, Heap]:
    """Each photo has its own holder. Half are labelled, and one in 50 of those wrongly."""
    designs = specimens.make_designs(DESIGNS + UNLISTED, SEED)
    listed, among = designs[:DESIGNS], designs[:SHOWN] + designs[DESIGNS:]
    shown = [among[number % len(among)] for number in range(max(sizes))]
    if not (catalog := folder / "catalog").exists():
        write_catalog(catalog, listed)
    if not (drawn := folder / f"drawn-{len(shown)}").exists():
        write_photos(Progress(), drawn, shown)
    paths, heaps = sorted(drawn.iterdir(), key=lambda path: (len(path.name), path)), {}
    for size in sizes:
        heaps[size] = heap = Heap(catalog, folder / f"{size}/photos", folder / f"{size}/labels.csv")
        if heap.labels.exists():
            continue
        heap.photos.mkdir(parents=True)
        for path in paths[:size]:
            os.link(path, heap.photos / path.name)
        rows = [
            (paths[number].name, shown[number + (number % 50 == 1)].code)
            for number in range(size // 2)
            if shown[number] in listed
        ]
        write_table(heap.labels, [("file", "label"), *rows])
    return heaps

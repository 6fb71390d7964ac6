"""What a network did with one crop, and pictures of it."""

import io
import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Pixels

FORMAT = 1
SHEET_WIDTH = 1400
PICTURE_WIDTH = 640


@dataclass(frozen=True)
class Insight:
    crop: Pixels
    # From 0 to 1 over a coarse grid: how much each place speaks for the class.
    heat: NDArray[np.float32]
    # By layer, in order: (height, width, filters), each filter stretched over 0 to 255.
    activations: dict[str, Pixels]

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        names = np.array(list(self.activations))
        np.savez_compressed(buffer, self.crop, self.heat, names, *self.activations.values())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as arrays:
            crop, heat, names, *maps = (arrays[f"arr_{n}"] for n in range(len(arrays)))
        return cls(crop, heat, dict(zip(names.tolist(), maps, strict=True)))

    def overlay(self) -> Pixels:
        crop = _scaled(self.crop, PICTURE_WIDTH, cv2.INTER_CUBIC)
        heat = cv2.resize(self.heat, crop.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
        colours = _coloured((255 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)
        return np.asarray(cv2.addWeighted(crop, 0.45, colours, 0.55, 0))

    def one_filter(self, layer: str, number: int) -> Pixels:
        return _coloured(_scaled(self.activations[layer][..., number], PICTURE_WIDTH))

    def sheet(self, layer: str) -> Pixels:
        """All of a layer's filters, row by row, `columns_for` them wide."""
        maps = np.moveaxis(self.activations[layer], -1, 0)
        columns = columns_for(len(maps))
        tiles = [
            np.pad(_coloured(_scaled(each, SHEET_WIDTH // columns - 2)), [[1], [1], [0]])
            for each in maps
        ]
        tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
        rows = [np.hstack(tiles[at : at + columns]) for at in range(0, len(tiles), columns)]
        return np.vstack(rows)


def columns_for(filters: int) -> int:
    return min(filters, 8 * math.ceil(math.sqrt(filters) / 6))


def stretched(maps: NDArray[np.float32]) -> Pixels:
    """A filter that does not respond stays black."""
    low, high = maps.min(axis=(0, 1)), maps.max(axis=(0, 1))
    return np.asarray(255 * (maps - low) / np.maximum(high - low, 1e-12), np.uint8)


def _scaled(pixels: Pixels, width: int, interpolation: int = cv2.INTER_NEAREST) -> Pixels:
    size = (width, max(1, round(width * pixels.shape[0] / pixels.shape[1])))
    way = cv2.INTER_AREA if width < pixels.shape[1] else interpolation
    return np.asarray(cv2.resize(pixels, size, interpolation=way))


def _coloured(levels: Pixels, colours: int = cv2.COLORMAP_VIRIDIS) -> Pixels:
    return np.asarray(cv2.cvtColor(cv2.applyColorMap(levels, colours), cv2.COLOR_BGR2RGB))

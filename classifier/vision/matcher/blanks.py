"""A reference's JPEG may say, in its comment, which of its parts were blanked.

Those are then left out like a portrait. Otherwise a sibling version's reference would win there,
because one holder's text is more like another's than a blank is.
"""

import cv2
import numpy as np

from idcurate.core.geometry import Pixels

# The number is the format's version. A bit for each cell of the grid follows, row by row.
MARK, GRID = b"idcurate blanks 1:", 64
HEADER_BYTES = 2000


def as_comment(blanked: Pixels) -> bytes:
    shares = cv2.resize(blanked.astype(np.float32), (GRID, GRID), interpolation=cv2.INTER_AREA)
    return MARK + np.packbits(shares > 0.5).tobytes()


def blanks_in(file: bytes) -> Pixels | None:
    """A grid that is 1 where the picture was blanked."""
    bits = np.frombuffer(file[:HEADER_BYTES].partition(MARK)[2][: GRID**2 // 8], np.uint8)
    return np.unpackbits(bits).reshape(GRID, GRID) if len(bits) == GRID**2 // 8 else None

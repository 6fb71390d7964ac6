"""Tell which corner is a document's top left, once its design is known."""

import cv2
import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Decodable, Quad, quick_view

Sketch = NDArray[np.float32]
SIDE = 32


def sketch(picture: Decodable, quad: Quad) -> Sketch:
    """Where it is darker or lighter than just around, whatever the light."""
    view = quick_view(picture, quad, (2 * SIDE, 2 * SIDE))
    levels = cv2.resize(view, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    pattern = cv2.GaussianBlur(levels, (0, 0), 0.7) - cv2.GaussianBlur(levels, (0, 0), 4)
    # The rim may show the desk.
    return np.asarray(pattern[1:-1, 1:-1], np.float32)


def upright(picture: Decodable, quad: Quad, reference: Sketch) -> Quad:
    seen = sketch(picture, quad)
    first = int(np.argmax([(np.rot90(seen, turns) * reference).sum() for turns in range(4)]))
    return quad[first:] + quad[:first]

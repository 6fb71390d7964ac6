"""A scan decoded once, as a whole and as its straightened document."""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.matcher.personal import design_mask
from classifier.vision.quads import lying
from idcurate.core.geometry import Decodable, Pixels, Quad, quad_size, whole

Floats = NDArray[np.float32]

VIEW = (400, 250)
LEAST_SIDE, MOST_SIDE = 480, 1600
LEAST_PERSONAL = 0.05  # of the document; less is a line of text that was taken for a zone


class Shot:
    """Without corners, the whole picture is taken for the document."""

    def __init__(self, picture: Decodable, quad: Quad | None) -> None:
        self.size = picture.size
        self.quad = lying(quad or whole(picture.size))
        self.length = quad_size(self.quad)[0]
        needed = round(max(self.size) * VIEW[0] / self.length)
        self.gray = picture.gray(min(max(needed, LEAST_SIDE), MOST_SIDE))

    @cached_property
    def flattening(self) -> Floats:
        """The homography from `gray` to `view`."""
        corners = np.array(self.quad) * self.gray.shape[::-1] / self.size
        # Corners count from a pixel's edge, and OpenCV from its middle.
        source, target = (np.array(one, np.float32) - 0.5 for one in (corners, whole(VIEW)))
        return np.asarray(cv2.getPerspectiveTransform(source, target), np.float32)

    @cached_property
    def view(self) -> Pixels:
        """Grey, of size VIEW, and either way up."""
        return warped(self.gray, self.flattening, VIEW)

    @cached_property
    def in_frame(self) -> NDArray[np.bool_]:
        """Which pixels of `view` the picture shows."""
        return np.asarray(cv2.warpPerspective(np.ones_like(self.gray), self.flattening, VIEW) > 0)

    @cached_property
    def personal(self) -> NDArray[np.bool_]:
        """Which pixels of `view` are a portrait or a machine-readable zone."""
        for turn in (0, 2):
            mask = design_mask(np.asarray(cv2.resize(np.rot90(self.view, turn), (480, 304))))
            personal = np.asarray(np.rot90(cv2.resize(mask, VIEW), turn) == 0)
            if personal.mean() >= LEAST_PERSONAL:
                break
        return personal


def warped(pixels: Pixels, homography: Floats, size: tuple[int, int]) -> Pixels:
    return np.asarray(
        cv2.warpPerspective(pixels, homography, size, borderMode=cv2.BORDER_REPLICATE)
    )


def shrunk(pixels: Pixels, size: tuple[int, int]) -> Floats:
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.float32)


def detail(levels: Floats, sigma: float, reach: int) -> Floats:
    """What is coarser than noise and finer than lighting."""
    smooth = cv2.GaussianBlur(levels, (0, 0), sigma)
    return np.asarray(smooth - cv2.blur(smooth, (reach, reach)), np.float32)


def texture(gray: Pixels, size: tuple[int, int]) -> Floats:
    """The print, whatever the light and contrast: about 1 either way where it is bold."""
    band = detail(shrunk(gray, size), 0.7, 5)
    energy = np.asarray(cv2.blur(band * band, (7, 7)), np.float32)
    return np.asarray(band / np.sqrt(energy + 0.3 * energy.mean() + 0.1), np.float32)

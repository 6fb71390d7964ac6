"""How alike a reference and the part of a picture that it was fitted to look."""

import cv2
import numpy as np

from classifier.vision.matcher.keypoints import Floats
from classifier.vision.matcher.poses import Homography
from idcurate.core.geometry import Pixels

SHRINK = 2.4


def likeness(reference: Pixels, gray: Pixels, homography: Homography) -> float:
    size = reference.shape[::-1]
    small = [max(1, round(side / SHRINK)) for side in size]
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    seen = cv2.warpPerspective(gray, homography, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    one, other = (
        _texture(np.asarray(cv2.resize(side, small, interpolation=cv2.INTER_AREA)))
        for side in (reference, seen)
    )
    return float((one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))


def _texture(gray: Pixels) -> Floats:
    levels = gray.astype(np.float32)
    band = cv2.GaussianBlur(levels, (0, 0), 1) - cv2.GaussianBlur(levels, (0, 0), 3)
    return np.asarray(band / np.sqrt(cv2.blur(band * band, (15, 15)) + 4))

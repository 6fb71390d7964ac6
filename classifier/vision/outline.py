"""Find a document by its edges alone, for designs that are not in the catalog."""

import cv2
import numpy as np

from idcurate.core.geometry import Decodable, Quad

SIDE = 480


def find_outline(picture: Decodable) -> Quad | None:
    gray = picture.gray(SIDE)
    edges = cv2.dilate(cv2.Canny(cv2.GaussianBlur(gray, (5, 5), 0), 20, 60), np.ones((3, 3)))
    contours, _ = cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:5]:
        hull = cv2.convexHull(contour)
        corners = cv2.approxPolyDP(hull, 0.03 * cv2.arcLength(hull, True), True)[:, 0]
        if len(corners) == 4 and cv2.contourArea(contour) > 0.03 * gray.size:
            corners = np.roll(corners, -corners.sum(axis=1).argmin(), axis=0)
            quad: Quad = (corners * picture.size[0] / gray.shape[1]).tolist()
            return quad
    return None

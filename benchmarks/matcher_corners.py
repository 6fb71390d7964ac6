"""Ask a third party wherever the matcher's corners and the marked ones disagree.

The third party is OpenCV's SIFT with a RANSAC homography at full size. It shares no code with the
matcher. Distances are those of the worst corner, as shares of the document's diagonal.
"""

import argparse
import csv
import json
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from benchmarks import cases
from benchmarks.matcher_accuracy import CORNER_TOLERANCE, describe_file
from classifier.vision.matcher import Entry, Matcher
from idcurate.core.geometry import Quad, whole
from idcurate.core.pictures import Picture


def third_opinion(reference: Picture, photo: Picture) -> tuple[Quad, int]:
    """Corners, and how many keypoints agree on them."""
    (stored, theirs), (seen, ours) = (
        cv2.SIFT.create().detectAndCompute(one.gray(max(one.size)), None)
        for one in (reference, photo)
    )
    nearest = cv2.BFMatcher().knnMatch(theirs, ours, k=2)
    pairs = [best for best, second in nearest if best.distance < 0.75 * second.distance]
    points = np.array([(stored[one.queryIdx].pt, seen[one.trainIdx].pt) for one in pairs]) + 0.5
    homography, agree = cv2.findHomography(points[:, 0], points[:, 1], cv2.RANSAC, 3)
    corners = cv2.perspectiveTransform(np.array([whole(reference.size)], float), homography)
    return corners[0].tolist(), int(agree.sum())


def distance(quad: ArrayLike, truth: ArrayLike) -> float:
    corners = np.array(truth)
    misses = np.linalg.norm(corners - quad, axis=1)
    return float(misses.max() / np.linalg.norm(corners[0] - corners[2]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", type=Path, help="a folder of references")
    parser.add_argument("photos", type=Path, help="real photos of them, with a truth.csv")
    options = parser.parse_args()
    references = {cases.label_of(path): path for path in cases.list_references(options.catalog)}
    with (options.photos / "truth.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["quad"]]
    distances = []
    for row in rows:
        path, marked = references[row["label"]], json.loads(row["quad"])
        photo = Picture((options.photos / row["file"]).read_bytes())
        found = Matcher(None, {0: describe_file(path)}, {0: Entry(0)}).identify(photo).quad
        found = found or whole(photo.size)  # which counts as a miss
        third, agreeing = third_opinion(Picture(path.read_bytes()), photo)
        apart = [distance(*two) for two in [(found, marked), (found, third), (third, marked)]]
        distances.append(apart)
        if max(apart) > CORNER_TOLERANCE:
            shown = "matcher to marks {:.1%}, to SIFT {:.1%}; SIFT to marks {:.1%}".format(*apart)
            print(f"{row['file']}: {shown}, from {agreeing} keypoints", flush=True)
    within = (np.array(distances) <= CORNER_TOLERANCE).sum(axis=0)
    shown = "matcher and marks {}, matcher and SIFT {}, SIFT and marks {}".format(*within)
    print(f"Within {CORNER_TOLERANCE:.0%}, of {len(rows)}: {shown}")


if __name__ == "__main__":
    main()

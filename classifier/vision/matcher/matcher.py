"""Identify a picture: cheap passes first, dearer ones only while there is no answer."""

from collections.abc import Mapping

import cv2
import numpy as np

from classifier.vision.matcher.base import Base
from classifier.vision.matcher.calibration import DEFAULT_CALIBRATION, Calibration
from classifier.vision.matcher.compare import likeness
from classifier.vision.matcher.keypoints import find_keypoints
from classifier.vision.matcher.poses import fit, vote
from classifier.vision.matcher.records import NO_HINTS, Candidate, Entry, Hints, Match
from classifier.vision.matcher.reference import ReferenceFeatures, decode_thumbnail
from classifier.vision.matcher.search import Search, find_pairs
from classifier.vision.outline import find_outline
from idcurate.core.geometry import Decodable, Quad, whole

PASSES = [(360, 300), (900, 1500)]
SURE, KNOWN = 0.45, 0.36


class Matcher:
    """Only the references in `entries` vote or are answered."""

    def __init__(
        self,
        base: Base | None,
        additions: Mapping[int, ReferenceFeatures],
        entries: Mapping[int, Entry],
        calibration: Calibration = DEFAULT_CALIBRATION,
    ) -> None:
        self._entries, self._calibration = entries, calibration
        added = {reference: one for reference, one in additions.items() if reference in entries}
        self._searches = [Search(Base.in_memory(added, base), added)] if added else []
        if base:
            self._searches.append(Search(base, entries.keys() - added.keys()))

    def identify(self, picture: Decodable, hints: Hints = NO_HINTS, top: int = 5) -> Match:
        found: dict[int, tuple[float, Quad | None]] = {}
        for side, count in PASSES:
            gray = picture.gray(side)
            if pairs := find_pairs(self._searches, find_keypoints(gray, count)):
                for rank, reference in enumerate(vote(pairs)):
                    found.setdefault(reference, (0.0, None))
                    if rank >= 4 or (homography := fit(pairs, reference)) is None:
                        continue
                    base = next(s.base for s in self._searches if reference in s.base.references)
                    pixels = decode_thumbnail(base.thumbnail(reference))
                    frame = np.array([whole((pixels.shape[1], pixels.shape[0]))], np.float32)
                    quad = cv2.perspectiveTransform(frame, homography)[0]
                    if cv2.isContourConvex(quad) and cv2.contourArea(quad, True) > 400:
                        score = likeness(pixels, gray, homography)
                        if score > found[reference][0]:
                            found[reference] = (
                                score,
                                (quad * picture.size[0] / gray.shape[1]).tolist(),
                            )
            if any(score >= SURE for score, _ in found.values()):
                break
        designs: dict[int, int] = {}
        for reference in sorted(found, key=lambda reference: -found[reference][0]):
            designs.setdefault(self._entries[reference].design, reference)
        shares = self._calibration.probabilities([found[best][0] for best in designs.values()])
        candidates = [
            Candidate(reference, design, share, *found[reference])
            for (design, reference), share in zip(designs.items(), shares, strict=True)
        ]
        known = bool(candidates) and candidates[0].score >= KNOWN
        corners = candidates[0].quad if known else find_outline(picture)
        return Match(candidates[:top], known, corners, twins=False)

    def find_all(self, picture: Decodable, hints: Hints = NO_HINTS, top: int = 5) -> list[Match]:
        return [self.identify(picture, hints, top)]

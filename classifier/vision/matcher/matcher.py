"""Answer with ranked designs, probabilities and corners."""

from collections.abc import Mapping
from itertools import chain

import cv2
import numpy as np

from classifier.vision.matcher.base import Base
from classifier.vision.matcher.calibration import DEFAULT_CALIBRATION, Calibration
from classifier.vision.matcher.catalog import Catalog
from classifier.vision.matcher.inquiry import KNOWN, PROMISING, Inquiry
from classifier.vision.matcher.lookalikes import VISIBLE, Verdict, settle
from classifier.vision.matcher.memo import Memo
from classifier.vision.matcher.records import NO_HINTS, Candidate, Entry, Hints, Match
from classifier.vision.matcher.reference import ReferenceFeatures
from classifier.vision.matcher.scene import Scene
from classifier.vision.matcher.sheets import has_spare_votes, is_sheet_with_more
from classifier.vision.matcher.threads import one_thread, thread_pools
from idcurate.core.geometry import Decodable, Quad

MOST_DOCUMENTS = 12
# Enough to order twins, and less than any visible difference.
HINT_WEIGHT = VISIBLE / 2


class Matcher:
    """Only the references in `entries` vote or are answered."""

    def __init__(
        self,
        base: Base | None,
        additions: Mapping[int, ReferenceFeatures],
        entries: Mapping[int, Entry],
        calibration: Calibration = DEFAULT_CALIBRATION,
    ) -> None:
        self._catalog = Catalog(base, additions, entries)
        thread_pools()  # found once, before callers fork
        self._calibration = calibration

    def identify(
        self, picture: Decodable, hints: Hints = NO_HINTS, top: int = 5, memo: Memo | None = None
    ) -> Match:
        """The picture is decoded only for what its `memo` lacks, which is then added to it."""
        with one_thread():
            return self._answer(Inquiry(self._catalog, Scene(picture, memo), hints), hints, top)

    def find_all(
        self, picture: Decodable, hints: Hints = NO_HINTS, top: int = 5, memo: Memo | None = None
    ) -> list[Match]:
        """Every document in the picture, starting with the one that `identify` gives.

        A further document of an unknown design counts only where it lies on white paper and is
        about the size of the first.
        """
        scene = Scene(picture, memo)
        with one_thread():
            inquiry = Inquiry(self._catalog, scene, hints)
            matches = [self._answer(inquiry, hints, top)]
            while matches[0].quad and len(matches) < MOST_DOCUMENTS:
                taken = [match.quad for match in matches if match.quad]
                on_sheet = is_sheet_with_more(scene, taken)
                if not (on_sheet or (matches[-1].known and has_spare_votes(inquiry, taken))):
                    break
                inquiry = Inquiry(self._catalog, scene, hints, taken)
                match = self._answer(inquiry, hints, top)
                if not (match.known or (on_sheet and _alike_in_size(match.quad, taken[0]))):
                    break
                matches.append(match)
        return matches

    def _answer(self, inquiry: Inquiry, hints: Hints, top: int) -> Match:
        entries, known = self._catalog.entries, inquiry.score >= KNOWN
        references = self._best_references(inquiry, hints, top)
        overlays = {
            design: inquiry.overlays[reference]
            for design, reference in references.items()
            if reference in inquiry.overlays
        }
        verdict = Verdict({design: overlay.score for design, overlay in overlays.items()}, set())
        scores, twins = settle(overlays) if known else verdict
        if favoured := {design for design in twins if hints.allow(entries[references[design]])}:
            scores |= {design: scores[design] - HINT_WEIGHT for design in twins - favoured}
        designs = sorted(references, key=lambda design: -scores.get(design, 0.0))
        listed = [scores.get(design, 0.0) for design in designs]
        quads = {design: overlay.pose.corners.tolist() for design, overlay in overlays.items()}
        probabilities = self._calibration.probabilities(listed)
        candidates = [
            Candidate(references[design], design, probability, score, quads.get(design))
            for design, probability, score in zip(designs, probabilities, listed, strict=True)
        ]
        quad = candidates[0].quad if known else next(iter(inquiry.outlines), None)
        return Match(candidates[:top], known, quad, len(twins) > 1)

    def _best_references(self, inquiry: Inquiry, hints: Hints, top: int) -> dict[int, int]:
        """By design: those that were laid over the picture, then the next best up to `top`.

        What the hints contradict comes last, unless it fits better than chance would have it.
        """
        entries, overlays, references = self._catalog.entries, inquiry.overlays, dict[int, int]()
        laid = sorted(overlays, key=lambda one: -overlays[one].score)
        for reference in laid:
            if overlays[reference].score >= PROMISING or hints.allow(entries[reference]):
                references.setdefault(entries[reference].design, reference)
        allowed = (one for one in inquiry.nearest() if hints.allow(entries[one]))
        for reference in chain(allowed, laid, inquiry.nearest()):
            if len(references) >= top:
                break
            references.setdefault(entries[reference].design, reference)
        return references


def _alike_in_size(quad: Quad | None, other: Quad) -> bool:
    """A passport's page is 2.4 times as large as a card."""
    if quad is None:
        return False
    small, large = sorted(cv2.contourArea(np.array(one, np.float32)) for one in (quad, other))
    return large < 3 * small

"""The search for one document: cheap looks first, dearer ones only while there is no answer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifier.vision.matcher.catalog import Catalog
from classifier.vision.matcher.memo import Arrays
from classifier.vision.matcher.overlay import Overlay, align
from classifier.vision.matcher.pose import Pose
from classifier.vision.matcher.records import NO_HINTS, Hints
from classifier.vision.matcher.scene import Scene, View
from classifier.vision.matcher.search import Pairs, find_pairs
from classifier.vision.matcher.votes import Vote, vote
from classifier.vision.outline import find_outlines
from classifier.vision.quads import overlap
from idcurate.core.geometry import Quad

# Scores at which a reference is worth a close-up, is the answer, and needs no close-up.
PROMISING, KNOWN, SURE = 0.1, 0.3, 0.43
# Looks at the whole picture, by their area in pixels, and the keypoints of each kind of look.
QUICK_AREA, FINE_AREA, OUTLINE_AREA = 90_000, 420_000, 140_000
QUICK_KEYPOINTS, FINE_KEYPOINTS, CLOSE_KEYPOINTS = 250, 1100, 500
CARD = (480, 320)
SAME_PLACE = 0.3  # the overlap from which two poses claim one document
# How many references a look lays over the picture: until one is nearly the answer, and after.
FIRST_TRIED, MOST_TRIED = 2, 8
NEARLY = 0.75 * KNOWN
LEAST_POINTS, LEAST_SHARE = 4, 0.3  # of a vote worth trying; the share is of the best vote
RELATIVE_START = 0.4  # of the best score; a relative that starts lower is not aligned further


class Look(NamedTuple):
    view: View
    pairs: Pairs
    votes: list[Vote]


class Inquiry:
    """Looks for a document that lies outside the `taken` corners."""

    def __init__(
        self, catalog: Catalog, scene: Scene, hints: Hints, taken: Sequence[Quad] = ()
    ) -> None:
        self._catalog, self._scene, self._taken = catalog, scene, taken
        self.overlays: dict[int, Overlay] = {}
        self.looks: list[Look] = []
        for view, count in self._views():
            before = self.score
            self._look(view, count, hints)
            if max(before, PROMISING) < self.score < SURE:
                self._look(scene.close_up(self.overlays[self.best].pose), CLOSE_KEYPOINTS, hints)
            if self.score >= NEARLY:
                self._try_relatives()
            if self.score >= KNOWN:
                self._drop_other_documents()
                break

    @property
    def best(self) -> int:
        return max(self.overlays, key=lambda reference: self.overlays[reference].score)

    @property
    def score(self) -> float:
        return self.overlays[self.best].score if self.overlays else 0.0

    @cached_property
    def outlines(self) -> list[Quad]:
        def find() -> Arrays:
            gray = self._scene.overview(OUTLINE_AREA).gray()
            return [np.array(find_outlines(gray, self._scene.size))]

        found = self._scene.memo.recall("outlines", find)[0].tolist()
        return [quad for quad in found if all(overlap(quad, old) == 0 for old in self._taken)]

    def nearest(self) -> Iterator[int]:
        """Every reference that got a vote, likeliest first, some of them more than once."""
        votes = [one for look in self.looks for one in look.votes]
        yield from (one.reference for one in sorted(votes, key=lambda one: -one.weight))
        for look in self.looks:
            yield from look.pairs.references[np.argsort(-look.pairs.weights)].tolist()

    def _views(self) -> Iterator[tuple[View, int]]:
        yield self._scene.overview(QUICK_AREA), QUICK_KEYPOINTS
        yield self._scene.overview(FINE_AREA), FINE_KEYPOINTS
        for quad in self.outlines[:1]:
            yield self._scene.close_up(Pose.of_corners(CARD, quad)), CLOSE_KEYPOINTS

    def _look(self, view: View, count: int, hints: Hints) -> None:
        """Hints add a narrower search after the full one, so a wrong hint hides nothing."""
        keypoints = self._scene.keypoints(view, count, self._taken)
        for narrowed in dict.fromkeys([NO_HINTS, hints]):
            if pairs := find_pairs(self._catalog.searches(narrowed), keypoints):
                votes = vote(pairs)
                self.looks.append(Look(view, pairs, votes))
                least = LEAST_SHARE * votes[0].weight
                self._try([one for one in votes if one.weight >= least], view.pose)
            if self.score >= KNOWN:
                return

    def _try_relatives(self) -> None:
        """Versions of a design split its votes, so the right one may have had too few."""
        best = self.best
        self._try(
            self._catalog.relatives(best), self.overlays[best].pose, RELATIVE_START * self.score
        )

    def _drop_other_documents(self) -> None:
        """What fits elsewhere in the picture is no rival for this document's label."""
        place = self.overlays[self.best].pose.corners
        self.overlays = {
            reference: overlay
            for reference, overlay in self.overlays.items()
            if overlap(overlay.pose.corners, place) > SAME_PLACE
        }

    def _try(self, votes: Iterable[Vote], view: Pose, least_score: float = 0) -> None:
        tried = Counter[int]()
        for one in votes:
            if tried.total() >= (MOST_TRIED if self.score >= NEARLY else FIRST_TRIED):
                break
            design = self._catalog.entries[one.reference].design
            # A design's many promoted scans must leave room for its rivals.
            if len(one.seen) >= LEAST_POINTS and tried[design] < 2:
                tried[design] += 1
                self._lay_over(one, view, least_score)

    def _lay_over(self, one: Vote, view: Pose, least_score: float) -> None:
        template = self._catalog.template(one.reference)
        earlier = self.overlays.get(one.reference)
        pose = Pose.fit(template.size, one.stored, view.place(one.seen), (16, 6), stiffness=3)
        if not pose.is_plausible:
            return
        if earlier and least_score:  # a second try is worth it only from a start about as good
            least_score = 0.8 * earlier.score
        overlay = align(template, self._scene, pose, least_score)
        is_free = all(overlap(overlay.pose.corners, quad) < SAME_PLACE for quad in self._taken)
        if is_free and (earlier is None or overlay.score > earlier.score):
            self.overlays[one.reference] = overlay

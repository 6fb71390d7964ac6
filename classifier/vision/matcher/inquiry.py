"""The search for one document: cheap looks first, dearer ones only while there is no answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifier.vision.matcher.catalog import Catalog
from classifier.vision.matcher.compare import Overlay, align
from classifier.vision.matcher.keypoints import find_keypoints
from classifier.vision.matcher.pose import Pose
from classifier.vision.matcher.records import NO_HINTS, Hints
from classifier.vision.matcher.scene import Scene, View
from classifier.vision.matcher.search import Pairs, find_pairs
from classifier.vision.matcher.votes import Vote, vote
from classifier.vision.outline import find_outlines, overlap
from idcurate.core.geometry import Quad

# Scores at which a reference is worth a closer look, is the answer, and ends the search.
PROMISING, KNOWN, SURE = 0.08, 0.27, 0.32
# The area in pixels and the number of keypoints of each look at the whole picture.
FIRST_LOOK, FINE_LOOK, COARSE_LOOK = (140_000, 400), (500_000, 1200), (50_000, 300)
CLOSE_KEYPOINTS = 500
CARD = (480, 320)
# How many references a look lays over the picture: at most, and while none is promising.
MOST_TRIED, FIRST_TRIED = 8, 2
# A vote of fewer points may have found a design and overlooked its other versions.
CLEAR_VOTE = 12


class Look(NamedTuple):
    view: View
    pairs: Pairs
    votes: list[Vote]


class Inquiry:
    """Looks for a document that lies outside the `taken` corners."""

    def __init__(
        self, catalog: Catalog, scene: Scene, hints: Hints, taken: Sequence[Quad] = ()
    ) -> None:
        self._catalog, self._scene, self._hints, self._taken = catalog, scene, hints, taken
        self.overlays: dict[int, Overlay] = {}
        self.looks: list[Look] = []
        self._best: Overlay | None = None
        self._is_clear = False
        self._run()

    @property
    def score(self) -> float:
        return self._best.score if self._best else 0.0

    @cached_property
    def outlines(self) -> list[Quad]:
        found = find_outlines(self._scene.overview(FIRST_LOOK[0]).gray, self._scene.size)
        return [quad for quad in found if all(overlap(quad, old) == 0 for old in self._taken)]

    def nearest(self) -> Iterator[int]:
        """Every reference that got a vote, likeliest first, some of them more than once."""
        votes = [one for look in self.looks for one in look.votes]
        yield from (one.reference for one in sorted(votes, key=lambda one: -one.weight))
        for look in self.looks:
            yield from look.pairs.references[np.argsort(-look.pairs.weights)].tolist()

    def _run(self) -> None:
        for view, count in self._views():
            before = self._best
            self._look(view, count, self._hints)
            if (
                self._best
                and self._best is not before
                and self.score > PROMISING
                and not (self.score >= SURE and self._is_clear)
            ):
                self._look(self._scene.close_up(self._best.pose), CLOSE_KEYPOINTS, NO_HINTS)
            if self.score >= SURE:
                return

    def _views(self) -> Iterator[tuple[View, int]]:
        yield self._scene.overview(FIRST_LOOK[0]), FIRST_LOOK[1]
        for quad in self.outlines[:1]:
            yield self._scene.close_up(Pose.of_corners(CARD, quad)), CLOSE_KEYPOINTS
        for area, count in (FINE_LOOK, COARSE_LOOK):
            yield self._scene.overview(area), count

    def _look(self, view: View, count: int, hints: Hints) -> None:
        """Hints add a narrower search after the full one, so a wrong hint hides nothing."""
        keypoints = find_keypoints(view.gray, count, view.mask_without(self._taken))
        for narrowed in dict.fromkeys([NO_HINTS, hints]):
            if pairs := find_pairs(self._catalog.searches(narrowed), keypoints):
                self.looks.append(Look(view, pairs, vote(pairs)))
                self._verify(self.looks[-1])
            if self.score >= SURE:
                self._is_clear &= narrowed == NO_HINTS
                return

    def _verify(self, look: Look) -> None:
        tried = Counter[int]()
        for one in look.votes:
            limit = MOST_TRIED if self.score >= 0.2 else FIRST_TRIED
            if one.weight < 0.3 * look.votes[0].weight or tried.total() >= limit:
                break
            design = self._catalog.entries[one.reference].design
            # A design's many promoted scans must leave room for its rivals.
            if len(one.seen) >= 4 and tried[design] < 2:
                tried[design] += 1
                self._lay_over(one, look.view)

    def _lay_over(self, one: Vote, view: View) -> None:
        template = self._catalog.template(one.reference)
        seen = view.pose.place(one.seen + 0.5)
        pose = Pose.fit(template.size, one.stored + 0.5, seen, tolerances=(16, 8, 5))
        if not pose.is_plausible:
            return
        overlay = align(template, self._scene, pose)
        if any(overlap(overlay.pose.corners, quad) > 0.3 for quad in self._taken):
            return
        earlier = self.overlays.get(one.reference)
        if earlier is None or overlay.score > earlier.score:
            self.overlays[one.reference] = overlay
        if overlay.score > self.score:
            self._best, self._is_clear = overlay, len(one.seen) >= CLEAR_VOTE

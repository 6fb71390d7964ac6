"""Group scans by design, with no catalog and no count of the designs.

The thesis (algorithm 4) makes a category of each scan that fits none, and starts again. Here a
round picks many such seeds at once, and only scans that are still left meet the next round's.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from classifier.vision.curation.fingerprints import Prints, document_turns, unit
from classifier.vision.curation.shots import Floats, Shot, texture
from classifier.vision.curation.variants import GRID, TEXTURE_UNIT, tell_apart
from classifier.vision.matcher import Entry, Matcher, ReferenceFeatures, describe
from classifier.vision.quads import lying
from idcurate.core.errors import BadFileError
from idcurate.core.geometry import Decodable, Quad, flat_view, whole
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg
from idcurate.core.progress import Progress

SEED_SIDE = 600
SEEDS_PER_ROUND = 80
ENOUGH_REPEATS = 20  # candidates that fit an earlier seed; the next round sees to the rest
ALIKE, NEIGHBOURS = 0.4, 2000  # the cosine from which prints support a seed, and of how many
OWN_VOTE = 0.1  # what photos of the same document count for
CROPPED = (1.38, 1.66)  # the shapes of a picture that may be all document
WORTH_ANOTHER_ROUND = 0.02  # of the scans that were left


class Sample(NamedTuple):
    picture: Callable[[], Decodable]
    size: tuple[int, int]
    quad: Quad | None
    print: Prints
    # Equal for scans of one holder's document.
    document: int
    # From 0 to 1: how good a reference it would make.
    merit: float


class Placed(NamedTuple):
    """`quad` is where its seed fits, and `texture` what it shows there."""

    row: int
    seed: int
    quad: Quad
    texture: Prints


class Seeds:
    """Straightened scans that others are laid over."""

    def __init__(self) -> None:
        self.features: dict[int, ReferenceFeatures] = {}

    def add(self, row: int, picture: Decodable, quad: Quad) -> None:
        flat = flat_view(picture, lying(quad), SEED_SIDE)
        self.features[row] = describe(Picture(encode_jpeg(flat, quality=95)))
        self._matcher = Matcher(None, self.features, {key: Entry(key) for key in self.features})

    def place(self, row: int, sample: Sample) -> Placed | None:
        try:
            picture = sample.picture()
            match = self._matcher.identify(picture, top=1) if self.features else None
            if not (match and match.known and match.quad):
                return None
            seen = texture(Shot(picture, match.quad).view, GRID)
        except (BadFileError, FileNotFoundError):
            return None
        packed = np.clip(seen * TEXTURE_UNIT, -127, 127).astype(np.int8)
        return Placed(row, match.candidates[0].reference, match.quad, packed)


def group(samples: Sequence[Sample], progress: Progress) -> list[list[int]]:
    """Rows of two or more scans that geometry confirms to be of one design."""
    left, tried = set(range(len(samples))), set[int]()
    groups = []
    while len(left) > 1:
        seeds = _choose_seeds(samples, sorted(left), tried, progress)
        if not seeds.features:
            break
        members = _place_all(samples, sorted(left), seeds, progress)
        found = [some for some in members if len(some) > 1]
        groups += [rows for some in found for rows in _versions(samples, some)]
        if sum(map(len, found)) <= WORTH_ANOTHER_ROUND * len(left):
            break
        left -= {each.row for some in found for each in some}
    return groups


def support(samples: Sequence[Sample]) -> Floats:
    """How typical of the others each one is, and how good.

    Corners that are wrong are wrong each in their own way, so they get no support.
    """
    prints = np.array([sample.print for sample in samples])
    documents = np.array([sample.document for sample in samples])
    voters = np.s_[:: len(prints) // NEIGHBOURS + 1]
    others, votes = unit(prints[voters]).T, np.zeros(len(samples), np.float32)
    for start in range(0, len(samples), NEIGHBOURS):
        some = np.s_[start : start + NEIGHBOURS]
        cosines = np.max([unit(turn) @ others for turn in document_turns(prints[some])], axis=0)
        weights = np.where(documents[some, None] == documents[voters], OWN_VOTE, 1)
        votes[some] = (np.maximum(cosines - ALIKE, 0) * weights).sum(axis=1)
    return np.asarray(votes * [sample.merit for sample in samples], np.float32)


def _choose_seeds(
    samples: Sequence[Sample], left: list[int], tried: set[int], progress: Progress
) -> Seeds:
    seeds, repeats = Seeds(), 0
    for row in progress.track("Choosing seeds", _candidates(samples, left, tried)):
        sample = samples[row]
        tried.add(row)
        if seeds.place(row, sample):
            repeats += 1
        else:
            with suppress(BadFileError, FileNotFoundError):
                seeds.add(row, sample.picture(), sample.quad or whole(sample.size))
        if len(seeds.features) == SEEDS_PER_ROUND or repeats == ENOUGH_REPEATS:
            break
    return seeds


def _candidates(samples: Sequence[Sample], left: list[int], tried: set[int]) -> Iterator[int]:
    """The best of each look first, and none that looks like an earlier one."""
    rows = [row for row in left if samples[row].quad or _is_cropped(samples[row].size)]
    if not rows:
        return
    prints = np.array([samples[row].print for row in rows])
    directions, waiting = unit(prints), np.array([row not in tried for row in rows])
    for place in np.argsort(-support([samples[row] for row in rows]), kind="stable"):
        if waiting[place]:
            yield rows[place]
            for turn in document_turns(prints[place]):
                waiting &= directions @ unit(turn) < ALIKE


def _is_cropped(size: tuple[int, int]) -> bool:
    return CROPPED[0] < max(size) / min(size) < CROPPED[1]


def _place_all(
    samples: Sequence[Sample], rows: list[int], seeds: Seeds, progress: Progress
) -> list[list[Placed]]:
    members = defaultdict(list)
    placings = parallel_map(lambda row: seeds.place(row, samples[row]), rows)
    for placed in progress.track("Grouping scans", placings, len(rows)):
        if placed:
            members[placed.seed].append(placed)
    return list(members.values())


def _versions(samples: Sequence[Sample], members: list[Placed]) -> Iterator[list[int]]:
    """Versions of a design fit each other's seed."""
    seed = next((each for each in members if each.row == each.seed), members[0])
    personal = Shot(samples[seed.row].picture(), seed.quad).personal
    textures = np.array([each.texture for each in members])
    documents = np.array([samples[each.row].document for each in members])
    for places in tell_apart(textures, documents, personal):
        yield [members[place].row for place in places]

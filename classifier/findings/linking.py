"""Link copies of a photo, and photos of one document, so that they share a split."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import chain

import numpy as np
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from scipy.cluster.hierarchy import DisjointSet

from classifier.findings import profiles
from classifier.findings.staleness import LIKELIEST_DESIGN, READABLE, UNSEARCHED
from classifier.models.findings import Finding, Mention, Profile
from classifier.vision.curation import pairing, sameness
from classifier.vision.curation.fingerprints import DOCUMENT_WIDTH, PHOTO_WIDTH
from classifier.vision.curation.shots import Shot
from idcurate.core import locks
from idcurate.core.errors import BadFileError
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler import groups
from labeler.models import Dataset, Link, Scan
from labeler.models.scans import ScanFile

Found = tuple[int, int, str]


def link_job(progress: Progress, dataset_id: int) -> dict[str, int]:
    """Ahead of time, so that no snapshot has to wait for it."""
    dataset = Dataset.objects.get(pk=dataset_id)
    return {"links": link(progress, dataset, dataset.scans.exclude(suggested_by=""))}


def link(progress: Progress, dataset: Dataset, scans: QuerySet[Scan]) -> int:
    """Compare those of these scans that are new with all that have been measured."""
    profiles.update(progress, dataset, scans)
    waiting = partial(progress.update, "Waiting for another search for duplicates", 0, None)
    with locks.exclusively(f"links-{dataset.pk}", waiting):
        new = set(scans.filter(UNSEARCHED).values_list("pk", flat=True))
        if not new:
            return 0
        progress.update("Looking for duplicates", 0, None)
        search = _Search([dataset], new)
        links = search.run(progress)
        _save(links, search.designs_of_new())
        return len(links)


def shared_with(progress: Progress, dataset: Dataset, other: Dataset) -> set[int]:
    """The dataset's measured scans that show a document of the other too. Nothing is stored."""
    theirs = set(other.scans.filter(READABLE).values_list("pk", flat=True))
    if not (theirs and dataset.scans.filter(READABLE).exists()):
        return set()
    search = _Search([dataset, other], theirs)
    search.run(progress)
    return search.grouped_with_new() - theirs


class _Search:
    """Works with rows, which are scans in the order of their ids."""

    def __init__(self, datasets: list[Dataset], new: set[int]) -> None:
        columns = ("source__file", "page", "box", "set_aside", Cast("profile__quad", TextField()))
        measured = Scan.objects.filter(READABLE, dataset__in=datasets).order_by("pk")
        rows = measured.values_list("pk", LIKELIEST_DESIGN, "profile__prints", *columns)
        self._ids, self._places, designs, prints = list[int](), [], [], bytearray()
        for scan, design, own, *place in rows.iterator(5000):
            self._ids.append(scan)
            self._places.append(place)
            designs.append(design)
            prints += own
        both = np.frombuffer(prints, np.int8).reshape(-1, PHOTO_WIDTH + DOCUMENT_WIDTH)
        photos, documents = np.hsplit(both, [PHOTO_WIDTH])
        self._heap = pairing.Heap(photos, documents, np.array(designs), np.isin(self._ids, [*new]))
        self._shot = lru_cache(4)(self._decode)
        self._found: list[Found] = []

        row_of = {scan: row for row, scan in enumerate(self._ids)}
        self._groups = DisjointSet(range(len(self._ids)))
        self._linked = set[pairing.Pair]()
        known = (groups.links(each).values_list("earlier", "later") for each in datasets)
        for earlier, later in chain.from_iterable(known):
            if earlier in row_of and later in row_of:
                self._groups.merge(row_of[earlier], row_of[later])
                self._linked.add((row_of[earlier], row_of[later]))
        # For each group, the findings of which a person has said that their scans differ.
        self._denials: defaultdict[int, set[int]] = defaultdict(set)
        denied = Mention.objects.filter(
            finding__dataset__in=datasets,
            finding__kind__in=Link.Kind.values,
            finding__state=Finding.State.DISMISSED,
        )
        for scan, finding in denied.values_list("scan", "finding"):
            if scan in row_of:
                self._denials[self._groups[row_of[scan]]].add(finding)

    def run(self, progress: Progress) -> list[Link]:
        pairs, closest = pairing.likely_pairs(self._heap)
        self._compare(progress, pairs)
        blocks = list(self._heap.blocks())

        def gather(block: int) -> list[Found]:
            rows = blocks[block]
            own = DisjointSet(rows.tolist())
            first_of: dict[int, int] = {}
            for row in rows.tolist():
                own.merge(row, first_of.setdefault(self._groups[row], row))
            return list(pairing.gather(self._heap, rows, closest.cosines, own, self._relate))

        gathered = parallel_map(gather, range(len(blocks)))
        self._accept(chain.from_iterable(progress.track("Joining groups", gathered, len(blocks))))
        self._compare(progress, pairing.closest_in_group(closest, self._groups))
        return [
            Link(earlier_id=self._ids[min(pair)], later_id=self._ids[max(pair)], kind=kind)
            for *pair, kind in self._found
        ]

    def designs_of_new(self) -> dict[int, list[int]]:
        scans = defaultdict(list)
        for row in np.flatnonzero(self._heap.is_new).tolist():
            scans[int(self._heap.designs[row])].append(self._ids[row])
        return scans

    def grouped_with_new(self) -> set[int]:
        roots = {self._groups[row] for row in np.flatnonzero(self._heap.is_new).tolist()}
        return {scan for row, scan in enumerate(self._ids) if self._groups[row] in roots}

    def _compare(self, progress: Progress, pairs: Iterable[pairing.Pair]) -> None:
        pairs = sorted({*pairs} - self._linked)
        kinds = parallel_map(lambda pair: (*pair, self._relate(*pair)), pairs)
        self._accept(progress.track("Comparing scans", kinds, len(pairs)))

    def _accept(self, compared: Iterable[tuple[int, int, str | None]]) -> None:
        for one, other, kind in compared:
            ours, theirs = (self._denials[self._groups[row]] for row in (one, other))
            if kind and (self._groups.connected(one, other) or not ours & theirs):
                self._groups.merge(one, other)
                self._denials[self._groups[one]] = ours | theirs
                self._found.append((one, other, kind))
                self._linked.add((min(one, other), max(one, other)))

    def _relate(self, one: int, other: int) -> str | None:
        try:
            return sameness.relation(self._shot(one), self._shot(other))
        except (BadFileError, FileNotFoundError):
            return None

    def _decode(self, row: int) -> Shot:
        file, page, box, set_aside, quad = self._places[row]
        stored = ScanFile(file, page, box and tuple(box), "", self._ids[row], set_aside)
        return Shot(stored.picture(), json.loads(quad or "null"))


def _save(links: list[Link], searched: dict[int, list[int]]) -> None:
    for some in batched(links, 200):
        with transaction.atomic():  # a scan may have been deleted meanwhile
            ends = {end for link in some for end in (link.earlier_id, link.later_id)}
            left = set(Scan.objects.filter(pk__in=ends).values_list("pk", flat=True))
            whole = (link for link in some if {link.earlier_id, link.later_id} <= left)
            Link.objects.bulk_create(whole, ignore_conflicts=True)
    for design, scans in searched.items():
        for ids in batched(scans, 500):
            Profile.objects.filter(pk__in=ids).update(searched_in=design)

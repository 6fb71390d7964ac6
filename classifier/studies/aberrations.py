"""The aberration study of Vilàs: every fault at several strengths, on the catalog's references."""

import time
from collections.abc import Iterator
from itertools import product
from random import Random
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from classifier.methods.base import Method, Question
from classifier.models.studies import Study
from classifier.studies import scoring
from classifier.studies.bench import Bench, make_ready
from classifier.vision import metrics
from classifier.vision.matcher import Hints
from classifier.vision.matcher.keypoints import find_keypoints
from classifier.vision.matcher.reference import REFERENCE_KEYPOINTS
from classifier.vision.papers import aberrations
from classifier.vision.papers.aberrations import CONDITIONS, NO_FAULT, PICTURED_STRENGTH, STRENGTHS
from classifier.vision.papers.extractors import EXTRACTORS, Features
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.geometry import Pixels
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg
from idcurate.core.progress import Progress
from labeler.suggestions import Answer
from prado.catalog import references_for
from prado.models import REFERENCE_SIDE, Design, Reference

Row = dict[str, Any]
Condition = tuple[str, float]
TOP = 3


def _matcher_features(gray: Pixels) -> Features:
    frames, descriptors = find_keypoints(gray, REFERENCE_KEYPOINTS)
    return Features(frames[:, :2].copy(), descriptors)


LOOKS = {**EXTRACTORS, "matcher": _matcher_features}


class Outcome(NamedTuple):
    """One method on one spoiled picture. A method without keypoints has no figures of them."""

    answer: Answer
    seconds: float
    keypoints: int | None = None
    extraction: float = 0
    spread: float = 0


class Aberrations:
    def __init__(self, progress: Progress, study: Study) -> None:
        self._progress, self._study = progress, study
        # References made from scans show real holders, whose pictures a report must not keep.
        usable = list(
            references_for(None).filter(is_blank=False, shared_by=None).select_related("design")
        )
        usable = [each for each in usable if not each.is_thumbnail] or usable
        self._references = Random(study.seed).sample(usable, min(study.sample, len(usable)))
        if not self._references:
            raise StoppedError("Every reference in the catalog is too plain to be matched.")
        self._codes = dict(Design.objects.values_list("pk", "code"))

    def scope(self) -> Row:
        codes = [each.design.code for each in self._references]
        return {"references": codes, "strengths": STRENGTHS}

    def rows(self) -> Iterator[Row]:
        progress, methods = self._progress, dict[str, Method]()
        bench = Bench(self._study, [])
        for name in self._study.methods:
            try:
                method = bench.method(progress, name)
                make_ready(progress, method, [*map(_hints, self._references)] * len(CONDITIONS))
                methods[name] = method
            except StoppedError as error:
                yield {"method": name, "error": str(error)}

        def work(case: tuple[int, Condition]) -> dict[str, Outcome]:
            return self._try(methods, *case)

        cases = list(product(range(len(self._references)), CONDITIONS))
        work(cases[0])  # loads what the forked processes will share
        tried = list(progress.track("Spoiling references", parallel_map(work, cases), len(cases)))
        for name in methods:
            yield {"method": name, **self._summary([each[name] for each in tried])}

    def _try(
        self, methods: dict[str, Method], number: int, condition: Condition
    ) -> dict[str, Outcome]:
        reference, (fault, strength) = self._references[number], condition
        pixels = reference.picture().rgb(REFERENCE_SIDE)
        photo = aberrations.spoiled(pixels, fault, strength, self._study.seed + number)
        jpeg, outcomes = encode_jpeg(photo.pixels, quality=95), {}
        for name, method in methods.items():
            started = time.process_time()
            answer = method.answer(Question(lambda: Picture(jpeg), _hints(reference), TOP))
            outcomes[name] = Outcome(answer, time.process_time() - started)
            if name in LOOKS:
                points, *figures = aberrations.look(LOOKS[name], photo)
                outcomes[name] = Outcome(*outcomes[name][:2], len(points), *figures)
                if number == 0 and (fault == NO_FAULT or strength == PICTURED_STRENGTH):
                    drawn = encode_jpeg(aberrations.drawn(photo, points), quality=75)
                    files.write(self._study.picture_file(name, fault), drawn)
        return outcomes

    def _summary(self, outcomes: list[Outcome]) -> Row:
        """`outcomes` has all conditions of the first reference, then of the second."""
        by_condition = [outcomes[start :: len(CONDITIONS)] for start in range(len(CONDITIONS))]
        cells = [self._cell(*each) for each in zip(CONDITIONS, by_condition, strict=True)]
        row = {
            **{key: round(fmean(c[key] for c in cells[1:]), 6) for key in ("accuracy", "top1")},
            "ms_per_scan": round(1000 * fmean(each.seconds for each in outcomes), 1),
            "conditions": cells,
        }
        if outcomes[0].keypoints is None:
            return row
        clean = by_condition[0]
        return {
            **row,
            "keypoints": cells[0]["keypoints"],
            "spread": round(fmean(each.spread for each in clean), 4),
            "extraction_ms": round(1000 * fmean(each.extraction for each in outcomes), 1),
            "extraction_ms_deviation": round(1000 * pstdev(e.extraction for e in outcomes), 1),
        }

    def _cell(self, condition: Condition, outcomes: list[Outcome]) -> Row:
        truth = [reference.design_id for reference in self._references]
        answers = [each.answer for each in outcomes]
        counts = [each.keypoints for each in outcomes if each.keypoints is not None]
        return {
            "fault": condition[0],
            "strength": condition[1],
            "accuracy": metrics.accuracy(truth, [*map(scoring.named, answers)]),
            "top1": metrics.accuracy(truth, [*map(scoring.likeliest, answers)]),
            "keypoints": round(fmean(counts)) if counts else None,
            "matches": [
                [
                    [self._codes[each["design"]], each["probability"]]
                    for each in answer["candidates"]
                ]
                for answer in answers
            ],
        }


def _hints(reference: Reference) -> Hints:
    """The thesis matches within the issuer."""
    return Hints(issuer=reference.design.issuer)

"""Label a dataset in growing waves. Each wave's matches teach the CNN for the next."""

import random
from collections import Counter
from typing import Any, TypedDict

from classifier import index
from classifier.autolabel import checking
from classifier.autolabel.student import NAME, Student
from classifier.identifying import require_catalog
from classifier.suggesting import Asking, current_answers, store
from idcurate.core import jobs
from idcurate.core.errors import Failure, StoppedError
from idcurate.core.models import Job, User
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.automatic import label_automatically
from labeler.labels import Decision
from labeler.models import Dataset, Label, State
from labeler.suggestions import Answer

FIRST_WAVE, GROWTH, LARGEST_WAVE = 400, 4, 20_000
# For fewer scans, learning takes longer than matching them.
FEWEST_LEFT = 3000
MATCHER_IS_SURE = 0.9


class Autolabelled(TypedDict):
    labelled: int
    by_matcher: int
    by_cnn: int
    unsure: int
    unknown: int
    changed: int
    to_check: int
    failed: list[Failure]


def start(dataset: Dataset, user: User) -> Job:
    return jobs.start("autolabel", f"Autolabel: {dataset}", user, dataset_id=dataset.pk)


def autolabel_job(progress: Progress, dataset_id: int) -> dict[str, Any]:
    counts = autolabel(progress, Dataset.objects.get(pk=dataset_id))
    return {**counts, "failed": len(counts["failed"])}


def autolabel(progress: Progress, dataset: Dataset) -> Autolabelled:
    """Answers that are stored and current are used again, so a killed run loses little."""
    if dataset.archived:
        raise StoppedError(f"{dataset} is archived, so its labels cannot change.")
    require_catalog(dataset)
    index.update(progress)
    run = _Run(progress, dataset)
    while waiting := run.waiting():  # again where sheets became new scans, or more came in
        run.work_through(waiting)
    run.ask_again_about_the_unknown()
    counts = Counter(run.outcomes.values())
    labelled = counts["by_matcher"] + counts["by_cnn"]
    if labelled and (run.changed or not dataset.spot_checks.exists()):
        checking.draw(dataset)
    if standing := checking.latest(dataset):
        progress.log(standing["statement"])
    return {
        "labelled": labelled,
        "by_matcher": counts["by_matcher"],
        "by_cnn": counts["by_cnn"],
        "unsure": counts["unsure"],
        "unknown": counts["unknown"],
        "changed": run.changed,
        "to_check": standing["waiting"] if standing else 0,
        "failed": list(run.asking.failed.values()),
    }


class _Run:
    def __init__(self, progress: Progress, dataset: Dataset) -> None:
        self._progress, self._dataset = progress, dataset
        self._student = Student(dataset)
        self._can_learn = True
        self.asking = Asking(progress, dataset)
        self.outcomes: dict[int, str] = {}
        self.changed = 0

    def waiting(self) -> list[int]:
        undecided = self._dataset.scans.filter(
            state__in=[State.OPEN, State.AUTOMATIC], is_odd=False
        )
        seen = self.outcomes.keys() | self.asking.failed.keys()
        return sorted(set(undecided.values_list("pk", flat=True)) - seen)

    def work_through(self, ids: list[int]) -> None:
        for group in batched(ids, 2000):
            self._decide(current_answers(group, self._student))
            self._progress.update("Reading stored answers", len(self.outcomes), None)
        ids = [pk for pk in ids if pk not in self.outcomes]
        random.Random(len(ids)).shuffle(ids)
        done = 0
        while done < len(ids):
            if self.outcomes and len(ids) - done >= FEWEST_LEFT:
                self._learn(left=len(ids) - done)
            wave = ids[done : done + min(max(FIRST_WAVE, done * (GROWTH - 1)), LARGEST_WAVE)]
            self._ask("Labelling", wave, done, len(ids))
            done += len(wave)

    def ask_again_about_the_unknown(self) -> None:
        """The CNN knows more now than when it first saw them."""
        unknown = [pk for pk, outcome in self.outcomes.items() if outcome == "unknown"]
        if unknown and self._student.has_learned:
            self._ask("Looking again at unknown scans", unknown, 0, len(unknown))

    def _learn(self, left: int) -> None:
        try:
            if self._can_learn:
                self._student.learn(self._progress, len(self.outcomes), left)
        except StoppedError as error:
            self._can_learn = False
            self._progress.log(f"The matcher goes on alone. {error}")

    def _ask(self, step: str, wave: list[int], done: int, total: int) -> None:
        answers = {}
        for number, asked in enumerate(self.asking.ask(self._student, wave), done + 1):
            if not asked.answers[NAME]["known"]:
                del asked.answers[NAME]
            store(asked, self._student, NAME if NAME in asked.answers else "matcher")
            answers[asked.scan.pk] = asked.answers
            self._progress.update(step, number, total)
        self._decide(answers)

    def _decide(self, answers: dict[int, dict[str, Answer]]) -> None:
        decisions: dict[int, Decision | None] = dict.fromkeys(answers)
        for scan, by_method in answers.items():
            self.outcomes[scan], sure = _outcome(by_method.get("matcher"), by_method.get(NAME))
            if sure:
                best = sure["candidates"][0]
                decisions[scan] = Decision(Label.Kind.DESIGN, best["design"], side=best["side"])
                if self.outcomes[scan] == "by_matcher":
                    self._student.note(scan, sure)
        written = label_automatically(self._dataset, decisions)
        self.changed += written["labelled"] + written["withdrawn"]


def _outcome(matched: Answer | None, predicted: Answer | None) -> tuple[str, Answer | None]:
    """Where the matcher knows the design, its word counts, and so does its doubt."""
    if matched and matched["known"]:
        is_sure = matched["candidates"][0]["probability"] >= MATCHER_IS_SURE
        return ("by_matcher", matched) if is_sure and not matched["twins"] else ("unsure", None)
    return ("by_cnn", predicted) if predicted else ("unknown", None)

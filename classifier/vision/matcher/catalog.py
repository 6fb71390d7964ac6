"""The references that may answer, wherever they are kept."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from classifier.vision.matcher.base import Base
from classifier.vision.matcher.keypoints import find_keypoints
from classifier.vision.matcher.records import NO_HINTS, Entry, Hints
from classifier.vision.matcher.reference import SHRINK, ReferenceFeatures
from classifier.vision.matcher.search import Search, find_pairs
from classifier.vision.matcher.template import Template
from classifier.vision.matcher.votes import Vote, vote

RELATIVE_KEYPOINTS, RELATIVE_POINTS = 150, 8


class Catalog:
    """`searches`, `template` and `relatives` remember their latest answers."""

    def __init__(
        self,
        base: Base | None,
        additions: Mapping[int, ReferenceFeatures],
        entries: Mapping[int, Entry],
    ) -> None:
        self.entries = entries
        added = {reference: one for reference, one in additions.items() if reference in entries}
        self._bases = [Base.in_memory(added, base)] if added else []
        self._bases += [base] if base else []
        self.searches = lru_cache(16)(self._searches)
        self.template = lru_cache(64)(self._template)
        self.relatives = lru_cache(4096)(self._relatives)
        self.searches(NO_HINTS)  # before callers fork

    def _searches(self, hints: Hints) -> list[Search]:
        allowed = {reference for reference, entry in self.entries.items() if hints.allow(entry)}
        searches = []
        for base in self._bases:
            if own := allowed & base.references:
                searches.append(Search(base, own))
                allowed -= own
        return searches

    def _template(self, reference: int) -> Template:
        base = next(base for base in self._bases if reference in base.references)
        return Template(base.thumbnail(reference))

    def _relatives(self, reference: int) -> list[Vote]:
        """The votes that a reference gets for other designs when it is itself searched for."""
        template, design = self.template(reference), self.entries[reference].design
        mask = (template.mask > 0.25).astype(np.uint8)
        pairs = find_pairs(
            self.searches(NO_HINTS), find_keypoints(template.gray, RELATIVE_KEYPOINTS, mask)
        )
        return [
            one._replace(seen=one.seen * SHRINK)
            for one in (vote(pairs) if pairs else [])
            if len(one.seen) >= RELATIVE_POINTS and self.entries[one.reference].design != design
        ]

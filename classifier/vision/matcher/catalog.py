"""The references that may answer, wherever they are kept."""

from collections.abc import Mapping
from functools import lru_cache

from classifier.vision.matcher.base import Base
from classifier.vision.matcher.compare import Template
from classifier.vision.matcher.records import Entry, Hints
from classifier.vision.matcher.reference import ReferenceFeatures
from classifier.vision.matcher.search import Search


class Catalog:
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

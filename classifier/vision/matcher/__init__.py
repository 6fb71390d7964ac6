"""Recognise a document's design from one reference picture of it. See docs/matcher.md."""

from classifier.vision.matcher.base import FLAT_LIMIT, Base, build_base
from classifier.vision.matcher.calibration import (
    DEFAULT_CALIBRATION,
    FIT_VERSION,
    Calibration,
    refit,
)
from classifier.vision.matcher.inquiry import KNOWN
from classifier.vision.matcher.matcher import Matcher
from classifier.vision.matcher.memo import Memo
from classifier.vision.matcher.records import Candidate, Entry, Hints, Match
from classifier.vision.matcher.reference import FEATURES_VERSION, ReferenceFeatures, describe

__all__ = [
    "DEFAULT_CALIBRATION",
    "FEATURES_VERSION",
    "FIT_VERSION",
    "FLAT_LIMIT",
    "KNOWN",
    "Base",
    "Calibration",
    "Candidate",
    "Entry",
    "Hints",
    "Match",
    "Matcher",
    "Memo",
    "ReferenceFeatures",
    "build_base",
    "describe",
    "refit",
]

"""Fictional identity documents and photos of them, for the demo, tests and benchmarks.

Everything is drawn from seeds: the same arguments give the same pixels.
"""

from classifier.vision.specimens.designs import SpecimenDesign, make_designs
from classifier.vision.specimens.faults import FAULTS
from classifier.vision.specimens.photos import Photo, not_a_document, on_sheet, photograph
from classifier.vision.specimens.rendering import reference_picture, render
from classifier.vision.specimens.swapping import other_holders, swap_holder

__all__ = [
    "FAULTS",
    "Photo",
    "SpecimenDesign",
    "make_designs",
    "not_a_document",
    "on_sheet",
    "other_holders",
    "photograph",
    "reference_picture",
    "render",
    "swap_holder",
]

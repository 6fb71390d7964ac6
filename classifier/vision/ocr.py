"""Read a line of print with RapidOCR, an optional extra whose models come inside its package."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from classifier.vision.runtime import quiet_onnxruntime
from idcurate.core.geometry import Pixels

NOT_INSTALLED = "Reading text needs RapidOCR. Install it with: pip install 'idcurate[ocr]'"


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def engine() -> Any:
    """It runs on the calling thread alone, so it may be made before a fork and used after."""
    quiet_onnxruntime()
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    # Below this level it logs nothing about a picture.
    return RapidOCR(params={"Global.log_level": "critical", **threads})


def read_line(rgb: Pixels) -> tuple[str, float]:
    """The text of an upright crop, and how sure that is, from 0 to 1."""
    found = engine()(rgb[..., ::-1], use_det=False, use_cls=False, use_rec=True)
    return (" ".join(found.txts[0].split()), float(found.scores[0])) if found.txts else ("", 0.0)

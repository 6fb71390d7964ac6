"""The CNN trained on references alone, through `identify`, and its speed beside the thesis's.

    python -m benchmarks.cnn MIDV PICTURES

PICTURES is a folder of further references. Every fourth issuer's are kept out of the catalog to
serve as unknown designs, and generated designs fill it up to 400.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import cases
from benchmarks.matcher_speed import Truth, read_truth
from benchmarks.product import Product
from classifier.demo_files import write_catalog
from classifier.vision import cnn, specimens
from classifier.vision.cnn.crops import CROP_SIZE
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress

DESIGNS, CASES = 400, 200
THESIS_SHAPE = [220, 154, 3]


def write_cases(folder: Path, maker: cases.Maker, sources: Sequence[Path], *, known: bool) -> Truth:
    folder.mkdir(exist_ok=True)
    truth, make = {}, partial(cases.make_case, maker, folder.name, sources)
    for number, case in enumerate(parallel_map(make, range(CASES))):
        (path := folder / f"{number:03}.jpg").write_bytes(case.jpeg)
        truth[str(path)] = case.labels[0] if known else ""
    return truth


def prepare(folder: Path, real: Path, pictures: Path) -> dict[str, Truth]:
    references = cases.list_references(pictures)
    issuers = sorted({cases.issuer_of(path.name) for path in references})
    in_real = {cases.issuer_of(path.name) for path in cases.list_references(real / "catalog")}
    left_out = set(issuers[::4]) - in_real
    listed = [path for path in references if cases.issuer_of(path.name) not in left_out]
    missing = DESIGNS - len(set(map(cases.label_of, listed)))
    made_up = write_catalog(folder / "catalog", specimens.make_designs(max(0, missing), 9))
    product = Product(folder / "home")
    print(product.run("import_catalog", real / "catalog", made_up, *listed).lines[0])
    (folder / "no scans").mkdir()
    product.run("import_scans", "heap", folder / "no scans")
    print("train:", product.run("train", "heap").lines[0], flush=True)
    unseen = cases.list_sources(pictures)
    inside = [path for path in unseen if path in listed]
    outside = [path for path in unseen if path not in listed]
    other_holder = partial(cases.photo_case, other_holder=True)
    return {
        "Real photos": read_truth(real),
        "Other holders": write_cases(folder / "holders", other_holder, inside, known=True),
        "The hard mix": write_cases(folder / "hard", cases.hard_case, inside, known=True),
        "Unknown designs": write_cases(folder / "foreign", other_holder, outside, known=False),
        "No document": write_cases(folder / "other", cases.stranger_case, inside, known=False),
    }


def compare(product: Product, title: str, truth: Truth) -> None:
    print(f"{title} ({len(truth)} pictures)")
    for method in ("matcher", "cnn"):
        run = product.run("identify", *truth, "--dataset", "heap", "--method", method)
        right = sum((line["label"] or "") == truth[line["file"]] for line in run.lines)
        wrong = sum(line["label"] not in (None, truth[line["file"]]) for line in run.lines)
        rate = (len(truth) - 2) / (run.arrivals[-1] - run.arrivals[0])
        print(f"  {method:8} right {right}, a wrong label {wrong}, {rate:.0f} a second", flush=True)


def compare_networks(folder: Path) -> None:
    """One core each, in ONNX Runtime. The thesis's speed does not depend on its weights."""
    if not (thesis := folder / "thesis.onnx").exists():
        cnn.run_task(Progress(), "", "benchmarks.cnn_thesis.export", {"path": thesis})
    backbone = cnn.Backbone(next(folder.glob("home/files/backbones/*/backbone.onnx")).read_bytes())
    head = cnn.Head.from_bytes(next(folder.glob("home/files/**/head.npz")).read_bytes())
    theirs = cnn.Backbone(thesis.read_bytes())
    crop, standing = (np.zeros(shape, np.uint8) for shape in [(*CROP_SIZE[::-1], 3), THESIS_SHAPE])
    ours_ms = _milliseconds(lambda: head.probabilities(backbone.embed([crop])))
    theirs_ms = _milliseconds(lambda: theirs.embed([standing]))
    print(f"cnn {ours_ms:.1f} ms, thesis {theirs_ms:.1f} ms: {theirs_ms / ours_ms:.1f} times")


def _milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(100):
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the model for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        folder = options.keep or Path(scratch)
        if not (sets := folder / "sets.json").exists():
            sets.write_text(json.dumps(prepare(folder, options.real, options.pictures)))
        for title, truth in json.loads(sets.read_text()).items():
            compare(Product(folder / "home"), title, truth)
        compare_networks(folder)


if __name__ == "__main__":
    main()

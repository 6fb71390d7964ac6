"""The commands, in the order of a week's work. `read_text` is timed only as a job."""

import shlex
import time
from pathlib import Path

from benchmarks.interfaces.heap import Heap
from benchmarks.interfaces.results import HELP, Results
from benchmarks.product import Product

WEEK = """
import_catalog {catalog}
export_catalog {out}/catalog.zip
import_scans heap {photos} --labels {labels}
identify {photos}
suggest heap
read_mrz --dataset heap
discover heap
autolabel heap
snapshot heap first
train heap
export_model heap {out}/model.zip
evaluate heap --method matcher,fisher-16 --folds 2
audit heap
snapshot heap second --automatic
compare_snapshots heap first second
list_snapshots heap
export heap {out}/export
create_token script --dataset heap
backup {out}/backup
erase --file {photo}
verify
"""


def time_commands(results: Results, heap: Heap, folder: Path) -> None:
    places = {**vars(heap), "photo": heap.files[0], "out": folder}

    def run(product: Product, line: str) -> None:
        ran = product.run(*(word.format(**places) for word in shlex.split(line)))
        results.add("command", line.partition(" {")[0], ran.seconds, ran.peak_megabytes)

    product = Product(folder / "home")
    for line in WEEK.strip().splitlines():
        run(product, line)
    run(Product(folder / "restored"), "restore {out}/backup")
    started = time.perf_counter()
    product.manage(HELP)
    results.add("command", HELP, time.perf_counter() - started)

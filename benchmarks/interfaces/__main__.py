"""Time each feature through command, API and page, on generated photos at two sizes.

The pages are then opened on a far larger dataset too, whose rows are copies.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.interfaces import api, heap, visits
from benchmarks.interfaces.caller import Caller
from benchmarks.interfaces.commands import time_commands
from benchmarks.interfaces.results import Results
from benchmarks.product import Product
from idcurate import home

PARTS = ["commands", "server", "crowd"]


def time_server(results: Results, files: heap.Heap, folder: Path) -> None:
    product = Product(folder)
    with product.serving() as server:
        call = Caller(results, product, server)
        api.bring_in(call, files)
        for step in (api.label, api.curate, api.train_and_export, api.read_everything):
            step(call)
        visits.visit(results, call, server, visits.PAGES + visits.OF_A_MODEL_AND_A_STUDY)
        api.administer(call)
        timed = {" ".join(name.split()[:2]) for name in results.names("API", "job")}
        print("Not timed:", ", ".join(each for each in api.operations(call) if each not in timed))


def time_crowd(results: Results, folder: Path) -> None:
    os.environ["IDCURATE_HOME"] = str(folder)
    home.set_up()
    from benchmarks.interfaces.crowd import fill  # needs Django
    from idcurate.core.models import User

    codes = fill(results.size)
    User.objects.update(is_superuser=False)  # so that `start` prints a password
    product = Product(folder)
    with product.serving("--no-workers") as server:
        call = Caller(results, product, server)
        call.ids["designs"] = codes[0]
        visits.visit(results, call, server, visits.PAGES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[200, 1000], help="numbers of scans")
    parser.add_argument("--crowd", type=int, default=200_000, help="scans of the largest dataset")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, help="a folder for the inputs, to use again")
    options, results = parser.parse_args(), Results()
    with tempfile.TemporaryDirectory() as scratch:
        inputs = options.keep or Path(scratch)
        try:
            heaps = heap.make(inputs, options.sizes)
            # Commands first: a child's peak memory counts from this process's, which uploads raise.
            for part, measure in {"commands": time_commands, "server": time_server}.items():
                for results.size, files in heaps.items() if part in options.only else ():
                    (folder := Path(scratch, f"{part}-{results.size}")).mkdir()
                    measure(results, files, folder)
            if "crowd" in options.only:
                results.size = options.crowd
                time_crowd(results, inputs / f"crowd-{options.crowd}")
        finally:
            results.print_table([*options.sizes, options.crowd])
    sys.exit("\n".join(f"Missed: {each}" for each in results.misses()) or None)


if __name__ == "__main__":
    main()

"""One suggest job on one worker and then on two, each with a data folder and a core of its own.

PostgreSQL, Redis, SeaweedFS and the web server share those two cores. The scans are generated
photos, made distinct by a few bytes at their end. Linux only.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from benchmarks.product import Api, Product
from benchmarks.servers import PostgreSQL, Redis, Store
from classifier.demo_files import write_catalog, write_photos
from classifier.vision import specimens
from idcurate.core.progress import Progress

TARGET = 1.8


@contextmanager
def on_core(core: int) -> Iterator[None]:
    """For the processes that are started meanwhile."""
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {sorted(usual)[core]})
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)


def rate(api: Api, workers: list[Product], dataset: str, scans: int) -> float:
    """Scans a second, from starting the job to its end."""
    with ExitStack() as running:
        for core, worker in enumerate(workers):
            with on_core(core):
                running.enter_context(worker.running("worker"))
        time.sleep(5)
        job = json.loads(api.call("", "POST", f"datasets/{dataset}/jobs/", b'{"kind": "suggest"}'))
        while not job["finished"]:
            cancel_all_but(api, job["id"])  # such as reading zones, which idle workers begin
            time.sleep(1)
            job = json.loads(api.call("", "GET", f"jobs/{job['id']}/"))
    if job["result"].get("suggested") != scans:
        raise RuntimeError(job)
    created, finished = (datetime.fromisoformat(job[name]) for name in ("created", "finished"))
    return scans / (finished - created).total_seconds()


def cancel_all_but(api: Api, wanted: int) -> None:
    for job in json.loads(api.call("", "GET", "jobs/?limit=10"))["results"]:
        if not job["finished"] and job["id"] != wanted:
            api.call("", "POST", f"jobs/{job['id']}/cancel/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=4000)
    parser.add_argument("--designs", type=int, default=200)
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database, broker = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        store = stack.enter_context(Store())
        shared = {"DATABASE_URL": database.new_database(), "REDIS_URL": broker.url()}
        shared |= {"IDCURATE_STORE": store.new_prefix(), **store.environment()}
        web, *workers = (Product(scratch / name, **shared) for name in ("web", "one", "two"))
        designs = specimens.make_designs(options.designs)
        web.run("import_catalog", write_catalog(scratch / "catalog", designs))
        photos = [path.read_bytes() for path in write_photos(Progress(), scratch / "made", designs)]
        (scratch / "in").mkdir()
        for n in range(options.scans):
            (scratch / f"in/{n}.jpg").write_bytes(photos[n % len(photos)] + b"%d" % n)
        for name in ("one", "two"):
            imported = web.run("import_scans", name, scratch / "in")
        print(f"import_scans into the bucket: {options.scans / imported.seconds:.0f} a second")
        api = Api(web, stack.enter_context(web.serving("--no-workers"))["address"])
        rates = []
        for count, name in enumerate(("one", "two"), 1):
            cancel_all_but(api, 0)
            rates.append(rate(api, workers[:count], name, options.scans))
            print(f"{name}: {rates[-1]:.1f} scans a second", flush=True)
    print(f"{rates[1] / rates[0]:.2f} times; the target is {TARGET}")
    sys.exit(rates[1] / rates[0] < TARGET)


if __name__ == "__main__":
    main()

"""Snapshots and label exports of a large dataset, through the command and through the API."""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.product import Api, Product, Run
from idcurate import home

TARGET_SECONDS, TARGET_MEGABYTES = 20, 300


def shown(name: str, run: Run) -> Run:
    print(f"  {name:44} {run.seconds:5.1f} s {run.peak_megabytes:4.0f} MB", flush=True)
    return run


def by_command(product: Product, out: Path, scans: int) -> list[Run]:
    from django.db.models import F, OuterRef, Subquery

    from classifier.models.findings import Profile
    from labeler.models import Scan, SnapshotItem

    def export(name: str, format: str, *more: str) -> Run:
        arguments = ["heap", out / format, "--format", format, "--pictures", "none", *more]
        run = shown(name, product.run("export", *arguments))
        with (out / format / "manifest.csv").open() as manifest:
            if sum(1 for _ in manifest) != scans + 1:
                raise RuntimeError("The manifest does not list every scan.")
        return run

    runs = [export("export as CSV, with the first snapshot", "csv")]
    runs.append(export("export that snapshot as JSON Lines", "jsonl", "--snapshot", "snapshot-1"))
    Scan.objects.alias(rest=F("pk") % 100).filter(rest=0).update(design=F("design") + 1)
    # Searching for duplicates in their new classes is not what is measured here.
    their_design = Subquery(Scan.objects.filter(pk=OuterRef("scan")).values("design"))
    Profile.objects.alias(rest=F("scan") % 100).filter(rest=0).update(searched_in=their_design)
    shown("snapshot, with 1% relabelled", product.run("snapshot", "heap", "v2"))
    print(f"    it stored {SnapshotItem.objects.count() - scans:,} rows")
    compared = product.run("compare_snapshots", "heap", "snapshot-1", "v2")
    print(f"    {shown('compare_snapshots', compared).lines[0]}")
    return runs


def by_api(api: Api) -> float:
    def call(name: str, method: str, path: str, **body: str) -> Any:
        return json.loads(api.call(name, method, path, json.dumps(body).encode() if body else b""))

    old, new = (each["id"] for each in call("list", "GET", "datasets/heap/snapshots/")["results"])
    call("classes", "GET", f"snapshots/{new}/")
    call("comparison", "GET", f"snapshots/{new}/comparison/?since={old}")
    call("page of changes", "GET", f"snapshots/{new}/changes/?since={old}&kind=relabelled&limit=20")
    for name, [milliseconds] in api.times.items():
        print(f"  {name:44} {milliseconds / 1000:5.2f} s")
    started = time.perf_counter()
    job = call("start", "POST", "datasets/heap/exports/", format="csv", pictures="none")
    while job["state"] in ("queued", "running"):
        time.sleep(0.2)
        job = call("job", "GET", f"jobs/{job['id']}/")
    size = len(api.call("download", "GET", f"exports/{job['result']['export']}/"))
    seconds = time.perf_counter() - started
    print(f"  {'export as CSV, with its download':44} {seconds:5.1f} s, {size / 1e6:.0f} MB ZIP")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=200_000)
    parser.add_argument("--home", type=Path, help="as benchmarks.large_data left it; it is changed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.home or Path(scratch, "home")
        os.environ["IDCURATE_HOME"] = str(folder)
        home.set_up()
        from benchmarks.large_data import fill

        product, scans = Product(folder), fill(options.scans).scans.count()
        print(f"{scans:,} labelled scans, by command:")
        runs = by_command(product, Path(scratch), scans)
        print("By API:")
        with product.serving() as printed:
            slowest = max(by_api(Api(product, printed["address"])), *(r.seconds for r in runs))
    if slowest > TARGET_SECONDS or max(run.peak_megabytes for run in runs) > TARGET_MEGABYTES:
        sys.exit(f"An export missed the target of {TARGET_SECONDS} s and {TARGET_MEGABYTES} MB.")


if __name__ == "__main__":
    main()

"""Have each export format loaded by the program that it is for, and compare with the manifest.

Keras runs in this Python. The others run in one of their own, made with:

    pip install pandas pycocotools datasets pillow torchvision

Label Studio is started from the path.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.label_studio import LabelStudio
from idcurate import home

LOADERS = Path(__file__).with_name("export_loaders.py")
# Loader: format, and further options of the export.
CONSUMERS = {
    "keras": ["folders"],
    "torchvision": ["folders", "--pictures", "straightened", "--encoding", "png"],
    "pandas_csv": ["csv"],
    "pandas_jsonl": ["jsonl"],
    "pycocotools": ["coco"],
    "datasets": ["imagefolder"],
    "label_studio": ["label-studio"],
}
# With codes that a loader may trip over. The last is too small to be in every split.
CLASS_SIZES = {"QMA-AO-01001": 6, "test_card": 5, "Résumé & <co>": 5, "rare": 2}


def fill(folder: Path) -> None:
    from django.core.management import call_command

    from classifier.vision import specimens
    from idcurate.core.pictures import encode_jpeg
    from labeler.models import Scan
    from prado.models import Design

    quads = {}
    for (code, size), design in zip(CLASS_SIZES.items(), specimens.make_designs(4), strict=True):
        Design.objects.create(code=code)
        for number in range(size):  # a holder each, or they would be one document in one split
            card = specimens.render(design, design.sides[0], number + 1)
            photo = specimens.photograph(card, seed=number)
            path = folder / code / ("recto" if number % 2 else "") / f"{number:03}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(encode_jpeg(photo.pixels))
            quads[str(path)] = photo.quad if number else None
    call_command("import_scans", "heap", str(folder), "--labels-from-folders")
    for name, quad in quads.items():
        Scan.objects.filter(source__names__name=name).update(corners=quad)


def through_label_studio(folder: Path) -> None:
    """It has to show every picture, and what it exports has to come back as it left."""
    from django.core.management import call_command

    from labeler.models import Scan

    tasks = json.loads((folder / "tasks.json").read_text())
    with LabelStudio(folder) as studio:
        project = studio.new_project((folder / "label_config.xml").read_text(), tasks)
        for task in tasks:
            address = task["data"]["image"]
            stored = folder / address.partition("=")[2]
            assert studio.call("GET", address).content == stored.read_bytes()
        for kind in ("JSON", "JSON_MIN"):
            exported = studio.call("GET", f"/api/projects/{project}/export?exportType={kind}")
            labels = folder.with_name(f"{kind}.json")
            labels.write_bytes(exported.content)
            call_command("import_scans", kind.lower(), folder / "images", "--labels", labels)
            back = Scan.objects.filter(dataset__name=kind.lower())
            assert len(back) == len(tasks) == sum(CLASS_SIZES.values())
            for scan in back:
                was = Scan.objects.get(pk=Path(scan.source.names.get().name).stem)
                assert was.label and scan.label
                assert (scan.design, scan.label.side) == (was.design, was.label.side)
                assert np.allclose(scan.corners or 0, was.corners or 0, atol=0.1)
        version = studio.call("GET", "/api/version").json()["release"]
    print(f"label_studio: {version} loaded {len(tasks)} scans, and its exports came back the same")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python", help="the consumers' Python")
    parser.add_argument("--only", nargs="+", choices=CONSUMERS, default=list(CONSUMERS))
    parser.add_argument("--keep", type=Path, help="a folder for the exports, to use again")
    options, failed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        os.environ["IDCURATE_HOME"] = str(folder / "home")
        home.set_up()
        from django.core.management import call_command

        if not (folder / "in").exists():
            fill(folder / "in")
        for name in options.only:
            if not (out := folder / name).exists():
                call_command("export", "heap", str(out), "--format", *CONSUMERS[name])
            if name == "label_studio":
                through_label_studio(out)
                continue
            python = sys.executable if name == "keras" else options.python
            offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": scratch}
            if subprocess.run([python, "-I", LOADERS, name, out], env=offline).returncode:
                failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

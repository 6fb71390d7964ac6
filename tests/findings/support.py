import io
from functools import cache

from PIL import Image

from classifier.vision import specimens
from idcurate.core.pictures import encode_jpeg
from tests.support import command, saved, write_files

API = "/api/v1/datasets/heap/"


@cache
def shot(design, holder, scene=None):
    """Smaller than the other tests' photos. By default each holder has a scene of their own."""
    document = specimens.render(design, design.sides[0], holder)
    return specimens.photograph(document, holder if scene is None else scene, (720, 540))


def jpeg(design, holder, scene=None):
    return encode_jpeg(shot(design, holder, scene).pixels)


def changed(data, change, quality=80):
    return saved(change(Image.open(io.BytesIO(data))), "JPEG", quality=quality)


def add(folder, files, labels=None, documents=None):
    """Imports into "heap". `labels` and `documents` go by file name."""
    labels, documents = labels or {}, documents or {}
    rows = "".join(f"{name},{labels.get(name, '')},{documents.get(name, '')}\n" for name in files)
    write_files(folder, {**files, "labels.csv": f"file,label,document\n{rows}"})
    command(
        "import_scans",
        "heap",
        *(folder / name for name in files),
        "--labels",
        folder / "labels.csv",
    )


def stems(line):
    return [name.rpartition("/")[2].removesuffix(".jpg") for name in line["files"]]


def audited(status=0):
    """Each kind's findings, as lists of file names without folder and ending."""
    found = {}
    for line in command("audit", "heap", status=status):
        found.setdefault(line["kind"], []).append(stems(line))
    return found


def scan(dataset, stem):
    return dataset.scans.get(source__names__name__endswith=f"{stem}.jpg")

import io
import json
import time
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from PIL import Image

from classifier.vision import specimens
from idcurate.core import jobs
from idcurate.core.models import Job
from idcurate.core.pictures import encode_jpeg

ROOT = Path(__file__).parent.parent
_MADE = specimens.make_designs(24)
# No two are versions of each other, so that these tests are about the plumbing.
*DESIGNS, UNLISTED = list({design.code[:-3]: design for design in _MADE}.values())[:5]
CODES = [design.code for design in DESIGNS]


def command(*arguments, status=0):
    """The JSON lines that a command prints. Where it ends with status 2 or 3, its message."""
    out, ended, message = io.StringIO(), 0, ""
    try:
        call_command(*map(str, arguments), "--json", stdout=out)
    except CommandError as error:
        ended, message = error.returncode, str(error)
    assert ended == status, (message, out.getvalue())
    return message if status > 1 else [json.loads(line) for line in out.getvalue().splitlines()]


def run_jobs():
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        jobs.execute(job.pk)
        job.refresh_from_db()
        assert job.state == Job.State.DONE, job.error


@cache
def photo(design, holder):
    return specimens.photograph(specimens.render(design, design.sides[0], holder), seed=holder)


def photo_jpeg(design, holder):
    return encode_jpeg(photo(design, holder).pixels)


def picture(seed, format="JPEG", **options):
    """A small picture that differs by seed."""
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
    return saved(
        Image.fromarray(blocks).resize((96, 64), Image.Resampling.NEAREST), format, **options
    )


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def import_pictures(folder, count, labels=()):
    """Adds `count` small scans to the dataset "heap"; the first get `labels`."""
    write_files(folder / "in", {f"{number:03}.jpg": picture(number) for number in range(count)})
    rows = "".join(f"{number:03}.jpg,{label}\n" for number, label in enumerate(labels))
    write_files(folder, {"labels.csv": f"file,label\n{rows}"})
    return command("import_scans", "heap", folder / "in", "--labels", folder / "labels.csv")


def upload(client, files):
    upload_id = client.post("/api/v1/uploads/").json()["id"]
    sent = {"file": [io.BytesIO(data) for data in files.values()], "name": list(files)}
    assert client.post(f"/api/v1/uploads/{upload_id}/files/", sent).status_code == 204
    return upload_id


def database_bytes():
    """SQLite's files, free pages and all. Of PostgreSQL, what its tables hold."""
    if connection.vendor == "sqlite":
        files = settings.HOME.glob(f"{Path(connection.settings_dict['NAME']).name}*")
        return b"".join(path.read_bytes() for path in files)
    parts = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            with cursor.copy(f"COPY {table} TO STDOUT (FORMAT binary)") as copy:
                parts += map(bytes, copy)
    return b"".join(parts)


def wait_until(condition, every=0.1):
    for _ in range(round(240 / every)):
        if condition():
            return
        time.sleep(every)
    pytest.fail("It never happened.")

"""While people label and a job runs, each part is killed in turn, and the disk fills up."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from benchmarks.product import Product
from benchmarks.servers import descendants, kill_all
from classifier.vision import specimens
from idcurate.core.pictures import encode_jpeg
from tests import backbone
from tests.hosts.team import Annotator, Client
from tests.support import CODES, DESIGNS, photo_jpeg, picture, wait_until, write_files, zipped

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]  # it names its own databases
# Enough for a job to be shared out in batches.
SCANS = 220
SUGGEST = {"kind": "suggest"}
UNFINISHED = ("queued", "running")


@pytest.fixture
def disk():
    """A small one, for all data folders and servers."""
    with tempfile.TemporaryDirectory() as folder:
        mounting = ["mount", "-t", "tmpfs", "-o", "size=900m", "idcurate", folder]
        if subprocess.run(mounting, capture_output=True).returncode:
            pytest.skip("No small disk can be mounted here, so the fault tests were left out")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


class Trial:
    def __init__(self, stack, disk, product, address, token):
        self.disk, self.product, self.call = disk, product, Client(address, token)
        self.scans, self.causes = 0, []
        shown = specimens.render(DESIGNS[0], DESIGNS[0].sides[0], 1)
        self._photo = encode_jpeg(
            specimens.photograph(shown, 1, (560, 420), fill=(0.9, 0.9)).pixels
        )
        self.call("POST", "datasets/", json={"name": "heap"})
        ids = [scan["id"] for scan in self.call("GET", "datasets/desk/scans/")["results"]]
        self.team = [Annotator(self.call, "desk", ids[start::2]) for start in (0, 1)]
        for each in self.team:
            stack.enter_context(each)

    @contextmanager
    def in_mid_job(self):
        """Afterwards all jobs must end, the failed ones at a second try, and labelling go on."""

        def suggesting():
            return [job for job in self.jobs(None, "suggest") if job["id"] > importing["id"]]

        self._wait_for_jobs()
        distinct = {f"{n}.jpg": self._photo + uuid.uuid4().bytes for n in range(SCANS)}
        upload = self.call("POST", "uploads/")["id"]
        self.call("POST", f"uploads/{upload}/files/", files={"file": ("a.zip", zipped(distinct))})
        importing = self.call("POST", "datasets/heap/imports/", json={"upload": upload})
        self.scans += SCANS
        wait_until(lambda: any(job["done"] for job in suggesting()), 0.05)
        yield
        self.finish()

    def finish(self):
        labelled = [each.total() for each in self.team]
        self._wait_for_jobs()
        for job in self.jobs("failed"):
            self.causes.append(job["error"])
            self.call("POST", f"jobs/{job['id']}/retry/")
        self._wait_for_jobs()
        assert self.jobs("failed") == []
        counts = self.call("GET", "datasets/heap/")
        assert counts["scans"] == counts["suggested"] == self.scans
        wait_until(lambda: all(a.error or a.total() > n for a, n in zip(self.team, labelled)))  # noqa: B905
        assert [each.error for each in self.team] == [None, None]

    def jobs(self, state, kind=None):
        return self.call("GET", "jobs/", params={"state": state, "kind": kind})["results"]

    def check_what_is_stored(self):
        for annotator in self.team:
            annotator.__exit__()
            for scan, labels in annotator.confirmed.items():
                assert [
                    row["label"] for row in self.call("GET", f"scans/{scan}/history/")
                ] == labels
        listed = self.call("GET", "datasets/heap/scans/", params={"limit": 1000})["results"]
        assert Counter(len(scan["methods"]) for scan in listed) == {1: min(1000, self.scans)}
        assert {scan["suggested"] for scan in listed} == {CODES[0]}
        self._wait_for_jobs()
        assert self.product.run("verify").lines[0]["failed"] == []

    def _wait_for_jobs(self):
        def is_idle():
            # Reading zones and linking, which idle workers start, would only cost time here.
            left = [
                job for job in self.call("GET", "jobs/")["results"] if job["state"] in UNFINISHED
            ]
            for job in left:
                if job["kind"] in ("read_mrz", "link_scans"):
                    self.call("POST", f"jobs/{job['id']}/cancel/")
            return not left

        wait_until(is_idle, 0.2)


def processes(root, words):
    """Below the first process whose command has these words, with that one first."""
    listed = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    below, found = descendants(root), {}
    for pid, parent, command in (line.split(maxsplit=2) for line in listed.splitlines()):
        if int(pid) in below and words in command:
            found[int(pid)] = int(parent)
    return sorted(found, key=lambda pid: found[pid] in found)


def kill_jobs(*roots):
    for root in roots:
        kill_all(set(processes(root, "take_jobs")[1:]))


def kill_training(trial, root):
    trial.call("POST", "datasets/small/models/", json={"method": "cnn", "epochs": 1})
    wait_until(lambda: processes(root, "cnn.child"))
    kill_all(set(processes(root, "cnn.child")))
    wait_until(lambda: trial.jobs("failed", "train"))
    [job] = trial.jobs("failed", "train")
    assert "training process was killed" in job["error"]
    return job


@contextmanager
def filled(disk):
    with (disk / "ballast").open("wb", buffering=0) as ballast:

        def top_up():
            with pytest.raises(OSError, match="No space left"):
                while True:
                    ballast.write(bytes(2**20))

        for _ in range(15):  # again and again, since temporary files come and go
            top_up()
            time.sleep(0.2)
        yield
    (disk / "ballast").unlink()


def prepare(product, catalog_folder, folder):
    """Returns a superuser's token."""
    desk = {f"desk/{n}.jpg": picture(n) for n in range(10)}
    small = {f"small/{d.code}/{n}.jpg": photo_jpeg(d, n) for d in DESIGNS[:2] for n in (1, 2, 3)}
    write_files(folder, desk | small)
    product.run("import_catalog", catalog_folder)
    product.run("import_scans", "desk", folder / "desk")
    product.run("import_scans", "small", folder / "small", "--labels-from-folders")
    return product.run("create_token", "script", "--role", "admin").lines[0]["token"]


@pytest.fixture
def home(disk, empty_home):
    home = shutil.copytree(empty_home, disk / "home")
    backbone.copy_into(home / "files")
    return home


def test_on_one_machine(disk, home, catalog_folder, tmp_path):
    product = Product(home)
    token = prepare(product, catalog_folder, tmp_path)
    with product.serving() as server, ExitStack() as stack:
        trial = Trial(stack, disk, product, server["address"], token)
        with trial.in_mid_job():
            kill_jobs(server["pid"])
        with trial.in_mid_job():
            kill_all(set(processes(server["pid"], "gunicorn")))
            os.kill(processes(server["pid"], "take_jobs")[0], signal.SIGKILL)
        with trial.in_mid_job(), filled(disk):
            pass
        assert all("space" in cause or "full" in cause for cause in trial.causes)
        kill_training(trial, server["pid"])
        trial.check_what_is_stored()


def test_on_several_hosts(disk, home, catalog_folder, tmp_path, server_kinds, capfd):
    token = prepare(Product(home), catalog_folder, tmp_path)
    with ExitStack() as stack:
        database, broker, store = servers = [stack.enter_context(k(disk)) for k in server_kinds]
        shared = {
            "DATABASE_URL": database.new_database(),
            "REDIS_URL": broker.url(),
            "IDCURATE_STORE": store.new_prefix(),
            "IDCURATE_LOG": "json",
            **store.environment(),
        }
        web = Product(home, **shared)
        web.run("move")
        server = stack.enter_context(web.serving("--no-workers"))
        one, two = (Product(disk / name, **shared) for name in ("one", "two"))
        steady = stack.enter_context(one.running("worker"))["pid"]
        trial = Trial(stack, disk, web, server["address"], token)
        with pytest.raises(RuntimeError, match="-9"), two.running("worker") as doomed:
            with trial.in_mid_job():
                kill_jobs(steady, doomed["pid"])
            with trial.in_mid_job():
                kill_all(descendants(doomed["pid"]) | set(processes(server["pid"], "gunicorn")))
        stack.enter_context(two.running("worker", "--queue", "main"))
        for each in servers:
            with trial.in_mid_job():
                each.kill()
                unsent = each is broker and trial.call("POST", "datasets/desk/jobs/", json=SUGGEST)
                time.sleep(2)
                each.start()
            assert not unsent or trial.call("GET", f"jobs/{unsent['id']}/")["state"] == "done"
        assert trial.causes == []
        with trial.in_mid_job():
            with filled(disk):
                pass
            for each in servers:  # as their service manager would
                each.start()
        kill_training(trial, steady)
        trial.finish()
        [model] = trial.call("GET", "datasets/small/models/")["results"]
        assert model["active"]
        trial.check_what_is_stored()
    logged = [json.loads(line) for line in capfd.readouterr().err.splitlines() if line[:1] == "{"]
    assert {"Request", "Job ended"} <= {line["message"] for line in logged}

import json
import os
import signal
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from benchmarks.product import Product
from benchmarks.servers import descendants
from tests.support import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]


def alive(pids):
    listed = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
    states = subprocess.run(listed, text=True, capture_output=True).stdout.split()
    return [state for state in states if not state.startswith("Z")]


def test_the_demo_starts_and_ctrl_c_stops_every_process_in_mid_job(tmp_path):
    def call(path, body=None):
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = body and json.dumps(body).encode()
        with urlopen(Request(f"{server['address']}api/v1/{path}", data, headers)) as response:
            return json.load(response)

    with Product(tmp_path).serving("--demo") as server:
        assert server["address"].startswith("http://127.0.0.1:")
        assert len(server["password"]) >= 16
        assert [path.name for path in tmp_path.iterdir()] == ["demo"]
        assert not any(path.stat().st_mode & 0o077 for path in tmp_path.rglob("*"))
        token = "wrong"
        with pytest.raises(HTTPError, match="401"):
            call("datasets/demo/")
        token = (
            Product(server["home"]).run("create_token", "x", "--role", "admin").lines[0]["token"]
        )
        counts = call("datasets/demo/")
        assert 0 < counts["labelled"] < counts["suggested"] == counts["scans"]

        job = f"jobs/{call('datasets/demo/jobs/', {'kind': 'train'})['id']}/"
        wait_until(lambda: call(job)["step"])
        processes = descendants(server["pid"])
        assert len(processes) > 5
    wait_until(lambda: not alive(processes))

    with Product(tmp_path).serving("--demo") as server:
        assert server["password"] is None
        assert call("datasets/demo/") == counts
        wait_until(lambda: call(job)["state"] == "running")
        assert call(f"{job}cancel/", {"now": True})["state"] == "cancelled"


def test_nothing_outlives_a_killed_start(tmp_path):
    with pytest.raises(RuntimeError, match="-9"), Product(tmp_path).serving() as server:
        urlopen(server["address"]).close()
        processes = descendants(server["pid"])
        os.kill(server["pid"], signal.SIGKILL)
    wait_until(lambda: not alive(processes))


def test_identify_starts_without_the_pages_or_any_slow_library(tmp_path):
    code = (
        "import sys; from idcurate import home; home.set_up();"
        "import classifier.management.commands.identify; print(*sys.modules)"
    )
    environment = {**os.environ, "IDCURATE_HOME": str(tmp_path)}
    for _ in range(2):  # the first run migrates, which loads more
        loaded = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    slow = {"scipy", "sklearn", "onnxruntime", "matplotlib", "tensorflow", "rest_framework.views"}
    assert not slow & set(loaded.split())

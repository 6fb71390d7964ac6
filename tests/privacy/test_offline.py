import json
import os
import shutil
import subprocess
import sys

import pytest

from tests import backbone
from tests.support import CODES, DESIGNS, ROOT, photo_jpeg, write_files

ALONE = ["unshare", "--map-root-user", "--net"]


@pytest.mark.slow
def test_the_main_job_sends_nothing_out_and_logs_no_name(tmp_path, empty_home, catalog_folder):
    if not shutil.which("unshare") or subprocess.run([*ALONE, "true"]).returncode:
        pytest.skip("There are no network namespaces here, so the offline run was left out")
    home = shutil.copytree(empty_home, tmp_path / "home")
    backbone.copy_into(home / "files")
    photos = {f"{CODES[n % 2]}/Quillfeather{n}": photo_jpeg(DESIGNS[n % 2], n) for n in range(1, 7)}
    heap = write_files(tmp_path / "in", photos)
    commands = [
        ["import_catalog", catalog_folder],
        ["import_scans", "heap", heap, "--labels-from-folders"],
        ["train", "heap", "--epochs", 1],
        ["identify", heap / CODES[1], "--dataset", "heap"],
        ["export", "heap", tmp_path / "out"],
    ]
    # Some libraries keep quiet where they see these, which users do not have.
    quieting = ("CI", "DO_NOT_TRACK", "HF_", "ORT_")
    usual = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(quieting) or name.lower().endswith("_proxy"))
    }
    script = [
        sys.executable,
        "-m",
        "tests.privacy.offline",
        home,
        json.dumps(commands, default=str),
    ]
    ended = subprocess.run([*ALONE, *script], env=usual, cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    outcome = json.loads(ended.stdout)
    assert (outcome["attempts"], outcome["counted"]) == (0, True)
    assert [line["label"] for line in outcome["lines"][3]] == [CODES[1]] * 3
    assert "Quillfeather" not in ended.stderr

import os
import shutil
import subprocess

from benchmarks.product import MANAGE, Product
from tests.support import picture, wait_until, write_files


def test_a_killed_import_leaves_no_half_scan_and_resumes(tmp_path, empty_home):
    home = shutil.copytree(empty_home, tmp_path / "home")
    folder = write_files(tmp_path / "in", {f"{n:04}.jpg": picture(n) for n in range(1500)})
    environment = {**os.environ, "IDCURATE_HOME": str(home)}
    with subprocess.Popen([*MANAGE, "import_scans", "heap", folder], env=environment) as importing:
        wait_until(lambda: len(list(home.glob("files/*/*/sources/*/*"))) > 120, every=0.01)
        importing.kill()
    [again] = Product(home).run("import_scans", "heap", folder).lines
    assert again["added"] + again["duplicates"] == 1500
    assert again["added"] and again["duplicates"]
    assert Product(home).run("verify", "--tidy").lines[0]["checked"] == 1500

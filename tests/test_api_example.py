import csv
import io
import re
import shutil
import subprocess
import sys
import zipfile

from benchmarks.product import Product
from tests.support import DESIGNS, ROOT, UNLISTED, photo_jpeg, write_files


def test_the_manuals_example_uploads_labels_and_exports(tmp_path, empty_home, catalog_folder):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    write_files(tmp_path / "in", {f"{d.code}.jpg": photo_jpeg(d, 1) for d in [*DESIGNS, UNLISTED]})
    product = Product(shutil.copytree(empty_home, tmp_path / "home"))
    product.run("import_catalog", catalog_folder)
    token = product.run("create_token", "script", "--role", "admin").lines[0]["token"]
    with product.serving() as server:
        script = [sys.executable, "-c", example, server["address"].rstrip("/"), token, "in"]
        subprocess.run(script, cwd=tmp_path, check=True)
    manifest = zipfile.ZipFile(tmp_path / "example.zip").read("manifest.csv").decode("utf-8-sig")
    labels = {row["source"]: row["label"] for row in csv.DictReader(io.StringIO(manifest))}
    assert labels == {f"{design.code}.jpg": design.code for design in DESIGNS}

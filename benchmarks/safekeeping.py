"""Time importing, verifying, backing up, erasing and restoring, and files at and past the limits.

The photos are 40 generated ones of 2 megapixels, each copy with a comment of its own.
"""

import argparse
import io
import shutil
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PIL import Image

from benchmarks.matcher_accuracy import Report
from benchmarks.product import Product, Run
from classifier.vision import specimens
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import encode_jpeg

PHOTOS, LEAST_RATE, MOST_GROWTH = 40, 100, 1.5


def photo(number: int) -> bytes:
    design = specimens.make_designs(4)[number % 4]
    flat = specimens.render(design, design.sides[0], number)
    return encode_jpeg(specimens.photograph(flat, number, (1632, 1224)).pixels)


def shown(name: str, run: Run) -> Run:
    print(f"  {name:34} {run.seconds:6.1f} s {run.peak_megabytes:6.0f} MB", flush=True)
    return run


def at_size(report: Report, folder: Path, photos: list[bytes], count: int) -> float:
    """Returns the import's memory."""
    (folder / "in").mkdir(parents=True)
    for number in range(count):
        jpeg, comment = photos[number % PHOTOS], b"\xff\xfe\x00\x0a%08d" % number
        (folder / f"in/{number:06}.jpg").write_bytes(jpeg[:2] + comment + jpeg[2:])
    subprocess.run(["sync"], check=True)
    print(f"{count:,} files, {count * sum(map(len, photos)) / PHOTOS / 1e9:.1f} GB:")
    product = Product(folder / "home")
    product.manage("migrate")
    imported = shown("import_scans", product.run("import_scans", "heap", folder / "in"))
    rate = imported.lines[0]["added"] / imported.seconds
    report.figure("  Files a second, start-up included", rate, f"{rate:.0f}", least=LEAST_RATE)
    shutil.rmtree(folder / "in")
    shown("verify", product.run("verify"))
    shown("backup", product.run("backup", folder / "backup.tar"))
    shown("erase one", product.run("erase", "--scan", 7))
    shutil.rmtree(folder / "home/files")
    shown("restore, repeating that", Product(folder / "new").run("restore", folder / "backup.tar"))
    shutil.rmtree(folder)
    return imported.peak_megabytes


def write_extremes(folder: Path) -> None:
    Image.linear_gradient("L").resize((16320, 12240)).convert("RGB").save(
        folder / "200-megapixels.jpg"
    )
    Image.linear_gradient("L").resize((7016, 9921)).convert("RGB").save(folder / "a3-600-dpi.tif")
    page, small = Image.linear_gradient("L").resize((1728, 2200)).convert("1"), io.BytesIO()
    page.save(
        folder / "200-pages.tif", save_all=True, append_images=[page] * 199, compression="group4"
    )
    dot = Image.new("1", (1, 1))
    dot.save(folder / "past-3000-pages.tif", save_all=True, append_images=[dot] * 2999)
    dot.save(small, "PNG")
    header = b"IHDR" + struct.pack(">II", 90_000, 90_000) + small.getvalue()[24:29]
    huge = small.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header))
    (folder / "past-8-gigapixels.png").write_bytes(huge + small.getvalue()[33:])
    with (
        zipfile.ZipFile(folder / "past-1-gigabyte.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.jpg", "w") as entry,
    ):
        entry.writelines(bytes(2**20) for _ in range(1024))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[2000, 20_000])
    report, photos = Report(), list(parallel_map(photo, range(PHOTOS)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        memory = [at_size(report, folder / "n", photos, n) for n in parser.parse_args().counts]
        growth = memory[-1] / memory[0]
        report.figure("Memory, last size to first", growth, f"{growth:.2f}", most=MOST_GROWTH)
        # In another process, because a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as aside:
            aside.submit(write_extremes, folder).result()
        product = Product(folder / "home")
        product.manage("migrate")
        print("One file each:")
        for path in sorted(filter(Path.is_file, folder.iterdir())):
            refused = path.name.startswith("past")
            shown(path.name, product.run("import_scans", "heap", path, status=int(refused)))
    sys.exit(report.missed)


if __name__ == "__main__":
    main()

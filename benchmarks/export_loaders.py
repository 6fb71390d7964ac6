"""Loads one export as its users would. benchmarks.export_consumers runs it in their Python."""

import csv
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

SPLITS = ["train", "validation", "test"]
# A picture's path, and the split and label that the consumer gives it.
Loaded = Iterator[tuple[Path, str, str]]


def keras(folder: Path) -> Loaded:
    load = import_module("keras").utils.image_dataset_from_directory
    splits = {split: load(folder / split, shuffle=False, batch_size=None) for split in SPLITS}
    for split, data in splits.items():
        for path, (_, number) in zip(data.file_paths, data, strict=True):
            yield Path(path), split, splits["train"].class_names[int(number)]


def torchvision(folder: Path) -> Loaded:
    load = import_module("torchvision.datasets").ImageFolder
    splits = {split: load(folder / split) for split in SPLITS}
    for split, data in splits.items():
        for (path, _), (_, number) in zip(data.samples, data, strict=True):
            yield Path(path), split, splits["train"].classes[number]


def pandas_csv(folder: Path) -> Loaded:
    table = import_module("pandas").read_csv(folder / "labels.csv")
    assert (table.checked.dtype, table.x1.dtype) == (bool, float)
    return ((folder / row.file, row.split, row.label) for row in table.itertuples())


def pandas_jsonl(folder: Path) -> Loaded:
    table = import_module("pandas").read_json(folder / "labels.jsonl", lines=True)
    return ((folder / row.file, row.split, row.label) for row in table.itertuples())


def pycocotools(folder: Path) -> Loaded:
    for file in (folder / "annotations").iterdir():
        coco = import_module("pycocotools.coco").COCO(file)
        for each in coco.anns.values():
            assert abs(coco.annToMask(each).sum() / each["area"] - 1) < 0.02
            name, category = coco.imgs[each["image_id"]]["file_name"], each["category_id"]
            yield folder / "images" / file.stem / name, file.stem, coco.cats[category]["name"]
        found = coco.loadRes([{**each, "score": 1.0} for each in coco.anns.values()])
        scoring = import_module("pycocotools.cocoeval").COCOeval(coco, found, "bbox")
        scoring.evaluate()
        scoring.accumulate()
        scoring.summarize()
        assert scoring.stats[0] > 0.999


def datasets(folder: Path) -> Loaded:
    load = import_module("datasets").load_dataset
    by_card, by_folder = load(str(folder)), load("imagefolder", data_dir=str(folder))
    for split, data in by_card.items():
        names = data.features["label"].names
        if split in SPLITS:
            assert list(by_folder[split]["label"]) == [names[each] for each in data["label"]]
        for row in data:
            assert len(row["quad"]) == 4
            yield Path(row["image"].filename), split, names[row["label"]]


def main(name: str, folder: Path) -> None:
    with (folder / "manifest.csv").open(encoding="utf-8") as manifest:
        listed = [(folder / r["file"], r["split"], r["label"]) for r in csv.DictReader(manifest)]
    if name in ("keras", "torchvision"):
        listed = [row for row in listed if row[1] in SPLITS]
    loaded = list(globals()[name](folder))
    assert sorted(loaded) == sorted(listed)
    assert all(path.is_file() for path, _, _ in loaded)
    package = name.partition("_")[0]
    print(f"{name}: {package} {metadata.version(package)} loaded {len(loaded)} scans as listed")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())

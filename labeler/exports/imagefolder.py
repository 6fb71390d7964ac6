"""Hugging Face's imagefolder: a folder and a metadata.jsonl per split, and a dataset card."""

from pathlib import PurePosixPath

from idcurate.core.geometry import whole
from labeler.exports.base import Writer, as_json
from labeler.exports.contents import Row

# Every column has a value in every row: the loader refuses splits whose types differ.
TYPES = {"side": "string", "checked": "bool", "framed": "bool", "scan": "int64", "group": "int64"}


class ImageFolder(Writer):
    usage = (
        "`datasets.load_dataset(FOLDER)`, where `label` is a `ClassLabel`. Where `framed` is "
        "false, the corners are not known and `quad` is the whole picture."
    )

    def begin(self) -> None:
        self._splits: set[str] = set()

    def folder(self, row: Row) -> str:
        # No class folders: the loader would take a design called `test_card` for a split.
        return row.split

    def add(self, row: Row) -> None:
        self._splits.add(row.split)
        quad = row.quad or whole((row.width, row.height))
        line = {
            "file_name": PurePosixPath(row.file).name,
            "label": row.label,
            "side": row.side,
            "checked": row.checked,
            "framed": row.quad is not None,
            "scan": row.scan,
            "group": row.group,
            "quad": [[round(float(value), 1) for value in corner] for corner in quad],
        }
        self.text_file(f"{row.split}/metadata.jsonl").write(f"{as_json(line)}\n")

    def end(self) -> None:
        files = [{"split": split, "path": f"{split}/*"} for split in sorted(self._splits)]
        features = [
            {"name": "image", "dtype": "image"},
            {"name": "label", "dtype": {"class_label": {"names": self.contents.labels}}},
            *({"name": name, "dtype": kind} for name, kind in TYPES.items()),
            {"name": "quad", "sequence": {"sequence": "float64"}},
        ]
        card = {
            "task_categories": ["image-classification"],
            "configs": [{"config_name": "default", "data_files": files, "features": features}],
        }
        header = "".join(f"{key}: {as_json(value)}\n" for key, value in card.items())  # also YAML
        self.text_file("README.md").write(f"---\n{header}---\nSee [the datasheet](datasheet.md).\n")

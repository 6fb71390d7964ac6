"""One pass over a snapshot, which feeds the format, the manifest and the datasheet alike."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TextIO

from idcurate.core.errors import StoppedError
from idcurate.core.memory import rarely_collecting
from idcurate.core.progress import Progress
from labeler.exports import coco, folders, imagefolder, label_studio, parts, pictures, tables
from labeler.exports.base import Writer
from labeler.exports.contents import Contents, Row
from labeler.exports.datasheet import Datasheet
from labeler.exports.options import Options

FORMATS: dict[str, type[Writer]] = {
    "folders": folders.ClassFolders,
    "csv": tables.Csv,
    "jsonl": tables.JsonLines,
    "coco": coco.Coco,
    "imagefolder": imagefolder.ImageFolder,
    "label-studio": label_studio.LabelStudio,
    "text": parts.TextLines,
}
MOST_NAMED = 20

Keep = Callable[[str, bytes], object]
Render = Callable[[Options, Iterable[Row]], Iterator[tuple[Row, bytes]]]


@rarely_collecting()
def write(
    progress: Progress,
    contents: Contents,
    texts: Path,
    keep: Keep,
    render: Render = pictures.rendered,
) -> dict[str, int]:
    """Text files go into the folder `texts`, and each picture to `keep`."""
    with ExitStack() as opened:

        @cache
        def text_file(name: str) -> TextIO:
            return opened.enter_context(made(texts / name).open("w", encoding="utf-8", newline=""))

        chosen = FORMATS[contents.options.format](contents, text_file)
        datasheet = Datasheet(contents, text_file)
        datasheet.usage = chosen.usage
        further = [kind(contents, text_file) for kind in (tables.Manifest, parts.LeftOut)]
        writers, written = [chosen, datasheet, *further], 0
        rows = _rows(contents, chosen, keep, render)
        for row in progress.track("Exporting", rows, contents.total):
            written += 1
            for writer in writers:
                writer.add(row)
        if written != contents.total:
            raise StoppedError("Scans were erased or changed during the export. Start it again.")
        for writer in writers:
            writer.end()
    counts = contents.counts()
    if contents.options.pictures == "straightened":
        counts["left_whole"] = datasheet.unframed
    if small := contents.too_few:
        more = f" and {len(small) - MOST_NAMED:,} more" * (len(small) > MOST_NAMED)
        progress.log(f"Too small to be in every split: {', '.join(small[:MOST_NAMED])}{more}.")
    return counts


def made(path: Path) -> Path:
    """The path, once its folder exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _rows(contents: Contents, chosen: Writer, keep: Keep, render: Render) -> Iterator[Row]:
    if contents.options.pictures == "none":
        yield from contents.rows()
        return
    for row, data in render(contents.options, contents.rows()):
        row.file = f"{chosen.folder(row)}/{row.file}"
        keep(row.file, data)
        yield row

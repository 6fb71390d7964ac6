"""What a format is: something that is told of each row, and writes text files."""

import json
from collections.abc import Callable
from typing import Any, TextIO

from labeler.exports.contents import Contents, Row

# Gives the text file of that name in the export, which stays open until the export is over.
Opener = Callable[[str], TextIO]

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Writer:
    # For the datasheet: how the export is loaded.
    usage = ""

    def __init__(self, contents: Contents, text_file: Opener) -> None:
        self.contents, self.text_file = contents, text_file
        self.begin()

    def folder(self, row: Row) -> str:
        """Where its picture goes."""
        return f"images/{row.split}"

    def begin(self) -> None:
        pass

    def add(self, row: Row) -> None:
        pass

    def end(self) -> None:
        pass


class JsonList:
    """Writes a list one member at a time."""

    def __init__(self, file: TextIO) -> None:
        self.file, self._comma = file, ""
        file.write("[")

    def add(self, member: Any) -> None:
        self.file.write(f"{self._comma}\n{as_json(member)}")
        self._comma = ","

    def end(self) -> None:
        self.file.write("\n]")

"""What a person may ask of an export."""

from dataclasses import dataclass

from idcurate.core.errors import UsageError

PICTURES = ["whole", "straightened", "redacted", "none"]
ENCODINGS = {"jpeg": "jpg", "png": "png"}


@dataclass(frozen=True)
class Options:
    format: str = "folders"
    pictures: str = "whole"
    encoding: str = "jpeg"
    automatic: bool = False
    # Scans that are labelled noprado, nodocument, or with an issuer and category alone.
    other_labels: bool = False

    @property
    def cuts_out(self) -> bool:
        return self.pictures in ("straightened", "redacted") or self.format == "text"

    def __post_init__(self) -> None:
        if self.format == "text" and self.pictures == "redacted":
            raise UsageError("The format text is all that redaction hides. Take one or the other.")
        if self.pictures == "none" and self.format not in ("csv", "jsonl"):
            raise UsageError(
                f"The format {self.format} needs pictures. For labels alone, take csv."
            )

"""Import PRADO pages that a person saved from a browser."""

from dataclasses import dataclass, field
from urllib.parse import unquote

from idcurate.core.errors import BadFileError
from idcurate.core.inputs import InputFile
from idcurate.core.progress import Progress
from prado.bundles import Bundle, Kept
from prado.pages import ParsedDesign, ParsedPicture
from prado.pages.saved import read_saved_page
from prado.picture_files import PictureFile, keep
from prado.storing import Tally, store_design

NOT_SAVED = "It was not saved with the page. Import the page together with its folder."


@dataclass
class SavedPageBundle(Bundle):
    designs: list[ParsedDesign] = field(default_factory=list)
    # What an MHTML file held, by each picture's address.
    embedded: dict[str, PictureFile | str] = field(default_factory=dict)

    def keys_of(self, picture: ParsedPicture) -> list[str]:
        """Some browsers escape the names of saved files in the page, and some do not."""
        return [self.key_of(path) for path in (picture.url, unquote(picture.url.split("?")[0]))]

    def store(self, progress: Progress, tally: Tally, kept: Kept) -> None:
        for design in self.designs:
            found = {each.number: self._file_of(each, kept) for each in design.pictures}
            usable = {n: file for n, file in found.items() if isinstance(file, PictureFile)}
            store_design(tally, design, usable)
            faults = {number: file for number, file in found.items() if isinstance(file, str)}
            if faults:
                number, reason = next(iter(faults.items()))
                more = f" and {len(faults) - 1} more" if len(faults) > 1 else ""
                tally.fail(self.name, f"{design.code}, picture {number}{more}: {reason}")
            elif len(usable) < len(found):
                progress.log(f"{design.code}: its page was saved as HTML only, without pictures.")

    def _file_of(self, picture: ParsedPicture, kept: Kept) -> PictureFile | str | None:
        sources = [self.embedded.get(picture.url), *map(kept.get, self.keys_of(picture))]
        return next(filter(None, sources), NOT_SAVED if self.folders else None)


def read_saved(file: InputFile) -> Bundle:
    page = read_saved_page(file.path, file.data)
    bundle = SavedPageBundle(file.name, designs=page.designs)
    bundle.folders = {bundle.key_of(folder) for folder in page.folders}
    if page.problem:
        return Bundle(file.name, page.problem, bundle.folders)
    for picture in (picture for design in page.designs for picture in design.pictures):
        if page.embedded is None:
            bundle.wanted |= dict.fromkeys(bundle.keys_of(picture), picture.is_thumbnail)
        else:
            bundle.embedded[picture.url] = _embedded(picture, page.embedded)
    return bundle


def _embedded(picture: ParsedPicture, parts: dict[str, bytes]) -> PictureFile | str:
    if unquote(picture.url) not in parts:
        return "It was not saved with the page. Let all pictures load, and save it again."
    try:
        return keep(parts[unquote(picture.url)], picture.is_thumbnail)
    except BadFileError as error:
        return str(error)

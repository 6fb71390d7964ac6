from collections.abc import Iterator
from typing import Any

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler.safekeeping.relocating import move


class Command(ProductCommand):
    help = "Take the data folder's contents to DATABASE_URL and IDCURATE_STORE, and verify them."

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        yield move(progress)

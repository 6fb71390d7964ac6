from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from prado.scraping.client import MAX_WAIT_SECONDS
from prado.scraping.crawl import DEFAULT_DELAY, scrape
from prado.scraping.terms import TERMS


class Command(ProductCommand):
    help = "Fetch designs from the PRADO site, going on from where an interrupted run ended."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--accept-terms", action="store_true", help="without it, PRADO's terms are shown")
        add("--issuer", action="append", default=[], metavar="ISS", help="such as FRA; repeatable")
        add("--base-url", default=settings.PRADO_URL, metavar="URL", help="default: %(default)s")
        add(
            "--delay",
            type=float,
            default=DEFAULT_DELAY,
            metavar="S",
            help="seconds between requests (default: %(default)s)",
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        if not options["accept_terms"]:
            raise UsageError(f"Read PRADO's terms, then run it with --accept-terms.\n\n{TERMS}")
        if not 0 <= options["delay"] <= MAX_WAIT_SECONDS:
            raise UsageError(f"--delay is from 0 to {MAX_WAIT_SECONDS} seconds.")
        yield scrape(progress, options["issuer"], options["base_url"], options["delay"])

from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core import hosts, queues
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.operating import server
from idcurate.core.progress import Progress


class Command(ProductCommand):
    help = "Take jobs, and batches of other hosts' jobs, until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queue",
            action="append",
            choices=queues.WORKERS,
            help="may be repeated (default: all three)",
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        taken = list(dict.fromkeys(options["queue"] or queues.WORKERS))
        with server.running(None, taken) as supervise:
            yield {"host": hosts.own_name(), "queues": taken}
            supervise()

    def describe(self, line: Line) -> str:
        return f"{line['host']} takes jobs from: {', '.join(line['queues'])}. Press Ctrl-C to stop."

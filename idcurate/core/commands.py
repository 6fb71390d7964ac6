"""What all commands share: --json, progress on standard error, and the exit status."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, InterfaceError
from tqdm import tqdm

from idcurate.core import files, gates
from idcurate.core.errors import BadFileError, OutageError, StoppedError, UsageError
from idcurate.core.outages import cause_of
from idcurate.core.progress import Progress

Line = Mapping[str, Any]
SOME_FAILED, BAD_USAGE, STOPPED, INTERRUPTED = 1, 2, 3, 130


class TerminalProgress(Progress):
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None

    def update(self, step: str, done: int, total: int | None) -> None:
        if self._bar is None or self._bar.desc != step:
            self.close()
            # Redrawn rarely where standard error is a log file.
            pause = 0.1 if sys.stderr.isatty() else 5
            self._bar = tqdm(desc=step, total=total, unit="", leave=False, mininterval=pause)
        self._bar.update(done - self._bar.n)

    def log(self, line: str) -> None:
        tqdm.write(line, sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


class ProductCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        parser.add_argument("--json", action="store_true", help="print JSON Lines")
        return parser

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterable[Line]:
        """Do the work. A line with `failed` or `error` makes the exit status 1."""
        raise NotImplementedError

    def describe(self, line: Line) -> str:
        """A line for people."""
        failed = line.get("failed", [])
        counts = {**line, "failed": len(failed)} if "failed" in line else line
        summary = ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in counts.items())
        return "\n".join([*(f"{each['file']}: {each['reason']}" for each in failed), summary])

    def handle(self, *args: Any, **options: Any) -> None:
        progress, some_failed = TerminalProgress(), False
        try:
            files.discard_leftovers()
            with gates.working():
                for line in self.lines(progress, options):
                    some_failed |= bool(line.get("failed") or line.get("error"))
                    self._print(json.dumps(line) if options["json"] else self.describe(line))
        except (UsageError, BadFileError) as error:
            raise CommandError(error, returncode=BAD_USAGE) from error
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (StoppedError, OSError) as error:
            raise CommandError(error, returncode=STOPPED) from error
        except (OutageError, DatabaseError, InterfaceError) as error:
            raise CommandError(cause_of(error), returncode=STOPPED) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=INTERRUPTED) from None
        finally:
            progress.close()
        if some_failed:
            raise CommandError("Some files failed.", returncode=SOME_FAILED)

    def _print(self, text: str) -> None:
        # File names may hold escape sequences that a terminal would obey.
        text = "".join(c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in text)
        if self.stdout.isatty():
            tqdm.write(text)
        else:
            self.stdout.write(text)
            self.stdout.flush()

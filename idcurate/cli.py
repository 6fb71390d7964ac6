"""The `idcurate` command, which is also `manage.py`."""

import io
import os
import signal
import sys
from importlib import metadata

from idcurate import home
from idcurate.core.errors import OutageError, StoppedError, UsageError

HELP = """\
usage: idcurate COMMAND [--json] [--help]

  start              Run the web server and the workers (--demo: on made-up documents)
  worker             Run workers alone, on any host
  create_token       Make an API token, and its user if new

  import_catalog     Add reference pictures, saved PRADO pages or a catalog archive
  scrape_prado       Fetch designs from the PRADO site
  export_catalog     Write the catalog as a ZIP for another idcurate
  identify           Name the design of each picture, storing nothing
  read_mrz           Read the machine-readable zone of each picture, or of a dataset's scans

  import_scans       Add pictures to a dataset
  suggest            Give a dataset's scans their suggestions
  autolabel          Label what the matcher or a CNN is sure of, and draw a sample to check
  audit              Find wrong labels, duplicates and poor scans
  discover           Group the scans that no method knows into new designs
  read_text          Read the fields that are drawn on references from a dataset's scans

  train              Train a method on a dataset's checked labels
  evaluate           Compare methods on a dataset's checked labels
  export_model       Write a trained network as .keras and ONNX, with a model card

  snapshot           Freeze a dataset's labels and splits under a name
  list_snapshots     List a dataset's snapshots
  compare_snapshots  Show what was added, removed or relabelled between two
  export             Write a snapshot as class folders, CSV, COCO or another format

  erase              Remove documents, with all that was made from them
  backup             Write the database and the stored files to one file, while people work
  restore            Fill an empty data folder from a backup
  verify             Find stored files that are missing, changed or orphaned
  move               Take the data folder's contents to PostgreSQL or a bucket, and verify them

Django's own commands, such as changepassword, work too. Data is kept in IDCURATE_HOME:
"""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a file name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    command, *options = sys.argv[1:] or ["--help"]
    if command in ("-h", "--help") or (command == "help" and not options):
        print(f"{HELP}{home.location()}")
        return
    if command == "--version":
        print(metadata.version("idcurate"))
        return
    # As Ctrl-C, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if command == "start" and "--demo" in options:
        os.environ["IDCURATE_HOME"] = str(home.location() / "demo")
        for name in [*home.SERVERS, "IDCURATE_LEDGER", "IDCURATE_WEBHOOK_URL"]:
            os.environ.pop(name, None)

    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    try:
        home.set_up(moving=command == "move", restoring=command == "restore")
    except (ImproperlyConfigured, UsageError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except (StoppedError, OutageError) as error:
        print(error, file=sys.stderr)
        sys.exit(3)
    except DatabaseError as error:
        print(f"Cannot use the database: {error}", file=sys.stderr)
        sys.exit(3)
    except OSError as error:
        print(f"Cannot use the data folder {home.location()}: {error}", file=sys.stderr)
        sys.exit(3)

    from django.core.management import execute_from_command_line, get_commands

    if command not in (*get_commands(), "help"):
        print(f"There is no command {command!r}. See: idcurate --help", file=sys.stderr)
        sys.exit(2)
    execute_from_command_line(["idcurate", command, *options])

import io

from benchmarks.prado_site_truth import entries_in
from idcurate.core.progress import Progress
from prado.archive import write_archive
from tests.support import command


def scrape(site, *options, status=0):
    """The counts, or the message where it stops. `site.requests` then holds this run's."""
    site.requests.clear()
    arguments = ["--accept-terms", "--base-url", site.url, "--delay", 0, *options]
    printed = command("scrape_prado", *arguments, status=status)
    return printed if status > 1 else printed[0]


def counts(**others):
    return {"added": 0, "changed": 0, "unchanged": 0, "withdrawn": 0, "failed": [], **others}


def archived():
    file = io.BytesIO()
    write_archive(Progress(), file)
    return file.getvalue()


def whole_catalog():
    return entries_in(io.BytesIO(archived()))


def paths(site, part=""):
    return [request.path for request in site.requests if part in request.path]


def reasons(result):
    return [failure["reason"] for failure in result["failed"]]

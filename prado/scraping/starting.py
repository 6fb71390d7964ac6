"""Start a scrape in the background, from the admin or the API."""

from idcurate.core import jobs
from idcurate.core.errors import UsageError
from idcurate.core.models import Job, User
from prado.scraping.terms import TERMS


def start_scrape(user: User, issuers: list[str], *, accept_terms: bool) -> Job:
    if not accept_terms:
        raise UsageError(f"PRADO's terms have to be accepted first.\n\n{TERMS}")
    return jobs.start("scrape_prado", "Scrape PRADO", user, issuers=issuers)

"""Find a dataset's faults, and its new designs."""


def ready() -> None:
    """Register its jobs and hooks."""
    from classifier.findings import ahead
    from idcurate.core import hooks, jobs

    jobs.register("audit", "classifier.findings.auditing.audit_job")
    jobs.register("link_scans", "classifier.findings.linking.link_job")
    jobs.register("discover", "classifier.findings.discovering.discover_job")
    jobs.register("adopt_design", "classifier.findings.adopting.adopt")
    hooks.before_snapshot.append(ahead.before_snapshot)
    hooks.housekeeping.append(ahead.start_linking)

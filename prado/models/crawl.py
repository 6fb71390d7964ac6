from django.db import models

from prado.models.designs import Design


class CrawledPage(models.Model):
    """A page whose content is stored in full, and what tells whether it has changed since."""

    url = models.TextField(unique=True)
    issuer = models.CharField(max_length=3, blank=True, db_index=True)
    # For a document page, so that a deleted design is fetched again.
    design = models.ForeignKey(Design, models.CASCADE, null=True, blank=True, related_name="+")
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    # For a list, which each run has to read again: its bytes through zlib, and how to read them.
    body = models.BinaryField(default=b"")
    final_url = models.TextField(blank=True)
    charset = models.TextField(blank=True)
    # When a run that has not reached its end saw it.
    in_run_since = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.url

import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """Superusers see everything. Staff manage the catalog and may create datasets."""

    # The issuer and the subject under which a sign-on provider knows them.
    identity = models.CharField(max_length=600, null=True, blank=True, unique=True)


class Role(models.TextChoices):
    """What a member may do in a dataset, from least to most."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Job(models.Model):
    """Background work. This row is the truth; the queue only carries its id.

    Arguments, log and result hold ids and counts, never a name from a user's files.
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    step = models.CharField(max_length=100, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(null=True, blank=True)
    log = models.TextField(blank=True)
    curves = models.JSONField(default=list)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # How many of its attempts were ended on purpose, and so do not count as failures.
    interruptions = models.PositiveSmallIntegerField(default=0)
    # From when a waiting job's message is taken for lost, and sent again.
    due = models.DateTimeField(default=timezone.now)
    host = models.CharField(max_length=100, blank=True)
    group = models.PositiveIntegerField("its worker's process group", default=0)
    # Set while the webhook has yet to hear of its end.
    is_news = models.BooleanField(default=False, db_index=True)
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.title


class JobBatch(models.Model):
    """Part of a running job, until a host takes it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="batches")
    kind = models.CharField(max_length=40)
    arguments = models.JSONField()
    ids = models.JSONField()

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class Host(models.Model):
    """A running `start` or `worker`."""

    name = models.CharField(max_length=100)
    process = models.PositiveIntegerField()
    queues = models.JSONField()
    seen = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name


class Installation(models.Model):
    """Its one row holds what all hosts have to agree on."""

    key = models.CharField("fingerprint of the secret key", max_length=16)
    # Counts the times that web workers were told to make way for fresh ones.
    renewals = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.key


class Event(models.Model):
    """An entry of the audit log. It refers to nothing by a key, so no deletion takes it along."""

    class Action(models.TextChoices):
        VIEW = "view"
        EXPORT = "export"
        DOWNLOAD = "download"
        ERASE = "erase"
        RETENTION = "retention"
        BACKUP = "backup"
        RESTORE = "restore"

    created = models.DateTimeField(auto_now_add=True)
    person = models.CharField(max_length=150)
    action = models.CharField(max_length=10, choices=Action)
    dataset = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    scan = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        verbose_name = "audit log entry"
        verbose_name_plural = "audit log"
        indexes = [models.Index(fields=["action", "dataset"], name="by_action")]

    def __str__(self) -> str:
        return f"Entry {self.pk}"


class Upload(models.Model):
    """Files that a user sent, waiting for the job that imports them."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, models.CASCADE)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True)
    failed = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.id)


class UploadPart(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    name = models.TextField()
    file = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.file

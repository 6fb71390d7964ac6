"""Stored files in an S3-compatible bucket. boto3 finds the address and the credentials."""

import hashlib
import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, ClassVar
from urllib.parse import quote, unquote

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage

from idcurate.core.errors import OutageError, RefusedError
from idcurate.core.files import scratch_folder

# Smaller files stay in memory and take one request, where django-storages starts threads.
SMALL = 16 * 2**20


class BucketStorage(S3Storage):  # type: ignore[misc]
    client_config = Config(
        connect_timeout=5,
        retries={"mode": "standard", "total_max_attempts": 3},
        # Several S3-compatible stores do not know the newer checksums.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    _shared: ClassVar[Any] = None

    @property
    def connection(self) -> Any:
        """One for the process, since making it takes longer than twenty requests."""
        if BucketStorage._shared is None:
            try:
                BucketStorage._shared = super().connection
            except ValueError as error:  # such as an endpoint without its scheme
                raise RefusedError(f"The store cannot be used: {error}") from error
            # A forked child keeps the client, and must not talk through its parent's sockets.
            os.register_at_fork(after_in_child=BucketStorage._shared.meta.client.close)
        return BucketStorage._shared

    def _open(self, name: str, mode: str = "rb") -> File[bytes]:
        file = tempfile.SpooledTemporaryFile(SMALL, dir=str(settings.SCRATCH))  # noqa: SIM115
        self._download(name, file)
        opened = File(file, name)
        opened.size = file.tell()
        file.seek(0)
        return opened

    def _save(self, name: str, content: File[Any]) -> str:
        if content.size <= SMALL:
            self.put(name, b"".join(content.chunks()))
            return name
        with self._asking(name):
            return str(super()._save(name, content))

    def put(self, name: str, data: bytes) -> None:
        with self._asking(name) as client:
            client.put_object(**self._named(name), Body=data)

    def exists(self, name: str) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._head(name))
        return False

    def size(self, name: str) -> int:
        return int(self._head(name)["ContentLength"])

    def get_modified_time(self, name: str) -> datetime:
        modified: datetime = self._head(name)["LastModified"]
        return modified

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), self._asking(name) as client:
            client.delete_object(**self._named(name))

    def url(self, *args: Any, **kwargs: Any) -> str:
        raise NotImplementedError("Views that check access are the only way to a stored file.")

    def under(self, folder: str) -> Iterator[str]:
        return (name for name, _ in self._listed(posixpath.join(folder, "")))

    def delete_folder(self, name: str) -> None:
        for each in list(self.under(name)):
            self.delete(each)

    def local_path(self, name: str) -> Path:
        """This host's copy of a file or a folder, which is fetched once for each version."""
        members, copy = self._current(name)
        if members and not copy.exists():
            with scratch_folder() as scratch:
                draft = scratch / "draft"
                for member in members:
                    path = draft / posixpath.relpath(member, posixpath.dirname(name) or ".")
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with path.open("wb") as file:
                        self._download(member, file)
                copy.parent.parent.mkdir(parents=True, exist_ok=True)
                try:
                    draft.rename(copy.parent)
                except OSError:
                    if not copy.exists():  # else another process was first
                        raise
        return copy

    def tidy(self) -> None:
        """Drop this host's copies of what has been replaced or deleted."""
        for versions in settings.FETCHED.glob("*"):
            held = list(versions.glob("*"))  # first, or a version that is just arriving could go
            members, copy = self._current(unquote(versions.name))
            for outdated in set(held) - {copy.parent}:
                shutil.rmtree(outdated, ignore_errors=True)
            if not members:
                with suppress(OSError):
                    versions.rmdir()

    def faults(self) -> list[str]:
        with suppress(RefusedError), self._asking("") as client:
            if client.get_bucket_versioning(Bucket=self.bucket_name).get("Status") == "Enabled":
                return ["The bucket keeps versions, so erased files stay in it. Turn that off."]
        return []

    def _current(self, name: str) -> tuple[list[str], Path]:
        tags = {n: tag for n, tag in self._listed(name) if f"{n}/".startswith(f"{name}/")}
        version = hashlib.sha256(repr(tags).encode()).hexdigest()[:16]
        return list(tags), settings.FETCHED / quote(name, "") / version / posixpath.basename(name)

    def _listed(self, start: str) -> Iterator[tuple[str, str]]:
        """Each name that starts so, with a tag of its content."""
        own = len(self._key(""))
        with self._asking(start) as client:
            pages = client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self.bucket_name, Prefix=self._key(start)):
                for each in page.get("Contents", ()):
                    if not each["Key"].endswith("/"):  # how consoles mark a folder
                        yield each["Key"][own:], each["ETag"]

    def _download(self, name: str, file: IO[bytes]) -> None:
        with self._asking(name) as client:
            shutil.copyfileobj(client.get_object(**self._named(name))["Body"], file, 2**20)

    def _head(self, name: str) -> Any:
        with self._asking(name) as client:
            return client.head_object(**self._named(name))

    def _key(self, name: str) -> str:
        return f"{self.location}/{name}" if self.location else name

    def _named(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._key(name)}

    @contextmanager
    def _asking(self, name: str) -> Iterator[Any]:
        """Only a missing file is an OSError, which callers take for a fault of that one file."""
        try:
            yield self.connection.meta.client
        except ClientError as error:
            code = error.response["Error"].get("Code", "")
            if code in ("404", "NoSuchKey"):
                raise FileNotFoundError(2, "No such file in the store", name) from None
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            kind = RefusedError if status < 500 or status == 501 else OutageError
            raise kind(f"The bucket {self.bucket_name} answered {code}.") from error
        except (BotoCoreError, Boto3Error) as error:
            cause = type(error).__name__  # its text has the key, which may be a user's file name
            raise OutageError(f"The bucket {self.bucket_name} is out of reach: {cause}.") from error
        except OSError as error:
            raise OutageError(f"A stored file cannot be passed on: {error.strerror}.") from error

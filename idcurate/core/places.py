"""A place that an operator names: a path on this host, or an s3:// address."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from idcurate.core.errors import UsageError

if TYPE_CHECKING:
    from idcurate.core.storage.bucket import BucketStorage

SCHEME = "s3://"


@dataclass(frozen=True)
class InBucket:
    """An object or a prefix, with the few of `Path`'s methods that small files need."""

    bucket: str
    key: str

    def __str__(self) -> str:
        return f"{SCHEME}{self.bucket}/{self.key}".rstrip("/")

    def __truediv__(self, name: str) -> "InBucket":
        return InBucket(self.bucket, f"{self.key}/{name}" if self.key else name)

    def storage(self) -> "BucketStorage":
        """Of what lies under it."""
        from idcurate.core.storage.bucket import BucketStorage  # slow to import

        return BucketStorage(bucket_name=self.bucket, location=self.key)

    def exists(self) -> bool:
        return self._whole_bucket().exists(self.key)

    def open(self) -> IO[bytes]:
        file: IO[bytes] = self._whole_bucket().open(self.key).file
        return file

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return file.read()

    def write_bytes(self, data: bytes) -> None:
        self._whole_bucket().put(self.key, data)

    def unlink(self) -> None:
        self._whole_bucket().delete(self.key)

    def _whole_bucket(self) -> "BucketStorage":
        return _storage_of(InBucket(self.bucket, ""))


Place = Path | InBucket
_storage_of = cache(InBucket.storage)


def place(address: str) -> Place:
    if not address.lower().startswith(SCHEME):
        return Path(address)
    bucket, _, key = address[len(SCHEME) :].partition("/")
    if not bucket:
        raise UsageError(f"{address} names no bucket. Write it as s3://BUCKET/PREFIX.")
    return InBucket(bucket, key.strip("/"))

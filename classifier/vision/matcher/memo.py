"""What was worked out from one picture's pixels, so that it can be matched again without them."""

import hashlib
import json
import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.vision.matcher.reference import FEATURES_VERSION

Arrays = Sequence[NDArray[Any]]

# Change the number with the format, and with how anything that a memo holds is worked out.
VERSION = f"{FEATURES_VERSION} 1"
MOST_BYTES = 600_000  # before compression; what was used longest ago goes first


class Memo:
    """Arrays by key. Data that is damaged, of another version or of another picture is ignored."""

    def __init__(self, data: bytes = b"", picture: object = None) -> None:
        self._stamp = key_of(VERSION, picture).encode()
        self._earlier = _unpacked(data[len(self._stamp) :]) if data.startswith(self._stamp) else {}
        self._entries = dict(self._earlier)
        self.has_grown = False

    def recall(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        if key in self._entries:
            self._entries[key] = self._entries.pop(key)
        else:
            self._entries[key], self.has_grown = compute(), True
        return self._entries[key]

    def earlier(self, prefix: str) -> Iterator[tuple[str, Arrays]]:
        """The entries that were loaded, and whose keys start so."""
        return ((key, arrays) for key, arrays in self._earlier.items() if key.startswith(prefix))

    def to_bytes(self) -> bytes:
        kept, room = [], MOST_BYTES
        for key, arrays in reversed(self._entries.items()):
            room -= sum(array.nbytes for array in arrays)
            if room >= 0:
                kept.append((key, arrays))
        kept.reverse()
        layout = {key: [(one.dtype.str, one.shape) for one in arrays] for key, arrays in kept}
        parts = (one.tobytes() for _, arrays in kept for one in arrays)
        # Descriptors hold no repeats, so looking for them is slower and gives more bytes.
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        plain = b"".join([json.dumps(layout).encode(), b"\n", *parts])
        return self._stamp + packer.compress(plain) + packer.flush()


def key_of(*parts: object) -> str:
    """Arrays must come as lists, because their `repr` leaves digits out."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _unpacked(data: bytes) -> dict[str, Arrays]:
    try:
        layout, _, rest = zlib.decompress(data).partition(b"\n")
    except zlib.error:
        return {}
    entries, start = dict[str, Arrays](), 0
    for key, shapes in json.loads(layout).items():
        arrays = []
        for kind, shape in shapes:
            arrays.append(np.frombuffer(rest, kind, math.prod(shape), start).reshape(shape))
            start += arrays[-1].nbytes
        entries[key] = arrays
    return entries

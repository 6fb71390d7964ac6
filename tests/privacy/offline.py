"""Run commands with loopback alone, and print how many packets tried to leave.

It is started in a network namespace of its own, and gets the commands as JSON.
"""

import fcntl
import json
import socket
import struct
import sys
from pathlib import Path
from urllib.request import urlopen

from benchmarks.product import Product

SET_FLAGS, UP = 0x8914, 1


def attempts():
    """With no route, or to a resolver on loopback that is not there."""
    names, values = (Path("/proc/net/snmp").read_text().splitlines()[n::2] for n in (0, 1))
    counts = dict(zip(" ".join(names).split(), " ".join(values).split(), strict=True))
    return int(counts["OutNoRoutes"]) + int(counts["NoPorts"])


def main(home, commands):
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    assert [name for _, name in socket.if_nameindex() if name.startswith("e")] == []
    product = Product(Path(home))
    with product.serving() as server:
        urlopen(server["address"]).close()
        lines = [product.run(*command).lines for command in json.loads(commands)]
    made = attempts()
    with socket.socket() as probe:  # shows that the counter counts; nothing can leave from here
        probe.connect_ex(("192.0.2.1", 9))
    print(json.dumps({"attempts": made, "counted": attempts() > made, "lines": lines}))


if __name__ == "__main__":
    main(*sys.argv[1:])

import itertools
import subprocess
import sys

from idcurate.core.parallel import parallel_map
from tests.support import ROOT

ORPHANS = """
import os, signal
from idcurate.core import parallel
parallel.PROCESSES = 2
for _ in parallel.parallel_map(abs, range(100)):
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_it_keeps_the_order_and_reads_only_a_little_ahead():
    squares = parallel_map(lambda number: number**2, itertools.count())
    assert list(itertools.islice(squares, 50)) == [number**2 for number in range(50)]


def test_children_end_when_their_parent_is_killed():
    # The pipe closes only once every child has gone.
    ended = subprocess.run(
        [sys.executable, "-c", ORPHANS], cwd=ROOT, capture_output=True, timeout=120
    )
    assert ended.returncode == -9

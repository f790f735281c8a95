"""Work that goes on until it is stopped."""

import sys
import time

import psutil
import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

SEARCH = "import qdteach as qd\nqd.map_elites(qd.worlds.arm(10), budget=10**9)"
COMPARISON = """import time, qdteach as qd
def method(problem, **options):
    time.sleep(600 * (options["seed"] > 1))
    return qd.map_elites(problem, **options)
qd.compare(qd.worlds.arm(10), {"m": method}, budget=100, seeds=4)"""


def all_end(processes):
    for _ in range(300):
        if not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes):
            return True
        time.sleep(0.1)
    return False

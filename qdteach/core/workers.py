"""How many cores the course may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .arguments import whole_number
from .blas import thread_pools

_in_job: ContextVar[bool] = ContextVar("in_job", default=False)


def worker_count(wanted: int = -1) -> int:
    """`wanted` processes (-1 for all that joblib has), capped by the variable QDTEACH_WORKERS."""
    from joblib import effective_n_jobs

    if wanted != -1:
        wanted = whole_number("workers (or -1 for all cores)", wanted)
    if wanted == 1 or _in_job.get():
        return 1
    count = effective_n_jobs(wanted)
    cap = os.environ.get("QDTEACH_WORKERS", "").strip()
    if not cap:
        return count
    return min(count, whole_number("QDTEACH_WORKERS", int(cap) if cap.isdecimal() else cap))


def in_job() -> bool:
    return _in_job.get()


@contextmanager
def one_job() -> Iterator[None]:
    """One of many jobs: it keeps to one core, so that it rounds alike everywhere, and shows no bar."""
    token = _in_job.set(True)
    try:
        with thread_pools().limit(limits=1):
            yield
    finally:
        _in_job.reset(token)

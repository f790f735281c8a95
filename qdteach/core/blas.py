"""BLAS rounds by how many threads share a product. On one, a seed gives the same run with any number of cores."""

from contextlib import ExitStack
from functools import cache
from typing import Any

from .stopping import uninterrupted


class OneThread:
    """Keeps BLAS to one thread, from `hold` until `close`. A stop in the middle of either would leave it so."""

    def __init__(self, needed: bool) -> None:
        self._needed, self._held, self._limits = needed, False, ExitStack()

    def hold(self) -> None:
        # A limit that another search has set is that one's to undo.
        if self._needed and any(library.num_threads != 1 for library in _blas().lib_controllers):
            with uninterrupted():
                self._limits.enter_context(_blas().limit(limits=1))
                self._held = True

    def close(self) -> None:
        if self._held:
            with uninterrupted():
                self._limits.close()
                self._held = False


@cache
def thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, and only what is loaded can be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def _blas() -> Any:
    return thread_pools().select(user_api="blas")

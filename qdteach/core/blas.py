"""BLAS rounds by how many threads share a product. On one, a seed gives the same run with any number of cores."""

from contextlib import ExitStack
from functools import cache
from typing import Any


class OneThread(ExitStack):
    """Keeps BLAS to one thread, from `hold` until `close`."""

    def __init__(self, needed: bool) -> None:
        super().__init__()
        self._needed = needed

    def hold(self) -> None:
        # A limit that another search has set is that one's to undo.
        if self._needed and any(library.num_threads != 1 for library in _blas().lib_controllers):
            self.enter_context(_blas().limit(limits=1))


@cache
def thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, and only what is loaded can be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def _blas() -> Any:
    return thread_pools().select(user_api="blas")

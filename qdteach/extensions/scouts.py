"""`illuminate`'s second population, which keeps exploring where guesses fail."""

from collections.abc import Callable

import numpy as np

from ..core.archive import Archive
from ..core.batch import Batch
from ..core.search import Search
from .hopes import tournaments

MOST = 0.8  # of the evaluations: the scouts' share when no screened child wins a cell
LEARNING_RATE = 0.2
TOURNAMENT = 12  # larger ones let a single family take over


class Scouts:
    """The latest scout to reach each cell, however unfit. Those in the least visited cells breed.

    Screened children win by small steps, so they fill the map with a few families of near copies, which on a
    rugged problem may all be dead ends. Scouts descend from the first batch alone, and so stay varied.
    """

    def __init__(self, search: Search, first: Batch) -> None:
        self._search, cells = search, search.archive.cells
        self._latest = search.state["scouts"] = Archive(cells, ties_replace=True)
        self._visits = np.zeros(cells.count)  # by scouts, to arrive or to breed
        self._losing = 0.0  # the share of screened children that have lately won nothing
        self._owed = 0.0  # batches
        # Under noise, children lose to lucky elites on any landscape, and unfit scouts would win cells by luck.
        self._most = 0 if search.problem.noisy else MOST
        self._welcome(first)

    def batches_after(self, gains: np.ndarray) -> int:
        """How many are due after a screened batch: almost none while most of those win, and up to four."""
        self._losing += LEARNING_RATE * (np.mean(gains == 0) - self._losing)
        share = self._most * self._losing**4
        due, self._owed = divmod(self._owed + share / (1 - share), 1)
        return int(due)

    def explore(self, n: int, try_out: Callable[[np.ndarray, Batch], Batch]) -> Batch:
        """Breed and evaluate `n` scouts, by the problem's own mutation."""
        rng, occupied = self._search.rng, self._latest.occupied
        rows = tournaments(rng, n, -self._visits[occupied], TOURNAMENT)
        np.add.at(self._visits, occupied[rows], 1)
        parents = self._latest[rows]
        children = try_out(self._search.problem.mutate(rng, parents.genomes), parents)
        self._welcome(children.successes)
        return children

    def _welcome(self, scouts: Batch) -> None:
        equals = Batch(scouts.genomes, np.zeros(len(scouts)), scouts.descriptors, scouts.ids)
        np.add.at(self._visits, self._latest.add(equals).cells, 1)

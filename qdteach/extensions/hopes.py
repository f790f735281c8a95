"""Which parents and which imagined children `illuminate` expects most from."""

import numpy as np

from ..core.archive import Archive
from ..core.batch import Batch
from ..core.kernel import kernel
from ..core.variation import gaussian_mutation
from .steps import DECAY

TOURNAMENT, EDGE_TOURNAMENT, FADE = 32, 4, 0.4
ERRORS_KEPT, ERRORS_TRIED = 16, 4
FORGIVE_EVERY = 14  # batches
BORROWED = 0.3  # of the average arm's record, to steady that of an arm that is seldom chosen


class Parents:
    """Draws elites for several reasons, as no single one suits every problem.

    Of every eight, the first is any elite. The rest win tournaments: three by being new, two by the promise of
    their cell, where a child lately gained much, and two by being seldom visited and beside an empty cell.
    """

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._promise, self._visits = np.zeros((2, archive.cells.count))

    def draw(self, rng: np.random.Generator, n: int) -> Batch:
        archive, occupied = self._archive, self._archive.occupied
        rows = rng.integers(0, len(archive), (-(-n // 8), 8))
        rows[:, 1:4].flat[:] = tournaments(rng, 3 * len(rows), archive.ids.astype(float))
        rows[:, 4:6].flat[:] = tournaments(rng, 2 * len(rows), self._promise[occupied])
        if len(edge := self._beside_empty_cells(rng, 4 * n)):
            rarity = -self._visits[occupied[edge]]  # many visits suggest that the empty cell is out of reach
            rows[:, 6:].flat[:] = edge[tournaments(rng, 2 * len(rows), rarity, EDGE_TOURNAMENT)]
        return archive[rows.ravel()[:n]]

    def _beside_empty_cells(self, rng: np.random.Generator, probes: int) -> np.ndarray:
        """The rows of those random elites from which a hop of about one cell lands in an empty one."""
        archive, cells = self._archive, self._archive.cells
        rows, axes = rng.integers(0, len(archive), probes), len(cells.bounds)
        hops = np.ptp(cells.bounds, axis=1) / cells.count ** (1 / axes)
        landings = gaussian_mutation(rng, archive.descriptors.take(rows, axis=0), hops)
        return rows[archive.rows_of(cells.locate(landings)) < 0]

    def bred(self, parents: Batch) -> None:
        """A cell's promise fades each time its elite breeds."""
        cells = self._archive.cells.locate(parents.descriptors)
        np.multiply.at(self._promise, cells, FADE)
        np.add.at(self._visits, cells, 1)

    def landed(self, cells: np.ndarray, gains: np.ndarray) -> None:
        """A child's gain renews the promise of its cell."""
        np.maximum.at(self._promise, cells, gains)
        np.add.at(self._visits, cells[cells >= 0], 1)


class Hopes:
    """Chooses among imagined children, knowing the model's errors, and which cells and arms disappoint."""

    def __init__(self, archive: Archive, arms: int) -> None:
        self._cells, self._batches = archive.cells, 0
        self._misses = np.zeros(self._cells.count, np.float32)  # children aimed there since its last win
        self._errors = np.zeros((arms, ERRORS_KEPT, 1 + len(self._cells.bounds)))
        self._error_counts = np.zeros(arms, np.int64)
        self._record = np.zeros((2, arms))  # what each arm's children lately gained, and were hoped to
        self._hoped = np.empty(0)  # of each child that was last chosen

    def choose(
        self,
        rng: np.random.Generator,
        guesses: np.ndarray,
        arms: np.ndarray,
        held: np.ndarray,
        groups: int,
    ) -> np.ndarray:
        """Split (parents, children, 1 + axes) guesses into groups, and number the best child of each.

        A guess is tried as it is, and with some errors that the model lately made on the same kind of step.
        `held` is the worth of each cell's elite. A hope counts by the share of its arm's hopes that came true.
        """
        worths, descriptors = _with_errors(rng, guesses, arms, self._errors, self._error_counts, ERRORS_TRIED)
        cells, shape = self._cells.locate(descriptors), (groups, -1, ERRORS_TRIED)
        gained, hoped = self._record + BORROWED * self._record.mean(axis=1, keepdims=True) + 1e-30
        trust = (gained / hoped)[arms].repeat(guesses.shape[1]).reshape(groups, -1)
        gains = (worths - held[cells]).reshape(shape)
        chosen, self._hoped = _most_hopeful(gains, cells.reshape(shape), self._misses, trust)
        return chosen

    def learn(self, arms: np.ndarray, errors: np.ndarray, cells: np.ndarray, gains: np.ndarray) -> None:
        """From the children that were last chosen."""
        _keep_errors(arms, errors, self._errors, self._error_counts)
        self._record *= DECAY
        self._record += [np.bincount(arms, each, len(self._errors)) for each in (gains, self._hoped)]
        self._misses[cells[gains > 0]] = 0
        self._batches += 1
        if self._batches % FORGIVE_EVERY == 0:  # a cell that was out of reach may not be so now
            self._misses /= 2


@kernel
def tournaments(rng: np.random.Generator, n: int, merits: np.ndarray, size: int = TOURNAMENT) -> np.ndarray:
    """`n` times, the row with the most merit among `size` random ones."""
    rows = np.empty(n, np.int64)
    for turn in range(n):
        best = int(rng.random() * len(merits))
        for _ in range(size - 1):
            rival = int(rng.random() * len(merits))
            best = rival if merits[rival] > merits[best] else best
        rows[turn] = best
    return rows


@kernel
def _with_errors(
    rng: np.random.Generator,
    guesses: np.ndarray,
    arms: np.ndarray,
    errors: np.ndarray,
    counts: np.ndarray,
    tries: int,
) -> tuple[np.ndarray, np.ndarray]:
    parents, children, outputs = guesses.shape
    worths = np.empty((parents, children, tries))
    descriptors = np.empty((parents, children, tries, outputs - 1))
    for parent in range(parents):
        arm = arms[parent]
        for attempt in range(tries):
            past, share = int(rng.random() * min(counts[arm], errors.shape[1])), min(attempt, 1)
            for child in range(children):
                worths[parent, child, attempt] = guesses[parent, child, 0] + share * errors[arm, past, 0]
                for axis in range(1, outputs):
                    guess = guesses[parent, child, axis] + share * errors[arm, past, axis]
                    descriptors[parent, child, attempt, axis - 1] = guess
    return worths.ravel(), descriptors.reshape(-1, outputs - 1)


@kernel
def _keep_errors(arms: np.ndarray, fresh: np.ndarray, errors: np.ndarray, counts: np.ndarray) -> None:
    for row, arm in enumerate(arms):
        for output in range(fresh.shape[1]):
            errors[arm, counts[arm] % errors.shape[1], output] = fresh[row, output]
        counts[arm] += 1


@kernel
def _most_hopeful(
    gains: np.ndarray, cells: np.ndarray, misses: np.ndarray, trust: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of (groups, children, tries) gains, each group's child that gains most, or else loses least; and its hope.

    A chosen child counts as a miss at once, which turns the later groups toward other cells.
    """
    groups, children, tries = gains.shape
    chosen, hoped = np.empty(groups, np.int64), np.zeros(groups)
    for group in range(groups):
        best, most = 0, -np.inf
        for child in range(children):
            hope, nearest = 0.0, -np.inf
            for attempt in range(tries):
                gain = gains[group, child, attempt]
                hope += max(gain, 0.0) / (1 + misses[cells[group, child, attempt]])
                nearest = max(nearest, gain)
            merit = hope * trust[group, child] or nearest
            if merit > most:
                best, most, hoped[group] = child, merit, hope
        misses[cells[group, best, 0]] += 1
        chosen[group] = group * children + best
    return chosen, hoped

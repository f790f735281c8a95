"""Lesson 2: novelty search (Lehman and Stanley 2011)."""

import numpy as np

from .core.algorithm import algorithm
from .core.batch import Batch
from .core.neighbours import MOST_NEIGHBOURS, GrowingPoints, appended, mean_distance
from .core.options import above_zero, one_of, options, whole
from .core.search import Search
from .deception.evolution import EVOLUTION, evolve

# Distances are shares of each descriptor axis. In a maze 200 wide, these are the original 6 and 0.25.
THRESHOLD, LOWEST_THRESHOLD = 0.03, 0.00125
RANDOM_SHARE = 0.02
K, POLICY = whole(15, maximum=MOST_NEIGHBOURS), one_of("adaptive", "fixed", "random", "none")
NOVELTY = {
    "k": K,
    "archive_policy": POLICY,
    "threshold": above_zero(THRESHOLD).only_if(
        lambda settings: settings.archive_policy in ("adaptive", "fixed"),
        'with archive_policy="adaptive" or "fixed"',
    ),
}


@algorithm(blas=False, **NOVELTY, **EVOLUTION)
def novelty_search(
    search: Search, k: int, archive_policy: str, threshold: float, population_size: int, batch_size: int
) -> None:
    """Evolution that selects for behaving unlike the population and the archive. It never reads fitness.

    archive_policy: who is remembered. Children more novel than a `threshold` that is "adaptive" or "fixed";
    a "random" 2% of them; or "none".
    """
    archive = NoveltyArchive(search, k, archive_policy, threshold)

    def novelty(candidates: Batch) -> np.ndarray:
        distances, _ = archive.nearest(candidates)  # (candidates, k)
        scores = mean_distance(distances)
        archive.admit(candidates, scores)  # after scoring everyone, so that their order can't matter
        return scores

    evolve(search, novelty, population_size, batch_size)


class NoveltyArchive:
    """The memory of past behaviours. The run keeps its descriptors as `run.state["novelty_archive"]`."""

    @options(k=K, policy=POLICY, threshold=above_zero(THRESHOLD))
    def __init__(self, search: Search, k: int, policy: str, threshold: float) -> None:
        self.search, self.k, self.policy, self.threshold = search, k, policy, threshold
        self.widths = np.ptp(search.problem.descriptor_bounds, axis=1)
        self.descriptors, self.places = np.empty((0, len(self.widths))), GrowingPoints(len(self.widths))
        self.fitness, self.ids = np.empty(0), np.empty(0, np.int64)  # in order of birth
        self.first_unseen_id = self.quiet_generations = 0

    def nearest(self, candidates: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The distance to each candidate's k nearest, and their rows in the archive followed by the candidates.

        Both are (candidates, k). Where there are too few neighbours, the distance is inf and the row is -1.
        """
        # An archived survivor is one individual: it counts once, and is not its own neighbour.
        first, end = self.ids.searchsorted((candidates.ids, candidates.ids + 1))
        return self.places.neighbours(candidates.descriptors / self.widths, self.k, hidden=first[first < end])

    def neighbours(self, candidates: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The distance to, and the fitness of, each candidate's k nearest; inf where there are too few."""
        distances, rows = self.nearest(candidates)
        fitness = appended(self.fitness, np.append(candidates.fitness, np.inf))  # borrows the spare room
        self.fitness = fitness[: len(self.ids)]
        return distances, fitness.take(rows)

    def admit(self, candidates: Batch, novelty: np.ndarray) -> None:
        """Give each newborn candidate its one chance to be remembered."""
        chosen = candidates.ids >= self.first_unseen_id
        self.first_unseen_id = self.search.run.evaluations
        if self.policy == "none":
            chosen[:] = False
        elif self.policy == "random":
            chosen &= self.search.rng.random(len(candidates)) < RANDOM_SHARE
        else:
            chosen &= novelty > self.threshold
        if self.policy == "adaptive":
            self.adapt_threshold(int(chosen.sum()))
        self.remember(candidates, chosen)

    def adapt_threshold(self, additions: int) -> None:
        """Raise the threshold when many are archived, and lower it after ten generations with none."""
        self.quiet_generations = 0 if additions else self.quiet_generations + 1
        if additions > 4:
            self.threshold *= 1.2
        elif self.quiet_generations == 10:
            self.threshold = max(0.95 * self.threshold, min(self.threshold, LOWEST_THRESHOLD))
            self.quiet_generations = 0

    def remember(self, candidates: Batch, chosen: np.ndarray) -> None:
        if len(rows := chosen.nonzero()[0]):
            rows = rows[candidates.ids[rows].argsort()]
            self.descriptors = appended(self.descriptors, candidates.descriptors[rows])
            self.fitness = appended(self.fitness, candidates.fitness[rows])
            self.ids = appended(self.ids, candidates.ids[rows])
            self.places.add(self.descriptors[-len(rows) :] / self.widths)
        self.search.state["novelty_archive"] = self.descriptors
        self.search.note(archive_size=len(self.ids), threshold=self.threshold)

"""The generational loop that every selection score shares, and the two simplest searches."""

from collections.abc import Callable

import numpy as np

from ..core.algorithm import algorithm
from ..core.batch import Batch
from ..core.options import BATCH_SIZE, SIGMA, options, whole
from ..core.search import Search

Score = Callable[[Batch], np.ndarray]
USUAL_SIZE = 128
GENERATION = whole().unless_given(lambda settings: settings.search.batch_size(None, most=USUAL_SIZE))
POPULATION = whole().unless_given(lambda settings: min(settings.batch_size, USUAL_SIZE))
EVOLUTION = {"batch_size": GENERATION, "population_size": POPULATION, "sigma": SIGMA}


@options(**EVOLUTION)
def evolve(search: Search, score: Score, population_size: int, batch_size: int) -> None:
    """Breed from those whom `score` rates highest, until the search's budget is spent.

    `score` is called once a generation, on the children and the survivors together, with no failures.
    """
    problem, rng = search.problem, search.rng
    candidates = search.first_batch(batch_size)
    while True:
        # Select. Children come first, so they win ties and the population can drift across a plateau.
        ranking = np.argsort(-score(candidates), kind="stable")
        population = search.state["population"] = candidates[ranking[:population_size]]
        search.note(population=population.descriptors)
        if not search.running:
            return
        # Breed. Each parent is the better of two members drawn at random: a tournament.
        parents = population[rng.integers(len(population), size=(2, batch_size)).min(axis=0)]
        children = search.evaluate(problem.mutate(rng, parents.genomes), parents)
        search.archive.add(children)  # only a record: the search never reads this map
        candidates = children.successes.join(population)


@algorithm(blas=False, **EVOLUTION)
def objective_search(search: Search, population_size: int, batch_size: int) -> None:
    """Evolution that selects for fitness."""
    evolve(search, lambda candidates: candidates.fitness, population_size, batch_size)


@algorithm(blas=False, batch_size=BATCH_SIZE)
def random_search(search: Search, batch_size: int) -> None:
    """Fresh random genomes, with no selection: the baseline that every method must beat."""
    search.first_batch(batch_size)
    while search.running:
        search.archive.add(search.evaluate(search.problem.sample(search.rng, batch_size)))

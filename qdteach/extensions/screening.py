"""The search to use when you have no opinion: MAP-Elites that guesses before it spends an evaluation."""

import math
from collections.abc import Callable

import numpy as np

from ..core.algorithm import algorithm
from ..core.batch import Batch
from ..core.options import SIGMA, Settings, whole
from ..core.search import Search
from ..core.workers import one_job
from .hopes import Hopes, Parents
from .noise import Candidates
from .scouts import Scouts
from .steps import Bandit, Steps
from .surrogate import Surrogate
from .worth import Worth

PARENTS, CHILDREN = 8, 4  # imagined for each evaluation: so many parents, with so many children each
MOST_IMAGINED = 2**24  # genes in one batch: 128 MB
MEMORY, LANDMARKS = 200, 100  # the model learns from so many of the latest children, and of the mates
MATES = 200  # random elites, from which steps are made


def _default_batch(settings: Settings) -> int:
    search = settings.search
    return search.busy(min(max(math.isqrt(search.first_budget) // 4, 12), 256))


@algorithm(batch_size=whole().unless_given(_default_batch), sigma=SIGMA)
def illuminate(search: Search, batch_size: int) -> None:
    """Fill the map of any problem with few evaluations, and nothing to tune.

    For real vectors, each evaluation goes to the most hopeful of 32 imagined children. A model of the latest
    results guesses where each would land, and a bandit learns which kinds of step pay. The more of these children
    lose, the more evaluations go to scouts, which ignore the model and seek rarely visited cells. Other genomes
    get the problem's own mutation. A noisy problem gets no scouts, and its elites are evaluated again as in
    `noisy_map_elites`.
    """
    problem, rng, archive = search.problem, search.rng, search.archive
    if not problem.real_vectors:
        return _without_a_model(search, batch_size)
    latest = search.first_batch(batch_size)
    try_out, breeders, hopes = _trial(search, latest), Parents(archive), Hopes(archive, Steps.count)
    steps, bandit, scouts = Steps(problem, rng), Bandit(Steps.count), Scouts(search, latest)
    group = min(max(MOST_IMAGINED // (batch_size * CHILDREN * problem.genome_size), 1), PARENTS)
    while search.running:
        with one_job():  # small matrices are quickest on one core, and round alike everywhere
            worth, latest, mates = Worth(archive), latest[-MEMORY:], archive.sample(rng, MATES)
            known = latest.join(mates[:LANDMARKS])
            model = Surrogate(known.genomes, worth.results(known), problem.steps)  # learn from results
            parents = breeders.draw(rng, batch_size * group)  # pick promising elites
            arms = bandit.pull(rng, len(parents))  # and for each a kind of step
            arms[::PARENTS] = rng.integers(0, Steps.count, len(arms[::PARENTS]))  # some just at random
            imagined = steps.take(rng, parents, arms, CHILDREN, mates, model)
            guesses = worth.results(parents)[:, None] + model.changes(parents.genomes, imagined)
        rows, picks = np.divmod(hopes.choose(rng, guesses, arms, worth.held, batch_size), CHILDREN)

        parents, arms = parents[rows], arms[rows]
        children = try_out(imagined[rows, picks], parents)  # only the most hopeful are evaluated
        if len(children) < batch_size:
            break

        cells, gains = worth.gains(children)  # all that is left is to learn from them
        bandit.reward(arms, gains)
        breeders.bred(parents)
        breeders.landed(cells, gains)
        steps.remember((children.genomes - parents.genomes)[gains > 0])
        children = _with_failures_placed(children, parents)
        hopes.learn(arms, worth.results(children) - guesses[rows, picks], cells, gains)
        latest = latest.join(children)

        for _ in range(scouts.batches_after(gains)):  # if few of them won, explore without the model
            if search.running:
                worth = Worth(archive)
                breeders.landed(*worth.gains(scouts.explore(batch_size, try_out)))


def _without_a_model(search: Search, batch_size: int) -> None:
    problem, rng, archive = search.problem, search.rng, search.archive
    try_out, breeders = _trial(search, search.first_batch(batch_size)), Parents(archive)
    while search.running:
        worth, parents = Worth(archive), breeders.draw(rng, batch_size)
        children = try_out(problem.mutate(rng, parents.genomes), parents)
        breeders.bred(parents)
        breeders.landed(*worth.gains(children))


def _trial(search: Search, first: Batch) -> Callable[[np.ndarray, Batch], Batch]:
    """A function that evaluates children, and lets them compete for the map."""

    def try_out(genomes: np.ndarray, parents: Batch) -> Batch:
        search.archive.add(children := search.evaluate(genomes, parents))
        return children

    return Candidates(search, first).try_out if search.problem.noisy else try_out


def _with_failures_placed(children: Batch, parents: Batch) -> Batch:
    """To the model, a failure is a worthless child in its parent's place."""
    descriptors = np.where(children.failed[:, None], parents.descriptors, children.descriptors)
    return Batch(children.genomes, children.fitness, descriptors, children.ids)

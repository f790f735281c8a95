"""Recovery from damage: Intelligent Trial and Error (Cully, Clune, Tarapore and Mouret 2015)."""

import functools
import inspect
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from .core.algorithm import Algorithm, algorithm
from .core.archive import Archive
from .core.found import as_archive
from .core.options import Option, Settings, above_zero, real
from .core.problem import Problem
from .core.run import Run
from .core.search import Search
from .saving.digests import digests

LENGTH_SCALE, NOISE = above_zero(0.4), above_zero(0.001)  # the published values


class Library:
    """A map's elites as they were before the change. `places` are their descriptors, scaled from 0 to 1."""

    def __init__(self, found: Run | Archive) -> None:
        if not isinstance(found, Run | Archive):
            raise TypeError(f"library must be a run or an archive; got {found!r:.80}.")
        archive = as_archive(found)
        if not len(archive):
            raise ValueError("The library is empty: fill it first, for example with qd.map_elites.")
        self.genomes, self.fitness, self.descriptors = archive.genomes, archive.fitness, archive.descriptors
        low, high = archive.cells.bounds.T
        self.places = (archive.descriptors - low) / (high - low)
        # A checkpoint keeps this name, and so refuses to carry on with another library.
        contents = digests(archive.genomes) + digests(np.column_stack([self.fitness, self.places]))
        self.__name__ = f"{len(archive):,} elites, {contents.sum():x}"


def _from_library(*checks: Callable[[Settings], None], **declared: Option) -> Callable[..., Algorithm]:
    """`algorithm`, for one that is called as `function(problem, library, budget=...)`."""

    def check_all(settings: Settings) -> None:
        if settings.search.start.digest is not None:
            raise ValueError("start has no effect here, as every trial comes from the library: leave it out.")
        for check in checks:
            check(settings)

    def decorate(function: Callable[..., None]) -> Algorithm:
        search = algorithm(library=Option().then(check_all), **declared)(function)

        @functools.wraps(search)
        def run(problem: Problem, library: Run | Archive, **options: Any) -> Run:
            return search(problem, library=Library(library), **options)

        signature = inspect.signature(search)
        problem, budget, _, *others = signature.parameters.values()
        library = problem.replace(name="library", annotation=Run | Archive)
        run.__signature__ = signature.replace(parameters=[problem, library, budget, *others])  # type: ignore[attr-defined]
        return run

    return decorate


@_from_library(
    length_scale=LENGTH_SCALE, exploration=real(0.025, low=0), noise=NOISE, stop_ratio=real(None, 0, 1)
)
def trial_and_error(
    search: Search,
    library: Library,
    length_scale: float,
    exploration: float,
    noise: float,
    stop_ratio: float | None,
) -> None:
    """Find, in a few trials, an elite of `library` that still works on a `problem` that has changed.

    length_scale: how far a surprise spreads, as a share of each descriptor axis.
    exploration: the bonus for an unexplored region, as a share of the library's range of fitness.
    noise: the variance of a trial, as a share of the model's.
    stop_ratio: stop once a trial reaches this share of the highest prediction (published: 0.9).

    No elite is tried twice. `run.state` holds the library's rows that were `tried`, and their `results`.
    """
    expected, floor = library.fitness, search.problem.fitness_floor
    worthless = expected.min() if floor is None else floor
    bonus = exploration * (np.ptp(expected) or 1.0)
    tried, results = search.state.setdefault("tried", []), search.state.setdefault("results", [])
    while search.running and len(tried) < len(expected):
        surprises = results - expected[tried]  # an elite's neighbours should bring similar ones
        correction, doubt = gaussian_process(library.places / length_scale, tried, surprises, noise)
        predicted = expected + correction
        if stop_ratio and tried and max(results) - worthless >= stop_ratio * (predicted.max() - worthless):
            break

        hope = predicted + bonus * doubt
        hope[tried] = -np.inf
        elite = int(hope.argmax())  # try the most promising elite
        trial = search.evaluate(library.genomes[[elite]])
        search.archive.add(trial)
        tried.append(elite)
        results.append(float(worthless if trial.failed[0] else trial.fitness[0]))


def _check_target(settings: Settings) -> None:
    problem, axes = settings.search.problem, settings.library.descriptors.shape[1]
    if len(problem.descriptor_bounds) != axes:
        raise ValueError("The library and the problem must have the same descriptor.")
    if np.shape(getattr(problem, "target", ())) != (axes,):
        raise problem.lacks(f"a `target` of {axes} numbers, as qd.worlds.arm(8).reaching((3, 4)) has")


@_from_library(_check_target, length_scale=LENGTH_SCALE, noise=NOISE)
def reach_target(search: Any, library: Library, length_scale: float, noise: float) -> None:
    """`trial_and_error` with a model of the descriptor, where fitness is the nearness of that to `problem.target`.

    `run.state` holds the library's rows that were `tried`, and the descriptors that they `reached`.
    """
    expected, target = library.descriptors, search.problem.target  # (elites, axes), (axes,)
    tried, reached = search.state.setdefault("tried", []), search.state.setdefault("reached", [])
    while search.running and len(tried) < len(expected):
        surprises = np.reshape(reached, expected[tried].shape) - expected[tried]  # (tried, axes)
        seen = np.isfinite(surprises).all(axis=1)  # a failed trial shows nothing
        rows = list(compress(tried, seen))
        correction, _ = gaussian_process(library.places / length_scale, rows, surprises[seen].T, noise)
        predicted = expected + correction.T

        misses = np.linalg.norm(predicted - target, axis=1)
        misses[tried] = np.inf
        elite = int(misses.argmin())  # try the elite that should land nearest
        trial = search.evaluate(library.genomes[[elite]])
        search.archive.add(trial)
        tried.append(elite)
        reached.append(trial.descriptors[0].tolist())


def gaussian_process(
    places: np.ndarray, tried: list[int], values: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation at every place of a smooth function with `values` at the `tried` ones."""
    likeness = matern(cdist(places[tried], places))  # (tried, places)
    weights = np.linalg.solve(likeness[:, tried] + noise * np.eye(len(tried)), likeness)  # (tried, places)
    variance = 1 - (weights * likeness).sum(axis=0)
    return values @ weights, np.sqrt(np.maximum(variance, 0))


def matern(distances: np.ndarray) -> np.ndarray:
    """The Matérn 5/2 kernel: 1 at no distance, about a half at distance 1."""
    scaled = np.sqrt(5) * distances
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)


def with_controls(problem: Problem, library: Run | Archive, *, budget: int, seed: int) -> dict[str, float]:
    """The best fitness that `budget` trials find, with the model and without, beside making no change."""
    modelled = trial_and_error(problem, library, budget=budget, seed=seed)
    genomes, promised = as_archive(library).genomes, as_archive(library).fitness
    ranked = genomes[np.argsort(-promised, kind="stable")[: modelled.evaluations]]
    drawn = np.random.default_rng(modelled.seed).permutation(genomes)[: modelled.evaluations]
    fittest, random = (np.nan_to_num(problem.evaluate(g)[0], nan=-np.inf) for g in (ranked, drawn))
    return {
        "old champion": float(fittest[0]),
        "random elites": float(random.max()),
        "fittest elites": float(fittest.max()),
        "trial and error": modelled.best_fitness,
    }

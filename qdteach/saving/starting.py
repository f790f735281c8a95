"""What the `start` option brings to a search: genomes to evaluate first, or an earlier map."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core.archive import Archive
from ..core.batch import Batch
from ..core.problem import Problem
from ..core.run import Run
from .digests import digests


class Start:
    def __init__(self, start: Any, problem: Problem) -> None:
        if isinstance(start, str | Path):
            raise TypeError(
                f"start takes genomes, a run or an archive. For a file, pass qd.load({str(start)!r})."
            )
        self.run = start if isinstance(start, Run) else None
        self.archive = start.archive if self.run else start if isinstance(start, Archive) else None
        self.problem_name = None if self.archive is None else self.archive.problem_name
        self.genomes: np.ndarray | None = None
        if start is not None and self.archive is None:
            self.genomes = problem.checked_genomes(start.genomes if isinstance(start, Batch) else start)

    @property
    def digest(self) -> list[int] | None:
        """Tells a repeated call from one that starts from something else."""
        genomes = self.genomes if self.archive is None else self.archive.genomes
        if genomes is None or not len(genomes):
            return None
        return [int(digests(genomes).sum()), self.run.evaluations if self.run else 0]


def carried_over(earlier: Archive, problem: Problem) -> Batch:
    """The earlier elites whose genes are within the problem's bounds."""
    elites = earlier[:]
    if not len(elites):
        return elites
    if len(earlier.cells.bounds) != len(problem.descriptor_bounds):
        raise stale(problem)
    elites.genomes = problem.checked_genomes(elites.genomes)
    return elites[within_bounds(elites.genomes, problem)]


def within_bounds(genomes: np.ndarray, problem: Problem) -> np.ndarray:
    if not problem.real_vectors:
        return np.full(len(genomes), True)
    return (problem.clip(genomes) == genomes).all(axis=1)


def covers(archive: Archive, other: Archive) -> bool:
    """Whether `archive` has, in every cell, an elite as good as `other`'s."""
    if archive.cells != other.cells:
        return False
    rows = archive.rows_of(other.occupied)
    return bool((rows >= 0).all() and (archive.fitness[rows] >= other.fitness).all())


def stale(problem: Problem) -> ValueError:
    return ValueError(
        f"The archive to start from holds results that {problem.name} does not give: it was made with another "
        "function or descriptor. Pass start=archive.genomes to evaluate its elites afresh."
    )

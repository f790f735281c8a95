"""Whether a method would make a stored run again, judged by what it does and never by its source.

The method is called afresh and given the journal's results. If it asks for the very same genomes, and the problem
still gives a sample of those results, the run that it returns is today's run, at little cost in evaluations.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from contextvars import copy_context
from pathlib import Path
from typing import Any

import numpy as np

from ..core.batch import Batch, Piece
from ..core.problem import Problem
from ..core.request import Judge, Request, joined
from ..core.run import Run
from .checking import spread_out, still_holds
from .journal import Diverged, Journal
from .laboratory import current_laboratory

FEWEST_CHECKS, MOST_CHECKS = 16, 200  # between these, one evaluation in a hundred


def recorded(call: Callable[[], Run]) -> tuple[Run, bytes]:
    """The run, and the journal of every search that went into it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with closing(Journal.begin(Path(folder, "journal"), "", {})) as journal:
            run = _Recorder(journal).watch(call)
        return run, journal.path.read_bytes()


def replayed(call: Callable[[], Run], contents: bytes) -> Run | None:
    """The run, if this journal still describes it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (path := Path(folder, "journal")).write_bytes(contents)
        player = _Player(journal := Journal(path))
        try:
            run = player.watch(call) if journal.replaying else None
            return run if not journal.replaying and player.results_hold() else None
        except _Stale:
            return None


class _Stale(BaseException):
    """Not an Exception, which a method might catch."""


class _Recorder:
    """Stands in for a laboratory, so it sees every search however the method makes them."""

    can_evaluate = True

    def __init__(self, journal: Journal) -> None:
        self.journal = journal

    def watch(self, call: Callable[[], Run]) -> Run:
        context = copy_context()
        context.run(current_laboratory.set, self)  # type: ignore[arg-type]
        return context.run(call)

    def judge_for(self, search: Any) -> Judge:
        return self.judge

    def judge(self, request: Request) -> Iterator[Piece]:
        self.journal.add(request.genomes, piece := joined(list(request.results())))
        yield piece


class _Player(_Recorder):
    def __init__(self, journal: Journal) -> None:
        super().__init__(journal)
        self.kept: dict[Problem, list[Batch]] = defaultdict(
            list
        )  # of each batch: the best row, and a few by chance
        self.seen: set[Any] = set()
        self.count, self.rng = 0, np.random.default_rng(0)

    def judge(self, request: Request) -> Iterator[Piece]:
        problem, genomes, want = request[:3]
        try:
            piece = joined(list(self.journal.replay(request)) or [(np.empty(0), np.empty(0), {})])
        except Diverged:
            raise _Stale from None
        if len(piece[0]) < len(genomes) or piece[1].shape[1] != len(problem.descriptor_bounds):
            raise _Stale
        if want is not None and (kind := (problem, want, request.action_noise)) not in self.seen:
            self.seen.add(kind)
            if not _same_extras(piece, joined(list(request.results()))):
                raise _Stale
        if problem.has_descriptors and not request.action_noise:
            by_chance = self.rng.permutation(len(genomes))[: max(FEWEST_CHECKS - self.count // 16, 1)]
            rows = np.append(np.nan_to_num(piece[0], nan=-np.inf).argmax(), by_chance)
            self.kept[problem].append(Batch(genomes, *piece[:2], np.arange(len(genomes)))[rows])
        self.count += len(genomes)
        yield piece

    def results_hold(self) -> bool:
        count = min(max(self.count // 100 // max(len(self.kept), 1), FEWEST_CHECKS), MOST_CHECKS)
        for problem, batches in self.kept.items():
            best, usual = (Batch.join(*(batch[rows] for batch in batches)) for rows in (0, slice(1, None)))
            if not (still_holds(best, problem) and _within_noise(spread_out(usual, count), problem)):
                return False
        return True


def _within_noise(stored: Batch, problem: Problem) -> bool:
    """These rows were not chosen for luck, so they should be as near to new results as those are to each other."""

    def again() -> Batch:
        return Batch(
            stored.genomes, *joined(list(Request(problem, stored.genomes).results()))[:2], stored.ids
        )

    def table(batch: Batch) -> np.ndarray:
        return np.nan_to_num(np.column_stack([batch.fitness, batch.descriptors]), posinf=0, neginf=0)

    fresh = again()
    if np.allclose(old := table(stored), new := table(fresh), rtol=1e-6, atol=0):
        return True
    gap, noise = (np.median(np.abs(new - other), axis=0) for other in (old, table(again())))
    return bool((gap <= 5 * noise + 1e-5 * np.median(np.abs(old), axis=0)).all()) and still_holds(
        stored, problem, fresh
    )


def _same_extras(stored: Piece, fresh: Piece) -> bool:
    """Observations, gradients or episodes."""
    old, new = (
        {"": piece[0], **{n: v for n, v in piece[2].items() if v.dtype.kind == "f"}}
        for piece in (stored, fresh)
    )
    return all(
        name in new
        and values.shape == new[name].shape
        and np.allclose(values, new[name], 1e-5, 0, equal_nan=True)
        for name, values in old.items()
    )

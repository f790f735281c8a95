"""What every algorithm works with: random numbers, a budget of evaluations, and a map."""

import math
import secrets
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..saving.checking import SPOT_CHECKS, spread_out, still_holds
from ..saving.checkpoint import Checkpoint
from ..saving.journal import Diverged
from ..saving.laboratory import current_laboratory
from ..saving.plans import Plan
from ..saving.starting import Start, carried_over, stale
from .archive import Archive
from .arguments import positive, whole_number
from .batch import Batch, Piece
from .blas import OneThread
from .ledger import Ledger
from .options import MOST_AT_ONCE
from .problem import CellChoice, Problem
from .progress import Progress
from .request import Judge, Request, joined
from .run import Run
from .stopping import Stopped, uninterrupted
from .workers import in_job

MOST_EVALUATIONS = 10**15
MOST_GENES_AT_ONCE = 10**9  # in one batch: 8 GB
PATIENCE = 100  # failures, before any success, that earn a warning
_interrupted: list[Run] = []


class Finished(Exception):
    """Ends an algorithm from inside `Search`, whose `with` block swallows it."""


class Restart(Exception):
    """Asks for the algorithm to be called again, on a search that now holds a saved run's elites."""


def interrupted_run() -> Run:
    """The run so far of the latest search that an error or the stop button ended."""
    if not _interrupted:
        raise LookupError("No search has been interrupted in this process.")
    return _interrupted[0]


class Search:
    """Use as `with Search(problem, budget, **shared) as search`, and return `search.run`.

    budget: the number of evaluations.
    seed: the same seed gives the same run.
    cells: a tuple of bins an axis, a number of Voronoi cells, or a cells object.
    until_solved: stop after the batch that solves the problem.
    start: genomes to evaluate first; or an earlier run or archive, whose elites are kept after a spot check.
    checkpoint: a file to save the run in as it goes. Repeat the call to carry on, or raise the budget to extend it.
    lineage: keep who descended from whom.
    time_limit: begin no batch after this many seconds.
    callback: is given the run after each batch, and may return True to stop it.
    """

    method: dict[str, Any] | None = None  # `algorithm` says here what it runs, and then answers `Restart`
    uses_blas = True

    def __init__(
        self,
        problem: Problem,
        budget: int,
        *,
        seed: int | None = None,
        cells: CellChoice | None = None,
        until_solved: bool = False,
        start: Any = None,
        checkpoint: str | Path | None = None,
        lineage: bool = False,
        time_limit: float | None = None,
        callback: Callable[[Run], Any] | None = None,
    ) -> None:
        if not isinstance(problem, Problem):
            raise TypeError(
                "A search needs a Problem, such as qd.worlds.maze('hard') or qd.Problem.from_function(f, ...); "
                f"got {problem!r:.80}."
            )
        if until_solved and problem.solved_fitness is None:
            raise problem.lacks("a solved_fitness, which until_solved needs")
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be a function of the run; got {callback!r:.80}.")
        self.problem, self.until_solved, self._callback = problem, until_solved, callback
        self._time_limit = math.inf if time_limit is None else positive("time_limit", time_limit)
        budget = whole_number("budget", budget, maximum=MOST_EVALUATIONS)
        seed = None if seed is None else whole_number("seed", seed, minimum=0)
        self.start = Start(start, problem)
        if cells is None and self.start.archive is not None:
            cells = self.start.archive.cells
        self.archive = Archive.for_problem(problem, cells)

        laboratory = current_laboratory.get()
        self._judge: Judge = Request.results if laboratory is None else laboratory.judge_for(self)
        self._evaluates_here = laboratory is None or laboratory.can_evaluate
        self.checkpoint = None if checkpoint is None else Checkpoint(checkpoint)
        plan = Plan(self.method, seed, budget, problem.concurrency, bool(lineage), self.start.digest)
        if self.checkpoint is not None:
            plan = self.checkpoint.resume(plan, self.start, self.archive, problem, self._evaluates_here)
        # Defaults follow `first_budget`, so that a run which is extended keeps its settings.
        self._plan, self.budget, self.first_budget = plan, plan.spent_before + budget, plan.first_budget

        self.run = Run(self.archive, secrets.randbits(32) if plan.seed is None else plan.seed)
        self.rng, self.state = np.random.default_rng(self.run.seed), self.run.state
        self._ledger = Ledger(self.run, problem, plan.lineage)
        self._memory: dict[Any, Piece] = {}
        self._given, self._unchecked = self.start.genomes, None
        if plan.base is not None:
            self._ledger.take_over(plan.base)
            self._begin_from_elites()
        elif self.start.archive is not None:
            elites = carried_over(self.start.archive, problem)
            elites.ids[:] = -1  # strangers to this run's lineage
            self._ledger.inherit(elites)
            self._unchecked = elites
        if self.checkpoint is not None:
            self.checkpoint.attach(self.run)
        self._replaying, self._one_thread = False, OneThread(self.uses_blas)
        self._progress = Progress(self.budget, "evaluations", self._standing)
        self._seconds_before, self._started = self.run.seconds, time.perf_counter()

    @property
    def remaining(self) -> int:
        if self.until_solved and self.run.solved_at is not None:
            return 0
        return max(self.budget - self.run.evaluations, 0)

    @property
    def running(self) -> bool:
        return self.remaining > 0

    def batch_size(self, wanted: int | None, most: int = 256) -> int:
        """`wanted`, checked. By default a power of two, 8 to `most`, that leaves the budget 50 batches."""
        if wanted is not None:
            return whole_number("batch_size", wanted, maximum=MOST_AT_ONCE)
        return self.busy(2 ** (min(max(self.first_budget // 50, 8), most).bit_length() - 1))

    def busy(self, size: int) -> int:
        """The least batch from `size` up that leaves none of the problem's workers idle."""
        return -(-size // self._plan.concurrency) * self._plan.concurrency

    def first_batch(self, size: int, *, want: str | None = None) -> Batch:
        """The genomes to begin from, evaluated and offered to the archive, without failures; never empty.

        They are the `start` option's if it was given, of any number, and otherwise `size` random ones.
        """
        if size * self.problem.genome_size > MOST_GENES_AT_ONCE:
            raise ValueError(f"A batch may hold {MOST_GENES_AT_ONCE:,} genes in all: lower batch_size.")
        genomes, self._given = self._given, None
        if len(self.archive) and genomes is None and len(batch := self._elites_to_begin_from(size, want)):
            return batch
        while self.running:
            if genomes is None:
                genomes = self.problem.sample(self.rng, min(size, self.first_budget))
            batch = self.evaluate(genomes, want=want).successes
            self.archive.add(batch)
            if len(batch):
                return batch
            if self.run.evaluations - len(genomes) < PATIENCE <= self.run.evaluations:
                warnings.warn(f"{self._all_failed()} Still trying.", stacklevel=1)
            genomes = None
        raise Finished

    def evaluate(
        self,
        genomes: Any,
        parents: Batch | None = None,
        *,
        want: str | None = None,
        action_noise: float = 0.0,
        on: Problem | None = None,
    ) -> Batch:
        """Evaluate as many of `genomes` as the budget has left, clipped to their bounds.

        `parents` has each genome's parent, for the lineage. `want` is "observations", "gradients" or
        "episodes", which arrive in `batch.extras`. `on` is another problem with the same axes, to use instead.
        Results on another problem or with action noise can't be the best or solve the search; don't offer
        them to the archive either.
        """
        problem, on_map = on or self.problem, on is None and not action_noise
        genomes = problem.clip(problem.checked_genomes(genomes)[: self.remaining])
        if not len(genomes):
            return Batch(genomes, np.empty(0), problem.descriptor_bounds.T[:0].copy(), np.empty(0, np.int64))
        self._between_batches()
        # Episodes draw from a stream of their own, so that a replay need not run them.
        rng = np.random.default_rng(self.rng.integers(2**63)) if want == "episodes" else None
        request = Request(problem, genomes, want, rng, action_noise, self._memory if on is None else None)
        pieces: list[Piece] = []
        if not (problem.is_quick and self._evaluates_here):
            self._one_thread.close()  # the user's function keeps all its threads
        try:
            for piece in (
                self.checkpoint.results(request, self._judge) if self.checkpoint else self._judge(request)
            ):
                pieces.append(piece)
        except Diverged:
            self._one_thread.hold()
            self._carry_on_from_elites(request)
            return self.evaluate(genomes, parents, want=want, action_noise=action_noise, on=on)
        except BaseException:
            if pieces and on_map:  # slow evaluations are precious
                self.archive.add(self._counted(request, pieces, parents, on_map))
            raise
        self._one_thread.hold()
        return self._counted(request, pieces, parents, on_map)

    def evaluate_all(self, genomes: Any, parents: Batch | None = None, **options: Any) -> Batch:
        """`evaluate`, for a step that needs the whole batch: if the budget cuts it, the algorithm ends here."""
        batch = self.evaluate(genomes, parents, **options)
        if len(batch) < len(genomes):
            self.archive.add(batch)
            raise Finished
        return batch

    def report(self, elites: Batch, assured: np.ndarray) -> None:
        """Replace the map, for an algorithm that revises its results. It evaluates with `on=search.problem`.

        `assured` is the fitness that each elite can be trusted to have. It picks the best, and solves the problem.
        """
        with uninterrupted():
            self._ledger.report(elites, assured)

    def note(self, **values: Any) -> None:
        """Record the algorithm's own values: a number becomes a history column, an array joins the snapshots."""
        self._ledger.recorder.note(values)

    def __enter__(self) -> Self:
        try:
            self._one_thread.hold()
        except KeyboardInterrupt:  # `__exit__` won't be called
            self._one_thread.close()
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        run, finished = self.run, error is None or isinstance(error, Finished)
        with uninterrupted():
            self._one_thread.close()
            self._progress.close()
            run.seconds = self._seconds_before + self._elapsed()
            is_new = self._ledger.record(last=True)
            self._ledger.settle_lineage(last=True)
            if self.checkpoint is not None:
                self.checkpoint.close(finished)
        if finished and run.failed == run.evaluations > 0 and not len(self.archive):
            _interrupted[:] = [run]
            raise ValueError(self._all_failed())
        if finished and is_new and self._callback is not None:
            self._callback(run)
        if error is not None and not finished and not in_job():
            self._say_what_was_kept(error)
        return finished

    def _counted(self, request: Request, pieces: list[Piece], parents: Batch | None, on_map: bool) -> Batch:
        piece, rejects = joined(pieces), request.problem.rejects
        fitness = piece[0]
        if rejects is not None and parents is not None:
            fitness[rejects(self.rng, fitness, parents.fitness[: len(fitness)])] = np.nan
        return self._ledger.count(request.genomes[: len(fitness)], piece, parents, on_map)

    def _between_batches(self) -> None:
        """By now the algorithm has dealt with the batch before."""
        run, checkpoint = self.run, self.checkpoint
        if self._evaluates_here:  # a laboratory's run only waits
            self._progress.reach(run.evaluations)
        if self._replaying:  # the clock waits, or a time limit could end every call within its replay
            self._started = time.perf_counter()
        self._replaying = checkpoint is not None and checkpoint.replaying
        if not self._ledger.record(last=False) or self._replaying:
            return
        run.seconds = self._seconds_before + (elapsed := self._elapsed())
        if checkpoint is not None and checkpoint.is_due:
            self._ledger.settle_lineage(last=False)
            checkpoint.save()
        answer = None if self._callback is None else self._callback(run)
        if answer is True or answer is np.True_ or elapsed > self._time_limit:
            raise Finished

    def _all_failed(self) -> str:
        return (
            f"All {self.run.evaluations:,} evaluations of {self.problem.name} failed: their results were None, NaN or "
            "not finite. Does the function return its result? Try it on one genome from problem.sample, and check "
            "the genome's bounds."
        )

    def _elapsed(self) -> float:
        return time.perf_counter() - self._started

    def _standing(self) -> str:
        score = f", QD-score {self.archive.qd_score:,.6g}" if self.archive.has_qd_score else ""
        return f"coverage {self.archive.coverage:.1%}{score}"

    def _elites_to_begin_from(self, size: int, want: str | None) -> Batch:
        """Some are evaluated again: for their extras, and to see that the `start` option's results still hold."""
        unchecked, self._unchecked = self._unchecked, None
        if want is None and unchecked is None:
            return self.archive[:]
        count = min(SPOT_CHECKS if want is None else size, max(self.first_budget // 4, 1))
        elites = self.archive[:] if unchecked is None else unchecked
        fresh = self.evaluate(spread_out(elites, count).genomes, want=want)
        doubted = unchecked is not None and self._evaluates_here and len(fresh)
        if doubted and not still_holds(elites, self.problem, fresh, self.start.problem_name):
            if self.checkpoint is not None:
                self.checkpoint.discard()
            raise stale(self.problem)
        self.archive.add(fresh)
        return self.archive[:] if want is None else fresh.successes

    def _begin_from_elites(self) -> None:
        self._given = self._unchecked = None
        self.rng.bit_generator.state = np.random.PCG64([self.run.seed, self.run.evaluations]).state

    def _carry_on_from_elites(self, request: Request) -> None:
        """The journal is of no more use. An algorithm that can't be called again goes on with the saved map."""
        assert self.checkpoint is not None and self.checkpoint.saved is not None
        asked = self.checkpoint.give_up_replay()
        if self.checkpoint.saved.evaluations > self.run.evaluations:
            self._ledger.take_over(self.checkpoint.saved)
        if asked is not None:  # a laboratory may have spent weeks on them
            self.archive.add(self.evaluate(asked, want=request.want))
        self._ledger.record(last=False)
        self._ledger.settle_lineage(last=False)
        if not self.running:
            raise Finished
        if self.method is not None:
            self._begin_from_elites()
            self.checkpoint.begin_again(self._plan)
            raise Restart

    def _say_what_was_kept(self, error: BaseException) -> None:
        run, advice = self.run, ""
        if run.evaluations or len(self.archive):
            _interrupted[:] = [run]
            advice = f"qd.interrupted_run() gives the run so far: {run.evaluations:,} evaluations."
            if self.checkpoint is not None and self.checkpoint.path.exists():
                advice += f" Repeat the call to carry on from {self.checkpoint.path.name}."
        if isinstance(error, KeyboardInterrupt):
            raise Stopped(f"Stopped. {advice or 'Nothing had been evaluated yet.'}") from None
        if advice:
            error.add_note(advice)

"""A run that is saved as it goes, and carries on when its call is repeated.

`PATH` has the run as it lately stood, for `qd.load`. `PATH.journal` has every result, for exact replay.
Neither is written until there is something new to add.
"""

import secrets
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ..core.archive import Archive
from ..core.batch import Batch, Piece
from ..core.problem import Problem
from ..core.request import Judge, Request
from ..core.run import Run
from .checking import still_holds
from .files import clear_drafts, in_existing_folder
from .journal import Journal
from .plans import Plan, changed, continuation, warn_inexact
from .reading import load, unpacked
from .starting import Start
from .writing import packed, save

PAUSE = 100  # after a save, wait a second and this many times as long as it took


class Checkpoint:
    def __init__(self, path: str | Path) -> None:
        self.path = in_existing_folder(path)
        self.saved: Run | None = None
        self._journal_path = self.path.with_name(f"{self.path.name}.journal")
        self._lock = FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=0, thread_local=False)
        self._journal: Journal | None = None
        self._plan: Plan | None = None  # of a journal that is still to be begun
        self._held, self._due_at, self._unchecked = 0, 0.0, False

    def resume(self, plan: Plan, start: Start, archive: Archive, problem: Problem, check: bool) -> Plan:
        """Take the files, and return the plan to follow. `archive` is the new run's, still empty."""
        self._acquire()
        try:
            clear_drafts(self.path)
            clear_drafts(self._journal_path)
            saved, journal = self._contents()
            if saved is None:
                self._plan = plan
                return plan
            began = Plan(**journal.header) if journal else None
            plan, exact = continuation(self.path, plan, start, saved, began, archive, problem)
            if check and not still_holds(saved.archive, problem):
                raise changed(self.path, problem)
        except BaseException:
            self._lock.release()
            raise
        self.saved, self._held = saved, saved.evaluations
        self._journal, self._plan = (journal, None) if exact else (None, plan)
        self._unchecked = exact and check and not len(saved.archive)
        return plan

    def attach(self, run: Run) -> None:
        self._run = run
        if self.saved is not None:
            run.journal, run.seconds = self.saved.journal, self.saved.seconds

    @property
    def replaying(self) -> bool:
        return self._journal is not None and self._journal.replaying

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self._due_at

    def results(self, request: Request, judge: Judge) -> Iterator[Piece]:
        """The journal's results while it has any, and then `judge`'s, which it keeps."""
        genomes, done = request.genomes, 0
        for piece in self._journal.replay(request) if self._journal else ():
            self._check_first(request, piece)
            done += len(piece[0])
            yield piece
        if done < len(genomes):
            for piece in judge(request._replace(genomes=genomes[done:]) if done else request):
                yield piece
                judged, journal = genomes[done : (done := done + len(piece[0]))], self._writable()
                if journal and judge is Request.results and request.problem.is_quick:
                    journal.mark(judged)
                elif journal:
                    journal.add(judged, piece)

    @contextmanager
    def waiting_for(self, genomes: np.ndarray) -> Iterator[None]:
        """Note which genomes went out, and let go of the files meanwhile: the answer may reach another process."""
        journal = self._writable()
        self.save()
        if journal:
            journal.add_asked(genomes)
            journal.close()
        before = self._state_on_disk()
        self._lock.release()
        yield
        self._acquire()
        if self._state_on_disk() != before:
            self._lock.release()
            raise RuntimeError(
                f"{self.path} has changed since these genomes were asked for. Call ask_tell again, and see whether "
                "it still asks for them."
            )

    def give_up_replay(self) -> np.ndarray | None:
        """Returns the genomes that are still out for evaluation, if any."""
        assert self._journal is not None
        warn_inexact(self.path, "the algorithm, the release or the kind of processor has changed")
        journal, self._journal = self._journal, None
        journal.skip_to_end()
        return journal.asked

    def begin_again(self, plan: Plan) -> None:
        """Keep a new journal, from the run as it stands now."""
        self._plan = replace(plan, base=unpacked(packed(self._run)))

    def save(self, finished: bool = False) -> None:
        """Unless the file holds as much already."""
        evaluations = self._run.evaluations
        completes = finished and self._journal is not None and evaluations == self._held
        if self._lock.is_locked and not self.replaying and (evaluations > self._held or completes):
            if not self._writable():
                self._run.journal = None
            self._write()

    def discard(self) -> None:
        """Delete the files if this run made them, and write no more."""
        if self.saved is None and self._journal is not None:
            self._journal.close()
            self.path.unlink()
            self._journal_path.unlink()
        self._lock.release()

    def close(self, finished: bool) -> None:
        """A last save that fails must not cost the caller the run, or hide another error."""
        try:
            self.save(finished)
            if self._journal is not None:
                self._journal.close()
        except (OSError, TypeError) as error:
            warnings.warn(f"{self.path} is not up to date: {error} Keep the run with run.save.", stacklevel=1)
        finally:
            self._journal = None
            self._lock.release()

    def _contents(self) -> tuple[Run | None, Journal | None]:
        """The saved run, unless it is blank, and the journal, if it is that run's."""
        saved = load(self.path) if self.path.exists() else None
        if isinstance(saved, Archive):
            saved = Run(saved, seed=0)
        journal = Journal.of(self._journal_path, saved.journal) if saved else None
        has_work = journal is not None and (journal.replaying or journal.asked is not None)
        return (
            (saved, journal)
            if saved and (saved.evaluations or len(saved.archive) or has_work)
            else (None, None)
        )

    def _writable(self) -> Journal | None:
        if self._plan is not None:
            self._run.journal = secrets.token_hex(8)
            self._journal = Journal.begin(self._journal_path, self._run.journal, vars(self._plan))
            self._plan = None
            self._write()
        return self._journal

    def _write(self) -> None:
        started = time.perf_counter()
        if self._journal is not None:
            self._journal.close()
        save(self._run, self.path)
        self._held, self._due_at = (
            self._run.evaluations,
            started + 1 + PAUSE * (time.perf_counter() - started),
        )

    def _check_first(self, request: Request, piece: Piece) -> None:
        """With no elites in the file, the journal's first results show whether the function is the same."""
        if self._unchecked and not request.action_noise:
            self._unchecked, count = False, len(piece[0])
            if not still_holds(Batch(request.genomes[:count], *piece[:2], np.arange(count)), request.problem):
                raise changed(self.path, request.problem)

    def _acquire(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            raise RuntimeError(
                f"Another run is using {self.path}: wait for it to end, or choose another name."
            ) from None

    def _state_on_disk(self) -> list[tuple[int, int]]:
        files = [path.stat() for path in (self.path, self._journal_path) if path.exists()]
        return [(file.st_size, file.st_mtime_ns) for file in files]

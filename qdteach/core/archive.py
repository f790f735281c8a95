"""The map: the fittest genome found so far in each cell."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..saving.writing import save
from .arguments import number
from .batch import Batch, checked_result, checked_rows
from .cells import Cells, Grid
from .kernel import inlined, kernel
from .parameters import Parameters
from .values import is_array, objects, plain

if TYPE_CHECKING:
    import pandas as pd

    from .problem import Problem

REJECTED, IMPROVED, NEW = 0, 1, 2
SIZE, NEGATIVES, SCORE = 0, 1, 2  # places in an archive's running totals


class Outcome(NamedTuple):
    """How each candidate compared with the archive as it stood before its batch."""

    status: np.ndarray  # REJECTED, IMPROVED or NEW
    gain: np.ndarray  # fitness less the elite's; in an empty cell, less the floor; -inf for a failure
    cells: np.ndarray  # -1 for a failure


@inlined
def contest(fitness: float, elite: float, floor: float, ties_replace: bool) -> tuple[int, float]:
    """Does a candidate win its cell, and what does it gain? `elite` is the fitness that it has to beat."""
    if elite == -np.inf:  # the cell is empty
        return NEW, fitness - floor
    if fitness > elite or (ties_replace and fitness == elite):
        return IMPROVED, fitness - elite
    return REJECTED, fitness - elite


class Archive:
    """Keeps one elite a cell, in rows ordered by when each cell was first filled.

    A candidate needs strictly higher fitness to replace an elite, or equal fitness with `ties_replace`.
    When candidates of one batch share a cell, the fittest wins, and the earliest of equals.
    """

    contest = staticmethod(contest)

    def __init__(
        self,
        cells: Cells,
        *,
        fitness_floor: float | None = None,
        ties_replace: bool = False,
        axis_names: Sequence[str] | None = None,
        fitness_name: str = "fitness",
        parameters: dict[str, Any] | None = None,
    ) -> None:
        if not isinstance(cells, Cells):
            raise TypeError(f"An Archive needs cells, such as qd.Grid(bins, bounds); got {cells!r:.80}.")
        axes = len(cells.bounds)
        self.cells, self.ties_replace, self.fitness_name = cells, bool(ties_replace), fitness_name
        self.fitness_floor = None if fitness_floor is None else number("fitness_floor", fitness_floor)
        self.axis_names = tuple(axis_names or (f"descriptor {axis + 1}" for axis in range(axes)))
        self.named_parameters = None if parameters is None else Parameters.from_arguments(parameters)
        self.problem: Problem | None = None  # lets the explorer draw the elites
        self.problem_name: str | None = None  # stays when the archive is saved
        self._rows = np.full(cells.count, -1, np.int32)  # each cell's row
        self._cells = np.empty(0, np.int64)  # each row's cell
        self._elites = Batch(np.empty((0, 0)), np.empty(0), np.empty((0, axes)), np.empty(0, np.int64))
        self._totals = np.zeros(3)
        self._held: tuple[np.ndarray, ...] | None = None  # the elites' columns, as the kernel takes them

    @classmethod
    def for_problem(cls, problem: "Problem", cells: Any = None) -> "Archive":
        """An empty archive with the problem's cells, floor, rule for ties and labels."""
        archive = cls(
            problem.make_cells(cells),
            fitness_floor=problem.fitness_floor,
            ties_replace=problem.ties_replace,
            axis_names=problem.axis_names,
            fitness_name=problem.fitness_name,
        )
        archive.problem, archive.problem_name = problem, problem.name
        archive.named_parameters = problem.named_parameters
        archive._elites.genomes = np.empty(
            (0, *problem.genome_shape), float if problem.genome_shape else object
        )
        return archive

    def arguments(self) -> dict[str, Any]:
        """What the constructor needs to make an empty archive like this one."""
        return {
            "cells": self.cells,
            "fitness_floor": self.fitness_floor,
            "ties_replace": self.ties_replace,
            "axis_names": self.axis_names,
            "fitness_name": self.fitness_name,
            "parameters": self.named_parameters and self.named_parameters.arguments(),
        }

    def contents(self) -> dict[str, Any]:
        """What `restore` needs."""
        return {"elites": self[:], "score": float(self._totals[SCORE]), "occupied": self.occupied}

    def restore(self, elites: Batch, score: float, occupied: np.ndarray | None = None) -> "Archive":
        """Fill this empty archive as it was saved. `score`, summed afresh, would differ in the last digit."""
        if (
            occupied is None
        ):  # format 1, whose grids made no allowance for float32: so move just off its values
            moved = np.nextafter(elites.descriptors, np.inf)
            occupied = self.cells.locate(moved if isinstance(self.cells, Grid) else elites.descriptors)
        elif occupied.shape != (len(elites),) or not ((occupied >= 0) & (occupied < self.cells.count)).all():
            raise ValueError("Each saved elite needs one of the archive's cells.")
        self._held, self._elites.genomes = None, elites.genomes[:0]
        self._offer(elites, occupied)
        self._totals[SCORE] = score
        return self

    def add(self, candidates: Any, fitness: Any = None, descriptors: Any = None) -> Outcome:
        """Offer a `Batch`, or genomes with their fitness and descriptors. Failures are never stored."""
        batch = candidates if isinstance(candidates, Batch) else self._batch(candidates, fitness, descriptors)
        return self._offer(batch, self.cells.of_results(batch.fitness, batch.descriptors))

    def clear(self) -> None:
        """Remove every elite."""
        self._rows[self.occupied], self._totals[:] = -1, 0

    def sample(self, rng: np.random.Generator, n: int) -> Batch:
        """`n` elites, drawn uniformly with replacement."""
        size, elites = len(self), self._elites
        if not size:
            raise ValueError("The archive is empty: add some evaluated genomes before sampling from it.")
        if type(n) is not int or not 0 <= n <= 4096:  # the usual batch needs no checking
            n = checked_rows(n, elites.genomes[:1].size)
        rows = rng.integers(0, size, n)
        genomes, descriptors = elites.genomes.take(rows, axis=0), elites.descriptors.take(rows, axis=0)
        extras = {"facts": elites.extras["facts"][rows]} if elites.extras else {}
        return Batch(genomes, elites.fitness[rows], descriptors, elites.ids[rows], extras)

    def rows_of(self, cells: Any) -> np.ndarray:
        """The row of each cell's elite, or -1 where the cell is empty."""
        return np.where(np.asarray(cells) < 0, -1, self._rows[cells])

    def __len__(self) -> int:
        return int(self._totals[SIZE])

    def __getstate__(self) -> dict[str, Any]:
        """Leave the spare rows behind when a run travels between processes."""
        return vars(self) | {"_elites": self[:], "_cells": self.occupied, "_held": None}

    def __getitem__(self, rows: Any) -> Batch:
        """Copies of the elites in these rows; `archive[:]` gives them all."""
        return self._elites[np.arange(len(self))[rows]]

    @property
    def genomes(self) -> np.ndarray:
        genomes = self._elites.genomes[: len(self)]
        return objects(genomes) if genomes.dtype.hasobject else genomes.copy()

    @property
    def fitness(self) -> np.ndarray:
        return self._elites.fitness[: len(self)].copy()

    @property
    def descriptors(self) -> np.ndarray:
        return self._elites.descriptors[: len(self)].copy()

    @property
    def ids(self) -> np.ndarray:
        return self._elites.ids[: len(self)].copy()

    @property
    def facts(self) -> np.ndarray | None:
        """What else the function told of each elite, or None if it tells nothing more."""
        return objects(self._elites.extras["facts"][: len(self)]) if self._elites.extras else None

    @property
    def occupied(self) -> np.ndarray:
        """The cell of each elite."""
        return self._cells[: len(self)].copy()

    @property
    def coverage(self) -> float:
        """The fraction of cells that hold an elite."""
        return len(self) / self.cells.count

    @property
    def has_qd_score(self) -> bool:
        return self.fitness_floor is not None or not self._totals[NEGATIVES]

    @property
    def qd_score(self) -> float:
        """The sum over elites of max(fitness - floor, 0)."""
        if not self.has_qd_score:
            raise ValueError(
                f"The QD-score needs a fitness_floor when fitness is negative (the lowest elite has "
                f"{self.fitness.min():g}). Give the problem a fitness_floor: the fitness that counts as worthless."
            )
        return float(self._totals[SCORE])

    def decode(self, genome: Any) -> Any:
        """One genome as its function saw it, such as a dictionary of named parameters."""
        return self.named_parameters.decode(genome) if self.named_parameters else genome

    def named_facts(self, row: int) -> dict[str, Any]:
        extras = self._elites.extras
        return _by_name(plain(extras["facts"][: len(self)][row])) if extras else {}

    def details(self, row: int) -> dict[str, Any]:
        """The named parameters and the facts of one elite, by name."""
        details = self.decode(self[int(row)].genomes[0]) if self.named_parameters else {}
        facts = self.named_facts(row)
        return details | {f"{name} (fact)" if name in details else name: fact for name, fact in facts.items()}

    def to_pandas(self) -> "pd.DataFrame":
        """One row an elite, indexed by cell: its fitness, descriptors, genes or parameters, and facts."""
        import pandas as pd

        genomes, facts = self.genomes, self.facts
        descriptors = pd.DataFrame(self.descriptors)
        if type(self.cells) is Grid:
            places = np.unravel_index(self.occupied, self.cells.bins)
            for axis, names in enumerate(self.cells.labels):
                if names:
                    descriptors[axis] = pd.Categorical(np.array(names)[places[axis]], dict.fromkeys(names))
        if self.named_parameters:
            genes = pd.DataFrame(self.named_parameters.columns(genomes))
        elif genomes.dtype.hasobject:
            genes = pd.DataFrame({"genome": genomes})
        else:
            genes = pd.DataFrame(genomes.reshape(len(self), math.prod(genomes.shape[1:]))).add_prefix("gene ")
        table = pd.DataFrame({"fitness": self.fitness})
        for kind, part in [
            ("descriptor", descriptors.set_axis(list(self.axis_names), axis=1)),
            ("parameter", genes),
            ("fact", pd.DataFrame([] if facts is None else list(map(_by_name, facts)))),
        ]:
            renamed = {name: f"{name} ({kind})" for name in part.columns.intersection(table.columns)}
            table = pd.concat([table, part.rename(columns=renamed)], axis=1)
        return table.set_index(pd.Index(self.occupied, name="cell"))

    def save(self, path: Any) -> None:
        """Write the archive to one file, which `qd.load` reads."""
        save(self, path)

    def plot(self, axes: Any = None, **options: Any) -> Any:
        """Draw the map, in a new figure or on `axes`."""
        from ..display.maps import plot_map

        return plot_map(self, axes, **options)

    def __repr__(self) -> str:
        score = f", QD-score {self.qd_score:,.6g}" if self.has_qd_score else ""
        return f"<Archive: {len(self):,} elites in {self.cells!r}, coverage {self.coverage:.1%}{score}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.plot()._repr_mimebundle_(**options)

    def _batch(self, genomes: Any, fitness: Any, descriptors: Any) -> Batch:
        if self.named_parameters and isinstance(genomes, list) and all(isinstance(g, dict) for g in genomes):
            genomes = np.array(list(map(self.named_parameters.encode, genomes)))
        if self._elites.genomes.dtype.hasobject or not _are_arrays(genomes):
            genomes = objects(genomes)
        elif (genomes := np.asarray(genomes)).ndim < 2:
            raise ValueError(
                f"Genomes must be the rows of an array, such as genome[None]; got {genomes.shape}."
            )
        axes, labels = len(self.cells.bounds), self.cells.numbering
        fitness, descriptors = checked_result((fitness, descriptors), len(genomes), axes, labels=labels)
        fitness[~np.isfinite(descriptors).all(axis=1)] = -np.inf
        return Batch(genomes, fitness, descriptors, np.full(len(genomes), -1))

    def _offer(self, batch: Batch, cells: np.ndarray) -> Outcome:
        count, genomes, elites = len(cells), batch.genomes, self._elites
        status, gain, won = np.zeros(count, np.int8), np.empty(count), np.zeros(count, np.bool_)
        if not count:
            return Outcome(status, gain, cells)
        if len(genomes) != count or len(batch.ids) != count:
            raise ValueError(f"A batch with {count} results needs as many genomes and ids.")
        if (
            self._held is None
            or len(elites) < min(len(self) + count, self.cells.count)
            or genomes.dtype != elites.genomes.dtype
            or genomes.shape[1:] != elites.genomes.shape[1:]
        ):
            self._make_room(genomes)
            elites = self._elites
            self._held = (
                _as_bytes(elites.genomes),
                elites.fitness,
                elites.descriptors,
                elites.ids,
                self._cells,
            )
            genomes = genomes.astype(elites.genomes.dtype, copy=False)
        offered = _as_bytes(np.ascontiguousarray(genomes)), batch.fitness, batch.descriptors, batch.ids, cells
        floor = self.fitness_floor or 0.0
        try:
            _insert(
                *offered, *self._held, self._rows, self._totals, floor, self.ties_replace, status, gain, won
            )
        finally:  # even after the stop button, so that no elite is left with another's genome
            if genomes.dtype.hasobject or elites.extras or "facts" in batch.extras:
                self._keep_objects(batch[won], self._rows[cells[won]])
        return Outcome(status, gain, cells)

    def _keep_objects(self, winners: Batch, rows: np.ndarray) -> None:
        """Text, trees and facts, which a kernel can't copy. Of winners that share a row, the first counts."""
        elites, first = self._elites, np.unique(rows, return_index=True)[1]
        if elites.genomes.dtype.hasobject:
            elites.genomes[rows[first]] = winners.genomes[first]
        if "facts" in winners.extras:
            facts = elites.extras.setdefault("facts", np.empty(len(elites), object))
            facts[rows[first]] = winners.extras["facts"][first]
        elif elites.extras:
            elites.extras["facts"][rows] = None

    def _make_room(self, genomes: np.ndarray) -> None:
        size, old = len(self), self._elites
        if genomes.dtype.hasobject != (genomes.ndim == 1):
            raise ValueError("Genomes must be the rows of an array of numbers or letters, or text or trees.")
        if size and genomes.shape[1:] != old.genomes.shape[1:]:
            raise ValueError(
                f"This archive's genomes have shape {old.genomes.shape[1:]}; got {genomes.shape[1:]}."
            )
        dtype = np.promote_types(genomes.dtype, old.genomes.dtype) if size else genomes.dtype
        needed = min(size + len(genomes), self.cells.count)
        if size and needed <= len(old) and dtype == old.genomes.dtype:
            return
        rows = 2 * needed if 4 * needed < self.cells.count else self.cells.count  # spares a last small move
        if not size:
            old.genomes = np.empty((0, *genomes.shape[1:]), dtype)

        def grown(column: np.ndarray, dtype: Any = None) -> np.ndarray:
            larger = np.empty((rows, *column.shape[1:]), column.dtype if dtype is None else dtype)
            larger[:size] = column[:size]
            return larger

        extras = {name: grown(column) for name, column in old.extras.items()}
        elites = Batch(
            grown(old.genomes, dtype), grown(old.fitness), grown(old.descriptors), grown(old.ids), extras
        )
        self._held, self._cells, self._elites = None, grown(self._cells), elites


def _are_arrays(genomes: Any) -> bool:
    """With no problem to say what genomes are, lists of numbers of one shape count as arrays too."""
    if isinstance(genomes, str | dict):
        raise ValueError(f"Genomes must come in a list; got {genomes!r:.80}.")
    try:
        return np.asarray(genomes).dtype.kind in "fiub" or is_array(genomes)
    except ValueError:  # ragged
        return False


def _by_name(facts: Any) -> dict[str, Any]:
    return facts if isinstance(facts, dict) else {} if facts is None else {"facts": facts}


def _as_bytes(genomes: np.ndarray) -> np.ndarray:
    """Seen as rows of bytes, genomes of every shape and type share one compiled kernel."""
    if genomes.dtype.hasobject:
        return np.empty((len(genomes), 0), np.uint8)
    return genomes.reshape(len(genomes), -1).view(np.uint8)


@kernel
def _insert(
    genomes: np.ndarray,
    fitness: np.ndarray,
    descriptors: np.ndarray,
    ids: np.ndarray,
    cells: np.ndarray,
    elite_genomes: np.ndarray,
    elite_fitness: np.ndarray,
    elite_descriptors: np.ndarray,
    elite_ids: np.ndarray,
    cell_of_row: np.ndarray,
    row_of_cell: np.ndarray,
    totals: np.ndarray,
    floor: float,
    ties_replace: bool,
    status: np.ndarray,
    gain: np.ndarray,
    won: np.ndarray,
) -> None:
    """All of an insertion is one compiled call, so the stop button can't leave it half done."""
    for i in range(len(cells)):  # judge everyone against the archive as it was
        if cells[i] < 0:
            gain[i] = -np.inf
        else:
            row = row_of_cell[cells[i]]
            status[i], gain[i] = contest(
                fitness[i], elite_fitness[row] if row >= 0 else -np.inf, floor, ties_replace
            )

    for i in range(len(cells)):  # give each new cell a row
        if status[i] == NEW and row_of_cell[cells[i]] < 0:
            row = int(totals[SIZE])
            row_of_cell[cells[i]], cell_of_row[row], elite_fitness[row] = row, cells[i], -np.inf
            totals[SIZE] += 1
            totals[NEGATIVES] += 1

    for i in range(len(cells) - 1, -1, -1):  # backwards, so that the earliest of equals is written last
        row = row_of_cell[cells[i]]
        if status[i] == REJECTED or fitness[i] < elite_fitness[row]:
            continue
        totals[SCORE] += max(fitness[i], floor) - max(elite_fitness[row], floor)
        if elite_fitness[row] < 0 <= fitness[i]:
            totals[NEGATIVES] -= 1
        elite_fitness[row], elite_ids[row], won[i] = fitness[i], ids[i], True
        for axis in range(descriptors.shape[1]):
            elite_descriptors[row, axis] = descriptors[i, axis]
        source, target = genomes[i], elite_genomes[row]
        for byte in range(len(source)):
            target[byte] = source[byte]

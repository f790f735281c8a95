"""Evaluated genomes, and the check of what an evaluation returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np

from .arguments import whole_number

MOST_VALUES = 250_000_000  # in one batch of genomes: 2 GB
SEQUENCES = (tuple, list)
PLAIN = {float, int, bool, np.float64, np.float32, np.int64}
Labels = Mapping[int, Mapping[str, int]]  # the number of each name, on the axes that are categories
Piece = tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]  # fitness, descriptors and extras of some rows

# Linux's allocator keeps freed memory up to twice the largest block that it has freed. After this one, each batch
# reuses the last one's arrays, where it would otherwise wait for fresh pages.
np.empty(12_000_000, np.uint8)


@dataclass(eq=False)
class Batch:
    """Genomes with their results, one row each. A failed row has fitness -inf and NaN descriptors."""

    genomes: np.ndarray  # (n, ...)
    fitness: np.ndarray  # (n,)
    descriptors: np.ndarray  # (n, axes)
    ids: np.ndarray  # (n,) each evaluation's number in its run, from 0; -1 if it came from elsewhere
    extras: dict[str, np.ndarray] = field(default_factory=dict)  # observations, gradients, episodes, facts

    def __len__(self) -> int:
        return len(self.fitness)

    def __getitem__(self, rows: Any) -> "Batch":
        """The batch of these rows: a slice, a mask, an array of indices or one index."""
        if isinstance(rows, int | np.integer):
            rows = [rows]
        extras = {name: _rows(values, rows) for name, values in self.extras.items()}
        genomes, descriptors = _rows(self.genomes, rows), _rows(self.descriptors, rows)
        return Batch(genomes, self.fitness[rows], descriptors, self.ids[rows], extras)

    def join(self, *others: "Batch") -> "Batch":
        """This batch followed by `others`, with the extras that all have."""
        batches = self, *others
        shared = [name for name in self.extras if all(name in other.extras for other in others)]
        return Batch(
            np.concatenate([batch.genomes for batch in batches]),
            np.concatenate([batch.fitness for batch in batches]),
            np.concatenate([batch.descriptors for batch in batches]),
            np.concatenate([batch.ids for batch in batches]),
            {name: np.concatenate([batch.extras[name] for batch in batches]) for name in shared},
        )

    @property
    def failed(self) -> np.ndarray:
        return self.fitness == -np.inf

    @property
    def successes(self) -> "Batch":
        """The rows that did not fail."""
        failed = self.failed
        return self[~failed] if failed.any() else self


def checked_rows(n: Any, genes: int) -> int:
    """A number of genomes that fits in memory."""
    n = whole_number("n", n, minimum=0)
    if n * genes > MOST_VALUES:
        raise ValueError(
            f"{n:,} genomes of {genes:,} genes are too many for one batch: the limit is {MOST_VALUES:,} genes in all."
        )
    return n


def checked_result(
    result: Any, count: int | None, axes: int, parts: int = 2, labels: Labels | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Copy out the fitness and descriptors of `count` genomes, or of a single one if `count` is None.

    Whatever stands for "no result" becomes NaN. Where no fitness is finite, the rest is not looked at.
    """
    rows = () if count is None else (count,)
    several = isinstance(result, SEQUENCES) and len(result) > 0
    first = result[0] if several else result
    try:
        if count is None and several and len(result) == parts and type(first) in PLAIN and not labels:
            descriptors = as_numbers(result[1])  # the usual single result, which must cost little
            if descriptors.shape == (axes,):
                return np.array(first, float), descriptors.astype(float)
        fitness = as_numbers(first)
        if several and len(result) == parts and fitness.shape in (rows, (*rows, 1)):
            descriptors = as_numbers(_numbered(result[1], labels, count) if labels else result[1])
            if descriptors.shape == rows and (axes == 1 or not np.isfinite(descriptors).any()):
                descriptors = descriptors[..., None].repeat(axes, axis=-1)  # a plain number, or a bare NaN
            if descriptors.shape == (*rows, axes):
                return fitness.astype(float).reshape(rows), descriptors.astype(float, order="C")
    except TypeError:
        pass
    if _is_no_result(first):
        return np.full(rows, np.nan), np.full((*rows, axes), np.nan)
    raise _wrong_result(result, rows, axes, parts, labels)


def as_numbers(value: Any) -> np.ndarray:
    """An array, with NaN for None, masked values and pandas's NA. What holds no numbers is a TypeError."""
    if type(value) is np.ndarray and value.dtype.kind in "fiub":
        return value
    if isinstance(value, SEQUENCES):
        if PLAIN.issuperset(map(type, value)):
            return np.array(value, dtype=float)
        items = [as_numbers(item) for item in value]
        shapes = {item.shape for item in items if item.ndim or np.isfinite(item)}  # a bare NaN fills its row
        if len(shapes) > 1:
            raise TypeError("Expected rows of equal length.")
        return np.array(np.broadcast_arrays(*items), dtype=float)
    if type(value) not in PLAIN:
        if value is None or type(value).__name__ in ("NAType", "NaTType"):
            return np.array(np.nan)
        if isinstance(value, np.ma.MaskedArray):
            return np.where(np.ma.getmaskarray(value), np.nan, as_numbers(value.data))
    array = np.asarray(value)
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.hasobject and (array.ndim or array.item() is not value):
        return as_numbers(array.tolist())
    if array.dtype.hasobject and isinstance(value, Number):  # a fraction or a decimal
        return np.array(float(value))  # type: ignore[arg-type]
    raise TypeError(f"Expected numbers; got {value!r:.60}.")


def with_extra(piece: Piece, name: str, extra: Any, shape: tuple[int, ...] | None = None) -> Piece:
    """Attach observations or gradients. A genome whose own are not finite has failed."""
    (fitness, descriptors, extras), extra = piece, as_numbers(extra)
    expected = (len(fitness), *(shape or extra.shape[1:]))
    if extra.shape != expected:
        raise ValueError(f"The {name} have shape {extra.shape}; expected {expected}.")
    usable = np.isfinite(extra).all(axis=tuple(range(1, extra.ndim)))
    return np.where(usable, fitness, np.nan), descriptors, extras | {name: extra}


def _rows(table: np.ndarray, rows: Any) -> np.ndarray:
    """`table[rows]`. With an array of indices, `take` is several times as quick."""
    return table.take(rows, axis=0) if type(rows) is np.ndarray and rows.dtype.kind == "i" else table[rows]


def _is_no_result(value: Any) -> bool:
    try:
        numbers = as_numbers(value)
    except TypeError:
        return False
    return numbers.size > 0 and not np.isfinite(numbers).any()


def _numbered(descriptor: Any, labels: Labels, count: int | None) -> Any:
    """Put each category's number in place of its name."""
    if isinstance(descriptor, str):
        descriptor = [descriptor]
    if isinstance(descriptor, np.ndarray) and descriptor.dtype.kind in "fiub":
        return descriptor
    if not isinstance(descriptor, list | tuple):
        descriptor = np.asarray(descriptor, dtype=object).tolist() if np.ndim(descriptor) else [descriptor]
    if count is not None:
        rows = [_numbered(row, labels, None) for row in descriptor]
        return [np.nan if _is_no_result(row) else np.atleast_1d(as_numbers(row)) for row in rows]
    numbered = list(descriptor)
    for axis, value in enumerate(descriptor):
        if isinstance(value, str) and value in labels.get(axis, ()):
            numbered[axis] = labels[axis][value]
    return np.nan if _is_no_result(numbered) else numbered


def _wrong_result(
    result: Any, rows: tuple[int, ...], axes: int, parts: int, labels: Labels | None
) -> ValueError:
    if isinstance(result, tuple | list) and len(result) <= 4:
        shown = [_describe(part) for part in result]
        got = f"({', '.join(shown)})"
    else:
        shown, got = [], _describe(result)
    expected = [_describe(np.empty(rows)), _describe(np.empty((*rows, axes)))]
    if shown[:2] == expected[::-1]:
        advice = "The two look swapped: return the fitness first."
    elif len(shown) > parts and shown[:2] == expected:
        advice = "To return more, pass facts=True or observations=True."
    elif rows:
        advice = "Return one row a genome, and one descriptor column for each pair of descriptor bounds."
    else:
        advice = (
            "The descriptor needs one number for each pair of descriptor bounds. "
            "If the function takes a whole batch, pass batched=True."
        )
    for axis, names in (labels or {}).items():
        advice += f" On axis {axis + 1}, the descriptor is one of {list(names)!r:.200}."
    listed = "(fitness, descriptor)" if parts == 2 else "(fitness, descriptor, extra results)"
    subject = f"{rows[0]} genomes" if rows else "one genome"
    return ValueError(
        f"Evaluating {subject} returned {got}; expected {listed}, "
        f"with {expected[0]} as fitness and {expected[1]} as descriptor. {advice}"
    )


def _describe(value: Any) -> str:
    try:
        array = np.asarray(value)
    except ValueError:
        return "a list of rows of unequal length"
    if array.dtype.kind not in "fiub":
        return f"{value!r:.60}"
    return f"an array of shape {array.shape}" if array.ndim else "a number"

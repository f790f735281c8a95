"""Points sorted into a chequerboard over their two widest axes, so that a search looks only in nearby squares.

It takes microseconds to lay, so it also suits sets that change at every generation.
"""

from typing import NamedTuple

import numpy as np

from .kernel import inlined, kernel

RINGS = 32


class Bins(NamedTuple):
    points: np.ndarray  # in order of their squares
    rows: np.ndarray  # where each was in the given array
    starts: np.ndarray  # square b holds points[starts[b]:starts[b + 1]]
    across: int  # the two axes
    up: int
    left: float
    bottom: float
    width: float  # of a square
    columns: int
    lines: int


def sort_into_bins(points: np.ndarray, a_square: float) -> Bins:
    """About `a_square` of the points (n, axes) in each square, leaving out those that are not finite."""
    return Bins(*_sorted(points, a_square))


@kernel
def nearest_row(bins: Bins, askers: np.ndarray) -> np.ndarray:
    """The row of the point that is nearest to each asker."""
    nearest = np.zeros(len(askers), np.int64)
    for asker in range(len(askers)):
        reach, least, found = 0.8 * bins.width, np.inf, np.uint32(0)
        while True:
            first_column, end_column, first, end = _within(bins, askers, asker, reach)
            for column in range(first_column, end_column):
                for other in _strip(bins, column, first, end):
                    square = squared_distance(bins.points, other, askers, asker)
                    found = other if square < least else found
                    least = min(square, least)
            if least <= reach * reach:  # nothing out of reach can be nearer
                break
            reach = 2 * reach if least == np.inf else 1.001 * np.sqrt(least)
        nearest[asker] = bins.rows[found]
    return nearest


@kernel
def nearest_others(
    bins: Bins, fitness: np.ndarray, names: np.ndarray, squares: np.ndarray, found_names: np.ndarray
) -> None:
    """Fill in, for the first rows, the k nearest others that are at least as fit.

    `fitness` and `names` are in the bins' order.
    """
    points, (count, k), whole = bins.points, squares.shape, max(bins.columns, bins.lines) * bins.width
    near, near_squares = np.empty(len(points), np.uint32), np.empty(len(points))
    rings, order = np.empty(len(points), np.uint32), np.empty(len(points), np.uint32)
    ring_starts = np.empty(RINGS + 2, np.uint32)
    reach = bins.width
    for me in range(np.uint64(len(points))):  # as `other` is: numba would compare mixed integers as floats
        asker = bins.rows[me]
        if asker >= count:
            continue
        own = fitness[me]
        # Gather the points within a guessed reach, widened if need be.
        found, limit = 0, 0.0
        while found < k and limit < np.inf:
            seen, found, limit = np.uint64(0), 0, np.inf if reach >= whole else reach * reach
            first_column, end_column, first, end = _within(bins, points, me, reach)
            for column in range(first_column, end_column):
                for other in _strip(bins, column, first, end):
                    square = squared_distance(points, other, points, me)
                    near[seen] = other
                    near_squares[seen] = square if (other != me) & (fitness[other] >= own) else np.inf
                    seen += np.uint64(1)
            # Always write, and only sometimes advance: a branch here would often be mispredicted.
            for i in range(seen):
                square = near_squares[i]
                near[np.uint64(found)], near_squares[np.uint64(found)] = near[i], square
                found += square < limit
            reach *= 1.5
        # Sorting into rings first leaves the insertion sort little to do.
        scale = RINGS / max(limit, 1e-300)
        for i in range(found):
            rings[i] = min(int(near_squares[i] * scale), RINGS - 1)
        _counting_sort(rings[:found], order, ring_starts)
        for i in range(found):
            insert(squares, found_names, asker, min(i, k - 1), near_squares[order[i]], names[near[order[i]]])
        # The next asker lies close by, so it probably needs a similar reach.
        reach = min(max(1.2 * np.sqrt(squares[asker, k - 1]), 0.1 * bins.width), whole)


@inlined
def squared_distance(points: np.ndarray, row: int, others: np.ndarray, other: int) -> float:
    square = (points[row, 0] - others[other, 0]) ** 2
    if points.shape[1] == 2:  # the usual case, without a loop
        return square + (points[row, 1] - others[other, 1]) ** 2
    for axis in range(1, points.shape[1]):
        square += (points[row, axis] - others[other, axis]) ** 2
    return square


@inlined
def insert(squares: np.ndarray, rows: np.ndarray, asker: int, last: int, square: float, row: int) -> None:
    """Put a neighbour in its place in the asker's sorted list, pushing out the one at `last`."""
    one, slot = np.uint64(1), np.uint64(last)  # unsigned indices need no test for being negative
    if square < squares[asker, slot]:
        while slot >= one and squares[asker, slot - one] > square:
            squares[asker, slot], rows[asker, slot] = squares[asker, slot - one], rows[asker, slot - one]
            slot -= one
        squares[asker, slot], rows[asker, slot] = square, row


@inlined
def _within(bins: Bins, askers: np.ndarray, asker: int, reach: float) -> tuple[int, int, int, int]:
    """The range of columns, and of lines, that lie within reach."""
    x, y, scale = askers[asker, bins.across] - bins.left, askers[asker, bins.up] - bins.bottom, 1 / bins.width
    return (
        _square_of((x - reach) * scale, bins.columns),
        _square_of((x + reach) * scale, bins.columns) + 1,
        _square_of((y - reach) * scale, bins.lines),
        _square_of((y + reach) * scale, bins.lines) + 1,
    )


@inlined
def _strip(bins: Bins, column: int, first: int, end: int) -> range:
    return range(
        bins.starts[np.uint64(column * bins.lines + first)], bins.starts[np.uint64(column * bins.lines + end)]
    )


@inlined
def _square_of(position: float, count: int) -> int:
    return int(min(max(0.0, position), count - 1.0))


@kernel
def _sorted(points: np.ndarray, a_square: float) -> tuple:
    axes, count = points.shape[1], 0
    usable, low, span = np.empty(len(points), np.int64), np.empty(axes), np.empty(axes)
    for row in range(len(points)):
        usable[count] = row
        count += squared_distance(points, row, points, row) == 0  # NaN unless the row is finite
    across = up = 0
    for axis in range(axes):
        least, most = np.inf, -np.inf
        for row in usable[:count]:
            least, most = min(least, points[row, axis]), max(most, points[row, axis])
        low[axis], span[axis] = least, max(most - least, 0.0)
        if span[axis] > span[across]:
            across, up = axis, across
        elif up == across or span[axis] > span[up]:
            up = axis
    share, height = a_square / max(count, 1), span[up] if axes > 1 else 0.0
    width = max(np.sqrt(span[across] * share) * np.sqrt(height), span[across] * share)
    width = width if width > 1e-150 else 1.0
    columns, lines, scale = int(span[across] / width) + 1, int(height / width) + 1, 1 / width

    keys, order = np.empty(count, np.uint32), np.empty(count, np.uint32)
    for i in range(count):
        x, y = points[usable[i], across] - low[across], points[usable[i], up] - low[up]
        keys[i] = _square_of(x * scale, columns) * lines + _square_of(y * scale, lines)
    starts, rows, ordered = (
        np.empty(columns * lines + 2, np.uint32),
        np.empty(count, np.int64),
        np.empty((count, axes)),
    )
    _counting_sort(keys, order, starts)
    for i in range(count):
        rows[i] = usable[order[i]]
        for axis in range(axes):
            ordered[i, axis] = points[rows[i], axis]
    return ordered, rows, starts, across, up, low[across], low[up], width, columns, lines


@kernel
def _counting_sort(keys: np.ndarray, order: np.ndarray, starts: np.ndarray) -> None:
    """Fill `order` and `starts` so that the rows with key b are order[starts[b]:starts[b + 1]]."""
    for b in range(len(starts)):
        starts[b] = 0
    for key in keys:
        starts[key + np.uint32(2)] += 1
    total = 0
    for b in range(len(starts)):
        total += starts[b]
        starts[b] = total
    for row in range(len(keys)):
        place = keys[row] + np.uint32(1)
        order[starts[place]] = row
        starts[place] += 1

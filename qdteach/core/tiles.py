"""Products of small float32 matrices, spelt out in vector instructions.

A small network spends its time on products that take a microsecond each. With BLAS, the calls and the second pass
to rectify each result cost as much again. Here a tile of sums stays in the processor's registers until it is
finished. No shape is checked: that is for the callers in Python.
"""

from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from .kernel import instructions, kernel, merged
from .vectors import Vectors

BLOCK = 32  # columns in the right-hand matrix and the result
# The side of what is transposed at once: as many numbers as a register holds.
SQUARE = 16 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 8
HEIGHT, WIDTH = SQUARE // 2, 2 * SQUARE  # of a tile, whose sums take half of the registers
DOTS = 8  # dot products worked out at once
STORE, RECTIFY, ADD, WHERE_POSITIVE = range(4)


@kernel
def aligned_zeros(size: int) -> np.ndarray:
    """They begin at a cache line: a vector that straddles two takes twice as long to move."""
    room = np.zeros(size + 16, np.float32)
    return room[-np.int64(room.ctypes.data) % 64 // 4 :][:size]


@merged
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray, finish: int) -> None:
    """Put `left @ right` in `out`: as it is, rectified, added to `out`, or only where `out` was above 0.

    `right` and `out` have BLOCK adjacent columns.
    """
    whole = len(out) - len(out) % HEIGHT
    for column in range(0, BLOCK, WIDTH):
        for row in range(0, whole, HEIGHT):
            _tile(left, right, out, row, column, finish, HEIGHT)
        for row in range(whole, len(out)):
            _tile(left, right, out, row, column, finish, 1)


@merged
def add_row_products(left: np.ndarray, right: np.ndarray, out: np.ndarray, spare: np.ndarray) -> None:
    """Add `left @ right.T` to `out`. Both have BLOCK adjacent columns, and `spare` is BLOCK square."""
    blocks, whole = len(right) - len(right) % BLOCK, len(right) - len(right) % DOTS
    for first in range(0, blocks, BLOCK):
        for row in range(0, BLOCK, SQUARE):
            for column in range(0, BLOCK, SQUARE):
                _transpose(right, first + row, column, spare, column, row)
        multiply(left, spare, out[:, first:], ADD)
    for first in range(blocks, whole, DOTS):
        for row in range(len(left)):
            _add_dots(left, right, out, row, first, DOTS)
    for first in range(whole, len(right)):
        for row in range(len(left)):
            _add_dots(left, right, out, row, first, 1)


@instructions
def one_layer(_: Any, inputs: Any, weights: Any, out: Any, units: Any, rectify: Any) -> Any:
    """For a single sample, `out = inputs @ weights[:-1] + weights[-1]`. The last two arguments are constants."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code = Vectors(context, builder, units.literal_value)
        inputs, weights, out = code.arguments(signature, values)[:3]
        total = cgutils.alloca_once_value(builder, code.load(weights, inputs.length, code.first))
        with cgutils.for_range(builder, inputs.length) as loop:
            term = builder.fmul(code.repeated(inputs, loop.index), code.load(weights, loop.index, code.first))
            builder.store(builder.fadd(builder.load(total), term), total)
        sums = builder.load(total)
        code.store(code.rectified(sums) if rectify.literal_value else sums, out, code.first)

    return types.void(inputs, weights, out, units, rectify), emit


@instructions
def _tile(_: Any, left: Any, right: Any, out: Any, row: Any, column: Any, finish: Any, height: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code = Vectors(context, builder, WIDTH)
        left, right, out, row, column, finish, _ = code.arguments(signature, values)
        rows = code.counting(row, height.literal_value)
        sums = [cgutils.alloca_once_value(builder, code.zero) for _ in rows]
        dense = builder.not_(code.equals(finish, WHERE_POSITIVE))
        with cgutils.for_range(builder, right.length) as loop:
            shared = code.load(right, loop.index, column)
            with builder.if_then(builder.or_(dense, code.any(shared))):  # a silent unit passes nothing back
                for row, total in zip(rows, sums, strict=True):
                    own = code.repeated(left, row, loop.index)
                    builder.store(code.multiply_add(own, shared, builder.load(total)), total)

        for name, finished in {
            STORE: lambda new, old: new,
            RECTIFY: lambda new, old: code.rectified(new),
            ADD: builder.fadd,
            WHERE_POSITIVE: code.where_positive,
        }.items():
            with builder.if_then(code.equals(finish, name)):
                for row, total in zip(rows, sums, strict=True):
                    code.store(finished(builder.load(total), code.load(out, row, column)), out, row, column)

    return types.void(left, right, out, types.intp, types.intp, types.intp, height), emit


@instructions
def _transpose(_: Any, source: Any, row: Any, column: Any, out: Any, out_row: Any, out_column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code = Vectors(context, builder, SQUARE)
        source, row, column, out, out_row, out_column = code.arguments(signature, values)
        rows = [code.load(source, place, column) for place in code.counting(row, SQUARE)]
        for side in _halvings(SQUARE):  # each round swaps one bit of the row's number with the column's
            for n in (n for n in range(SQUARE) if not n & side):
                rows[n], rows[n + side] = code.crossed(rows[n], rows[n + side], side)
        for place, turned in zip(code.counting(out_row, SQUARE), rows, strict=True):
            code.store(turned, out, place, out_column)

    return types.void(source, types.intp, types.intp, out, types.intp, types.intp), emit


@instructions
def _add_dots(_: Any, left: Any, right: Any, out: Any, row: Any, first: Any, count: Any) -> Any:
    """Add the products of one row of `left` with `count` rows of `right`, a power of two, to their places."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code, few = Vectors(context, builder, BLOCK), Vectors(context, builder, count.literal_value)
        left, right, out, row, first, _ = code.arguments(signature, values)
        shared, others = code.load(left, row, code.first), code.counting(first, count.literal_value)
        terms = [builder.fmul(shared, code.load(right, other, code.first)) for other in others]
        while terms[0].type.count > len(terms):
            terms = [builder.fadd(*code.halves(vector)) for vector in terms]
        for side in _halvings(len(terms)):  # two vectors become one, in which each has half as many terms
            terms = [builder.fadd(*few.crossed(terms[n], terms[n + side], side)) for n in range(side)]
        few.store(builder.fadd(few.load(out, row, first), terms[0]), out, row, first)

    return types.void(left, right, out, types.intp, types.intp, count), emit


def _halvings(size: int) -> list[int]:
    return [size >> times for times in range(1, size.bit_length())]

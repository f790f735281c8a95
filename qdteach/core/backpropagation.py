"""A `Network`'s outputs and gradients, compiled, for BLOCK samples at a time.

Every table here is float32 and contiguous, with a row for each unit and a column for each sample. So a flat loop
covers it, and that vectorises, where numba's slice assignment does not.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.lib.stride_tricks import as_strided

from .kernel import inlined, kernel, merged
from .tiles import BLOCK, RECTIFY, STORE, WHERE_POSITIVE, add_row_products, aligned_zeros, multiply

ONE, SATURATED = np.float32(1), np.float32(9)  # tanh(9) rounds to 1


class Tape(NamedTuple):
    """A network's shape, and the value of each unit in its latest `forward` pass."""

    inputs: int
    layers: np.ndarray  # for each: its first weight, its first row of `values`, and its inputs and outputs
    squash: bool
    values: np.ndarray  # a row of ones follows each layer's inputs, so that biases are weights like any other
    spare: np.ndarray


@register_jitable
def blank_tape(sizes: np.ndarray, squash: bool) -> Tape:
    layers, start, row = np.empty((len(sizes) - 1, 4), np.int64), 0, 0
    for layer in range(len(layers)):
        inputs, outputs = sizes[layer], sizes[layer + 1]
        layers[layer, 0], layers[layer, 1], layers[layer, 2], layers[layer, 3] = start, row, inputs, outputs
        start, row = start + (inputs + 1) * outputs, row + inputs + 1
    room = aligned_zeros((BLOCK + row + sizes[-1]) * BLOCK)
    for layer in range(len(layers)):
        for column in range(BLOCK):
            room[(BLOCK + layers[layer, 1] + sizes[layer]) * BLOCK + column] = 1
    table = room.reshape(-1, BLOCK)
    return Tape(sizes[0], layers, squash, table[BLOCK:], table[:BLOCK])


@merged
def forward(tape: Tape, weights: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
    """The outputs for the stacked `inputs`. They are a part of the tape, so its next use overwrites them."""
    row = 0
    for table in inputs:
        _copy(table.ravel(), tape.values[row:].ravel())
        row += len(table)
    return _run(tape, weights)


@merged
def backward(tape: Tape, weights: np.ndarray, pull: np.ndarray, gradient: np.ndarray) -> None:
    """Add the gradient of sum(`pull` * outputs) by the weights to `gradient`, unless that is empty.

    This is the chain rule. From the outputs back, each unit's value on the tape gives way to the pull on it.
    """
    outputs, pulls = tape.values.ravel()[-pull.size :], pull.ravel()
    for i in range(len(pulls)):
        outputs[i] = pulls[i] * (ONE - outputs[i] * outputs[i] if tape.squash else ONE)
    _unwind(tape, weights, gradient)


@merged
def pull_on_inputs(tape: Tape, weights: np.ndarray, first: int) -> np.ndarray:
    """After `backward`: the gradient by the inputs, from number `first` on."""
    matrix, below, above = _layer(tape, weights, 0)
    multiply(matrix[first:], above, below[first:-1], STORE)
    return below[first:-1]


@kernel
def both_gradients(
    sizes: np.ndarray, squash: bool, weights: np.ndarray, inputs: np.ndarray, pull: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By the weights and by the inputs, for any number of samples, which here are rows."""
    tape = blank_tape(sizes, squash)
    by_weights, by_inputs = np.zeros_like(weights), np.empty_like(inputs)
    for start in range(0, len(inputs), BLOCK):
        forward(tape, weights, _as_block(inputs[start:]))
        backward(tape, weights, _as_block(pull[start:]), by_weights)
        pulls = pull_on_inputs(tape, weights, 0)
        for row in range(min(BLOCK, len(inputs) - start)):
            for unit in range(len(pulls)):
                by_inputs[start + row, unit] = pulls[unit, row]
    return by_weights, by_inputs


@kernel
def _as_block(rows: np.ndarray) -> np.ndarray:
    block = np.zeros((rows.shape[1], BLOCK), np.float32)
    for unit in range(len(block)):
        for row in range(min(BLOCK, len(rows))):
            block[unit, row] = rows[row, unit]
    return block


@merged
def _run(tape: Tape, weights: np.ndarray) -> np.ndarray:
    for layer in range(len(tape.layers)):
        matrix, below, above = _layer(tape, weights, layer)
        multiply(matrix.T, below, above, RECTIFY if layer + 1 < len(tape.layers) else STORE)
    if tape.squash:
        sums = above.ravel()
        for i in range(len(sums)):
            sums[i] = _tanh(sums[i])
    return above


@merged
def _unwind(tape: Tape, weights: np.ndarray, gradient: np.ndarray) -> None:
    for layer in range(len(tape.layers) - 1, -1, -1):
        matrix, below, above = _layer(tape, weights, layer)
        if len(gradient):
            add_row_products(below, above, _layer(tape, gradient, layer)[0], tape.spare)
        if layer:
            multiply(matrix, above, below[:-1], WHERE_POSITIVE)


@merged
def _layer(tape: Tape, weights: np.ndarray, layer: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Views of its (inputs + 1, outputs) weights, and of the values below and above them."""
    start, row, inputs, outputs = tape.layers[layer]
    matrix, middle = as_strided(weights[start:], (inputs + 1, outputs), (4 * outputs, 4)), row + inputs + 1
    return matrix, tape.values[row:middle], tape.values[middle : middle + outputs]


@merged
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, x / (1 + x² / (3 + x² / (5 + ...))). Unlike np.tanh, it vectorises."""
    x = min(max(x, -SATURATED), SATURATED)
    above, below = np.float32(27), ONE
    for odd in range(25, 0, -2):
        above, below = np.float32(odd) * above + x * x * below, above
    return x * below / above

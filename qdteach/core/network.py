"""A multi-layer neural network whose weights are one flat vector, so that a genome can be a network."""

from collections.abc import Sequence
from itertools import pairwise

import autograd.numpy as anp
import numpy as np

from .backpropagation import Tape, blank_tape, both_gradients


class Network:
    """Layers of the given `sizes`, inputs first. Hidden units are ReLUs; `squash` puts tanh on the outputs.

    Weights are (size,), or (networks, size) for a stack of networks that run at once. Inputs are
    (rows, inputs), or (networks, rows, inputs) to give each its own. Autograd can differentiate a call;
    `gradients` gives the same numbers far sooner.
    """

    def __init__(self, sizes: Sequence[int], squash: bool = False) -> None:
        self.sizes, self.squash = tuple(map(int, sizes)), bool(squash)
        self._places, self.size = [], 0  # each layer is an (inputs, outputs) matrix, then its biases
        for inputs, outputs in pairwise(sizes):
            middle = self.size + inputs * outputs
            self._places.append((slice(self.size, middle), slice(middle, middle + outputs), outputs))
            self.size = middle + outputs

    def initial(self, rng: np.random.Generator, n: int) -> np.ndarray:
        """(n, size) random float32 weights, smaller where a unit has more inputs to add up."""
        limits = [np.full((inputs + 1) * outputs, inputs**-0.5) for inputs, outputs in pairwise(self.sizes)]
        return (rng.uniform(-1, 1, (n, self.size)) * np.concatenate(limits)).astype(np.float32)

    def __call__(self, weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        *hidden, (last_matrix, last_biases) = self.layers(weights)
        for matrix, biases in hidden:
            inputs = anp.maximum(inputs @ matrix + biases, 0)
        outputs = inputs @ last_matrix + last_biases
        return anp.tanh(outputs) if self.squash else outputs

    def gradients(
        self, weights: np.ndarray, inputs: np.ndarray, pull: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of sum(`pull` * outputs), by one network's weights and by its (rows, inputs) inputs, in float32."""
        shapes = (self.size,), (len(inputs), self.sizes[0]), (len(inputs), self.sizes[-1])
        arrays = [np.ascontiguousarray(array, np.float32) for array in (weights, inputs, pull)]
        if (given := tuple(array.shape for array in arrays)) != shapes:
            raise ValueError(f"The weights, inputs and pull must have shapes {shapes}; got {given}.")
        return both_gradients(np.array(self.sizes), self.squash, *arrays)

    def layers(self, weights: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Views of each layer's (..., inputs, outputs) matrix and (..., 1, outputs) biases."""
        stack = weights.shape[:-1]
        return [
            (weights[..., matrix].reshape((*stack, -1, outputs)), weights[..., None, biases])
            for matrix, biases, outputs in self._places
        ]

    def tape(self) -> Tape:
        """A blank one, on which `backpropagation` runs this network."""
        return blank_tape(np.array(self.sizes), self.squash)

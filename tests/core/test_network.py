import os
import subprocess
import sys

import autograd
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qdteach.core import tiles
from qdteach.core.backpropagation import forward
from qdteach.core.network import Network


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 75), min_size=2, max_size=4), st.booleans(), st.integers(0, 70))
@example([17, 64, 64, 1], False, 32)
@example([9, 64, 64, 8], True, 33)
def test_backpropagation_agrees_with_autograd(sizes, squash, rows):
    rng, network = np.random.default_rng(0), Network(sizes, squash)
    weights, inputs = 2 * network.initial(rng, 1)[0].astype(float), rng.normal(size=(rows, sizes[0]))
    pull = rng.normal(size=(rows, sizes[-1]))
    expected = autograd.grad(lambda w, x: (pull * network(w, x)).sum(), (0, 1))(weights, inputs)
    for ours, theirs in zip(network.gradients(weights, inputs, pull), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_the_tiles_of_other_processors_agree_too(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    other_shape = (8, 4, 16) if tiles.SQUARE == 16 else (16, 8, 32)
    script = (
        f"from qdteach.core import tiles; tiles.SQUARE, tiles.HEIGHT, tiles.WIDTH = {other_shape};"
        f"import runpy; runpy.run_path({__file__!r})['test_backpropagation_agrees_with_autograd']()"
    )
    assert subprocess.call([sys.executable, "-c", script], env=os.environ | plain, cwd=tmp_path) == 0


def test_the_compiled_squash_is_tanh():
    sums = np.append(np.linspace(-12, 12, 3197), [1e-20, -1e30, 1e30]).astype(np.float32)
    tape, identity = Network((1, 1), squash=True).tape(), np.array([1, 0], np.float32)
    outputs = [forward(tape, identity, block).copy() for block in sums.reshape(-1, 1, 32)]
    np.testing.assert_allclose(np.ravel(outputs), np.tanh(sums.astype(float)), rtol=1e-6)


def test_arrays_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match=r"must have shapes \(\(8,\), \(5, 3\), \(5, 2\)\)"):
        Network((3, 2)).gradients(np.zeros(8), np.zeros((5, 3)), np.zeros((4, 2)))


def test_a_network_worked_by_hand():
    weights = np.array([1.0, -1, 0, 0.5, 2, 3, 10])  # two hidden units with their biases, then the output
    assert Network((1, 2, 1))(weights, np.array([[2.0], [-1]])).tolist() == [[14], [14.5]]

"""The steps of past episodes, kept for a critic to learn from."""

import numpy as np

from ..core.batch import Batch
from ..core.kernel import kernel
from ..core.network import Network
from ..core.tiles import BLOCK

MOST_REPLAYED_NUMBERS = 20_000_000


class ReplayBuffer:
    """The latest steps of all episodes, in a ring. A row is state, action, reward, and whether more follow."""

    def __init__(self, policy: Network) -> None:
        width = policy.sizes[0] + policy.sizes[-1] + 2
        self._rows = np.empty((MOST_REPLAYED_NUMBERS // width, width), np.float32)
        self._added, self._reward_scale = 0, 0.0

    def add(self, batch: Batch) -> None:
        episodes = batch.extras  # each is (episodes, steps, ...)
        states, actions, rewards = (
            episodes[name][~batch.failed] for name in ("states", "actions", "rewards")
        )
        if not rewards.size:
            return
        # The first rewards set the unit, so that the same learning rate suits any task.
        self._reward_scale = self._reward_scale or float(np.abs(rewards).max())
        goes_on = np.ones_like(rewards)
        goes_on[:, -1] = 0
        steps = np.dstack([states, actions, rewards / (self._reward_scale or 1), goes_on])
        places = np.arange(self._added, self._added + rewards.size) % len(self._rows)
        self._rows[places] = steps.reshape(rewards.size, -1)
        self._added += rewards.size

    @property
    def steps(self) -> np.ndarray:
        if not self._added:
            raise ValueError("A critic needs steps to learn from, and no episode has had any.")
        return self._rows[: self._added]


@kernel
def recall(rng: np.random.Generator, steps: np.ndarray, blocks: int, states: int) -> np.ndarray:
    """Random steps, as (blocks, numbers, BLOCK). A column is a row of the buffer, and then the next state."""
    chosen, width = np.empty((2, blocks, BLOCK), np.uint64), steps.shape[1]
    for block in range(blocks):
        for column in range(BLOCK):  # all are drawn first, so that the processor can fetch many at once
            row = int(rng.random() * len(steps))
            chosen[0, block, column], chosen[1, block, column] = row, row + 1 if row + 1 < len(steps) else 0
    recalled = np.empty((blocks, width + states, BLOCK), np.float32)
    for block in range(blocks):
        for number in range(width + states):
            rows, place = (chosen[0, block], number) if number < width else (chosen[1, block], number - width)
            for column in range(BLOCK):
                recalled[block, number, column] = steps[rows[column], np.uint64(place)]
    return recalled

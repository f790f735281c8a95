"""Adam (Kingma and Ba 2015), for every method that follows a gradient."""

import numpy as np

from .kernel import kernel


class Adam:
    """Turns gradients into steps: `weights += adam.step(gradient)` climbs, and `-=` descends."""

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self.steps = 0

    def step(self, gradient: np.ndarray) -> np.ndarray:
        gradient = np.asarray(gradient)
        if not self.steps:  # the running means of each slope, and of its square
            self.averages = np.zeros((2, gradient.size), np.result_type(gradient, np.float32))
        if gradient.size != (size := self.averages.shape[1]):
            raise ValueError(f"This Adam follows {size} weights, not {gradient.size}: make one for each set.")
        self.steps += 1
        step = np.zeros(gradient.shape, self.averages.dtype)
        climb(step.reshape(-1), gradient.ravel(), self.averages, self.steps, float(self.rate))
        return step


@kernel
def climb(weights: np.ndarray, gradient: np.ndarray, averages: np.ndarray, count: int, rate: float) -> None:
    """Take Adam's step number `count`, from 1, in place."""
    mean, mean_square, number = averages[0], averages[1], averages.dtype.type
    # Both averages start at zero, so the early ones are scaled up to make up for it.
    rate = rate * (1 - 0.999 ** float(count)) ** 0.5 / (1 - 0.9 ** float(count))
    for i in range(len(weights)):
        mean[i] += number(0.1) * (gradient[i] - mean[i])
        mean_square[i] += number(0.001) * (gradient[i] * gradient[i] - mean_square[i])
        weights[i] += number(rate) * mean[i] / (np.sqrt(mean_square[i]) + number(1e-8))

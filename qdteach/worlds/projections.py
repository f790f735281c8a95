"""The linear projection benchmarks (Fontaine et al. 2020; Fontaine and Nikolaidis 2023).

Each descriptor axis sums half of the genes, so random genomes crowd into the middle of the map. Its corners
need every gene near the limit, and a gene past the limit counts for less, not more.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..core.arguments import whole_number
from ..core.kernel import inlined, kernel
from ..core.palette import BLUE, ORANGE
from ..core.problem import Problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LIMIT, OPTIMUM = 5.12, 2.048
SPHERE, RASTRIGIN, PLATEAU = range(3)
NAMES = ("sphere", "Rastrigin", "plateau")


def sphere(n: int = 100) -> "Projection":
    """One smooth hill: fitness is 100 when all `n` genes are 2.048, and 0 when they are -5.12."""
    return Projection(SPHERE, n)


def rastrigin(n: int = 100) -> "Projection":
    """The sphere with ripples, which give each gene a local optimum at every whole step from the best."""
    return Projection(RASTRIGIN, n)


def plateau(n: int = 100) -> "Projection":
    """Fitness is 100 while every gene is within ±5.12, so it gives no hint of where to explore."""
    return Projection(PLATEAU, n)


class Projection(Problem):
    """Fitness is 100 less `scale` times the sum of the genes' costs."""

    quick = True

    def __init__(self, landscape: int, n: int) -> None:
        n = whole_number("n", n, minimum=2)
        self.landscape, self.half = landscape, n // 2
        self.scale = 1 / n if landscape == PLATEAU else 100 / (n * _cost(landscape, -LIMIT))
        super().__init__(
            name=f"{NAMES[landscape]} ({n} genes)",
            genome_shape=n,
            sigma=0.5,
            descriptor_bounds=[(-LIMIT * genes, LIMIT * genes) for genes in (self.half, n - self.half)],
            cells=(100, 100),
            axis_names=("sum of the first half", "sum of the second half"),
            fitness_floor=0,
        )

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _evaluate(self.checked_genomes(genomes), self.landscape, self.scale)

    def differentiate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        genomes = self.checked_genomes(genomes)
        gradients = np.zeros((len(genomes), 3, self.genome_size))
        _fill_gradients(genomes, self.landscape, self.scale, gradients)
        return *self.evaluate(genomes), gradients

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        """The genes of each half as bars, with the limits dashed."""
        for genes, colour in zip(np.split(np.arange(len(genome)), [self.half]), (BLUE, ORANGE), strict=True):
            axes.stairs(genome[genes], np.append(genes, genes[-1] + 1) - 0.5, fill=True, color=colour)
        for level in (-LIMIT, LIMIT):
            axes.axhline(level, color="black", linestyle="--", linewidth=1)
        reach = max(2 * LIMIT, np.abs(genome).max())
        axes.set(xlabel="gene (blue: first half)", ylabel="value (dashed: the limits)", ylim=(-reach, reach))


@inlined
def _cost(landscape: int, gene: float) -> float:
    offset = gene - OPTIMUM
    if landscape == SPHERE:
        return offset * offset
    if landscape == RASTRIGIN:
        return 10 + offset * offset - 10 * np.cos(2 * np.pi * offset)
    return max(abs(gene) - LIMIT, 0.0) ** 2


@inlined
def _cost_slope(landscape: int, gene: float) -> float:
    offset = gene - OPTIMUM
    if landscape == SPHERE:
        return 2 * offset
    if landscape == RASTRIGIN:
        return 2 * offset + 20 * np.pi * np.sin(2 * np.pi * offset)
    return 2 * (max(gene - LIMIT, 0.0) + min(gene + LIMIT, 0.0))


@kernel
def _evaluate(genomes: np.ndarray, landscape: int, scale: float) -> tuple[np.ndarray, np.ndarray]:
    count, n = genomes.shape
    fitness, descriptors, folded = np.empty(count), np.empty((count, 2)), np.empty(n)
    for row in range(count):
        genome = genomes[row]
        for i in range(n):  # a loop of its own has no sums to wait for, so it compiles without a branch
            folded[i] = genome[i] if abs(genome[i]) <= LIMIT else LIMIT / genome[i]
        cost, first, second = 0.0, 0.0, 0.0
        for i in range(n // 2):
            j = np.uint64(n // 2 + i)
            cost += _cost(landscape, genome[i]) + _cost(landscape, genome[j])
            first, second = first + folded[i], second + folded[j]
        if n % 2:
            cost, second = cost + _cost(landscape, genome[-1]), second + folded[-1]
        fitness[row], descriptors[row, 0], descriptors[row, 1] = 100 - scale * cost, first, second
    return fitness, descriptors


@kernel
def _fill_gradients(genomes: np.ndarray, landscape: int, scale: float, gradients: np.ndarray) -> None:
    count, n = genomes.shape
    for row in range(count):
        for i in range(n):
            gene = genomes[row, i]
            gradients[row, 0, i] = -scale * _cost_slope(landscape, gene)
            gradients[row, 1 if i < n // 2 else 2, i] = 1.0 if abs(gene) <= LIMIT else -LIMIT / (gene * gene)

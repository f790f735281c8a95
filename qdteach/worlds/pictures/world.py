"""A gallery: the best-composed picture of each brightness and amount of detail."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arguments import whole_number
from ...core.problem import Problem
from . import network
from .style import judge

if TYPE_CHECKING:
    from matplotlib.axes import Axes

JUDGED_SIZE = 32
MOST_PIXELS = 2048**2
# Around the wheel of hues, the colours of a picture's shadows, lower and upper middle tones, and lights.
PALETTES = np.array(
    [
        [(14, 6, 34), (128, 24, 84), (244, 122, 58), (255, 246, 206)],
        [(24, 12, 12), (132, 58, 26), (226, 176, 70), (255, 251, 232)],
        [(4, 20, 26), (16, 98, 82), (150, 200, 98), (250, 252, 222)],
        [(3, 12, 38), (12, 84, 140), (72, 200, 204), (240, 254, 246)],
        [(10, 8, 36), (70, 52, 152), (222, 136, 196), (255, 242, 236)],
    ],
    np.float32,
)


class Images(Problem):
    quick = True

    def __init__(self) -> None:
        super().__init__(
            name="images",
            genome_shape=network.GENOME_SHAPE,
            descriptor_bounds=[(0.5, 4.5), (0.1, 0.9)],
            axis_names=("detail", "brightness"),
            cells=(8, 6),
            fitness_name="composition",
            fitness_floor=0,
            real_vectors=False,
        )

    def sample(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return network.sample(rng, whole_number("n", n, minimum=0))

    def mutate(self, rng: np.random.Generator, genomes: np.ndarray) -> np.ndarray:
        children = self.checked_genomes(genomes).copy()
        network.mutate(rng, children)
        return children

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.observe(genomes)[:2]

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The observation is the picture in grey, as it is judged."""
        tones = self.tones(genomes)
        fitness, descriptors = judge(tones)
        return fitness, descriptors, tones

    def tones(self, genomes: np.ndarray, size: int = JUDGED_SIZE) -> np.ndarray:
        """The pictures in grey: (n, size, size), from 0 for black to 1 for white."""
        return (self._paint(genomes, size)[:, 0] + 1) / 2

    def render(self, genomes: np.ndarray, size: int = 128) -> np.ndarray:
        """The pictures in colour: (n, size, size, 3), with red, green and blue from 0 to 1."""
        return network.colour(self._paint(genomes, size), self.checked_genomes(genomes), PALETTES / 255)

    def hidden_nodes(self, genomes: np.ndarray) -> np.ndarray:
        """How far each network has grown."""
        kinds = self.checked_genomes(genomes)[:, network.INPUTS : network.TONE, network.KIND]
        return np.count_nonzero(kinds, axis=1)

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        axes.imshow(self.render(np.asarray(genome)[None], 192)[0])
        axes.set_axis_off()

    def checked_genomes(self, genomes: Any) -> np.ndarray:
        rows = super().checked_genomes(genomes).astype(np.float32, copy=False)
        if not (np.isfinite(rows).all() and rows[:, network.TONE :, network.KIND].all()):
            raise ValueError("These genomes are not networks: make them with sample and mutate.")
        return rows

    def _paint(self, genomes: np.ndarray, size: int) -> np.ndarray:
        size = whole_number("size", size)
        if size**2 > MOST_PIXELS:
            raise ValueError(f"size can be at most {MOST_PIXELS**0.5:.0f} pixels; got {size}.")
        return network.paint(self.checked_genomes(genomes), size).reshape(-1, 2, size, size)


def images() -> Images:
    """Pictures painted by networks that grow, mapped by their detail and brightness.

    Fitness rewards contrast, a range of shades, smooth shapes, left-right balance and a calm border,
    and marks down plain rings. It sees a 32 x 32 picture in grey, and knows nothing of subject or beauty.
    """
    return Images()

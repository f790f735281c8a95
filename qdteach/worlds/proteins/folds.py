"""One sequence, and a map of the ways in which it can fold."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arguments import whole_number
from ...core.problem import Problem
from ..symbols import checked_symbols
from . import lattice
from .chains import draw_chain, read_sequence

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The test sequences of Unger and Moult (1993), by length, and the most contacts that each can make.
BENCHMARKS = {
    20: "HPHPPHHPHPPHPHHPPHPH",
    25: "PPHPPHHPPPPHHPPPPHHPPPPHH",
    48: "PPHPPHHPPHHPPPPPHHHHHHHHHHPPPPPPHHPPHHPPHPPHHHHH",
}
OPTIMA = {BENCHMARKS[20]: 9, BENCHMARKS[25]: 8, BENCHMARKS[48]: 23}
SHORTEST, LONGEST = 4, 500
MEAN_PULLS = 2


class ProteinFolds(Problem):
    quick = True

    def __init__(self, sequence: str) -> None:
        self.sequence = read_sequence(sequence)
        if not SHORTEST <= len(self.sequence) <= LONGEST:
            raise ValueError(f"A sequence needs {SHORTEST} to {LONGEST} residues; got {len(self.sequence)}.")
        self.hydrophobic = np.array(list(self.sequence)) == "H"
        super().__init__(
            name=f"folds of {self.sequence}",
            genome_shape=len(self.sequence) - 1,
            descriptor_bounds=[(0, 1), (0, 1)],
            axis_names=("contact separation", "contact position"),
            cells=(14, 14),
            fitness_name="H-H contacts",
            fitness_floor=0,
            solved_fitness=OPTIMA.get(self.sequence),
            ties_replace=True,  # contacts come in whole numbers, so search must drift across plateaus
            real_vectors=False,
        )

    def sample(self, rng: np.random.Generator, n: int) -> np.ndarray:
        """Straight chains, crumpled by two pull moves a residue."""
        chains = np.zeros((whole_number("n", n, minimum=0), self.genome_size), np.int8)
        lattice.pull(rng, chains, np.full(len(chains), 2 * len(self.sequence)))
        return chains

    def mutate(self, rng: np.random.Generator, genomes: np.ndarray) -> np.ndarray:
        chains = self.checked_genomes(genomes).copy()
        lattice.pull(rng, chains, rng.geometric(1 / MEAN_PULLS, len(chains)))
        return chains

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return lattice.score(self.checked_genomes(genomes), self.hydrophobic)

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The observation is the (residues, 2) coordinates of the fold."""
        return *self.evaluate(genomes), lattice.coordinates(self.checked_genomes(genomes))

    def coordinates(self, genome: np.ndarray) -> np.ndarray:
        """The (residues, 2) places of one fold's residues."""
        return lattice.coordinates(self.checked_genomes(np.asarray(genome)[None]))[0]

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        draw_chain(self.coordinates(genome), self.hydrophobic, axes)

    def checked_genomes(self, genomes: Any) -> np.ndarray:
        return checked_symbols(super().checked_genomes(genomes), 4, "directions: east, north, west, south")


def protein_folds(sequence: str = BENCHMARKS[20]) -> ProteinFolds:
    """The folds of a string of H and P. Fitness is the number of H-H contacts, which is minus the energy.

    A fold is described by how far apart along the chain its contacts' residues are, and where they lie.
    """
    return ProteinFolds(sequence)

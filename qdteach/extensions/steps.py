"""The kinds of step from which `illuminate` makes children, and the bandit that chooses among them."""

import numpy as np

from ..core.batch import Batch
from ..core.kernel import inlined, kernel
from ..core.problem import Problem
from .surrogate import Surrogate

GAUSSIAN, ALONG_A_LINE, DIFFERENCE, LIKE_WINNERS, AMONG_NEIGHBOURS, UPHILL, FEW_GENES = KINDS = range(7)
SIZES = (0.04, 0.15, 0.6, 2.4)
ARM_KINDS, ARM_SIZES = np.repeat(KINDS, len(SIZES)), np.tile(SIZES, len(KINDS))
WINNERS_KEPT = 200
EXPLORE, DECAY = 0.1, 0.98


class Bandit:
    """Pulls each arm in proportion to its recent gain a try, and one time in ten at random."""

    def __init__(self, arms: int) -> None:
        self.gains, self.tries = np.zeros(arms), np.zeros(arms)

    def pull(self, rng: np.random.Generator, n: int) -> np.ndarray:
        rates = self.gains / (self.tries + 1e-9) + 1e-300
        chances = np.cumsum(EXPLORE / len(rates) + (1 - EXPLORE) * rates / rates.sum())
        return np.searchsorted(chances[:-1], rng.random(n))

    def reward(self, arms: np.ndarray, gains: np.ndarray) -> None:
        self.gains = DECAY * self.gains + np.bincount(arms, gains, len(self.gains))
        self.tries = DECAY * self.tries + np.bincount(arms, minlength=len(self.tries))


class Steps:
    """Seven kinds of step, in four sizes each. These 28 are the bandit's arms."""

    count = len(ARM_KINDS)

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        everywhere = np.full(problem.genome_size, np.inf)
        lowest, highest = problem.clip(np.array([-everywhere, everywhere]))
        self._genes = np.array([problem.steps, problem.centre, lowest, highest])
        self._axis_widths = np.ptp(problem.descriptor_bounds, axis=1)
        self._winners = problem.steps * rng.standard_normal((2, problem.genome_size))

    def take(
        self,
        rng: np.random.Generator,
        parents: Batch,
        arms: np.ndarray,
        count: int,
        mates: Batch,
        model: Surrogate,
    ) -> np.ndarray:
        """`count` children of each parent, by that parent's arm: (parents, count, genes)."""
        kinds, widths = ARM_KINDS[arms], self._axis_widths
        slopes = model.uphill(parents.genomes[kinds == UPHILL])
        neighbours = _two_near(
            parents.descriptors[kinds == AMONG_NEIGHBOURS] / widths, mates.descriptors / widths
        )
        sources = mates.genomes, self._winners, neighbours, slopes
        steps = _draw_steps(rng, parents.genomes, kinds, count, self._genes[0], *sources)
        return _apply_steps(rng, parents.genomes, steps, ARM_SIZES[arms], self._genes)

    def remember(self, winning_steps: np.ndarray) -> None:
        self._winners = np.concatenate([self._winners, winning_steps])[-WINNERS_KEPT:]


@inlined
def _any_of(rng: np.random.Generator, count: int) -> int:
    return int(rng.random() * count)


@kernel
def _draw_steps(
    rng: np.random.Generator,
    parents: np.ndarray,
    kinds: np.ndarray,
    count: int,
    sigmas: np.ndarray,
    mates: np.ndarray,
    winners: np.ndarray,
    neighbours: np.ndarray,
    slopes: np.ndarray,
) -> np.ndarray:
    """`neighbours` and `slopes` have a row only for each parent whose kind needs one."""
    genes, near, climber = len(sigmas), 0, 0
    steps = np.zeros((len(parents), count, genes))
    for row, kind in enumerate(kinds):
        for child in range(count):
            if kind == GAUSSIAN:
                for gene in range(genes):
                    steps[row, child, gene] = 4 * sigmas[gene] * rng.standard_normal()
            elif kind == FEW_GENES:  # a step as long, in one to three genes
                for _ in range(1 + _any_of(rng, 3)):
                    gene = _any_of(rng, genes)
                    steps[row, child, gene] = 4 * (genes / 2) ** 0.5 * sigmas[gene] * rng.standard_normal()
            elif kind == ALONG_A_LINE:  # as in Iso+LineDD
                mate, draw = _any_of(rng, len(mates)), rng.standard_normal()
                for gene in range(genes):
                    steps[row, child, gene] = draw * (mates[mate, gene] - parents[row, gene])
            elif kind == DIFFERENCE:  # as in differential evolution
                first, second = _any_of(rng, len(mates)), _any_of(rng, len(mates))
                for gene in range(genes):
                    steps[row, child, gene] = mates[first, gene] - mates[second, gene]
            elif kind == LIKE_WINNERS:  # a mix of two steps that won a cell: CMA-ES's idea, with no matrix
                for _ in range(2):
                    winner, draw = _any_of(rng, len(winners)), 2 * rng.standard_normal()
                    for gene in range(genes):
                        steps[row, child, gene] += draw * winners[winner, gene]
            elif kind == AMONG_NEIGHBOURS:  # in the plane through two elites that are close by on the map
                for side in range(2):
                    mate, draw = neighbours[near, side], 2 * rng.standard_normal()
                    for gene in range(genes):
                        steps[row, child, gene] += draw * (mates[mate, gene] - parents[row, gene])
            else:  # as in OMG-MEGA, on the model's gradients: up in fitness, either way on each axis
                for output in range(slopes.shape[1]):
                    draw = genes**0.5 * (rng.standard_normal() if output else abs(rng.standard_normal()))
                    for gene in range(genes):
                        steps[row, child, gene] += draw * sigmas[gene] * slopes[climber, output, gene]
        near += kind == AMONG_NEIGHBOURS
        climber += kind == UPHILL
    return steps


@kernel
def _apply_steps(
    rng: np.random.Generator,
    parents: np.ndarray,
    steps: np.ndarray,
    sizes: np.ndarray,
    of_genes: np.ndarray,
) -> np.ndarray:
    """Turn the steps into children, in place.

    Steps made from other steps and elites need two guards. A little noise lets them find new directions. And
    a limit on their length, twice the problem's mutation plus a tenth of the parent's distance from the centre,
    keeps unbounded genes from growing explosively.
    """
    sigmas, centre, lowest, highest = of_genes[0], of_genes[1], of_genes[2], of_genes[3]
    genes, units = len(sigmas), np.isinf(highest - lowest) / sigmas  # a bounded gene needs no limit
    start = np.empty(genes)
    for row, size in enumerate(sizes):
        distance = 0.0
        for gene in range(genes):
            start[gene] = parents[row, gene] + 0.2 * size * sigmas[gene] * rng.standard_normal()
            distance += ((parents[row, gene] - centre[gene]) * units[gene]) ** 2
        longest = 2 * np.sqrt(genes) + 0.1 * np.sqrt(distance)
        for child in range(steps.shape[1]):
            length = 0.0
            for gene in range(genes):
                length += (steps[row, child, gene] * units[gene]) ** 2
            share = min(size, longest / np.sqrt(length))
            for gene in range(genes):
                moved = start[gene] + share * steps[row, child, gene]
                steps[row, child, gene] = min(max(moved, lowest[gene]), highest[gene])
    return steps


@kernel
def _two_near(places: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each place, the nearest of the even rows of `others` and of the odd ones, leaving out itself."""
    near = np.zeros((len(places), 2), np.int64)
    for row in range(len(places)):
        for side in range(2):
            least = np.inf
            for other in range(side, len(others), 2):
                distance = 0.0
                for axis in range(places.shape[1]):
                    distance += (places[row, axis] - others[other, axis]) ** 2
                if 0 < distance < least:
                    least, near[row, side] = distance, other
    return near

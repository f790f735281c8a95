"""What a search is about: genomes, how they vary, and how they are judged."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .arguments import choice, number
from .batch import Piece, as_numbers, checked_result, with_extra
from .calls import Calls
from .cells import Cells, Grid, are_names, bounds_and_labels, numbering
from .genomes import Function, Genomes, OwnGenomes
from .voronoi import Voronoi, checked_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .network import Network

CellChoice = Sequence[Any] | int | Cells
DEFAULT_BINS = {1: 100, 2: 50, 3: 12, 4: 6}  # on each axis, by the number of axes
ABILITIES = {  # what a problem may offer, and how its lack is told
    "function": "a function to evaluate genomes: give its results to qd.ask_tell",
    "descriptors": "descriptors: give it descriptor_bounds, or let qd.aurora learn some",
    "real_vectors": "real vectors as genomes, which {user} needs: it has a mutation of its own",
    "observations": "raw observations. Have the function return them too, and pass observations=True",
    "gradients": "gradients. Use a method that needs none, such as cma_mae or map_elites",
    "episodes": "episodes of states, actions and rewards, which reinforcement learning needs",
    "backpropagation": "episodes with a policy to backpropagate through, as the maze has",
    "policy": "episodes of a `policy` network, with a reward at every step, as qd.worlds.crawler() has. "
    "Use a method that needs neither, such as map_elites with variation='line'",
}
METHODS = {  # a subclass declares these abilities by writing their methods
    "observations": "observe",
    "gradients": "differentiate",
    "episodes": "episodes",
    "backpropagation": "backpropagate",
}
EVALUATING = ("results", "evaluate", *METHODS.values())


class Problem(Genomes):
    """Subclass this and write `evaluate`, or use `Problem.from_function`. Higher fitness is better.

    Genomes are real vectors unless `real_vectors` is false, and then the subclass writes `sample` and
    `mutate` too. `sigma` is the mutation step in the genes' own units: one number, or one a gene.
    """

    has_descriptors = True
    policy: "Network | None" = None  # the network whose weights a genome holds, for PGA-MAP-Elites
    # rejects(rng, fitness, parents' fitness) marks the children that count as failed, in an intervention.
    rejects: Callable[..., np.ndarray] | None = None

    def __init__(
        self,
        *,
        descriptor_bounds: Any,
        cells: CellChoice | None = None,
        axis_names: Sequence[str] | None = None,
        fitness_name: str = "fitness",
        fitness_floor: float | None = None,
        solved_fitness: float | None = None,
        ties_replace: bool = False,
        noisy: bool = False,
        **genomes: Any,
    ) -> None:
        """`genomes` are name, genome_shape, genome_bounds, sigma, real_vectors and parameters."""
        super().__init__(**genomes)
        self.fitness_name, self.ties_replace, self.noisy = fitness_name, ties_replace, bool(noisy)
        self.fitness_floor = None if fitness_floor is None else number("fitness_floor", fitness_floor)
        self.solved_fitness = None if solved_fitness is None else number("solved_fitness", solved_fitness)
        self._describe(descriptor_bounds, axis_names, cells)

    @staticmethod
    def from_function(function: Function | None, **options: Any) -> "Problem":
        """Make a problem from `function(genome) -> (fitness, descriptor)`.

        With None for the function, the results come from elsewhere, through `qd.ask_tell`.

        genome_size: the number of genes; not needed with `parameters` or your own `sample`.
        parameters: by name, a (low, high) pair, a range, a list or a scipy.stats distribution. The
            function then gets a dictionary of values.
        descriptor_bounds: for each axis of the map, a (low, high) pair or a list of its categories' names.
        genome_bounds: (low, high), or a pair a gene. Without bounds, search starts around the origin.
        batched: the function maps (n, genes) genomes to (n,) fitness and (n, axes) descriptors.
        fitness_floor: the fitness that adds nothing to the QD-score.
        solved_fitness: the fitness at which the problem counts as solved.
        sigma, cells, axis_names, fitness_name, name, ties_replace: the problem's defaults and labels.
        sample(rng, n), mutate(rng, genomes), crossover(rng, parents, mates): your own arrays, text or trees.
        draw(genome, axes): draws one genome for the map explorer.
        gradient(genomes): (n, 1 + axes, genes), fitness first. Without it, autograd is tried.
        observations: the function also returns a raw record of the behaviour, after the descriptor.
        facts: the function also returns, last, a dictionary of anything else to keep with an elite.
        noisy: the same genome may get different results.
        workers: how many processes share a function that computes; -1 for all cores.
        threads: how many calls at once of a function that waits, as on a network.
        skip_repeats: a genome that a run has already evaluated gets its earlier result, without a call.
        """
        return FunctionProblem(function, **options)

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (n,) fitness and (n, axes) descriptors. NaN marks a genome that could not be judged."""
        raise NotImplementedError(f"{type(self).__name__} must define evaluate(genomes).")

    # Further abilities, which a problem may have. Each call costs one evaluation a genome.

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Fitness, descriptors, and an (n, ...) raw record of each behaviour."""
        raise self.lacks(ABILITIES["observations"])

    def differentiate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Fitness, descriptors, and their (n, 1 + axes, genes) gradients, fitness first."""
        raise self.lacks(ABILITIES["gradients"])

    def episodes(
        self, genomes: np.ndarray, rng: np.random.Generator, action_noise: float
    ) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Fitness, descriptors, and named (n, steps, ...) arrays: "states", "actions" and "rewards"."""
        raise self.lacks(ABILITIES["episodes"])

    def backpropagate(self, genome: np.ndarray, states: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        """The gradient by the genes of sum(`pulls` times the policy's outputs for `states`)."""
        raise self.lacks(ABILITIES["backpropagation"])

    def descriptor_samples(self, rng: np.random.Generator, n: int) -> np.ndarray | None:
        """Plausible (n, axes) descriptors to place Voronoi cells on, or None to fill the bounds evenly."""
        return None

    def draw_on_map(self, axes: "Axes") -> None:
        """Add landmarks, such as a maze's walls, to a map of this problem's own two descriptors."""

    def playback(self, genome: np.ndarray) -> str | None:
        """HTML that animates or sounds one genome in the map explorer, if a picture is not enough."""
        return None

    # What algorithms ask of any problem.

    @property
    def abilities(self) -> set[str]:
        """The keys of `ABILITIES` that this problem offers."""
        offered = {a: getattr(type(self), name) is not getattr(Problem, name) for a, name in METHODS.items()}
        offered |= {"function": True, "descriptors": self.has_descriptors, "real_vectors": self.real_vectors}
        offered["policy"] = self.policy is not None
        return {ability for ability, has in offered.items() if has}

    def require(self, ability: str, user: str = "this method") -> None:
        """Refuse, before anything is evaluated, if the problem lacks what `user` needs."""
        if choice("ability", ability, ABILITIES) not in self.abilities:
            raise self.lacks(ABILITIES[ability].format(user=user))

    @property
    def is_quick(self) -> bool:
        """Whether the class declares `quick = True`: it gives the same bits each time, in microseconds.

        It also leaves the genomes as they are. A checkpoint works its results out again, and stores none. The
        promise is not inherited, and is void once a method is replaced.
        """
        return vars(type(self)).get("quick", False) and vars(self).keys().isdisjoint(EVALUATING)

    @property
    def concurrency(self) -> int:
        """How many evaluations run at once."""
        return 1

    def results(
        self,
        genomes: np.ndarray,
        want: str | None = None,
        rng: np.random.Generator | None = None,
        action_noise: float = 0.0,
        memory: dict[Any, Any] | None = None,
    ) -> Iterator[Piece]:
        """Yield checked (fitness, descriptors, extras) for consecutive rows of `genomes`, as they finish.

        `want` is "observations", "gradients" or "episodes", which arrive in the extras.
        `memory` is a run's own dictionary, in which a problem that skips repeats keeps what it has seen.
        """
        if want is not None:
            self.require(choice("want", want, ("observations", "gradients", "episodes")))
        if not self.has_descriptors and want != "observations":
            self.require("descriptors")
        return self._results(genomes, want, rng, action_noise, memory)

    def checked_results(self, fitness: Any, descriptors: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Fresh arrays of `count` results, with NaN for what is missing and numbers for categories' names."""
        return checked_result((fitness, descriptors), count, len(self.descriptor_bounds), 2, self._numbering)

    def _results(
        self, genomes: np.ndarray, want: str | None, rng: Any, noise: float, memory: Any
    ) -> Iterator[Piece]:
        if not self.is_quick:  # any other may change them
            genomes = genomes.copy() if self.genome_shape else self.checked_genomes(genomes)
        count, axes = len(genomes), len(self.descriptor_bounds)
        if want is None:
            yield *checked_result(self.evaluate(genomes), count, axes, 2, self._numbering), {}
        elif want == "episodes":
            fitness, descriptors, episodes = self.episodes(genomes, rng, noise)
            yield *self.checked_results(fitness, descriptors, count), episodes
        else:
            fitness, descriptors, extra = (self.differentiate if want == "gradients" else self.observe)(
                genomes
            )
            shape = (1 + axes, self.genome_size) if want == "gradients" else None
            yield with_extra((*self.checked_results(fitness, descriptors, count), {}), want, extra, shape)

    def _all_results(self, genomes: Any, want: str | None = None) -> Any:
        """What `evaluate`, `observe` or `differentiate` returns, for a subclass that writes `_results`."""
        genomes = self.checked_genomes(genomes)
        if want is not None:
            self.require(want)
        pieces = list(self._results(genomes, want, None, 0.0, None)) if len(genomes) else []
        parts = [(*piece[:2], piece[2].get(want or "")) for piece in pieces]
        parts = parts or [(np.empty(0), np.empty((0, len(self.descriptor_bounds))), np.empty(0))]
        return tuple(np.concatenate([part[i] for part in parts]) for i in range(3 if want else 2))

    def with_descriptor(self, function: Callable[..., Any], bounds: Any, **options: Any) -> "Problem":
        """The same problem, described by `function(observation)` of each recorded behaviour.

        Options: `batched=True` if the function takes all observations at once; `axis_names`; `cells`;
        and `samples(rng, n)`, which gives plausible descriptors to place Voronoi cells on.
        """
        return RedescribedProblem(self, function, bounds, **options)

    def make_cells(self, cells: CellChoice | None = None) -> Cells:
        """A tuple gives a grid, a whole number Voronoi cells, and None the problem's default."""
        cells = self.cells if cells is None else cells
        if isinstance(cells, Cells):
            if len(cells.bounds) != len(self.descriptor_bounds):
                raise ValueError(
                    f"These cells have {len(cells.bounds)} axes; the descriptor has {len(self.descriptor_bounds)}."
                )
            return cells
        if isinstance(cells, Sequence | np.ndarray):
            grid = Grid(cells, self.descriptor_bounds)
            for axis, names in self._numbering.items():
                if grid.bins[axis] != len(names) or grid.labels[axis] not in (None, list(names)):
                    raise ValueError(f"{self.axis_names[axis]} needs a bin for each of {list(names)!r:.200}.")
            named = [list(self._numbering.get(axis, ())) or bins for axis, bins in enumerate(cells)]
            return Grid(named, self.descriptor_bounds) if self._numbering else grid
        count = checked_count(cells, len(self.descriptor_bounds))
        samples = self.descriptor_samples(np.random.default_rng(0), 10 * count)
        return Voronoi.fit(count, self.descriptor_bounds, samples)

    def __repr__(self) -> str:
        axes = ", ".join(self.axis_names) if len(self.axis_names) <= 4 else f"{len(self.axis_names)} numbers"
        genes = f"{self.genome_size:,} {'parameters' if self.named_parameters else 'genes'}"
        return f"<{self.name}: {genes if self.genome_shape else 'text or trees'}, described by {axes}>"

    def _describe(self, bounds: Any, names: Sequence[str] | None, cells: CellChoice | None) -> None:
        self.descriptor_bounds, labels = bounds_and_labels("descriptor_bounds", bounds)
        axes = len(self.descriptor_bounds)
        if names is None:
            names = [f"descriptor {axis + 1}" for axis in range(axes)]
        self.axis_names = (names,) if isinstance(names, str) else tuple(map(str, names))
        if len(self.axis_names) != axes:
            raise ValueError(
                f"axis_names has {len(self.axis_names)} names, but the descriptor has {axes} axes."
            )
        if cells is None and (axes in DEFAULT_BINS or any(labels)):
            cells = tuple(len(names) if names else DEFAULT_BINS.get(axes, 4) for names in labels)
        self.cells: CellChoice = 1000 if cells is None else cells
        self._numbering = numbering(labels)
        if isinstance(cells, Cells) or (isinstance(cells, list | tuple) and any(map(are_names, cells))):
            self._numbering |= self.make_cells().numbering


class FunctionProblem(OwnGenomes, Problem):
    """See `Problem.from_function`."""

    def __init__(
        self,
        function: Function | None,
        *,
        descriptor_bounds: Any = None,
        name: str | None = None,
        batched: bool = False,
        gradient: Function | None = None,
        observations: bool = False,
        facts: bool = False,
        workers: int = 1,
        threads: int = 1,
        skip_repeats: bool = False,
        **options: Any,
    ) -> None:
        if function is not None and not callable(function):
            raise TypeError(f"from_function needs a function of a genome; got {function!r:.80}.")
        if skip_repeats and options.get("noisy"):
            raise ValueError("A noisy function must be asked again about a genome: leave out skip_repeats.")
        if gradient is not None and options.get("parameters") is not None:
            raise ValueError(
                "gradient is by plain genes: give genome_size and genome_bounds, not parameters."
            )
        self.has_descriptors = described = descriptor_bounds is not None
        if not described:
            if not observations:
                raise ValueError(
                    "Give descriptor_bounds: a (low, high) pair for each number of the descriptor."
                )
            descriptor_bounds, options["cells"] = (-1, 1), (1,)  # one cell, which keeps the best genome
        name = name or getattr(function, "__name__", "function").replace("<lambda>", "function")
        super().__init__(name=name, descriptor_bounds=descriptor_bounds, **options)
        self.function, self.gradient, self.skip_repeats = function, gradient, skip_repeats
        axes = len(self.descriptor_bounds)
        self._calls = Calls(
            function, axes, self._numbering, described, batched, observations, facts, workers, threads
        )

    @property
    def abilities(self) -> set[str]:
        traceable = self.function and self.genome_shape and not (self.named_parameters or self._calls.facts)
        offered = {
            "function": self.function is not None,
            "observations": self._calls.observations,
            "gradients": self.gradient or traceable,
        }
        return {ability for ability in super().abilities if offered.get(ability, True)}

    @property
    def concurrency(self) -> int:
        return self._calls.concurrency

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._all_results(genomes)

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._all_results(genomes, "observations")

    def differentiate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._all_results(genomes, "gradients")

    def _results(
        self, genomes: np.ndarray, want: str | None, rng: Any, noise: float, memory: Any
    ) -> Iterator[Piece]:
        if self.function is None:
            raise self.lacks(ABILITIES["function"])
        if want == "gradients" and self.gradient is None:
            from .autodiff import differentiate

            *result, slopes = differentiate(self.function, genomes, self._calls.axes, self._calls.batched)
            return iter(
                [with_extra((*self.checked_results(result[0], result[1], len(genomes)), {}), want, slopes)]
            )
        pieces = self._calls.pieces(
            self, genomes, want == "observations", memory if self.skip_repeats else None
        )
        return self._with_gradients(pieces, genomes) if want == "gradients" else pieces

    def _with_gradients(self, pieces: Iterator[Piece], genomes: np.ndarray) -> Iterator[Piece]:
        assert self.gradient is not None
        for piece in pieces:
            rows, genomes = np.split(genomes, [len(piece[0])])
            slopes = as_numbers(self.gradient(rows.copy())).astype(float)
            yield with_extra(piece, "gradients", slopes, (1 + self._calls.axes, self.genome_size))


class RedescribedProblem(Problem):
    """See `Problem.with_descriptor`."""

    def __init__(
        self,
        original: Problem,
        function: Function,
        bounds: Any,
        *,
        batched: bool = False,
        axis_names: Sequence[str] | None = None,
        cells: CellChoice | None = None,
        samples: Callable[[np.random.Generator, int], np.ndarray] | None = None,
    ) -> None:
        self.original, self.function, self.batched, self._samples = original, function, batched, samples
        self.rejects = original.rejects
        self._describe(bounds, axis_names, cells)
        described_by = getattr(function, "__name__", "").strip("<>")
        self.name = (
            f"{original.name} by {'another descriptor' if described_by in ('', 'lambda') else described_by}"
        )

    def __getattr__(self, name: str) -> Any:
        if name == "original" or name.startswith("__"):  # asked for while a copy is still empty
            raise AttributeError(name)
        return getattr(self.original, name)

    @property
    def concurrency(self) -> int:
        return self.original.concurrency

    def evaluate(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._all_results(genomes)

    def observe(self, genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._all_results(genomes, "observations")

    def _results(
        self, genomes: np.ndarray, want: str | None, rng: Any, noise: float, memory: Any
    ) -> Iterator[Piece]:
        axes = len(self.descriptor_bounds)
        for fitness, _, extras in self.original.results(genomes, "observations", memory=memory):
            # The function may change its argument.
            shown = extras["observations"].copy() if want else extras.pop("observations")
            descriptors, judged = np.full((len(fitness), axes), np.nan), np.flatnonzero(np.isfinite(fitness))
            if self.batched and len(judged):
                descriptors = self.checked_results(fitness, self.function(shown), len(fitness))[1]
            elif not self.batched:
                for row in judged:
                    result = fitness[row], self.function(shown[row])
                    descriptors[row] = checked_result(result, None, axes, 2, self._numbering)[1]
            yield fitness, descriptors, extras

    def descriptor_samples(self, rng: np.random.Generator, n: int) -> np.ndarray | None:
        return None if self._samples is None else self._samples(rng, n)

    def with_sigma(self, sigma: Any) -> "RedescribedProblem":
        problem = object.__new__(RedescribedProblem)
        vars(problem).update(vars(self), original=self.original.with_sigma(sigma))
        return self if sigma is None else problem

    def sample(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return self.original.sample(rng, n)

    def mutate(self, rng: np.random.Generator, genomes: np.ndarray) -> np.ndarray:
        return self.original.mutate(rng, genomes)

    def crossover(self, rng: np.random.Generator, parents: np.ndarray, mates: np.ndarray) -> np.ndarray:
        return self.original.crossover(rng, parents, mates)

    def draw(self, genome: np.ndarray, axes: "Axes") -> None:
        self.original.draw(genome, axes)

    def playback(self, genome: np.ndarray) -> str | None:
        return self.original.playback(genome)

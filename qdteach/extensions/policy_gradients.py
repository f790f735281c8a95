"""Policy gradient assisted MAP-Elites (Nilsson and Cully 2021)."""

import numpy as np

from ..core.algorithm import algorithm
from ..core.network import Network
from ..core.options import SIGMA, above_zero, real, whole
from ..core.problem import Problem
from ..core.search import Search
from ..core.variation import along_line
from .critics import TD3

MOST_STEPS = 100_000  # for one batch: the stop button has to wait for them


@algorithm(
    "policy",
    "episodes",
    batch_size=whole(100, minimum=3),
    sigma=SIGMA,
    line_sigma=real(0.2, low=0),
    critic_steps=whole(100, minimum=0, maximum=MOST_STEPS),
    policy_steps=whole(10, maximum=MOST_STEPS // 10),
    policy_rate=above_zero(0.015),
    discount=real(0.9, low=0, high=1),
)
def pga_map_elites(
    search: Search,
    batch_size: int,
    line_sigma: float,
    critic_steps: int,
    policy_steps: int,
    policy_rate: float,
    discount: float,
) -> None:
    """MAP-Elites in which half of the children are elites that have climbed a critic's gradient.

    The problem needs `episodes`, and a `policy`: the `Network`, with squashed outputs, that its genes are the
    weights of. Each batch trains the critics for `critic_steps`; 0 leaves them untrained, as a control.
    """
    problem, rng, archive, half = search.problem, search.rng, search.archive, batch_size // 2
    td3 = TD3(np.random.default_rng(rng.integers(2**63)), policy_of(problem), discount)
    search.state.update(actor=td3.actor, critics=td3.critics)  # their weights
    td3.buffer.add(search.first_batch(batch_size, want="episodes"))
    early = 2 * critic_steps // 3  # of each batch's training steps, these overlap with the batch before
    td3.train(early)
    while search.running:
        td3.train(critic_steps - early)  # the rest wait for its episodes, which expose the latest errors
        with td3.training(early if search.remaining > batch_size else 0) as coach:
            search.state.update(actor=coach.actor, critics=coach.critics)
            parents, mates = archive.sample(rng, batch_size), archive.sample(rng, half)
            genomes = parents.genomes  # copies, which turn into the children
            genomes[:half] = problem.mutate(rng, along_line(rng, genomes[:half], mates.genomes, line_sigma))
            genomes[half:-1] = coach.improved(genomes[half:-1], policy_steps, policy_rate)
            genomes[-1], parents.ids[-1] = coach.actor, -1  # the greedy actor descends from no elite
            children = search.evaluate(genomes, parents, want="episodes")
            archive.add(children)
        td3.buffer.add(children)  # even a rejected child's steps teach the critics


def policy_of(problem: Problem) -> Network:
    policy = problem.policy
    if not (isinstance(policy, Network) and policy.squash and policy.size == problem.genome_size):
        raise problem.lacks("a `policy` that is a Network(sizes, squash=True) with one weight for each gene")
    return policy

import signal
from functools import partial

import pytest
from threadpoolctl import threadpool_limits
from toys import assert_same_run, bowl, bowl_problem

import qdteach as qd
from qdteach.core.blas import thread_pools


def threads():
    return max((pool["num_threads"] for pool in thread_pools().select(user_api="blas").info()), default=1)


USUAL = threads()
pytestmark = pytest.mark.skipif(USUAL == 1, reason="BLAS has no threads to give up")
LARGE_PRODUCTS = {
    "cma_mae": partial(qd.cma_mae, qd.worlds.sphere(100), budget=30_000),
    "cma_me": partial(qd.cma_me, bowl_problem(genome_size=300), budget=30_000),
    "aurora": partial(qd.aurora, qd.worlds.maze("hard"), budget=20_000),
}


@pytest.mark.parametrize("name", LARGE_PRODUCTS)
def test_a_run_carries_on_exactly_with_another_number_of_cores(name, tmp_path):
    method = partial(LARGE_PRODUCTS[name], seed=0)
    with threadpool_limits(1):
        method(checkpoint=tmp_path / "run", callback=lambda run: run.evaluations > 15_000)
        unbroken = method()
    assert_same_run(method(checkpoint=tmp_path / "run"), unbroken)


def test_only_the_algorithm_gives_up_its_threads():
    in_function, in_algorithm = set(), set()

    def function(genomes):
        in_function.add(threads())
        return bowl(genomes)

    qd.cma_me(
        bowl_problem(function),
        budget=200,
        callback=lambda run: in_algorithm.add(threads()) or run.evaluations > 99,
    )
    assert in_function == {USUAL} and in_algorithm == {1} and threads() == USUAL


def test_the_threads_are_back_after_an_error_and_while_a_laboratory_waits():
    with pytest.raises(ZeroDivisionError):
        qd.map_elites(qd.worlds.sphere(4), budget=200, callback=lambda run: 1 / 0)
    assert threads() == USUAL
    lab = qd.ask_tell(qd.map_elites, qd.worlds.sphere(4), budget=200)
    lab.tell(*bowl(lab.ask()))
    assert threads() == USUAL
    with threadpool_limits(1):
        assert threads() == 1


@pytest.mark.parametrize("change", range(1, 7))
def test_a_stop_while_the_threads_change_leaves_them_as_they_were(change, monkeypatch):
    library, changes = thread_pools().select(user_api="blas").lib_controllers[0], []
    set_threads = library.set_num_threads

    def pressed_meanwhile(count):
        set_threads(count)
        changes.append(count)
        if len(changes) == change:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(library, "set_num_threads", pressed_meanwhile)
    with pytest.raises(KeyboardInterrupt):
        qd.cma_me(bowl_problem(), budget=2000)
    assert library.num_threads == threads() == USUAL

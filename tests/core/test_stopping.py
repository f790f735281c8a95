"""The stop button and progress, in a script, with the default workers."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from endless import COMPARISON, SEARCH, all_end, posix

from qdteach.core.stopping import uninterrupted

KERNELS = """
import random, signal, numpy as np, qdteach as qd
maze, rng = qd.worlds.maze("hard"), np.random.default_rng(0)
genomes = maze.mutate(rng, maze.sample(rng, 1))
signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(2000):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(5e-5, 2e-4))
        while True:
            maze.mutate(rng, genomes)
    except KeyboardInterrupt:
        pass
"""


@pytest.fixture(autouse=True)
def default_workers(monkeypatch):
    monkeypatch.delenv("QDTEACH_WORKERS", raising=False)


def script(source):
    quick = "import qdteach.core.progress as progress; progress.FIRST_LOG = 0; progress.LOG_EVERY = 0\n"
    command = [sys.executable, "-c", quick + source]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)


@posix
def test_an_interrupt_never_crashes_a_kernel():
    subprocess.run([sys.executable, "-c", KERNELS], check=True, timeout=300)


def test_a_press_waits_for_work_that_must_be_whole():
    done = []
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        signal.raise_signal(signal.SIGINT)
        done.append(True)
    assert done


@posix
@pytest.mark.parametrize(
    ("source", "progress", "advice"),
    [
        (SEARCH, "QD-score", "qd.interrupted_run()"),
        (COMPARISON, "2 of 4 runs", "qd.interrupted_comparison()"),
    ],
    ids=["search", "comparison"],
)
def test_a_script_logs_its_progress_and_stops_in_a_few_lines(source, progress, advice):
    with script(source) as process:
        assert any(progress in line for line in process.stderr)
        children = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        lines = [line for line in process.stderr if " to go" not in line]
    assert advice in lines[0]
    assert len(lines) <= 2
    assert all_end(children)


def test_workers_end_with_a_killed_parent():
    with script(COMPARISON.replace("seeds=4", "seeds=4, workers=2")) as process:
        assert any("2 of 4 runs" in line for line in process.stderr)
        children = psutil.Process(process.pid).children()
        process.kill()
        assert len(children) >= 2
        assert all_end(children)

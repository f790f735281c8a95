import ast
import contextlib
import os
import re
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import in_kernel
import nbformat
import pytest
from driving import TOOLS_REQUIRED
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# The environment need not be activated, but nbgrader looks for its `alembic` command on the PATH.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
# Every core has tests of its own, so OpenBLAS's idle threads should sleep at once, and not spin.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
in_kernel.hurry()


def pytest_addoption(parser):
    parser.addoption(
        "--lesson-seeds", default="0", help="values of SEED to run the lessons with: 100,200,300"
    )


def pytest_generate_tests(metafunc):
    if "lesson_seed" in metafunc.fixturenames:
        seeds = [int(seed) for seed in metafunc.config.getoption("lesson_seeds").split(",")]
        metafunc.parametrize("lesson_seed", seeds, scope="session", ids=lambda seed: f"SEED={seed}")


def pytest_collection_modifyitems(items):
    in_kernel.move_into_kernels(items)
    for item in items:  # here, as a set-up hook in this folder would not reach the notebooks' cells
        module = in_kernel.EXTRAS.get(in_kernel.lesson_of(item) or item.path.stem)
        if module and not find_spec(module) and not TOOLS_REQUIRED:
            item.add_marker(pytest.mark.skip(f"this lab needs {module}"))


@pytest.fixture(scope="session")
def run_lesson(lesson_seed, tmp_path_factory):
    """`run_lesson(name)` gives a notebook's variables, and in `.shown` the last value of each cell."""
    finished = {}

    def run(name):
        if in_kernel.watched:
            return SimpleNamespace(**in_kernel.get_ipython().user_ns | vars(in_kernel.watched))
        if name not in finished:
            finished[name] = None
            with contextlib.chdir(tmp_path_factory.mktemp(Path(name).name)):
                finished[name] = _execute(in_kernel.NOTEBOOKS / f"{name}.ipynb", lesson_seed)
        assert finished[name] is not None, f"{name} failed to run: see the first error"
        return finished[name]

    return run


def _execute(path, seed):
    cells = [cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    cells[0], found = re.subn(r"(?m)^SEED = 0\b", f"SEED = {seed}", cells[0])
    assert found == 1, "the first code cell must set SEED = 0"
    record = SimpleNamespace(shown=[], every_result=[])
    variables = {"__name__": "__main__", "display": record.shown.append}
    for number, source in enumerate(cells, start=1):
        tree, label = ast.parse(source), f"{path.name} [{number}]"
        last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, label, "exec"), variables)
        value = last and eval(compile(ast.Expression(last.value), label, "eval"), variables)
        in_kernel.note(record, variables, value)
    return SimpleNamespace(**variables | vars(record))

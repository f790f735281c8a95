"""Lets one run of a lesson serve both nbval and the tests of its conclusions.

When nbval runs a lesson or lab, the lesson's own tests leave the session, and run as a last cell in its kernel.
"""

import contextlib
import gc
import io
import os
import pickle
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import cloudpickle
import pytest
from IPython import get_ipython
from IPython.display import display

TESTS = Path(__file__).parent
NOTEBOOKS = TESTS.parent / "notebooks"
EXTRAS = {
    "simulator": "gymnasium",
    "language_models": "transformers",
}  # a module that each of these labs needs

watched = None  # in a kernel: what the lesson has shown so far


def lesson_of(item):
    """The name of the notebook whose run this test looks at, if any."""
    if "run_lesson" not in getattr(item, "fixturenames", ()):
        return None
    path = item.callspec.params.get("path")
    return path.stem if path else item.path.stem.removeprefix("test_")


def move_into_kernels(items):
    notebooks = {item.path.stem: item.parent for item in items if item.path.is_relative_to(NOTEBOOKS)}
    arranged = [item for item in items if lesson_of(item) not in notebooks]
    for name, notebook in notebooks.items():
        cells = [item for item in arranged if item.parent is notebook]
        tests = [str(TESTS.parent / item.nodeid) for item in items if lesson_of(item) == name]
        prologue = f"import sys; sys.path.append({str(TESTS)!r}); import in_kernel; in_kernel.watch()"
        arranged.insert(arranged.index(cells[0]), _cell(cells[0], "set-up", prologue))
        if tests:
            arranged.insert(
                arranged.index(cells[-1]) + 1, _cell(cells[0], "conclusions", f"in_kernel.test({tests})")
            )
    items[:] = arranged


def watch():
    """Work in an empty folder, and note what each cell shows."""
    global watched
    hurry()
    share_the_cores()
    shell, folder = get_ipython(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    watched = SimpleNamespace(shown=[], every_result=[], _folder=folder)
    os.chdir(folder.name)
    shell.user_ns["display"] = lambda value: (watched.shown.append(value), display(value))[1]
    shell.events.register("post_run_cell", lambda cell: note(watched, shell.user_ns, cell.result))


def hurry():
    gc.set_threshold(50_000)  # at the usual 700, looking for cycles takes a tenth of Python's time
    sys.modules["rfc3987_syntax"] = None  # nbformat can do without it, and it takes a second to import


def share_the_cores():
    """Start no workers on cores that other tests fill. Jobs and their results still travel as they would to one."""
    from qdteach.core import parallel, parcel
    from qdteach.core.blas import thread_pools

    cores = max(os.cpu_count() // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")), 1)
    for limit in ("QDTEACH_WORKERS", "OMP_NUM_THREADS"):  # the second is for PyTorch
        os.environ.setdefault(limit, str(cores))
    thread_pools().limit(limits=cores)
    run_here = parallel._here

    def by_parcel(job, items, keys):
        for place, result in run_here(parcel.unpack(parcel.pack(job)[0])[0], items, keys):
            yield place, pickle.loads(cloudpickle.dumps(result))

    parallel._here = by_parcel


def note(record, variables, last_value):
    """A lesson may reuse the name `result` to free large comparisons; `every_result` has them all, in order."""
    if last_value is not None:
        record.shown.append(last_value)
    if "result" in variables and not (record.every_result and record.every_result[-1] is variables["result"]):
        record.every_result.append(variables["result"])


def test(tests):
    with contextlib.redirect_stdout(report := io.StringIO()):
        gc.freeze()  # pytest ends by collecting garbage, five times over
        plain = ["--disable-plugin-autoload", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
        code = pytest.main(["-q", "--tb=short", *plain, *tests])
    assert code == 0, report.getvalue()


def _cell(like, name, source):
    import nbformat  # not before `hurry`

    cell = nbformat.v4.new_code_cell(source, execution_count=1)
    return type(like).from_parent(like.parent, name=name, cell_num=0, cell=cell, options=like.options)

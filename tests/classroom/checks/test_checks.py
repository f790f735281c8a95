"""The checks as a learner meets them."""

import cProfile

import numpy as np
import pytest
from classroom.handing_in import RIGHT, SOLUTION
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import qdteach as qd
from qdteach.classroom import Checks, exercise
from qdteach.classroom.checks.calling import Call, local_caller
from qdteach.classroom.checks.plain_data import decode, encode


@pytest.fixture
def learner(monkeypatch):
    """Runs code as a cell, checks total_quality, and returns what was shown."""
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    namespace = {"__name__": "__main__", "np": np, "shown": shown}
    namespace["check"] = Checks(str(SOLUTION.with_suffix("")), namespace)

    def run(code):
        exec(code, namespace)
        assert namespace["check"]("total_quality") is None
        return shown[-1]

    run.namespace, run.check = namespace, namespace["check"]
    return run


@pytest.mark.parametrize(
    ("body", "parts"),
    [
        ("return np.nansum(f)", ["passes"]),
        (
            "return f.sum()",
            ["adds nothing", "Input: f = array([0.64, 0.27, 0.04,  nan])", "Expected: 0.95", "Returned: nan"],
        ),
        ("np.nansum(f)", ["returned None"]),
        ("return f", ["wrong shape"]),
        ("return 'one'", ["Returned: 'one'"]),
        ("return f[9]", ["raised IndexError", "out of bounds"]),
        ("raise SystemExit", ["raised SystemExit"]),
        ("return (x for x in f)", ["plain data"]),
        ("raise NotImplementedError", ["Not answered yet"]),
        ("total = np.nansum(f); raise NotImplementedError", ["Delete that line"]),
    ],
)
def test_a_check_displays_and_never_raises(learner, body, parts):
    shown = learner(f"def total_quality(f): {body}")
    assert all(part in shown["text/plain"] for part in parts), shown["text/plain"]
    assert learner.check.passed("total_quality") == (parts == ["passes"])
    assert learner.check.attempted("total_quality") == (body in ("return np.nansum(f)", "return f.sum()"))


def test_raising_form_and_quiet_stderr(learner, capfd):
    learner("def total_quality(f):\n    np.log(np.zeros(1))\n    return np.nansum(f)")
    assert learner.check.require("total_quality") is None and capfd.readouterr().err == ""
    learner.namespace["total_quality"] = np.sum
    assert not learner.check.passed("total_quality")
    with pytest.raises(AssertionError, match="adds nothing"):
        learner.check.require("total_quality")


def test_hints_come_in_stages_and_output_stays_text(learner):
    page = learner("def total_quality(f): return '<script>'")["text/html"]
    assert page.endswith("</details></details></div>") and "<script>" not in page
    for last in ("Hint 1 of 2", "Hint 2 of 2", "Hint 2 of 2"):
        learner.check.hint("total_quality")
        assert learner.namespace["shown"][-1]["text/plain"].startswith(last)


@pytest.mark.parametrize(
    "code",
    [
        "from qdteach.core.arguments import whole_number as total_quality",
        "import qdteach as qd\ndef helper(): return qd.Grid\n"
        "def total_quality(f): return helper() and np.nansum(f)",
        "def total_quality(f):\n    from qdteach import Grid\n    return np.nansum(f)",
        "from qdteach.core import arguments\nhidden = [arguments.whole_number]\n"
        "def total_quality(f): return hidden[0]('n', 1) * np.nansum(f)",
    ],
)
def test_the_library_earns_nothing(learner, code):
    assert "Write this one yourself" in learner(code)["text/plain"]


def test_a_mistake_escapes_from_a_search():
    @exercise(points=1, hints=[])
    def describe(answer, rng):
        problem = qd.Problem.from_function(
            lambda x: (0.0, answer(x)), genome_size=2, descriptor_bounds=[(0, 1)] * 2
        )
        qd.map_elites(problem, budget=20, seed=0)

    assert describe.judge(local_caller({"describe": lambda x: x}), 0) is None
    assert (
        describe.judge(local_caller({"describe": lambda x: x[5]}), 0).hint
        == "Your function raised IndexError."
    )


def test_a_broken_check_is_not_the_students_mistake():
    with pytest.raises(ZeroDivisionError):
        exercise(points=1, hints=[])(lambda answer, rng: 1 / 0).judge(local_caller({}), 0)


LEAVES = st.none() | st.integers() | st.floats() | st.text() | st.booleans()
ARRAYS = arrays.arrays(
    st.sampled_from(["f4", "f8", "i2", "u8", "?", "U3"]), arrays.array_shapes(min_dims=0, min_side=0)
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.recursive(
        LEAVES | ARRAYS,
        lambda x: st.lists(x) | st.tuples(x, x) | st.dictionaries(st.tuples(st.integers()), x),
        max_leaves=5,
    )
)
def test_plain_data_comes_back_as_it_went(value):
    assert repr(decode(encode(value))) == repr(value)


def test_object_arrays_are_refused():
    with pytest.raises(ValueError, match="not plain"):
        decode(b'{"array": ["O", [1], "AAAAAAAAAAA="]}')


def test_a_syntax_error_does_not_leave_the_old_tick(learner):
    learner("def total_quality(f): return np.nansum(f)")
    shown = learner("_ih = ['def total_quality(f)\\n    return 0']")["text/plain"]
    assert "syntax error" in shown and "Line: def total_quality(f)" in shown


def test_an_answer_too_slow_for_the_grader_gets_no_tick(learner, monkeypatch):
    monkeypatch.setattr("qdteach.classroom.checks.self_check.SECONDS", 0.001)
    assert "out of time" in learner("def total_quality(f): return sum(range(10**6))")["text/plain"]


def test_the_tally_counts_ticks_and_answers_that_pass_now(learner):
    learner("def total_quality(f): return np.nansum(f)")
    exec(RIGHT["bin_numbers"] + "\ntotal_quality = len", learner.namespace)
    learner.check.tally()
    lines = learner.namespace["shown"][-1]["text/plain"].split("\n")
    assert lines[:2] == ["**3 of 6 points** for code.", "bin_numbers: ✓ 2 of 2"]
    assert "defined again" in lines[2] and lines[3] == "small_steps: ✗ 0 of 3"


def test_a_check_leaves_the_global_random_stream_alone(learner):
    learner(
        "np.random.seed(5); first = np.random.rand(); np.random.seed(5)\ndef total_quality(f): return np.random.rand()"
    )
    assert eval("np.random.rand() == first", learner.namespace)


@pytest.mark.parametrize("forbidden", [(), ("qdteach.novelty",)])
def test_a_profiler_changes_no_verdict_and_carries_on(forbidden):
    def afterwards():
        pass

    caller = local_caller({"answer": lambda given: given(2)})
    with cProfile.Profile() as profile:
        reply = caller(Call("computed", "answer", [lambda x: x + 1], forbidden))
        afterwards()
    assert reply == ("returned", 3)
    assert afterwards.__code__ in [entry.code for entry in profile.getstats()]

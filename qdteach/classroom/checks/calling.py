"""Calling a student's function. This side runs where the function lives: in the notebook or the sandbox."""

import dis
import random
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Literal, NamedTuple

import numpy as np

from .plain_data import decode, encode

SECONDS = 20  # of processor time, for all the calls of one exercise
IDENTITY = ("IDENTIFIER", "CLASS_NAME")
CallBack = Callable[[int, Sequence[Any]], Any]  # calls the function that the check gave as that argument


class Call(NamedTuple):
    """What a check asks of a notebook: a function's result, one typed in by hand, or who the student is."""

    kind: Literal["computed", "typed", "identity"]
    name: str
    args: Sequence[Any] = ()
    forbidden: Sequence[str] = ()
    number: int = 0  # of the call, within its check
    functions: Sequence[int] = ()  # which arguments are the check's own functions, and stay with it

    @property
    def plain(self) -> "Call":
        functions = [place for place, value in enumerate(self.args) if callable(value)]
        return self._replace(
            args=[None if callable(value) else value for value in self.args], functions=functions
        )


Caller = Callable[[Call], tuple[str, Any]]  # gives (outcome, content)


def respond(namespace: dict[str, Any], call: Call, call_back: CallBack) -> bytes:
    """The encoded pair (outcome, content)."""
    if call.kind == "identity":
        return encode(("returned", [str(namespace.get(name, "")) for name in IDENTITY]))
    function = namespace.get(call.name)
    if not callable(function):
        return encode(("missing", None))
    if call.forbidden and any(_within(module, call.forbidden) for module in _modules_named(function, set())):
        return encode(("forbidden", None))
    entered = set()

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_globals is not globals():
            entered.add(frame.f_globals.get("__name__"))

    args = [
        _stand_in(call_back, place) if place in call.functions else value
        for place, value in enumerate(call.args)
    ]
    random.seed(call.number)  # an answer that uses a global stream gets the same verdict every time
    np.random.seed(call.number)  # noqa: NPY002
    try:
        with _watched_by(watch) if call.forbidden else nullcontext():
            value = function(*args)
    except NotImplementedError:
        return encode(
            ("unanswered" if _only_names(function, {"NotImplementedError"}) else "unfinished", None)
        )
    except (Exception, SystemExit) as error:
        return encode(("raised", describe(error, namespace)))
    if any(_within(module, call.forbidden) for module in entered):
        return encode(("forbidden", None))
    if call.kind == "typed" and not _only_names(function, {"np", "array", "NotImplementedError"}):
        return encode(("not typed", None))
    try:
        return encode(("returned", value))
    except (TypeError, ValueError, RecursionError):
        return encode(("not plain", None))


def local_caller(namespace: dict[str, Any], seconds: float = float("inf")) -> Caller:
    """Calls functions in this process, copying data both ways and counting time as the grader does."""

    def caller(call: Call) -> tuple[str, Any]:
        nonlocal seconds

        def call_back(place: int, args: Sequence[Any]) -> Any:
            return decode(encode(call.args[place](*decode(encode(args)))))

        start = time.thread_time()
        reply = respond(namespace, Call(*decode(encode(call.plain))), call_back)
        seconds -= time.thread_time() - start
        return decode(reply) if seconds >= 0 else ("slow", None)

    return caller


def describe(error: BaseException, namespace: dict[str, Any]) -> tuple[str, str, str]:
    """The error's built-in kind, its message, and the line of the student's code that caused it."""
    kind = next(cls.__name__ for cls in type(error).__mro__ if cls.__module__ == "builtins")
    own = [step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is namespace]
    lines = traceback.StackSummary.extract(iter(own[-1:]))
    return kind, str(error)[:500], (lines[0].line or "") if lines else ""


def _stand_in(call_back: CallBack, place: int) -> Callable[..., Any]:
    def given_function(*args: Any) -> Any:
        with _watched_by(None):  # what the check does is not the student's doing
            return call_back(place, args)

    return given_function


@contextmanager
def _watched_by(watch: Callable[..., None] | None) -> Iterator[None]:
    profiler: Any = sys.getprofile()  # %prun's is no function, and must put itself back
    put_back = getattr(profiler, "enable", partial(sys.setprofile, profiler))
    try:
        sys.setprofile(watch)
        yield
    finally:
        put_back()


def _only_names(function: Any, names: set[str]) -> bool:
    """Whether a function can reach nothing outside itself but these names."""
    if (
        not isinstance(function, FunctionType)
        or function.__closure__
        or function.__defaults__
        or function.__kwdefaults__
    ):
        return False
    return all(
        step.argval in names for step in _instructions(function.__code__) if step.opcode in dis.hasname
    )


def _within(module: Any, packages: Sequence[str]) -> bool:
    return isinstance(module, str) and any(f"{module}.".startswith(f"{package}.") for package in packages)


def _modules_named(thing: Any, seen: set[int]) -> Iterator[Any]:
    """The modules that a function and its helpers name. A profiler alone would miss compiled kernels."""
    if id(thing) in seen:
        return
    seen.add(id(thing))
    if isinstance(thing, ModuleType):
        yield thing.__name__
    elif callable(thing):
        yield getattr(thing, "__module__", None)
        function = getattr(thing, "py_func", thing)
        if getattr(function, "__module__", None) == "__main__" and hasattr(function, "__code__"):
            for step in _instructions(function.__code__):
                if step.opname == "IMPORT_NAME":
                    yield step.argval
                elif step.opname == "LOAD_GLOBAL":
                    yield from _modules_named(function.__globals__.get(step.argval), seen)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)

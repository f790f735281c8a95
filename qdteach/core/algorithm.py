"""Turns a function of a `Search` into an algorithm that is called on a problem and returns a run."""

import functools
import inspect
import json
from collections.abc import Callable
from typing import Any

from .options import Option, bind, settled
from .run import Run
from .search import Restart, Search

Algorithm = Callable[..., Run]
Parameter = inspect.Parameter


def algorithm(
    *abilities: str, blas: Any = True, **declared: Option
) -> Callable[[Callable[..., None]], Algorithm]:
    """`function(search, **options)` becomes `function(problem, *, budget, **options, **shared options)`.

    The problem must have these `abilities`, and the `declared` options reach the function settled.
    `blas=False` says that it multiplies no matrices, which spares each batch the change of BLAS's threads.
    """

    def decorate(function: Callable[..., None]) -> Algorithm:
        name, signature = function.__name__, _public_signature(function, declared)

        @functools.wraps(function)
        def run(*args: Any, **kwargs: Any) -> Run:
            shared = bind(name, signature, args, kwargs).arguments
            given = {key: shared.pop(key) for key in declared if key in shared}
            changed = {key: value for key, value in _plain(given).items() if value != declared[key].default}
            with _NamedSearch({"algorithm": name, **changed}, blas, **shared) as search:
                for ability in abilities:
                    search.problem.require(ability, name)
                values = settled(declared, given, search=search)
                try:
                    function(search, **values)
                except Restart:
                    function(search, **values)
            return search.run

        run.__signature__ = signature  # type: ignore[attr-defined]
        shared_help = inspect.cleandoc(Search.__doc__ or "").partition("\n\n")[2]
        run.__doc__ = f"{inspect.getdoc(function) or ''}\n\nOptions of every algorithm:\n\n{shared_help}"
        return run

    return decorate


class _NamedSearch(Search):
    def __init__(self, method: dict[str, Any], blas: bool, **shared: Any) -> None:
        self.method, self.uses_blas = method, blas
        super().__init__(**shared)


def _plain(given: dict[str, Any]) -> dict[str, Any]:
    """The options as data that a checkpoint can keep. Of a function or other object, only the name counts."""

    def stand_in(value: Any) -> Any:
        return (
            value.tolist() if hasattr(value, "tolist") else getattr(value, "__name__", type(value).__name__)
        )

    return json.loads(json.dumps(given, default=stand_in, skipkeys=True))


def _public_signature(function: Callable[..., None], declared: dict[str, Option]) -> inspect.Signature:
    problem, budget, *shared = inspect.signature(Search).parameters.values()
    types = function.__annotations__
    own = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=option.default, annotation=types.get(name, Any))
        for name, option in declared.items()
    ]
    return inspect.Signature(
        [problem, budget.replace(kind=Parameter.KEYWORD_ONLY), *own, *shared], return_annotation=Run
    )

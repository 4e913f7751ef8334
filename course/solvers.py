"""Marks the functions that work out answers, which a task marked *by hand* may not call."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

listeners: list[Callable[[], None]] = []
"""Each is called whenever a solver is. The grader adds one."""


def solver(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for listener in listeners:
            listener()
        return function(*arguments, **keywords)

    return call

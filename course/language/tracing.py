"""A record of the last thing that went wrong in a tracer, which outlives an equation's `except`."""

from contextvars import ContextVar

last_signal: ContextVar[BaseException | None] = ContextVar("last_signal", default=None)


class Signal(BaseException):
    """A tracer met a step that it cannot take as a plain number would.

    Making one records it, so whoever called the equation finds it even if it was caught.
    """

    def __init__(self, *details: object) -> None:
        super().__init__(*details)
        last_signal.set(self)

"""Which marker has which answer open, so that each is handed a different one."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field

LIFETIME = 120  # seconds without a sign of the marker, after which the answer returns to the queue


@dataclass
class Claims:
    """Each marker holds one answer at most. An open page renews its claim, after a restart too."""

    held: dict[str, tuple[Hashable, float]] = field(default_factory=dict)

    def take(self, marker: str, answer: Hashable) -> None:
        self.held[marker] = (answer, time.monotonic())

    def release(self, marker: str) -> None:
        self.held.pop(marker, None)

    def of_others(self, marker: str) -> dict[Hashable, str]:
        """Who else holds which answer."""
        oldest = time.monotonic() - LIFETIME
        return {
            answer: holder
            for holder, (answer, since) in self.held.items()
            if holder != marker and since > oldest
        }

"""A mark, a rubric, and the one rule that gives their points.

An answer has the sum of its items, or with full marks the question's points. Deductions come off
either, down to 0. Typed points replace that result, and a regrade replaces those.

>>> rubric = Rubric((Item("a", "Sound.", 3), Item("b", "Neat.", 1), Item("c", "A gap.", -0.5)))
>>> rubric.points(Mark(items=("a", "c"), out_of=4))
2.5
>>> rubric.points(Mark(start=Start.FULL, items=("c",), out_of=5))
4.5
>>> rubric.points(Mark(items=("c",), out_of=4)) is None
True
"""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple


class Start(StrEnum):
    UNMARKED = ""  # until an item is given
    NONE = "none"
    FULL = "full"


@dataclass(frozen=True)
class Mark:
    """All that people have decided about one answer, or about a submission as a whole."""

    start: Start = Start.UNMARKED
    items: tuple[str, ...] = ()  # by `Item.key`
    typed: float | None = None
    remark: str = ""
    override: float | None = None  # a regrade
    reason: str = ""  # for the override
    extra: float | None = None  # formgrader's extra credit
    accepted: bool = False  # of a held submission
    # As they were when the points were last given:
    by: str = ""
    out_of: float | None = None
    auto: float | None = None

    def __bool__(self) -> bool:
        return self != NO_MARK

    def dump(self) -> str:
        given = {
            f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default
        }
        return json.dumps(given)


NO_MARK = Mark()


@lru_cache(maxsize=4096)
def load_mark(text: str | None) -> Mark:
    if not (given := json.loads(text or "{}")):
        return NO_MARK
    kinds = {"start": Start(given.get("start", "")), "items": tuple(given.get("items", ()))}
    return Mark(**given | kinds)


@dataclass(frozen=True)
class Item:
    key: str  # its first wording
    words: str  # for markers, and for students who were given it
    points: float
    label: str = ""  # for students who missed it
    source: tuple[float, str] | None = None  # the source's points and label; None if added here
    removed: bool = False  # answers that were given it keep it


class Loss(NamedTuple):
    points: float
    item: Item | None  # a labelled item that was missed, or a deduction; None for all the rest


@dataclass(frozen=True, eq=False)
class Rubric(Mapping[str, float]):
    """The points of each item that can be given, by its key."""

    entries: tuple[Item, ...] = ()
    revision: int = 0  # the event in the history that made it

    @property
    def live(self) -> list[Item]:
        return [item for item in self.entries if not item.removed]

    @property
    def total(self) -> float:
        return round(sum(points for points in self.values() if points > 0), 6)

    def __getitem__(self, key: str) -> float:
        return {item.key: item.points for item in self.live}[key]

    def __iter__(self) -> Iterator[str]:
        return (item.key for item in self.live)

    def __len__(self) -> int:
        return len(self.live)

    def item(self, key: str) -> Item | None:
        return next((item for item in self.entries if item.key == key), None)

    def given(self, mark: Mark) -> list[Item]:
        """Full marks include any item that was added later."""
        full = mark.start is Start.FULL
        return [
            item
            for item in self.entries
            if item.key in mark.items or (full and item.points > 0 and not item.removed)
        ]

    def missed(self, mark: Mark) -> list[Item]:
        """None is known to be missed where the points were chosen without the rubric."""
        given = self.given(mark)
        if mark.override is not None or not (mark.start or any(i.points >= 0 for i in given)):
            return []
        return [item for item in self.live if item.points > 0 and item not in given]

    def points(self, mark: Mark) -> float | None:
        for chosen in (mark.override, mark.typed):
            if chosen is not None:
                return chosen
        worth = [item.points for item in self.given(mark)]
        earned = [points for points in worth if points >= 0]
        if not (earned or mark.start):
            return None
        most = math.inf if mark.out_of is None else mark.out_of
        base = most if mark.start is Start.FULL else min(most, sum(earned))
        return max(0, round(base + sum(points for points in worth if points < 0), 6))

    def losses(self, mark: Mark, most: float) -> list[Loss]:
        """Where the points went, adding up to all that was lost."""
        if (points := self.points(mark)) is None:
            return []
        left, losses = round(most - points, 6), []
        if mark.override is None and mark.typed is None:
            missed = [item for item in self.missed(mark) if item.label]
            for item in missed + [item for item in self.given(mark) if item.points < 0]:
                if (lost := min(left, abs(item.points))) > 0:
                    losses.append(Loss(lost, item))
                    left = round(left - lost, 6)
        return [*losses, Loss(left, None)] if left > 0 else losses

    def dump(self) -> str:
        return json.dumps([asdict(item) for item in self.entries])


@lru_cache(maxsize=256)
def load_rubric(text: str | None, revision: int = 0) -> Rubric:
    rows = json.loads(text or "[]")
    items = (Item(**row | {"source": row["source"] and tuple(row["source"])}) for row in rows)
    return Rubric(tuple(items), revision)

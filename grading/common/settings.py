"""Read ladder.toml, the course's one optional settings file."""

import difflib
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from grading.common.errors import LadderError
from grading.common.limits import Limits
from grading.common.paths import Course
from grading.common.wording import suggest

FILE = "ladder.toml"


@dataclass(frozen=True)
class LatePolicy:
    """Percentages are of the assignment's points."""

    percent: float = 0
    percent_per_day: float = 0
    max_percent: float = 100
    grace_minutes: float = 0


@dataclass(frozen=True)
class AssignmentSettings:
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    handed_in: dict[str, datetime] = field(default_factory=dict)
    column: str | None = None


@dataclass(frozen=True)
class ReleaseSettings:
    public: tuple[str, ...] = ()  # files and folders that the leak guard lets through unread


@dataclass(frozen=True)
class Settings:
    timezone: tzinfo = UTC
    late: LatePolicy = LatePolicy()
    assignments: dict[str, AssignmentSettings] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    release: ReleaseSettings = ReleaseSettings()
    states_policy: bool = False  # whether there is a [late] table, if only to say 0

    def of(self, assignment: str) -> AssignmentSettings:
        return self.assignments.get(assignment, AssignmentSettings())


def load_settings(course: Course) -> Settings:
    path = course.root / FILE
    if not path.exists():
        return Settings()
    try:
        raw = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeError as error:
        raise LadderError(f"{FILE} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise LadderError(
            f"{FILE} cannot be read: {error}. Write a time as 2027-02-01 23:59:00, a number "
            'without a unit, and text or a student\'s id in "straight quotes".'
        ) from error
    _check_table(raw, "the top level", ["timezone", "late", "assignments", "limits", "release"])
    zone = _zone(raw["timezone"]) if "timezone" in raw else None
    tables = _check_table(raw.get("assignments", {}), "[assignments]", course.assignments())
    return Settings(
        zone or UTC,
        _late_policy(raw.get("late", {})),
        {name: _assignment(table, f"assignments.{name}", zone) for name, table in tables.items()},
        _limits(raw.get("limits", {})),
        _release(raw.get("release", {})),
        "late" in raw,
    )


def _check_table(table: Any, where: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    """Refuse what is not a table, or has a key other than these."""
    if not isinstance(table, dict):
        raise LadderError(f"{FILE}: {where} must be a table of `key = value` lines.")
    for key in table:
        if keys is not None and key not in keys:
            hint = suggest(key.lower(), keys)
            raise LadderError(f"{FILE}: {where} has an unknown key {key!r}. {hint}")
    return table


def _names(cls: type) -> list[str]:
    return [entry.name for entry in fields(cls)]


def _zone(name: Any) -> tzinfo:
    with suppress(KeyError, ValueError, TypeError, OSError):
        return ZoneInfo(name)
    near = difflib.get_close_matches(str(name).title(), available_timezones(), n=1)
    example = near[0] if near else "Europe/London"
    raise LadderError(f'{FILE}: there is no time zone {name!r}. Write one such as "{example}".')


def _late_policy(table: Any) -> LatePolicy:
    for key, value in _check_table(table, "[late]", _names(LatePolicy)).items():
        most = 100 if "percent" in key else 10**6
        if type(value) not in (int, float) or not 0 <= value <= most:
            raise LadderError(
                f"{FILE}: late.{key} must be a number from 0 to {most}, not {value!r}."
            )
    return LatePolicy(**table)


def _limits(table: Any) -> dict[str, Any]:
    for name, value in _check_table(table, "[limits]", _names(Limits)).items():
        usual = getattr(Limits(), name)
        if type(value) not in (int, type(usual)) or not value > 0:
            raise LadderError(
                f"{FILE}: limits.{name} must be a positive number such as {usual}, not {value!r}."
            )
    return table


def _release(table: Any) -> ReleaseSettings:
    paths = _check_table(table, "[release]", _names(ReleaseSettings)).get("public", [])
    if not isinstance(paths, list) or not all(isinstance(path, str) and path for path in paths):
        raise LadderError(
            f'{FILE}: release.public must be a list such as ["source/01-warm-up/rubric.md"].'
        )
    return ReleaseSettings(tuple(paths))


def _assignment(table: Any, where: str, zone: tzinfo | None) -> AssignmentSettings:
    _check_table(table, f"[{where}]", _names(AssignmentSettings))

    def times(key: str) -> dict[str, datetime]:
        entries = _check_table(table.get(key, {}), f"[{where}.{key}]")
        return {who: _time(when, f"{where}.{key}.{who}", zone) for who, when in entries.items()}

    due = _time(table["due"], f"{where}.due", zone) if "due" in table else None
    column = str(table["column"]) if "column" in table else None
    return AssignmentSettings(due, times("extensions"), times("handed_in"), column)


def _time(value: Any, where: str, zone: tzinfo | None) -> datetime:
    """A day alone means its last second."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = (datetime if ":" in value else date).fromisoformat(value.strip())
    if not isinstance(value, date):
        hint = ' Put an id that has a dot in "quotes".' if isinstance(value, dict) else ""
        raise LadderError(f"{FILE}: {where} must be a time such as 2027-02-01 23:59:00.{hint}")
    if zone is None:
        raise LadderError(
            f"{FILE} has dates but no time zone. Start it with a line such as timezone = "
            '"Europe/London", naming the zone in which your LMS shows times.'
        )
    if not isinstance(value, datetime):
        value = datetime.combine(value, time.max)
    return value if value.tzinfo else value.replace(tzinfo=zone)

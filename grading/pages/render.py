"""Fill in the templates. Whatever is not `Markup` is escaped."""

from pathlib import Path
from typing import Any

import jinja2

from grading.pages.account import account
from grading.pages.questions import model_answer, task
from grading.pages.text import message, prose


def number(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2) + 0:g}"


def count(how_many: float, noun: str) -> str:
    return f"{number(how_many)} {noun}{'' if how_many == 1 else 's'}"


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(number=number, count=count, message=message, prose=prose)
TEMPLATES.filters.update(account=account, task=task, model_answer=model_answer)


def render(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(values).encode(errors="replace")

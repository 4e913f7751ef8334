"""A study's data as a table, in plain text and in HTML."""

from collections.abc import Iterator
from html import escape

from course.bounds.data import Stratum
from course.bounds.population import Population
from course.language.notation import plain

MOST_ROWS = 24


def as_text(study: Population) -> str:
    rows = _rows(study)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([_caption(study), *lines])


def as_html(study: Population) -> str:
    head, *body = _rows(study)
    rows = [_html_row(head, "th"), *(_html_row(row, "td") for row in body)]
    return f"<p>{escape(_caption(study))}</p><table>{''.join(rows)}</table>"


def _html_row(cells: list[str], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _caption(study: Population) -> str:
    assumed = ", ".join(study.assumptions) or "nothing"
    return "; ".join([f"Study, assuming {assumed}", *study.notes])


def _rows(study: Population) -> list[list[str]]:
    rows = [["stratum", "data", "X", "Y=1", "Y=0"]]
    for label, stratum in study.strata.items():
        rows += [[str(label), *row] for row in _data(stratum)]
    if len(rows) > MOST_ROWS + 2:
        rows[MOST_ROWS + 1 :] = [["", f"{len(rows) - MOST_ROWS - 1} more rows", "", "", ""]]
    return rows if study.stratified_by else [row[1:] for row in rows]


def _data(stratum: Stratum) -> Iterator[list[str]]:
    for x, (risk, n) in sorted(stratum.experiment.items(), reverse=True):
        yield ["experiment", str(x), plain(risk * (n or 1)), plain((1 - risk) * (n or 1))]
    for z, table in stratum.tables.items():
        for x in (1, 0):
            yield ["observed" if z is None else f"Z={z}", str(x), *map(plain, table.cells[x, ::-1])]

"""Read a table however a spreadsheet saved it, and write it back in the same dialect."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from grading.common.errors import LadderError

MAX_MEGABYTES = 50
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
Row = list[str]


@dataclass
class Table:
    header: Row
    rows: list[Row]
    name: str = "the sheet"
    delimiter: str = ","
    encoding: str = "utf-8"
    newline: str = "\r\n"
    quote_all: bool = False

    def find(self, *titles: str) -> int | None:
        """The column with the first of these titles that the table has."""
        labels = [label(title) for title in self.header]
        return next((labels.index(title) for title in titles if title in labels), None)

    def encode(self) -> bytes:
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.delimiter,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL,
        ).writerows([self.header, *self.rows])
        return text.getvalue().encode(self.encoding)


@dataclass(frozen=True)
class Column:
    """Where a grade sheet takes an assignment's grades."""

    index: int
    title: str
    out_of: str = ""  # as the sheet spells it


def label(title: str) -> str:
    """A title without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", title).casefold())


def number(text: str) -> float | None:
    """
    >>> number("12,50"), number("1,000.00"), number("1.000,00"), number("(read only)")
    (12.5, 1000.0, 1000.0, None)
    """
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[,. ]\d{3})+(?=[.,]))(?:[.,](\d+))?", text.strip())
    return float(re.sub(r"\D", "", match[1]) + "." + (match[2] or "0")) if match else None


def as_text(value: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def read_table(path: Path, header_score: Callable[[Row], int]) -> Table:
    """The header is the row near the top that scores best; what stands above it is a title."""
    if not path.is_file():
        raise LadderError(f"There is no file {path}. Give the path of a roster or a grade sheet.")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise LadderError(f"{path} is past the limit of {MAX_MEGABYTES} MB. Is it the right file?")
    content = path.read_bytes()
    if not content.strip():
        raise LadderError(f"{path} is empty. Download or save it again.")
    readings = _workbook(content, path) if content.startswith(WORKBOOKS) else _text(content)
    best, table = 0, Table([], [])
    try:
        for rows, dialect in readings:
            top = list(islice(rows, 30))
            scores = list(map(header_score, top))
            if (score := max(scores, default=0)) > best:
                header, *below = top[scores.index(score) :] + list(rows)
                filled = [
                    row + [""] * (len(header) - len(row)) for row in below if "".join(row).strip()
                ]
                best, table = score, replace(dialect, header=header, rows=filled, name=path.name)
    except csv.Error as error:
        raise LadderError(f"{path} is not a table ({error}). Save it as CSV again.") from error
    if not best:
        raise LadderError(
            f"{path} has no column of student ids. Give it a header row with a column called "
            "id, username or email, or use the grade sheet as your LMS wrote it."
        )
    return table


def _text(content: bytes) -> Iterator[tuple[Iterator[Row], Table]]:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    encoding = "utf-8-sig" if content.startswith(b"\xef\xbb\xbf") else "utf-8"
    if str(decoded.original_encoding).startswith("utf-16"):  # as Blackboard writes
        encoding = "utf-16"
    newline = "\r\n" if "\r\n" in text else "\n"
    for delimiter in ",;\t|":
        quote_all = bool(re.match(rf'("[^"]*"[{delimiter}])+"[^"]*"[\r\n]', text))
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        yield rows, Table([], [], "", delimiter, encoding, newline, quote_all)


def _workbook(content: bytes, path: Path) -> Iterator[tuple[Iterator[Row], Table]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        ]
    except CalamineError as error:
        raise LadderError(f"{path} is not a spreadsheet ({error}). Save it as CSV.") from error
    for sheet in sheets:
        yield ([str(cell).removesuffix(".0") for cell in row] for row in sheet), Table([], [])

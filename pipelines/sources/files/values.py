"""Reads single values from JSON or a CSV cell, and refuses those that could mean two things."""

import json
import math
import os
import re
import warnings
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from dateutil import parser

from linernotes.pipelines.sources.files.text_files import BadValue
from linernotes.runtime.paths import is_url

MAX_TEXT_CHARACTERS = 10_000
_FORMATTED_NUMBER = re.compile(r"\d[.,]\d+[eE]\+\d+|[1-9]\d{0,2}([,.'\s])\d{3}(?:\1\d{3})+")
# As R, pandas, spreadsheets and databases write it.
NO_VALUE = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "undefined"}
)
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
# Discogs has a genre "Folk, World, & Country", and no tag starts with "&".
_COMMA_BETWEEN_LABELS = re.compile(r"(?i),(?!\s*(?:&|and\s))(?!(?<=\bfolk,)\s*world,? (?:&|and) country)")
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
COMMA_BETWEEN_ARTISTS = r",(?! |(?<=\d,)000|(?<=\b\d,)(?<![^,;]\d,)\d{3}\b)"
"""Exportify's bare comma, which "Earth, Wind & Fire" and "10,000 Maniacs" do not have."""
_BOOLEANS = {word: word[0] in "ty1" for word in ("true", "yes", "y", "1", "false", "no", "n", "0")}
_SECONDS_IN = {"h": 3600, "ms": 0.001, "m": 60, "'": 60, "s": 1, '"': 1, "": 1}
_AMOUNT = re.compile(rf"(\d{{1,9}}+(?:\.\d+)?+) ?({'|'.join(_SECONDS_IN)})(?:(?<=[hms])[a-z]*+\.?)?[ ,]*+")


class Ambiguous(BadValue):
    """A number that could be read in two ways."""


def text(value: Any, name: str, strip: bool = True) -> str | None:
    """A value as text, or None if it is empty. A number is taken as written, as for the band 311."""
    if type(value) is str and value.isprintable() and len(value) <= MAX_TEXT_CHARACTERS:  # nearly all values
        return (value.strip() if strip else value) or None
    if value is None or (isinstance(value, float) and math.isnan(value)):  # pandas writes NaN for none
        return None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadValue(f"`{name}` should be text, not {_show(value)}")
    written = str(value)
    if len(written) > MAX_TEXT_CHARACTERS:
        raise BadValue(f"`{name}` is longer than {MAX_TEXT_CHARACTERS:,} characters")
    if not written.isascii() and re.search("[\ud800-\udfff]", written):
        raise BadValue(f"`{name}` holds half of a Unicode surrogate pair")
    return (written.replace("\xa0", " ").replace("\0", "").strip() if strip else written) or None


def filled(value: Any) -> Any:
    """The value, or None for the text that programs write in place of a missing one."""
    return None if isinstance(value, str) and value.strip() in NO_VALUE else value


def identifier(value: Any, name: str) -> str | None:
    """A value as an id. One that a spreadsheet took for a number is restored if safe, else refused."""
    written = text(value, name)
    if not (written and written[0].isdigit()):
        return written
    if _FORMATTED_NUMBER.fullmatch(written):
        raise BadValue(f"`{name}` is {written}, as a spreadsheet shows a number: format the column as text")
    return whole[1] if (whole := re.fullmatch(r"(\d{1,15})[.,]0", written)) else written


def path_from(folder: Path, value: Any, name: str) -> str | None:
    """A value as an absolute path, from slashes, backslashes or `file://`. Other URLs stay as they are."""
    written = text(value, name, strip=False)
    if written and "\0" in written:
        raise BadValue(f"`{name}` is not a path")
    if not (written and written.strip()):
        return None
    written = written.strip()
    if local := re.match("(?i)file:(?://(?:localhost)?|(?=/))(?:/(?=[a-z](?::|%3A)))?", written):
        written = unquote(written[local.end() :])
    elif is_url(written):
        return written
    return os.path.normpath(folder.absolute() / written.replace("\\", "/"))


def texts(value: Any, name: str) -> tuple[str, ...]:
    items = value if isinstance(value, (list, tuple)) else [value]
    return tuple([written for item in items if (written := text(item, name))])


def labels(value: Any, name: str) -> tuple[str, ...]:
    """A value as tags or aspects: a list, or text split at `;` or `|`, or else at commas."""
    if isinstance(value, (list, tuple)):
        return texts(list(map(filled, value)), name)
    if not isinstance(value, str):
        return () if value is None else texts(value, name)
    written = value.strip()
    if (items := _printed_list(written)) is None:
        if written.startswith("[") and "]" not in written:
            raise BadValue(f"`{name}` starts with `[`, but is not a list such as ['slow', 'piano']")
        inner = written[1:-1] if _BRACKETED.fullmatch(written) else written
        marked = inner.replace("|", ";")
        items = marked.split(";") if ";" in marked else _COMMA_BETWEEN_LABELS.split(inner)
    return texts([filled(item) for item in items], name)


def artists(cell: str, separator: str = ";") -> tuple[str, ...]:
    """Splits a cell into artists at `separator`. "Earth, Wind & Fire" stays one name."""
    items = _printed_list(cell)
    return texts(re.split(separator, cell) if items is None else items, "artist")


def _printed_list(written: str) -> list[str] | None:
    """The items of a list of quoted text, as JSON, Python or NumPy prints it."""
    if not written.startswith("[") or not re.fullmatch(r"""\[\s*(?:['"].*['"]\s*)?\]""", written, re.S):
        return None
    try:
        return json.loads(written)
    except (ValueError, RecursionError):
        return [re.sub(r"""\\(['"\\])""", r"\1", one or two) for one, two in _QUOTED.findall(written)]


def boolean(value: Any, name: str) -> bool:
    written = "false" if value in (None, "") else str(value).strip().lower()
    if written not in _BOOLEANS:
        raise BadValue(f"`{name}` should be true or false, not {_show(value)}")
    return _BOOLEANS[written]


def _numeral(value: Any, name: str) -> str | None:
    written = filled(text(value, name))
    return None if written == "-" else written


def milliseconds(value: Any, name: str) -> int | None:
    if not (written := _numeral(value, name)):
        return None
    # No track is timed to a thousandth of a millisecond, so "215.000" has a thousands separator.
    if re.fullmatch(r"\d{1,3}(?:[,.'\s]\d{3}){1,3}", written):
        return int(re.sub(r"\D", "", written))
    if whole := re.fullmatch(r"(\d{1,12})(?:[.,]\d+)?", written):
        return int(whole[1])
    if re.fullmatch(r"\d[.,]\d+[eE]\+0?\d", written):
        return round(float(written.replace(",", ".")))
    raise BadValue(f"`{name}` should be a number of milliseconds, not {_show(value)}")


def playing_time(written: str | None) -> int | None:
    """Reads "215", "3:35", "1:03:35", "215s" or "3 min 35" as milliseconds. A player's -1 is None."""
    written = re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", normalize("NFKC", written or "").strip().lower())
    written = re.sub("[’′]", "'", written).replace("''", '"').replace("millis", "ms").removeprefix("pt")
    if clock := re.fullmatch(r"(\d{1,6}(?::\d\d){1,2}(?:\.\d+)?)(?: ?min)?", written):
        seconds = sum(float(part) * 60**at for at, part in enumerate(clock[1].split(":")[::-1]))
    else:
        amounts = [] if _AMOUNT.sub("", written) else _AMOUNT.findall(written)
        has_units = all(unit for _, unit in amounts[:-1])
        seconds = sum(float(amount) * _SECONDS_IN[unit] for amount, unit in amounts if has_units)
    return round(1000 * seconds) or None


def number(value: Any, name: str, decimal_comma: bool = False) -> float | None:
    """A finite number, or None. With `decimal_comma`, "1,234" is a little over one, and not ambiguous."""
    if not (written := _numeral(value, name)):
        return None
    written = re.sub(r"[\s']", "", normalize("NFKC", written).replace("−", "-").removeprefix("'"))
    if not decimal_comma and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", written):
        raise Ambiguous(f"`{name}` is {written}, whose comma could mean thousands or decimals: use a point")
    marks = re.findall("[.,]", written)
    if len(marks) > 1 and re.fullmatch(r"-?\d{1,3}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?", written):
        written = written.replace(marks[0], "")
    if not re.fullmatch(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?%?", written):
        raise BadValue(f"`{name}` should be a number, not {_show(value)}")
    found = float(written.removesuffix("%").replace(",", ".")) / (100 if written.endswith("%") else 1)
    if not math.isfinite(found):
        raise BadValue(f"`{name}` is too large")
    return found


def count(value: Any, name: str) -> int | None:
    """A whole number, with or without thousands separators. Spotify's is under `total`."""
    if not (written := _numeral(value.get("total") if isinstance(value, dict) else value, name)):
        return None
    if not (whole := re.fullmatch(r"(\d{1,3}(?:[,.'\s]\d{3}){1,4}|\d{1,15})(?:[.,]00?)?", written)):
        raise BadValue(f"`{name}` should be a whole number, such as 1200, not {_show(value)}")
    return int(re.sub(r"\D", "", whole[1]))


def value_name(header: str) -> str:
    """The name of a column of numbers in `track_values`: "Time Signature" gives `time_signature`."""
    name = "_".join(re.findall(r"\w+", header.lower()))
    return "tempo" if name == "bpm" else name


def moment(value: Any, name: str) -> datetime | None:
    """A value as a time, in any spelling that has one meaning. Without a zone, it is UTC."""
    written = text(value, name)
    if written is None:
        return None
    if re.search(r"(?i)(?:gmt|utc) ?[+-]0*[1-9]", written):  # dateutil reads the sign as POSIX does
        raise BadValue(f"`{name}` is {written!r}: write its zone as in 2021-03-25T10:00+02:00")
    # A part that is left out comes from the default, so two defaults show it up.
    year_first = bool(re.match(r"\d{4}", written))
    try:
        with warnings.catch_warnings(action="error"):  # dateutil only warns of a zone that it does not know
            first = parser.parse(written, default=datetime(2000, 1, 1))
            second = parser.parse(
                written,
                default=datetime(2004, 3, 3),
                dayfirst=not year_first,
                yearfirst=bool(re.match(r"\d\d-\d\d-\d\d\b", written)),
            )
        found = first.replace(tzinfo=first.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError, Warning) as error:
        raise BadValue(f"`{name}` is {_show(value)}, which is not a date: write it as YYYY-MM-DD") from error
    if first != second:
        raise BadValue(f"`{name}` is {written!r}, which could be more than one day: write it as YYYY-MM-DD")
    if found > datetime.now(UTC) + timedelta(days=1):  # it would stay current over every later snapshot
        raise BadValue(f"`{name}` is {written!r}, which is in the future: write the day as YYYY-MM-DD")
    return found


def _show(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return repr(value)[:60]

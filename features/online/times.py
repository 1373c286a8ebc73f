"""The times that a read may be asked for."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Any

import numpy as np
import pyarrow as pa

from linernotes.errors import LinernotesError

Time = datetime | date | str
"""A time without a zone is UTC, and a date is its first moment. Text is ISO 8601."""


def utc(when: Time | None) -> datetime | None:
    if when is None:
        return None
    if not isinstance(when, date):
        try:
            when = datetime.fromisoformat(str(when))
        except ValueError as error:
            raise LinernotesError(
                f"as_of is {when!r}: write it as 2021-03-25 or 2021-03-25T10:00Z"
            ) from error
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    try:
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except OverflowError:  # in UTC it is before the year 1 or after 9999, and so before or after every fact
        return datetime.min if moment.year == 1 else datetime.max


def microseconds(as_of: Time | Iterable[Time], count: int) -> np.ndarray:
    """The `as_of` time of each of `count` rows, in microseconds. It may be one time for all, or one each."""
    if isinstance(as_of, str) or not isinstance(as_of, Iterable):
        return np.full(count, pa.scalar(utc(as_of), pa.timestamp("us")).value)
    times = _timestamps(as_of)
    if len(times) != count:
        raise LinernotesError(f"as_of has {len(times)} times for {count} ids: give one, or one each")
    if times.null_count:
        raise LinernotesError("One of the times in as_of is missing")
    return times.cast(pa.timestamp("us", times.type.tz), safe=False).cast(pa.int64()).to_numpy()


def _timestamps(times: Any) -> pa.Array:
    if hasattr(times, "dtype"):  # NumPy's and pandas' columns need no loop
        with suppress(pa.ArrowException):
            times = pa.array(times)
    if isinstance(times, pa.Array | pa.ChunkedArray):
        if pa.types.is_timestamp(times.type):
            return times
        times = times.to_pylist()
    # Arrow itself turns a datetime with a zone into UTC.
    return pa.array([each if type(each) is datetime else utc(each) for each in times], pa.timestamp("us"))

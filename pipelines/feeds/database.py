"""Saves a query's result as a CSV file, so that it is read like any other. No message shows the URL."""

import csv
import os
import re
from pathlib import Path
from urllib.parse import unquote

import sqlalchemy as sa

from linernotes.errors import LinernotesError, missing_extra
from linernotes.settings.feeds import FeedOptions


def save_result(feed: FeedOptions, file: Path) -> None:
    with _connect(feed.database_variable) as connection, file.open("w", encoding="utf-8", newline="") as out:
        # Nothing is committed, and PostgreSQL also refuses to write.
        connection.execution_options(postgresql_readonly=True, stream_results=True, no_parameters=True)
        try:
            result, writer = connection.exec_driver_sql(feed.query), csv.writer(out, quoting=csv.QUOTE_ALL)
            writer.writerow(result.keys())
            for row in result:
                writer.writerow(
                    ";".join(map(str, filter(None, c))) if isinstance(c, list) else c for c in row
                )
        except sa.exc.SQLAlchemyError as error:
            raise LinernotesError(f"the query failed: {_cause(error)}") from None


def _connect(variable: str) -> sa.Connection:
    if not (url := os.environ.get(variable)):
        raise LinernotesError(f"${variable} is not set")
    address, is_postgres = re.subn("^postgres(?:ql)?://", "postgresql+psycopg2://", url)
    try:
        options = {"connect_timeout": 30} if is_postgres else {}
        return sa.create_engine(address, poolclass=sa.NullPool, connect_args=options).connect()
    except ImportError as error:
        cause = missing_extra("PostgreSQL", "postgres") if is_postgres else f"install its driver ({error})"
    except sa.exc.DBAPIError as error:
        # A driver quotes parts of the URL, and takes a password with `@` or `/` for some other part.
        parts = sorted(set(re.findall(r"[^:/@?&=]+", f"{url}/{unquote(url)}")), key=len, reverse=True)
        cause = re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, parts))})(?!\w)", "…", _cause(error))
    except (sa.exc.SQLAlchemyError, ValueError):
        cause = "it must be like postgresql://USER:PASSWORD@HOST/DATABASE, with the password percent-encoded"
    raise LinernotesError(f"cannot connect to ${variable}: {cause}")


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]

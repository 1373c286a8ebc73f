"""Where the tables' files are, on this disk or on S3, and how Delta and DuckDB reach them."""

import os
import tempfile
import uuid
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, Any, Literal

import duckdb

from linernotes.errors import LinernotesError

_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


@dataclass(frozen=True)
class Storage:
    """It holds no secret, and can be sent to another process."""

    tables: str = ""
    s3_endpoint: str = ""
    s3_region: str = "us-east-1"
    memory_gb: float = 2

    def path(self, location: str) -> "Path | S3Path":
        return S3Path(self, location.removeprefix("s3://").rstrip("/")) if self.tables else Path(location)

    def delta_options(self) -> dict[str, str] | None:
        if not self.tables:
            return None
        # A commit is a conditional put, so of two writers only one gets each version.
        options = _credentials() | {"AWS_REGION": self.s3_region, "conditional_put": "etag"}
        if self.s3_endpoint:
            options |= {"AWS_ENDPOINT_URL": self.s3_endpoint, "AWS_ALLOW_HTTP": "true"}
        return options

    def connect(self, database: Path | None = None) -> duckdb.DuckDBPyConnection:
        """In memory, or to a file for reading. Past `memory_gb`, a query spills to a folder of its own."""
        db = duckdb.connect(database or ":memory:", read_only=database is not None)
        spill = str(Path(tempfile.gettempdir()) / f"linernotes-{uuid.uuid4().hex}").replace("'", "''")
        db.execute(f"""SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false;
            SET memory_limit = '{self.memory_gb:f}GB'; SET temp_directory = '{spill}'""")
        if self.tables and not db.filesystem_is_registered("s3"):
            from fsspec.implementations.arrow import ArrowFSWrapper

            # Through Arrow, since DuckDB would have to download its httpfs extension.
            db.register_filesystem(ArrowFSWrapper(self.s3()))
        return db

    def s3(self) -> Any:
        return _s3(self.s3_endpoint, self.s3_region, *_credentials().values())


@dataclass(frozen=True)
class S3Path:
    """As much of `Path` as the warehouse uses."""

    storage: Storage
    key: str

    def __truediv__(self, name: str) -> "S3Path":
        return replace(self, key=f"{self.key}/{name}")

    def __str__(self) -> str:
        return f"s3://{self.key}"

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    def exists(self) -> bool:
        return self.storage.s3().get_file_info(self.key).type.name != "NotFound"

    def glob(self, _: Literal["*"]) -> list["S3Path"]:
        from pyarrow.fs import FileSelector

        listed = self.storage.s3().get_file_info(FileSelector(self.key, allow_not_found=True))
        return [self / found.base_name for found in listed]

    def open(self, mode: str) -> IO[bytes]:
        s3 = self.storage.s3()
        return s3.open_input_file(self.key) if mode == "rb" else s3.open_output_stream(self.key)

    def read_bytes(self) -> bytes:
        with self.open("rb") as file:
            return file.read()

    def unlink(self) -> None:
        self.storage.s3().delete_file(self.key)


def _credentials() -> dict[str, str]:
    """Given outright, since without them each library goes asking a cloud's metadata service."""
    if missing := [name for name in _KEYS if not os.environ.get(name)]:
        raise LinernotesError(
            f"`tables` under [storage] is on S3, which needs {missing[0]} in the environment"
        )
    return {name: os.environ[name] for name in (*_KEYS, "AWS_SESSION_TOKEN") if os.environ.get(name)}


@cache
def _s3(endpoint: str, region: str, key: str, secret: str, token: str | None = None) -> Any:
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")  # or Arrow's client asks it for a region
    from pyarrow.fs import S3FileSystem

    return S3FileSystem(
        access_key=key,
        secret_key=secret,
        session_token=token,
        region=region,
        endpoint_override=endpoint or None,
    )

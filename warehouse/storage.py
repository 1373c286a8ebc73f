"""Where the tables' files are, on this disk or on S3, and how Delta and DuckDB reach them."""

import os
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import duckdb

from linernotes.runtime.atomic import replacing

if TYPE_CHECKING:
    from upath import UPath

Location: TypeAlias = "Path | UPath"


@dataclass(frozen=True)
class Storage:
    """Where the tables are, and how to reach them. It holds no secret, so it can go to another process."""

    tables: str = ""
    s3_endpoint: str = ""
    s3_region: str = "us-east-1"
    memory_gb: float = 2

    def path(self, location: str) -> "Location":
        """The path of a file on this disk, or at s3://BUCKET/KEY."""
        if not location.startswith("s3://"):
            return Path(location)
        from linernotes.warehouse.s3 import s3_path

        return s3_path(location, self.s3_endpoint, self.s3_region)

    def open_on_s3(self, url: str) -> Any:
        """Opens an object on S3 as a file that can seek."""
        from linernotes.warehouse.s3 import file_system

        return file_system(self.s3_endpoint, self.s3_region).fs.open_input_file(url.removeprefix("s3://"))

    def delta_options(self) -> dict[str, str] | None:
        if not self.tables:
            return None
        from linernotes.warehouse.s3 import credentials

        # A commit is a conditional put, so of two writers only one gets each version.
        options = credentials() | {"AWS_REGION": self.s3_region, "conditional_put": "etag"}
        if self.s3_endpoint:
            return options | {"AWS_ENDPOINT_URL": self.s3_endpoint, "AWS_ALLOW_HTTP": "true"}
        # Without an endpoint Delta starts Amazon's SDK, which asks the metadata service for a region.
        usual = os.environ.get("AWS_ENDPOINT_URL") or f"https://s3.{self.s3_region}.amazonaws.com"
        return options | {"AWS_ENDPOINT_URL": usual}

    def connect(self, database: Path | None = None) -> duckdb.DuckDBPyConnection:
        """Opens DuckDB, in memory or on a file for reading. Past `memory_gb`, a query spills to disk."""
        db = duckdb.connect(database or ":memory:", read_only=database is not None)
        spill = str(Path(tempfile.gettempdir()) / f"linernotes-{uuid.uuid4().hex}").replace("'", "''")
        db.execute(f"""SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false;
            SET memory_limit = '{self.memory_gb:f}GB'; SET temp_directory = '{spill}'""")
        if self.tables and not db.filesystem_is_registered("s3"):
            from linernotes.warehouse.s3 import file_system

            # Through Arrow, since DuckDB would have to download its httpfs extension.
            db.register_filesystem(file_system(self.s3_endpoint, self.s3_region))
        return db


def write_whole(path: Location, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    if isinstance(path, Path):
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(data)
    else:
        with path.open("wb") as file:
            file.write(data)

"""The settings that take a home past one machine."""

from typing import Literal

from pydantic import Field

from linernotes.settings.section import Options


class StorageOptions(Options):
    """Where tables and history are kept. By default, in this folder."""

    tables: str = Field(default="", pattern=r"^$|^s3://[a-z0-9][a-z0-9.-]+(/[A-Za-z0-9_.-]+)*/?$")
    """s3://BUCKET/PREFIX keeps the tables on S3, with the keys, profile or role that Amazon's tools use."""
    s3_endpoint: str = Field(default="", pattern=r"^$|^https?://[^/@]+$")
    """The URL of an S3 server other than Amazon's. It must honour If-None-Match."""
    s3_region: str = "us-east-1"
    """The bucket's region."""
    history: Literal["sqlite", "postgres"] = "sqlite"
    """postgres keeps Dagster's history at $LINERNOTES_POSTGRES_URL. It needs the extra of that name."""
    memory_gb: float = Field(default=2, ge=0.1)
    """What one DuckDB connection may use. Past it, queries spill to the system's temporary folder."""

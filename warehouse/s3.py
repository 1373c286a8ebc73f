"""Paths on S3: universal-pathlib's, over Arrow's client.

Its usual client, s3fs, pins botocore so narrowly that it would clash with most projects that we may join.
"""

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from fsspec.implementations.arrow import ArrowFSWrapper
from upath.implementations import cloud

from linernotes.errors import LinernotesError

_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


class S3Path(cloud.S3Path):
    """Its options are `endpoint_url` and `region`. Credentials come from the environment."""

    __slots__ = ()

    @classmethod
    def _fs_factory(cls, urlpath: str, protocol: str, storage_options: Mapping[str, Any]) -> Any:
        return file_system(storage_options["endpoint_url"], storage_options["region"])


def file_system(endpoint: str, region: str) -> ArrowFSWrapper:
    return _file_system(endpoint, region, *credentials().values())


def credentials() -> dict[str, str]:
    """Given outright, since without them each library goes asking a cloud's metadata service."""
    if missing := [name for name in _KEYS if not os.environ.get(name)]:
        raise LinernotesError(f"S3 needs {missing[0]} in the environment")
    return {name: os.environ[name] for name in (*_KEYS, "AWS_SESSION_TOKEN") if os.environ.get(name)}


@cache
def _file_system(
    endpoint: str, region: str, key: str, secret: str, token: str | None = None
) -> ArrowFSWrapper:
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")  # or Arrow's client asks it for a region
    from pyarrow.fs import S3FileSystem

    client = S3FileSystem(
        access_key=key,
        secret_key=secret,
        session_token=token,
        region=region,
        endpoint_override=endpoint or None,
    )
    return ArrowFSWrapper(client, skip_instance_cache=True)

"""Paths on S3: universal-pathlib's, over Arrow's client.

Its usual client, s3fs, pins botocore so narrowly that it would clash with most projects that we may join.
"""

import os
from functools import cache

from fsspec.implementations.arrow import ArrowFSWrapper
from upath.implementations.cloud import S3Path

from linernotes.errors import LinernotesError

_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


def s3_path(url: str, endpoint: str, region: str) -> S3Path:
    path = S3Path(url.rstrip("/"))
    # The public way to choose a client would change it for the whole process. Derived paths inherit this.
    path._fs_cached = file_system(endpoint, region)
    return path


def file_system(endpoint: str, region: str) -> ArrowFSWrapper:
    return _file_system(endpoint, region, *credentials().values())


def credentials() -> dict[str, str]:
    """The S3 keys from the environment. Without them, each library would ask a cloud's metadata service."""
    if missing := [name for name in _KEYS if not os.environ.get(name)]:
        raise LinernotesError(f"S3 needs {missing[0]} in the environment")
    return {name: os.environ[name] for name in (*_KEYS, "AWS_SESSION_TOKEN") if os.environ.get(name)}


@cache
def _file_system(
    endpoint: str, region: str, key: str, secret: str, token: str | None = None
) -> ArrowFSWrapper:
    from pyarrow.fs import S3FileSystem

    # Given keys, Arrow 21 and later ask no metadata service.
    client = S3FileSystem(
        access_key=key,
        secret_key=secret,
        session_token=token,
        region=region,
        endpoint_override=endpoint or None,
    )
    return ArrowFSWrapper(client, skip_instance_cache=True)

"""Paths on S3: universal-pathlib's, over Arrow's client.

Its usual client, s3fs, pins botocore so narrowly that it would clash with most projects that we may join.
"""

import os
from functools import cache, lru_cache
from typing import Any

from fsspec.implementations.arrow import ArrowFSWrapper
from upath.implementations.cloud import S3Path

from linernotes.errors import LinernotesError

_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_CHOOSE_THE_KEYS = (*_KEYS, "AWS_PROFILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE")


def s3_path(url: str, endpoint: str, region: str) -> S3Path:
    path = S3Path(url.rstrip("/"))
    # The public way to choose a client would change it for the whole process. Derived paths inherit this.
    path._fs_cached = file_system(endpoint, region)
    return path


@cache
def file_system(endpoint: str, region: str) -> ArrowFSWrapper:
    class Renewing(ArrowFSWrapper):
        """Asks for the keys at each use, since those of a role expire."""

        fs = property(lambda _: _client(endpoint, region, *credentials().values()), lambda *_: None)

    return Renewing(_client(endpoint, region, *credentials().values()), skip_instance_cache=True)


def credentials() -> dict[str, str]:
    """The keys from Amazon's usual chain: the environment, a profile or a role. Every client gets them."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        keys = _chain(*map(os.environ.get, _CHOOSE_THE_KEYS)).get_frozen_credentials()
    except (BotoCoreError, ClientError) as error:
        raise LinernotesError(f"S3 needs credentials: {error}") from error
    return {name: value for name, value in zip(_KEYS, keys, strict=False) if value}


@cache
def _chain(*_environment: str | None) -> Any:
    from botocore.session import Session

    if not (found := Session().get_credentials()):
        raise LinernotesError(f"S3 needs credentials: set {_KEYS[0]} and {_KEYS[1]}, or AWS_PROFILE")
    return found


@lru_cache(8)
def _client(endpoint: str, region: str, key: str, secret: str, token: str | None = None) -> Any:
    from pyarrow.fs import S3FileSystem

    # Given keys, Arrow 21 and later ask no metadata service.
    return S3FileSystem(
        access_key=key,
        secret_key=secret,
        session_token=token,
        region=region,
        endpoint_override=endpoint or None,
    )

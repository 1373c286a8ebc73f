"""The settings of a feed."""

from typing import Self

from pydantic import Field, model_validator

from linernotes.settings.section import Options


class FeedOptions(Options):
    """A source of playlists of your own: files that land somewhere, or a database."""

    name: str = Field(pattern=r"^[A-Za-z0-9_-]+$")
    """The source of its playlists."""
    path: str = ""
    """A folder, a glob or an s3:// prefix."""
    complete: bool = False
    """Whether each file lists all playlists, so that an absent one is closed."""
    settle_seconds: float = Field(default=5, ge=0, le=86_400)
    """A file is taken once it has not changed for this long."""
    query: str = ""
    """In place of `path`: a SELECT that gives a row per track."""
    database_variable: str = Field(default="", pattern=r"^\w*$")
    """The environment variable that holds the database's URL."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.path) == bool(self.query) or bool(self.query) != bool(self.database_variable):
            raise ValueError("a feed needs `path`, or else `query` and `database_variable`")
        if "://" in self.path.removeprefix("s3://"):
            raise ValueError("a feed's `path` is a folder, a glob or an s3:// prefix")
        return self

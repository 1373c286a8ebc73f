"""The routes of the editor's desk."""

import threading
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, BackgroundTasks, Response
from pydantic import AwareDatetime, BaseModel, ConfigDict, StringConstraints, model_validator

from linernotes.features.text.captions import Caption
from linernotes.pipelines.html_pages.rendering import render_page
from linernotes.pipelines.review.decisions import Key
from linernotes.pipelines.review.desk import Desk
from linernotes.pipelines.sources.files.values import MAX_TEXT_CHARACTERS
from linernotes.server.readers import following

Name = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS, pattern=r"^[^\x00]*$")]
Line = Annotated[Name, StringConstraints(strip_whitespace=True)]
_SECONDS_UNTIL_PUBLISHED = 5


class _About(BaseModel):
    model_config = ConfigDict(extra="forbid")
    source: Name = ""
    playlist_id: Name = ""
    language: Annotated[Name, StringConstraints(min_length=1)]
    hint: Line | None = None
    title: Line | None = None
    description: Line | None = None

    @property
    def key(self) -> Key:
        return self.source, self.playlist_id, self.language


class _Paste(_About):
    text: str


class _Decision(_About):
    decision: Literal["approved", "rejected", "dismissed", "undone"]
    reviewer: Line | None = None
    model: Line | None = None
    is_edited: bool | None = None
    dismissed_claims: list[Line] | None = None
    seen: AwareDatetime | None = None
    undoes: AwareDatetime | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.decision == "undone") != bool(self.undoes):
            raise ValueError("`undoes` goes with the decision `undone`")
        if not (self.undoes or self.description) or (self.decision == "approved" and not self.title):
            raise ValueError("a caption needs a title and a description")
        return self


def desk_routes(home: Path) -> APIRouter:
    desk, router = following(Desk, home), APIRouter(include_in_schema=False)
    page = render_page(__package__, "desk")
    desk().home.store.publish()  # a desk that was killed may have left it behind
    waiting: list[threading.Timer] = []

    def publish_soon() -> None:
        """Brings `linernotes.duckdb` up to date once the editors pause, since that takes a while."""
        while waiting:
            waiting.pop().cancel()
        waiting.append(timer := threading.Timer(_SECONDS_UNTIL_PUBLISHED, desk().home.store.publish))
        timer.start()

    @router.get("/")
    def front() -> Response:
        return Response(page, headers={"X-Frame-Options": "DENY"}, media_type="text/html")

    @router.get("/desk/queue")
    def queue(language: str | None = None) -> dict[str, Any]:
        return desk().queue(language)

    @router.post("/desk/playlist")
    def playlist(asked: _About) -> dict[str, Any]:
        return desk().page(asked.key, asked.hint)

    @router.post("/desk/paste")
    def paste(asked: _Paste) -> dict[str, Any]:
        return desk().paste(asked.text, asked.language, asked.hint)

    @router.post("/desk/check")
    def check(asked: _About) -> list[dict[str, Any]]:
        return desk().check(asked.key, Caption(asked.title or "", asked.description or ""))

    @router.post("/desk/decide")
    def decide(asked: _Decision, afterwards: BackgroundTasks) -> dict[str, Any]:
        afterwards.add_task(publish_soon)
        return {"stored_at": desk().decide(asked.key, asked.model_dump(), asked.seen)}

    return router

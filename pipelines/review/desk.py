"""What the editor's desk shows and does, without HTTP."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.vocabulary import plain
from linernotes.features.text.captions import Caption
from linernotes.home import Home
from linernotes.models.captioners.checking.claims import Support
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.models.captioners.checking.limits import broken_limits
from linernotes.models.captioners.publishing import STAND_IN
from linernotes.models.runs.registry import current_run_id
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.captioning.new_captions import (
    Wishes,
    inputs_of_new,
    inputs_of_stored,
    write_captions,
)
from linernotes.pipelines.ingest.track_ids import TrackIds
from linernotes.pipelines.review.decisions import Decisions, Key, deciding
from linernotes.pipelines.sources.files.pasted_list import read_pasted_list
from linernotes.pipelines.sources.services.clients import Services
from linernotes.settings.captions import ENGLISH
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.tables import DELETIONS

_SUGGESTIONS, _PLAYLISTS_KEPT, _PATIENCE_SECONDS = 3, 200, 10
_IN_THE_QUEUE = ("source", "playlist_id", "title", "owner", "n_tracks", "state")

Row = dict[str, Any]


class Desk:
    def __init__(self, path: Path) -> None:
        self.home = Home(path)
        self._rules, self._decisions = self.home.settings.captions, Decisions(self.home.store)
        self._writers: dict[str, Writer] = {}
        self._shown: dict[tuple[str, str, int], PlaylistInputs] = {}

    def queue(self, language: str | None) -> Row:
        language = self._language(language)
        rows = [{name: row[name] for name in _IN_THE_QUEUE} for row in self._rows(language)]
        return {"language": language, "rules": self._rules.model_dump(exclude={"guide"}), "playlists": rows}

    def page(self, key: Key, hint: str | None) -> Row:
        """A playlist with its tracks, profile, faults and suggestions."""
        source, playlist_id, language = key
        latest = self._decisions.latest(key)  # first, so that a decision made meanwhile is not missed
        given = self._read(source, playlist_id, anew=True)
        if not (row := next(iter(self._rows(self._language(language), source, playlist_id)), None)):
            raise LinernotesError(f"The playlist {playlist_id!r} has no tracks any more")
        with self.home.store.connect() as db:
            query = """SELECT artist, title FROM playlist_tracks JOIN tracks USING (track_id)
                WHERE source = ? AND playlist_id = ? ORDER BY position"""
            row["tracks"] = records(db, query, source, playlist_id)
            if row["state"] in ("stale", "moved"):
                row["changes"] = records(db, sql_file(__name__, "changes"), *key[:2], row["approved_at"])
        title = self._title_to_keep(row, given) if language == self._rules.languages[0] else None
        wishes = Wishes(_SUGGESTIONS, title=title, hint=hint, language=language)
        return row | self._offer(given, wishes) | {"seen": latest and latest.stored_at}

    def paste(self, text: str, language: str, hint: str | None) -> Row:
        """Suggestions for lines of artist and title. No table is read, since one could name our files."""
        with TemporaryDirectory() as folder:
            (file := Path(folder, "pasted.txt")).write_text(text, "utf-8", "replace")
            try:
                [(_, playlist)] = read_pasted_list(file, TrackIds(self.home.store).has_artist)
            except LinernotesError as error:
                raise LinernotesError(str(error).replace(str(file), "What you pasted")) from error
        _, [given] = inputs_of_new(self._writer(), [playlist])
        tracks = [{"artist": track.artist, "title": track.title} for track in playlist.tracks]
        wishes = Wishes(_SUGGESTIONS, hint=hint, language=self._language(language))
        return {"tracks": tracks} | self._offer(given, wishes)

    def check(self, key: Key, caption: Caption) -> list[Row]:
        """What speaks against an edit, the gravest first."""
        given = self._read(*key[:2])
        claims = FactCheck(is_english=key[2] == ENGLISH).claims(caption, given.profile)
        refuted = (each for each in claims if each.support is Support.RULED_OUT)
        is_grave = dict.fromkeys(broken_limits(self._rules, **vars(caption)), True)
        is_grave |= {f"{each.name} is ruled out: {each.reason}": True for each in refuted}
        if unverified := dict.fromkeys(each.name for each in claims if each.support is Support.UNVERIFIED):
            is_grave[f"Not verified: {', '.join(unverified)}"] = False
        if key[2] != ENGLISH:
            is_grave["Only names are checked in this language"] = False
        return [{"is_grave": grave, "text": text} for text, grave in is_grave.items()]

    def decide(self, key: Key, decision: Row, seen: datetime | None) -> datetime:
        self._language(key[2])
        with deciding(self.home, _PATIENCE_SECONDS):
            track_ids = self._read(*key[:2]).tracks
            held = track_ids if decision["decision"] == "approved" else None
            return self._decisions.record(key, decision | {"track_ids": held}, seen)

    def _language(self, asked: str | None) -> str:
        if asked and asked not in self._rules.languages:
            raise LinernotesError(f"{asked!r} is not among `languages` under [captions]")
        return asked or self._rules.languages[0]

    def _title_to_keep(self, row: Row, given: PlaylistInputs) -> str | None:
        """The playlist's title, unless it breaks a limit or makes the claim that has gone stale."""
        title = (row["approved"] or row)["title"] or ""
        if row["state"] == "stale":
            said = [title, *(each.name for each in FactCheck().claims(Caption(title, ""), given.profile))]
            if any(
                f" {plain(each['claim'])} " in f" {plain(text)} " for each in row["issues"] for text in said
            ):
                return None
        return None if any(broken_limits(self._rules, title=title)) else title

    def _rows(self, language: str, source: str | None = None, playlist_id: str | None = None) -> list[Row]:
        is_first = language == self._rules.languages[0]
        with self.home.store.connect() as db:
            return records(db, sql_file(__name__, "queue"), language, is_first, source, playlist_id)

    def _writer(self) -> Writer:
        run_id = current_run_id(self.home.store)
        self._writers = writers = {run_id: self._writers.get(run_id) or Writer.of(self.home)}
        return writers[run_id]

    def _read(self, source: str, playlist_id: str, anew: bool = False) -> PlaylistInputs:
        """The playlist as last shown, so that checks and decisions are quick. A deletion outdates that."""
        key = source, playlist_id, self.home.store.layout.version(DELETIONS.name)
        if anew or not (found := self._shown.get(key)):
            found = inputs_of_stored(self._writer(), source, playlist_id)
            self._shown = dict([*self._shown.items()][-_PLAYLISTS_KEPT:]) | {key: found}
        return found

    def _offer(self, given: PlaylistInputs, wishes: Wishes) -> Row:
        writer, profile = self._writer(), given.profile
        dated = [fact for fact in profile.decades if fact.basis != "notes"]  # peak years only hint at an era
        sure = filter(profile.holds, (*dated, *profile.origins, *profile.themes, *profile.feel))
        shown: Row = {"facts": [asdict(fact) for fact in (*profile.strands, *sure)], "suggestions": []}
        try:
            [suggestions] = write_captions(writer, Services(self.home), [given], wishes)
        except LinernotesError as error:  # the editor can still write one
            return shown | {"fault": str(error)}
        for each in suggestions:
            model = "linernotes" if STAND_IN in each.evidence else writer.name
            shown["suggestions"].append(vars(each) | {"model": model})
        return shown

"""Deezer's API and preview host, as far as is known of them."""

import hashlib
import io
import re
import time
import zlib
from functools import cache

import av

from tests.samples import tone
from tests.standins.server import Response, StandIn

EMPTY_ID3 = b"ID3\x04\x00\x00\x00\x00\x00\x00"
NO_DATA = {"error": {"type": "DataException", "message": "no data", "code": 800}}
QUOTA = {"error": {"type": "Exception", "message": "Quota limit exceeded", "code": 4}}
EDITOR = 846571671


@cache
def tone_mp3(frequency, seconds=3.2):
    file = io.BytesIO()
    with av.open(file, "w", format="mp3", container_options={"id3v2_version": "0"}) as output:
        stream = output.add_stream("libmp3lame", rate=22_050, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(seconds, frequency, 22_050)[None], "fltp", "mono")
        frame.sample_rate = 22_050
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def number_of(name):
    """Deezer's ids are numbers."""
    return int(hashlib.sha256(str(name).encode()).hexdigest()[:12], 16)


class DeezerStandIn(StandIn):
    def __init__(self, calls=10**9, seconds=1.0):
        super().__init__(calls, seconds)
        self.playlists, self.tracks, self.albums = {}, {}, {}
        self.followed, self.chart = [], []
        self.largest_page, self.link_seconds = 25, 900
        self.audio = lambda track_id: tone_mp3(200 + 50 * (track_id % 12))

    def settings(self, **changes):
        quota = {"quota_calls": min(self.calls, 2000), "quota_seconds": self.seconds}
        return {"enabled": True, "base_url": self.url, "editors": [EDITOR], **quota, **changes}

    def add_track(self, track_id, title=None, artist="Unit", album=None, seconds=200, preview=True, **more):
        album = album or f"Album {track_id // 3}"
        album_id = number_of((artist, album))
        self.albums.setdefault(album_id, {"artist": artist, "genre": "Pop", "date": "2020-05-01"})
        self.tracks[track_id] = {
            "id": track_id,
            "title": f"Song {track_id}" if title is None else title,
            "duration": seconds,
            "readable": track_id % 2 == 0,  # says nothing about the preview
            "preview": preview,
            "artist": {"id": 1, "name": artist},
            "album": {"id": album_id, "title": album},
            **more,
        }

    def add_playlist(
        self, playlist_id, track_ids, title="Mix", description="Good songs", owner=EDITOR, **more
    ):
        for track_id in set(track_ids) - set(self.tracks):
            self.add_track(track_id)
        fields = {"id": playlist_id, "title": title, "description": description, "is_loved_track": False}
        self.playlists[playlist_id] = fields | {"creator": {"id": owner}, "tracks": list(track_ids), **more}

    def serve(self, playlists, preview=lambda track_id: True):
        """Serves playlists in the import format, in place of the present ones."""
        self.playlists.clear()
        for playlist in playlists:
            for track in playlist["tracks"]:
                track_id, seconds = number_of(track["id"]), (track.get("duration_ms") or 0) // 1000
                album = track.get("album") or track["title"]
                self.add_track(
                    track_id, track["title"], track["artists"][0], album, seconds, preview(track_id)
                )
            track_ids = [number_of(track["id"]) for track in playlist["tracks"]]
            self.add_playlist(
                number_of(playlist["id"]), track_ids, playlist["title"], playlist["description"]
            )

    def downloads(self):
        return [int(re.search(r"\d+", path)[0]) for path in self.paths("/preview/")]

    def counts_against_quota(self, request):
        return not request.path.startswith("/preview/")

    def over_quota(self):
        return Response(QUOTA)

    def fault_kinds(self, request):
        kinds = super().fault_kinds(request)
        if request.path.startswith("/preview/"):
            del kinds["quota"]
            return kinds | {"expired": lambda: Response(b"Expired", 403)}
        return kinds | {
            "busy": lambda: Response({"error": {"type": "Exception", "message": "Busy", "code": 700}})
        }

    def answer(self, request):
        kind, name, *rest = [*request.path.strip("/").split("/"), ""]
        if kind == "preview":
            if float(request.query.get("hdnea", "exp=0")[4:]) < time.time():
                return Response(b"Expired", 403)
            return Response(EMPTY_ID3 + self.audio(int(name[:-4])), headers={"Content-Type": "audio/mpeg"})
        try:
            return Response(getattr(self, f"_{kind}")(name, rest, request))
        except (KeyError, StopIteration):
            return Response(NO_DATA)

    def _user(self, name, rest, request):
        own = [key for key, playlist in self.playlists.items() if playlist["creator"]["id"] == int(name)]
        return self._page([self._listed(key, "creator") for key in own + self.followed], request)

    def _chart(self, name, rest, request):
        rows = [
            self._listed(key, "user") for key in self.chart[: min(100, int(request.query.get("limit", 10)))]
        ]
        return {"data": rows, "total": len(rows)}

    def _playlist(self, name, rest, request):
        playlist = self.playlists[int(name)]
        rows = [self._row(track_id) for track_id in playlist["tracks"]]
        checksum = f"{zlib.crc32(str(playlist['tracks']).encode()):032x}"  # blind to the description
        if rest[0] == "tracks":
            return self._page(rows, request) | {"checksum": checksum}
        return playlist | {"nb_tracks": len(rows), "checksum": checksum, "tracks": {"data": rows[:400]}}

    def _track(self, name, rest, request):
        if name.startswith("isrc:"):
            name = next(key for key, track in self.tracks.items() if track.get("isrc") == name[5:])
        return self.tracks[int(name)] | self._row(int(name))

    def _album(self, name, rest, request):
        album = self.albums[int(name)]
        genres = {"data": [{"id": 132, "name": album["genre"]}]}
        return {
            "id": int(name),
            "artist": {"name": album["artist"]},
            "genres": genres,
            "release_date": album["date"],
        }

    def _search(self, name, rest, request):
        words = request.query["q"].lower().split()
        texts = {
            key: f"{t['artist']['name']} {t['title']} {t['album']['title']}" for key, t in self.tracks.items()
        }
        return self._page(
            [self._row(key) for key, text in texts.items() if all(w in text.lower() for w in words)], request
        )

    def _listed(self, playlist_id, owner_key):
        playlist = self.playlists[playlist_id]
        return {key: playlist[key] for key in ("id", "title", "is_loved_track")} | {
            owner_key: playlist["creator"]
        }

    def _row(self, track_id):
        row = {
            key: value for key, value in self.tracks[track_id].items() if key not in ("isrc", "alternative")
        }
        return row | {"preview": self.link(track_id) if row["preview"] else ""}

    def link(self, track_id):
        return f"{self.url}/preview/{track_id}.mp3?hdnea=exp={time.time() + self.link_seconds}"

    def _page(self, rows, request):
        index = int(request.query.get("index", 0))
        limit = min(self.largest_page, int(request.query.get("limit", 25)))
        page = {"data": rows[index : index + limit], "total": len(rows)}
        if index + limit < len(rows):
            page["next"] = f"{self.url}{request.path}?index={index + limit}&limit={limit}"
        return page

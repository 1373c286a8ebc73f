"""Spotify's API and token host, as far as is known of them."""

import base64
from urllib.parse import parse_qsl, urlsplit

from tests.standins.server import Response, StandIn

CLIENT_ID, CLIENT_SECRET = "stand-in-id", "stand-in-secret-1f2e"
TOKEN_PREFIX = "stand-in-token-"


def spotify_track(track_id, title, artist="Unit", isrc=None, seconds=200, album="Album"):
    return {
        "type": "track",
        "id": track_id,
        "name": title,
        "artists": [{"id": "a", "name": artist}],
        "album": {"id": f"of{track_id}", "name": album, "artists": [{"name": artist}]},
        "duration_ms": 1000 * seconds,
        "external_ids": {"isrc": isrc} if isrc else {},
        "preview_url": None,
    }


def refusal(status, headers=None):
    return Response({"error": {"status": status, "message": "Refused"}}, status, headers or {})


class SpotifyStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.playlists, self.entry_keys, self.tokens = {}, ("item",), 0
        self.refresh_token = "stand-in-refresh-token"

    def log_in(self, client):
        """As a user would, who agrees in the browser."""
        return client.log_in(
            lambda address: f"http://127.0.0.1/callback?code=agreed&{urlsplit(address).query}"
        )

    def settings(self, **changes):
        quota = {"quota_calls": 2000, "quota_seconds": 1}
        return {
            "enabled": True,
            "base_url": f"{self.url}/v1",
            "playlists": list(self.playlists),
            **quota,
            **changes,
        }

    def add_playlist(self, playlist_id, items, description="Good songs", owner="editor"):
        head = {"id": playlist_id, "name": "Mix", "description": description, "owner": {"id": owner}}
        self.playlists[playlist_id] = head, items

    def answer(self, request):
        if request.path == "/api/token":
            basic = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
            if request.headers.get("Authorization") != f"Basic {basic}":
                return Response({"error": "invalid_client"}, 400)
            form = dict(parse_qsl(request.body.decode()))
            is_user = form["grant_type"] != "client_credentials"
            if is_user and form.get("code") != "agreed" and form.get("refresh_token") != self.refresh_token:
                return Response({"error": "invalid_grant"}, 400)
            self.tokens += 1
            token = {"access_token": f"{TOKEN_PREFIX}{'user-' * is_user}{self.tokens}", "expires_in": 3600}
            return Response(token | ({"refresh_token": self.refresh_token} if "code" in form else {}))
        if not request.headers.get("Authorization", "").startswith(f"Bearer {TOKEN_PREFIX}"):
            return refusal(401)
        kind, name, *rest = request.path.split("/")[2:]
        if kind == "users":
            return self._page([None, *(head for head, _ in self.playlists.values())], request)
        if name.startswith("37i9") or name not in self.playlists:
            return refusal(404)
        head, items = self.playlists[name]
        if rest == ["items"]:
            if "-user-" not in request.headers["Authorization"]:
                return Response(
                    {"error": {"status": 401, "message": "Valid user authentication required"}}, 401
                )
            return self._page([dict.fromkeys(self.entry_keys, item) for item in items], request)
        asked = request.query.get("fields", ",".join(head)).split(",")
        return refusal(403) if rest else Response({key: head[key] for key in asked if key in head})

    def _page(self, rows, request):
        offset, limit = int(request.query.get("offset", 0)), int(request.query.get("limit", 20))
        if limit > 50:
            return refusal(400)
        more = (
            f"{self.url}{request.path}?offset={offset + limit}&limit={limit}"
            if offset + limit < len(rows)
            else None
        )
        return Response({"items": rows[offset : offset + limit], "total": len(rows), "next": more})

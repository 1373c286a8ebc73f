"""Discogs' search, as far as is known of it."""

import re
from collections import defaultdict

from tests.standins.server import Response, StandIn

TOKEN = "stand-in-discogs-9c8b"


class DiscogsStandIn(StandIn):
    def __init__(self, calls=2000, seconds=1.0):
        super().__init__(calls, seconds)
        self._releases = defaultdict(list)

    def settings(self, **changes):
        return {
            "enabled": True,
            "base_url": self.url,
            "quota_calls": self.calls,
            "quota_seconds": self.seconds,
            **changes,
        }

    def add_release(self, artist, title, year="1999", genre=("Rock",), style=("Indie Rock",), country="UK"):
        row = {
            "title": f"{artist} - {title}",
            "genre": genre,
            "style": style,
            "country": country,
            "year": year,
        }
        rows = self._releases[_first_word(title)]
        rows.append(
            {"id": len(rows) + 1, "type": "release"} | {k: v for k, v in row.items() if v is not None}
        )

    def over_quota(self):
        return Response({"message": "You are making requests too quickly."}, 429)

    def answer(self, request):
        if "Linernotes" not in request.headers.get("User-Agent", ""):
            return Response(b"<html>Forbidden</html>", 403)
        if request.headers.get("Authorization", f"Discogs token={TOKEN}") != f"Discogs token={TOKEN}":
            return Response({"message": "Invalid consumer token."}, 401)
        rows = self._releases[_first_word(request.query["release_title"])]
        used = len(self._arrivals) - 1  # the headers lag a call behind
        headers = {"X-Discogs-Ratelimit": self.calls, "X-Discogs-Ratelimit-Used": used}
        headers["X-Discogs-Ratelimit-Remaining"] = self.calls - used
        return Response({"pagination": {"page": 1, "urls": {}}, "results": rows[:100]}, headers=headers)


def _first_word(title):
    return "".join(re.findall(r"\w+", title.lower())[:1])

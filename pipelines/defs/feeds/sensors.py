"""The sensor that starts a refresh when a feed's files land."""

import time
from contextlib import suppress
from pathlib import Path

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.liveness import skip_if_busy
from linernotes.pipelines.feeds.ledger import outcomes, unread
from linernotes.pipelines.feeds.listing import finished, list_files
from linernotes.runtime.digest import digest


def landing_sensor(path: Path, names: Names, is_on: bool) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.of("watch_feeds"),
        description="Starts a refresh of the feeds when one has a new or changed file.",
        job_name=(refresh := names.of("refresh")),
        default_status=dg.DefaultSensorStatus("RUNNING" if is_on else "STOPPED"),
    )
    def watch_feeds(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if busy := skip_if_busy(context.instance, names, refresh):
            return busy
        home, landed = Home(path), []
        for feed in (each for each in home.settings.feeds if each.path):
            with suppress(LinernotesError, OSError):  # the next refresh reports it, and other feeds go on
                files = finished(unread(list_files(home, feed), outcomes(home.store, feed.name)), feed)
                landed += [(feed.name, file.path, file.fingerprint) for file in files]
        if not landed:
            return dg.SkipReason("No file has landed.")
        key = digest(landed, time.time() // 3600)  # files that a run could not take are tried once an hour
        return dg.RunRequest(key, {"ops": {names.of("playlists"): {"config": {"only_feeds": True}}}})

    return watch_feeds

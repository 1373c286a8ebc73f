"""An asset per feed, whose daily partitions show which days came."""

from contextlib import suppress
from pathlib import Path
from warnings import catch_warnings

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.home import SETTINGS_FILE, Home
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.defs.steps import explaining, filling
from linernotes.pipelines.feeds.ledger import days_that_came, first_day
from linernotes.pipelines.feeds.refreshing import refresh_feed
from linernotes.settings.feeds import FeedOptions
from linernotes.settings.file import read_settings


def feed_assets(path: Path, names: Names) -> list[dg.AssetsDefinition]:
    # A mistake in the settings must not stop Dagster from loading. Its backfill policies are in beta.
    with suppress(LinernotesError, OSError), catch_warnings(action="ignore", category=dg.BetaWarning):
        return [_days_of(Home(path), feed, names) for feed in read_settings(path / SETTINGS_FILE).feeds]
    return []


def mark_days(instance: dg.DagsterInstance, home: HomeResource) -> None:
    """Shows in the feeds' partitions the days that another asset's run has brought."""
    for feed in home.settings.feeds:
        key = _key(feed, home.names)
        for day in sorted(days_that_came(home.store, feed.name) - instance.get_materialized_partitions(key)):
            instance.report_runless_asset_event(dg.AssetMaterialization(key, partition=day))


def _key(feed: FeedOptions, names: Names) -> dg.AssetKey:
    return names.key(f"feed_{feed.name.replace('-', '_')}")


def _days_of(home: Home, feed: FeedOptions, names: Names) -> dg.AssetsDefinition:
    @dg.asset(
        key=_key(feed, names),
        group_name=names.of("feeds"),
        partitions_def=dg.DailyPartitionsDefinition(start_date=first_day(home, feed), end_offset=1),
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={names.resource("home")},
    )
    def days(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The days for which the feed has a good file. A run takes all its unread files into `playlists`."""
        resource = getattr(context.resources, names.resource("home"))
        with explaining(context, resource), filling(here := resource.open(), "playlists"):
            refresh = refresh_feed(here, feed, here.settings.refresh.max_loss)
        came = days_that_came(here.store, feed.name)
        if missing := [day for day in context.partition_keys if day not in came]:
            # Success would mark the whole range, so the days that came are marked one by one.
            for day in came.intersection(context.partition_keys):
                context.log_event(dg.AssetMaterialization(context.asset_key, partition=day))
            raise dg.Failure(f"{feed.name} has no good file for {', '.join(missing)}. {refresh.detail or ''}")
        return dg.MaterializeResult(metadata={"files": refresh.n_fetched, "changed": refresh.n_changed})

    return days

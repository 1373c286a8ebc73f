"""The settings of refreshes."""

from datetime import UTC, datetime, timedelta

from pydantic import Field

from linernotes.settings.section import Options


class RefreshOptions(Options):
    """Schedules, which run while `linernotes ui` does.
    A failed or overdue refresh is posted to $LINERNOTES_WEBHOOK_URL, if that is set."""

    scheduled: bool = False
    """Start with the schedules on. They can also be switched in Dagster's UI."""
    cron: str = "0 3 * * *"
    """When playlists, audio and tags are refreshed, in UTC."""
    retrain_cron: str = "0 6 * * *"
    """When to see whether enough has changed to train again."""
    upkeep_cron: str = "0 1 * * 0"
    """When the tables and models are verified."""
    upkeep_tidies: bool = False
    """Whether that also merges small files and deletes what nothing needs, as `maintain` does."""
    retrain_after_change: float = Field(default=0.2, ge=0)
    """Train again once this share of the training and validation playlists is new, changed or gone."""
    overdue_after_hours: float = Field(default=36, gt=0, le=10**6)
    """A service without a good refresh for this long is overdue."""
    retry_misses_after_days: float = Field(default=30, ge=0, le=36_500)
    """When a track without a preview or match, or an album without tags, is asked about again."""
    max_loss: float = Field(default=0.3, ge=0, le=1)
    """A refresh that would lose more than this share of a service's playlists, tracks or descriptions
    is not stored. `run --accept-losses` stores it all the same."""

    def misses_before(self) -> datetime:
        """Misses stored before this time (UTC) are due to be asked about again."""
        return datetime.now(UTC).replace(tzinfo=None) - timedelta(days=self.retry_misses_after_days)

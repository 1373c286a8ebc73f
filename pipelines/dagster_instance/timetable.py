"""The settings that the definitions are built from. A mistake in them must not stop Dagster from loading."""

from contextlib import suppress
from pathlib import Path

import dagster as dg

from linernotes.errors import LinernotesError, SettingsMistake
from linernotes.home import SETTINGS_FILE
from linernotes.runtime.atomic import write_atomically
from linernotes.settings.file import read_settings
from linernotes.settings.refresh import RefreshOptions


def check_timetable(file: Path, options: RefreshOptions) -> None:
    for name in ("cron", "retrain_cron", "upkeep_cron"):
        try:
            dg.ScheduleDefinition(job_name="any", cron_schedule=getattr(options, name))
        except dg.DagsterInvalidDefinitionError as error:
            raise SettingsMistake(f"{file}: `{name}` under [refresh] must be like '0 3 * * *'") from error


def read_timetable(home: Path) -> RefreshOptions:
    """Reads the section [refresh].

    While the settings hold a mistake, the last one that was right. The schedules then stay as they were, and
    their runs fail with the mistake as the cause.
    """
    file, last_right = home / SETTINGS_FILE, home / "locks" / "timetable.json"
    try:
        options = read_settings(file).refresh
        check_timetable(file, options)
    except (LinernotesError, OSError):
        with suppress(OSError, ValueError):
            return RefreshOptions.model_validate_json(last_right.read_bytes())
        return RefreshOptions()
    with suppress(OSError):  # loading creates no home
        write_atomically(last_right, options.model_dump_json())
    return options

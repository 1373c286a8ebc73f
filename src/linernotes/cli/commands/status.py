"""`linernotes status`."""

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.runtime.terminal import print_records


@click.command()
@click.option(
    "--strict", is_flag=True, help="Exit non-zero if an asset or a refresh has failed or is overdue."
)
@click.option(
    "--check-services", is_flag=True, help="Instead, make one call of each kind to each enabled service."
)
@home_option
@format_option
def status(strict: bool, check_services: bool, home: str | None, form: str) -> None:
    """Show rows, coverage, freshness and failures per asset."""
    if check_services:
        from linernotes.pipelines.refresh import service_check
        from linernotes.pipelines.sources.services.clients import Services

        rows = service_check.check_services(Services(open_home(home)))
        faults = [
            f"{row['service']}: {row['detail']}" for row in rows if row["result"] in ("differs", "failed")
        ]
    else:
        from linernotes.pipelines.asset_state.names import Names
        from linernotes.pipelines.dagster_instance.instance import open_instance
        from linernotes.pipelines.defs.resources import open_checked
        from linernotes.pipelines.health.alerts import post_new_problems, posting_mistakes
        from linernotes.pipelines.health.status import asset_status

        with posting_mistakes(home):
            here = open_checked(open_home(home).path)
        with open_instance(here) as instance:
            rows = asset_status(here, instance, Names())
            post_new_problems(here, instance, Names())  # so that it is heard of when the daemon is down
        faults = [row["failure"] for row in rows if strict and row["failure"]]
    print_records(rows, form)
    if faults:
        raise LinernotesError(faults[0])

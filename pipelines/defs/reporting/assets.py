"""The page that sums up all the other assets."""

import dagster as dg

from linernotes.pipelines.defs.audit.assets import audit_authorship, audit_categories, audit_retrieval
from linernotes.pipelines.defs.captioning.assets import scores, suggested_captions
from linernotes.pipelines.defs.metadata import materialized
from linernotes.pipelines.defs.resources import HomeResource


@dg.asset(
    deps=[scores, suggested_captions, audit_categories, audit_authorship, audit_retrieval],
    group_name="reporting",
    kinds={"html"},
)
def report(context: dg.AssetExecutionContext, home: HomeResource) -> dg.MaterializeResult:
    """One self-contained HTML page on the filter, coverage, the model, its captions and the audits."""
    from linernotes.pipelines.report.page import write_report

    with home.working_on("report") as here:
        return materialized(here, "report", path=str(write_report(here, context.instance)))

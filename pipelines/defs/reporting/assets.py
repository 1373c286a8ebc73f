"""The page that sums up all the other assets."""

from pathlib import Path

import dagster as dg

from linernotes.home import Home
from linernotes.pipelines.defs.audit import assets as audit
from linernotes.pipelines.defs.captioning import assets as captioning
from linernotes.pipelines.defs.catalogue import assets as catalogue
from linernotes.pipelines.defs.features import assets as features
from linernotes.pipelines.defs.steps import Made, Work, makes
from linernotes.pipelines.operations.asset import Asset
from linernotes.pipelines.operations.names import Names
from linernotes.pipelines.operations.status import asset_status

REPORTED_STEPS = (*catalogue.STEPS, *features.STEPS, *captioning.STEPS, *audit.STEPS)
REPORT = Asset(
    "report",
    "One self-contained HTML page on the scores, the captions, the filter, coverage and the audits.",
    deps=[
        features.CAPTION_ISSUES,
        captioning.SCORES,
        captioning.SUGGESTED_CAPTIONS,
        audit.AUDIT_CATEGORIES,
        audit.AUDIT_AUTHORSHIP,
        audit.AUDIT_RETRIEVAL,
    ],
    kinds=["html"],
)


def report_on(home: Home, instance: dg.DagsterInstance, names: Names, out: Path | None = None) -> Path:
    """Writes the report, and returns its path."""
    from linernotes.pipelines.report.page import write_report

    assets = [asset for step in REPORTED_STEPS for asset in step.assets]
    return write_report(home, asset_status(home, instance, names, assets), out)


@makes(REPORT, code=["pipelines.report", "pipelines.pages"])
def report(work: Work) -> Made:
    path = report_on(work.home, work.context.instance, work.names)
    return Made({"path": dg.MetadataValue.path(path), "file": dg.MetadataValue.url(path.as_uri())})


STEPS = (report,)

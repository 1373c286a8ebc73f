"""Gathers what the report shows, and writes the page."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from linernotes.features.text.captions import Caption
from linernotes.home import Home
from linernotes.models.audit.corpus import FEWEST_TO_TRUST
from linernotes.models.runs.registry import current_run_id
from linernotes.pipelines.html_pages.rendering import render_page
from linernotes.pipelines.html_pages.writing import place_for, write_page
from linernotes.pipelines.ingest.audit_captions import why_not_audited
from linernotes.pipelines.report import measures
from linernotes.pipelines.report.audit import audit_sections
from linernotes.pipelines.report.comparison import comparison_tables
from linernotes.pipelines.report.filtering import filter_section
from linernotes.pipelines.report.model import model_section
from linernotes.pipelines.report.playlist_map import playlist_map
from linernotes.pipelines.report.score_summary import SIGNIFICANT
from linernotes.warehouse.queries import records, sql_file

MAX_LISTED = 10_000
"""The most playlists in each list, and on the map."""


def write_report(home: Home, assets: list[dict[str, Any]], out: Path | None = None) -> Path:
    """Writes the report from whatever the home holds. An empty section says what would fill it."""
    run_id = current_run_id(home.store)
    with home.store.connect() as db:
        db.execute(sql_file(__name__, "standings"))
        content = {
            "totals": records(db, sql_file(__name__, "totals"))[0],
            "suggestions": records(db, sql_file(__name__, "suggestions"), MAX_LISTED),
            "predictions": [
                row | {"reference": Caption.parse(row["reference"])}
                for row in records(db, sql_file(__name__, "predictions"), run_id, MAX_LISTED)
            ],
            "issues": records(db, sql_file(__name__, "issues"), MAX_LISTED),
            "map": playlist_map(db, MAX_LISTED),
            "approvals": records(db, sql_file(__name__, "approvals")),
            "gaps": records(db, sql_file(__name__, "gaps")),
            "refreshes": records(db, sql_file(__name__, "refreshes")),
            "comparison": comparison_tables(db),
            "audits": audit_sections(db, home.settings.audit),
            **filter_section(db, MAX_LISTED),
            **model_section(home.store, db, run_id),
        }
    page = render_page(
        __package__,
        "report",
        **content,
        name=home.path.name,
        written_at=datetime.now(UTC),
        assets={row["asset"]: row for row in assets},
        why_not_audited=why_not_audited(home),
        fewest_to_trust=FEWEST_TO_TRUST,
        most_listed=MAX_LISTED,
        significant=SIGNIFICANT,
        metrics=measures.LABELS,
        meanings=measures.MEANINGS,
    )
    out = out or place_for(home.report_file)
    write_page(out, page)
    return out

"""How much captions depend on who wrote them: the playlists', or those of the file that a run names."""

import logging
from pathlib import Path
from typing import Any

import dagster as dg

from linernotes.errors import LinernotesError
from linernotes.features.text.caption_vectors import TextEncoder, embed_new_texts
from linernotes.models.audit import stored
from linernotes.models.audit.categories import OUR_KEYWORDS
from linernotes.models.audit.finding import read_finding
from linernotes.pipelines.asset_state.changes import setting
from linernotes.pipelines.defs.resources import AuditRequest, HomeResource
from linernotes.pipelines.defs.steps import step
from linernotes.pipelines.ingest.audit_captions import (
    file_captions,
    playlist_captions,
    store_captions,
    why_not_audited,
)
from linernotes.pipelines.sources.files.audit_files import read_keywords
from linernotes.runtime.paths import user_path
from linernotes.warehouse.queries import scalar

log = logging.getLogger("linernotes")

_WARN = dg.AssetCheckSeverity.WARN
_TEXT_GIVES_LITTLE_AWAY = dg.AssetCheckSpec(
    "author_not_given_away",
    asset="audit_authorship",
    description="The text does not give away its author far more than the music does. It only warns.",
)


@dg.asset(deps=["playlists", "dataset", "audio_embeddings", "tag_embeddings", setting("audit")])
@step()
def audit_captions(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """The captions to audit, each with its author and a vector for its music."""
    here = home.open()
    _keywords(home, audit)  # a bad list is refused before anything is replaced
    rows: list[dict[str, Any]] = []
    computed = None
    if audit.file:
        features, folder = (Path(path) if path else None for path in (audit.audio_features, audit.audio))
        rows, computed = file_captions(here, Path(audit.file), audit.columns, features, folder)
    elif reason := _why_skipped(home, audit):
        log.info("The audit is skipped. %s", reason)
    else:
        rows = playlist_captions(here, audit.by or here.settings.audit.playlists_by)
    store_captions(here, audit.name_in(home.settings), rows)
    return dg.MaterializeResult(
        metadata={
            "audit": audit.name_in(home.settings),
            "captions": len(rows),
            "new_vectors": computed,
            "skipped": _why_skipped(home, audit),
        }
    )


@dg.asset(deps=["audit_captions", setting("audit")], kinds={"pytorch"})
@step()
def text_embeddings(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """One BERT vector per distinct audited caption."""
    name = audit.name_in(home.settings)
    with home.store.connect() as db:
        texts = scalar(db, "SELECT list(caption) FROM audit_captions WHERE audit = ?", name)
    encoder = TextEncoder(home.settings.audit.text_model)
    try:
        added = embed_new_texts(home.store, encoder, texts or [])
    except LinernotesError as error:
        raise LinernotesError(
            f'{error} (under [audit], set `text_model`, or `playlists_by = "off"`)'
        ) from error
    return dg.MaterializeResult(
        metadata={"new_vectors": added, "encoder": encoder.version, "skipped": _why_skipped(home, audit)}
    )


@dg.asset(deps=["audit_captions", setting("audit")])
@step()
def audit_categories(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """What each author writes about: tempo, instruments, mood, genre, audio quality and theme."""
    analysed = stored.audit_categories(home.store, audit.name_in(home.settings), _keywords(home, audit))
    return dg.MaterializeResult(metadata={"analysed": analysed, "skipped": _why_skipped(home, audit)})


@dg.asset(
    deps=["text_embeddings", setting("audit")], kinds={"scikitlearn"}, check_specs=[_TEXT_GIVES_LITTLE_AWAY]
)
@step()
def audit_authorship(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """How well a random forest names the author from the text and from the music, and a map of each."""
    options, skipped = home.settings.audit, _why_skipped(home, audit)
    analysed = stored.audit_authorship(home.store, audit.name_in(home.settings), options)
    with home.store.connect() as db:
        finding = read_finding(db, audit.name_in(home.settings), options.warn_above_gap)
    given_away = bool(finding and finding.gives_away_author)
    if given_away and not (audit.file or audit.by):  # `audit` prints its finding anyway
        log.warning("%s", finding)
    scores = (
        {f"f1_{each.space}": each.f1 for each in (finding.text, finding.music) if each} if finding else {}
    )
    found = str(finding or f"Not checked. {skipped or 'There are no two authors to compare'}.")
    check = dg.AssetCheckResult(
        passed=not given_away, check_name=_TEXT_GIVES_LITTLE_AWAY.name, description=found, severity=_WARN
    )
    return dg.MaterializeResult(
        metadata={"analysed": analysed, **scores, "skipped": skipped}, check_results=[check]
    )


@dg.asset(deps=["text_embeddings", setting("audit")], kinds={"pytorch"})
@step()
def audit_retrieval(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """Recall at 10 of dual encoders that learned from one author, from all, and from all but one."""
    name = audit.name_in(home.settings)
    analysed = stored.audit_retrieval(home.store, name, home.settings.audit)
    with home.store.connect() as db:
        query = "SELECT count(*) FROM audit_results WHERE audit = ? AND analysis = 'retrieval'"
        nothing = None if scalar(db, query, name) else "Too few captions have a vector for their music"
    return dg.MaterializeResult(
        metadata={"analysed": analysed, "skipped": _why_skipped(home, audit) or nothing}
    )


def _keywords(home: HomeResource, audit: AuditRequest) -> dict[str, str]:
    given = audit.keywords or home.settings.audit.keywords
    return read_keywords(home.open().path / user_path(given) if given else OUR_KEYWORDS)


def _why_skipped(home: HomeResource, audit: AuditRequest) -> str | None:
    """Why a run does not audit the playlists. An audit that somebody asked for fails instead."""
    return None if audit.file or audit.by else why_not_audited(home.open(), audit.is_wanted)

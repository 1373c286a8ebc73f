"""How much captions depend on who wrote them: the playlists', or those of the file that a run names."""

import logging
from pathlib import Path
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.features.text.caption_vectors import TextEncoder, embed_new_texts
from linernotes.models.audit import stored
from linernotes.models.audit.categories import OUR_KEYWORDS
from linernotes.models.audit.finding import read_finding
from linernotes.pipelines.defs.features.assets import AUDIO_EMBEDDINGS, TAG_EMBEDDINGS
from linernotes.pipelines.defs.steps import Made, Verdict, Work, makes
from linernotes.pipelines.ingest.audit_captions import (
    file_captions,
    playlist_captions,
    store_captions,
    why_not_audited,
)
from linernotes.pipelines.operations.asset import Asset
from linernotes.pipelines.operations.contents import Rows
from linernotes.pipelines.sources.files.audit_files import read_keywords
from linernotes.runtime.paths import user_path
from linernotes.warehouse import tables
from linernotes.warehouse.checks import FINITE_VECTORS
from linernotes.warehouse.queries import scalar

log = logging.getLogger("linernotes")


def _results(analysis: str) -> Rows:
    preview = "audit, measure, annotator, value"
    return Rows("audit_results", preview, where=f"analysis = '{analysis}'", of="every audit")


AUDIT_CAPTIONS = Asset(
    "audit_captions",
    "The captions to audit, each with its author and a vector for its music.",
    deps=[AUDIO_EMBEDDINGS, TAG_EMBEDDINGS],
    rows=Rows(
        "audit_captions",
        "audit, item_id, annotator, caption",
        of="every audit",
        coverage=("avg((music IS NOT NULL)::INT)", "captions with music"),
    ),
    tables=[tables.AUDIT_CAPTIONS, tables.CLIP_EMBEDDINGS],
)
TEXT_EMBEDDINGS = Asset(
    "text_embeddings",
    "One BERT vector per distinct audited caption.",
    deps=[AUDIT_CAPTIONS],
    kinds=["deltalake", "pytorch"],
    rows=Rows("text_embeddings", "text, encoder, embedding"),
    tables=[tables.TEXT_EMBEDDINGS],
    rules=[FINITE_VECTORS],
)
AUDIT_CATEGORIES = Asset(
    "audit_categories",
    "What each author writes about: tempo, instruments, mood, genre, audio quality and theme.",
    deps=[AUDIT_CAPTIONS],
    rows=_results("categories"),
)
AUDIT_AUTHORSHIP = Asset(
    "audit_authorship",
    "How well a random forest names the author from the text and from the music, and a map of each.",
    deps=[TEXT_EMBEDDINGS],
    kinds=["scikitlearn"],
    rows=_results("authorship"),
)
AUDIT_RETRIEVAL = Asset(
    "audit_retrieval",
    "Recall at 10 of dual encoders that learned from one author, from all, and from all but one.",
    deps=[TEXT_EMBEDDINGS],
    kinds=["pytorch"],
    rows=_results("retrieval"),
)
_TEXT_GIVES_LITTLE_AWAY = Verdict(
    "author_not_given_away",
    "The text does not give away its author far more than the music does. It only warns.",
    blocking=False,
)


@makes(AUDIT_CAPTIONS, code=["pipelines.ingest.audit_captions"])
def audit_captions(work: Work) -> Made:
    home, request = work.home, work.audit
    _keywords(work)  # a bad list is refused before anything is replaced
    rows: list[dict[str, Any]] = []
    computed = None
    if request.file:
        features, folder = (Path(path) if path else None for path in (request.audio_features, request.audio))
        rows, computed = file_captions(home, Path(request.file), request.columns, features, folder)
    elif reason := _why_skipped(work):
        log.info("The audit is skipped. %s", reason)
    else:
        rows = playlist_captions(home, request.by or home.settings.audit.playlists_by)
    store_captions(home, _name(work), rows)
    return Made(
        {"audit": _name(work), "captions": len(rows), "new_vectors": computed, "skipped": _why_skipped(work)}
    )


@makes(TEXT_EMBEDDINGS, code=["features.text"])
def text_embeddings(work: Work) -> Made:
    with work.home.store.connect() as db:
        texts = scalar(db, "SELECT list(caption) FROM audit_captions WHERE audit = ?", _name(work))
    encoder = TextEncoder(work.home.settings.audit.text_model)
    try:
        added = embed_new_texts(work.home.store, encoder, texts or [])
    except LinernotesError as error:
        raise LinernotesError(
            f'{error} (under [audit], set `text_model`, or `playlists_by = "off"`)'
        ) from error
    return Made({"new_vectors": added, "encoder": encoder.version, "skipped": _why_skipped(work)})


@makes(AUDIT_CATEGORIES, code=["models.audit"])
def audit_categories(work: Work) -> Made:
    analysed = stored.audit_categories(work.home.store, _name(work), _keywords(work))
    return Made({"analysed": analysed, "skipped": _why_skipped(work)})


@makes(AUDIT_AUTHORSHIP, code=["models.audit"], verdicts=[_TEXT_GIVES_LITTLE_AWAY])
def audit_authorship(work: Work) -> Made:
    options, skipped = work.home.settings.audit, _why_skipped(work)
    analysed = stored.audit_authorship(work.home.store, _name(work), options)
    with work.home.store.connect() as db:
        finding = read_finding(db, _name(work), options.warn_above_gap)
    given_away = bool(finding and finding.gives_away_author)
    if given_away and not (work.audit.file or work.audit.by):  # `audit` prints its finding anyway
        log.warning("%s", finding)
    scores = (
        {f"f1_{each.space}": each.f1 for each in (finding.text, finding.music) if each} if finding else {}
    )
    found = str(finding or f"Not checked. {skipped or 'There are no two authors to compare'}.")
    return Made(
        {"analysed": analysed, **scores, "skipped": skipped},
        {_TEXT_GIVES_LITTLE_AWAY: (not given_away, found)},
    )


@makes(AUDIT_RETRIEVAL, code=["models.audit"])
def audit_retrieval(work: Work) -> Made:
    analysed = stored.audit_retrieval(work.home.store, _name(work), work.home.settings.audit)
    with work.home.store.connect() as db:
        query = "SELECT count(*) FROM audit_results WHERE audit = ? AND analysis = 'retrieval'"
        nothing = None if scalar(db, query, _name(work)) else "Too few captions have a vector for their music"
    return Made({"analysed": analysed, "skipped": _why_skipped(work) or nothing})


def _name(work: Work) -> str:
    return work.audit.name_in(work.home)


def _keywords(work: Work) -> dict[str, str]:
    given = work.audit.keywords or work.home.settings.audit.keywords
    return read_keywords(work.home.path / user_path(given) if given else OUR_KEYWORDS)


def _why_skipped(work: Work) -> str | None:
    """Why a run does not audit the playlists. An audit that somebody asked for fails instead."""
    return None if work.audit.file or work.audit.by else why_not_audited(work.home, work.audit.is_wanted)


STEPS = (audit_captions, text_embeddings, audit_categories, audit_authorship, audit_retrieval)

"""How much captions depend on who wrote them: the playlists', or those of the file that a run names."""

import logging
from pathlib import Path

import dagster as dg

import linernotes.models.audit
from linernotes.errors import LinernotesError
from linernotes.features.text.caption_vectors import TextEncoder, embed_new_texts
from linernotes.home import Home
from linernotes.models.audit import stored
from linernotes.models.audit.finding import read_finding
from linernotes.pipelines.defs.features.assets import tag_embeddings
from linernotes.pipelines.defs.metadata import materialized
from linernotes.pipelines.defs.resources import AuditRequest, HomeResource
from linernotes.pipelines.ingest.audit_captions import (
    Rows,
    TooFewAuthors,
    file_captions,
    playlist_captions,
    store_captions,
)
from linernotes.pipelines.sources.files.audit_files import read_keywords
from linernotes.warehouse.layout import user_path
from linernotes.warehouse.queries import scalar

log = logging.getLogger("linernotes")

OUR_KEYWORDS = Path(linernotes.models.audit.__file__).with_name("keywords.csv")
_TEXT_GIVES_LITTLE_AWAY = dg.AssetCheckSpec(
    "author_not_given_away",
    asset="audit_authorship",
    description="The text does not give away its author far more than the music does. It only warns.",
)


def _keywords(home: Home, request: AuditRequest) -> dict[str, str]:
    given = request.keywords or home.settings.audit.keywords
    return read_keywords(home.path / user_path(given) if given else OUR_KEYWORDS)


@dg.asset(deps=["audio_embeddings", tag_embeddings], group_name="audit", kinds={"deltalake"})
def audit_captions(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """The captions to audit, each with its author and a vector for its music."""
    with home.working_on("audit") as here:
        _keywords(here, audit)  # a bad list is refused before anything is replaced
        by, rows, details = audit.by or here.settings.audit.playlists_by, Rows(), dict[str, object]()
        if audit.file:
            features, folder = (Path(path) if path else None for path in (audit.audio_features, audit.audio))
            rows, details["new_vectors"] = file_captions(
                here, Path(audit.file), audit.columns, features, folder
            )
        elif by != "off":
            try:
                rows = playlist_captions(here, by)
            except TooFewAuthors as reason:
                if audit.by:
                    raise
                details["skipped"] = str(reason)
        store_captions(here, audit.name_in(here), rows)
        return materialized(here, "audit_captions", audit=audit.name_in(here), captions=len(rows), **details)


@dg.asset(deps=[audit_captions], group_name="audit", kinds={"deltalake", "pytorch"})
def text_embeddings(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """One BERT vector per distinct audited caption."""
    with home.working_on("audit") as here:
        with here.store.connect() as db:
            texts = scalar(
                db, "SELECT list(caption) FROM audit_captions WHERE audit = ?", audit.name_in(here)
            )
        encoder = TextEncoder(here.settings.audit.text_model)
        try:
            added = embed_new_texts(here.store, encoder, texts or [])
        except LinernotesError as error:
            raise LinernotesError(
                f'{error} (under [audit], set `text_model`, or `playlists_by = "off"`)'
            ) from error
        return materialized(here, "text_embeddings", new_vectors=added, encoder=encoder.version)


@dg.asset(deps=[audit_captions], group_name="audit", kinds={"deltalake"})
def audit_categories(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """What each author writes about: tempo, instruments, mood, genre, audio quality and theme."""
    with home.working_on("audit") as here:
        analysed = stored.audit_categories(here.store, audit.name_in(here), _keywords(here, audit))
        return materialized(here, "audit_categories", analysed=analysed)


@dg.asset(
    deps=[text_embeddings], group_name="audit", kinds={"scikitlearn"}, check_specs=[_TEXT_GIVES_LITTLE_AWAY]
)
def audit_authorship(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """How well a random forest names the author from the text and from the music, and a UMAP of each."""
    with home.working_on("audit") as here:
        options = here.settings.audit
        analysed = stored.audit_authorship(here.store, audit.name_in(here), options)
        with here.store.connect() as db:
            finding = read_finding(db, audit.name_in(here), options.warn_above_gap)
        given_away = bool(finding and finding.gives_away_author)
        if given_away and not (audit.file or audit.by):  # `audit` prints its finding anyway
            log.warning("%s", finding)
        check = dg.AssetCheckResult(
            check_name=_TEXT_GIVES_LITTLE_AWAY.name,
            passed=not given_away,
            severity=dg.AssetCheckSeverity.WARN,
            description=str(finding or "There are no two authors to compare."),
        )
        scores = (
            {f"f1_{each.space}": each.f1 for each in (finding.text, finding.music) if each} if finding else {}
        )
        result = materialized(here, "audit_authorship", analysed=analysed, **scores)
        return result._replace(check_results=[check])


@dg.asset(deps=[text_embeddings], group_name="audit", kinds={"pytorch"})
def audit_retrieval(home: HomeResource, audit: AuditRequest) -> dg.MaterializeResult:
    """Recall at 10 of dual encoders that learned from one author, from all, and from all but one."""
    with home.working_on("audit") as here:
        analysed = stored.audit_retrieval(here.store, audit.name_in(here), here.settings.audit)
        return materialized(here, "audit_retrieval", analysed=analysed)

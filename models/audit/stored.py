"""Runs each analysis on an audit's stored captions. Each returns whether it had to."""

from collections.abc import Iterator
from typing import Any

from linernotes.features.text.caption_vectors import TextEncoder
from linernotes.models.audit.authorship import authorship
from linernotes.models.audit.categories import Keywords, Written, category_shares
from linernotes.models.audit.corpus import Corpus, read_corpus
from linernotes.models.audit.maps import map_points
from linernotes.models.audit.results import Result, analyse_if_changed
from linernotes.models.audit.retrieval import retrieval
from linernotes.settings.audit import AuditOptions
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import AUDIT_MAPS


def audit_categories(store: Store, audit: str, keywords: Keywords) -> bool:
    def analyse() -> Iterator[Result]:
        with store.connect() as db:
            query = "SELECT annotator, caption, aspects FROM audit_captions WHERE audit = ?"
            captions = [Written(*row) for row in db.execute(query, [audit]).fetchall()]
        return category_shares(captions, keywords)

    return analyse_if_changed(store, audit, "categories", keywords, analyse)


def audit_authorship(store: Store, audit: str, options: AuditOptions) -> bool:
    def analyse() -> Iterator[Result]:
        points: list[dict[str, Any]] = []
        for with_music in (False, True):
            if corpus := _corpus(store, audit, options, with_music):
                space, vectors = corpus.basis or "text", corpus.music if with_music else corpus.text
                yield from authorship(space, vectors, corpus.authors, corpus.items, options.seeds)
                points += map_points(space, vectors, corpus.positions)
        store.replace(AUDIT_MAPS, AUDIT_MAPS.rows(point | {"audit": audit} for point in points), audit)

    return analyse_if_changed(store, audit, "authorship", _settings(options), analyse)


def audit_retrieval(store: Store, audit: str, options: AuditOptions) -> bool:
    def analyse() -> Iterator[Result]:
        if corpus := _corpus(store, audit, options, with_music=True):
            yield from retrieval(corpus, options.seeds)

    return analyse_if_changed(store, audit, "retrieval", _settings(options), analyse)


def _settings(options: AuditOptions) -> object:
    return TextEncoder(options.text_model).version, options.seeds


def _corpus(store: Store, audit: str, options: AuditOptions, with_music: bool) -> Corpus | None:
    with store.connect() as db:
        return read_corpus(db, audit, TextEncoder(options.text_model).version, with_music)

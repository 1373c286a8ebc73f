"""Works out how far a purge reaches beyond the rows that it names."""

from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.text.names import words_of
from linernotes.pipelines.deleting.cleaning import PLAYLIST_AUDITS, Cleaner
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.deleting.quotes import Quotes, is_telling
from linernotes.pipelines.deleting.runs import note_runs
from linernotes.warehouse.deletion import GoesWith, texts_in
from linernotes.warehouse.erasing import rows_ever
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import CAPTION_REVIEWS, TABLES

_MOST_WORDS_BY_CHANCE = 3  # a caption of other music may say "acoustic guitar" without quoting that title


def extend_purge(store: Store, db: DuckDBPyConnection, plan: Plan) -> None:
    """Adds the purge's texts to the plan. A title that others have too, such as "Summer", takes no rows."""
    cleaner, owning = Cleaner(plan), [table for table in TABLES if table.text.own]
    reviewed = set[str]()
    for table in owning:
        for rows in rows_ever(store.layout, table):
            found = _own_texts(table, _going(table, rows, cleaner.marks))
            (reviewed if table is CAPTION_REVIEWS else plan.texts).update(found)
    # A writer suggests one caption for many playlists, so that an editor may approve it for several.
    only_reviewed, plan.texts = reviewed - plan.texts, reviewed | plan.texts
    quotes, shared = Quotes(plan.texts), set[str]()
    words = {word for text in plan.texts for word in words_of(text) if is_telling(word)}
    for table in owning:
        for batch in db.sql(f"FROM stored.{table.name}").to_arrow_reader(16_384):
            for text in _own_texts(
                table, table.without(cleaner.marks, pa.Table.from_batches([batch])), table.text.quoted
            ):
                shared |= quotes.within(text)
                words.difference_update(words_of(text))
    query = "SELECT list(caption) || list(DISTINCT annotator) FROM stored.audit_captions WHERE audit NOT IN ?"
    for caption in scalar(db, query, list(PLAYLIST_AUDITS)) or ():
        shared |= {text for text in quotes.within(caption) if _is_short(text)}
    approvals = db.sql("FROM stored.caption_reviews WHERE decision = 'approved'").to_arrow_table()
    approvals = CAPTION_REVIEWS.without(cleaner.marks, approvals)
    for row in approvals.to_pylist():
        if (row["source"], row["playlist_id"]) not in plan.changed_playlists:
            quoted = quotes.within(row["title"]) | quotes.within(row["description"])
            shared |= {text for text in quoted if text in only_reviewed or _is_short(text)}
    plan.own_texts, plan.own_words = plan.texts - shared, words
    note_runs(store, plan)
    _tell(db, plan, approvals)


def _tell(db: DuckDBPyConnection, plan: Plan, approvals: pa.Table) -> None:
    """Adds to the summary what else goes, and what is out of reach."""
    if plan.runs_to_remove:
        plan.summary += f". It deletes the models that may hold the text: {', '.join(plan.runs_to_remove)}"
    if lost := len(approvals) - len(Cleaner(plan).clean(CAPTION_REVIEWS, approvals)):
        plan.summary += f". It deletes the approved captions that quote it: {lost:,}"
    own = Quotes(plan.own_texts)
    if named := list(filter(own.within, scalar(db, "SELECT list(path) FROM feed_files") or ())):
        plan.summary += f". A feed records its files' paths, so rename or remove those like {min(named)}"
    if plan.is_text_lost:
        plan.summary += ". Its text is no longer known, so all our runs go from Dagster's history"
    if kept := (plan.texts - plan.own_texts) & plan.headings:
        plan.summary += (
            f". Others that stay have the same words, and keep them: {max(sorted(kept), key=len)!r}"
        )


def _is_short(text: str) -> bool:
    return len(words_of(text)) <= _MOST_WORDS_BY_CHANCE


def _going(table: Table, rows: pa.Table, marks: set[str]) -> pa.Table:
    by_rule = [rule.marks(rows) for rule in table.on_delete if isinstance(rule, GoesWith)]
    return rows.filter(
        pa.array([not marks.isdisjoint(each) for each in zip(*by_rule, strict=True)], pa.bool_())
    )


def _own_texts(table: Table, rows: pa.Table, but: str = "") -> Iterator[str]:
    for name in set(table.text.own.split()) - set(but.split()):
        yield from {text for cell in rows[name].to_pylist() for text in texts_in(cell)}

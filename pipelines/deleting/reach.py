"""Works out how far a purge reaches beyond the rows that it names."""

from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.text.names import words_of
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.deleting.quotes import Quotes, is_telling
from linernotes.pipelines.deleting.runs import rebuildable_runs, runs_that_know, with_a_model
from linernotes.pipelines.ingest.barrier import Barrier
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import PLAYLIST_SNAPSHOTS, TAGS, TRACKS

_WRITTEN_BY_PEOPLE = (
    (PLAYLIST_SNAPSHOTS, ("title", "description", "raw_title", "raw_description", "owner")),
    (TRACKS, ("title", "artist", "album")),
    (TAGS, ("tag",)),
)
_MOST_WORDS_BY_CHANCE = 3  # a caption of other music may say "acoustic guitar" without quoting that title


def extend_purge(store: Store, db: DuckDBPyConnection, plan: Plan) -> None:
    """Adds the purge's own texts to the plan, so that a title such as "Summer" takes no other rows."""
    quotes, shared = Quotes(plan.texts), set[str]()
    words = {word for text in plan.texts for word in words_of(text) if is_telling(word)}
    for text in _staying_texts(db, plan):
        shared |= quotes.within(text)
        words.difference_update(words_of(text))
    query = "SELECT list(caption) FROM stored.audit_captions WHERE NOT starts_with(audit, 'playlists by ')"
    for caption in scalar(db, query) or ():
        shared |= {text for text in quotes.within(caption) if len(words_of(text)) <= _MOST_WORDS_BY_CHANCE}
    plan.own_texts, plan.own_words = plan.texts - shared, words
    plan.knowing_runs, plan.rebuildable_runs = runs_that_know(store, plan), rebuildable_runs(store)
    plan.runs_to_remove = with_a_model(store, plan.knowing_runs)
    if plan.runs_to_remove:
        plan.summary += f". It deletes the models that may hold the text: {', '.join(plan.runs_to_remove)}"
    if kept := shared & plan.headings:
        plan.summary += (
            f". Others that stay have the same words, and keep them: {max(sorted(kept), key=len)!r}"
        )


def _staying_texts(db: DuckDBPyConnection, plan: Plan) -> Iterator[str]:
    barrier = Barrier(frozenset(plan.marks))
    for table, names in _WRITTEN_BY_PEOPLE:
        for batch in db.sql(f"FROM stored.{table.name}").to_arrow_reader(16_384):
            rows = barrier.clean(table, pa.Table.from_batches([batch]))
            yield from {text for name in names for text in rows[name].unique().to_pylist() if text}

"""Takes what a plan names out of any table's rows, by that table's declaration."""

import numpy as np
import pyarrow as pa

from linernotes.features.text.names import words_of
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.deleting.quotes import Quotes
from linernotes.warehouse.deletion import NO_TEXT, mark_of, texts_in
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.schema import Table
from linernotes.warehouse.tables import DELETIONS, TABLES

PLAYLIST_AUDITS = ("playlists by editor", "playlists by service")


class Cleaner:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._quotes = plan, Quotes(plan.own_texts)
        self._renewed = {(row["deleted"], row.get("of_playlist")) for row in plan.lasting if plan.purge}
        following = [
            *(("changed", *each) for each in plan.changed_playlists),
            *(("purged from", *each) for each in plan.changed_playlists if plan.purge),
            *(("purged track", each) for each in plan.deleted_track_ids if plan.purge),
            *(("audited", audit, each) for each in plan.deleted_playlist_ids for audit in PLAYLIST_AUDITS),
        ]
        self.marks = plan.marks | {mark_of(*names) for names in following}

    def tables(self, layout: Layout) -> list[Table]:
        """The tables that the plan may touch, last written first, so that no row refers to a lost one."""
        written = layout.versions()
        return [table for table in reversed(TABLES) if table.name in written and self._may_hold(table)]

    def _may_hold(self, table: Table) -> bool:
        kinds = {rule.kind for rule in table.on_delete}
        if kinds == {"track"} and table.text == NO_TEXT:  # such as the vectors, which are slow to read
            return bool(self._plan.deleted_track_ids or self._plan.is_text_lost)
        return bool(kinds) or (self._plan.purge and table.text != NO_TEXT)

    def clean(self, table: Table, rows: pa.Table) -> pa.Table:
        rows, plan = table.without(self.marks, rows), self._plan
        goes = np.zeros(rows.num_rows, bool)
        if table is DELETIONS:  # they are stored again, as purged
            keys = zip(rows["deleted"].to_pylist(), rows["of_playlist"].to_pylist(), strict=True)
            goes |= np.array([key in self._renewed for key in keys], bool)
        for name in f"{table.text.quoted} {table.text.learned}".split() if plan.purge else ():
            cells = [texts_in(cell) for cell in rows[name].to_pylist()]
            goes |= np.array([any(map(self._quotes.within, cell)) for cell in cells], bool)
            if name in table.text.learned.split():
                has_a_word = np.array([any(map(self._has_a_word, cell)) for cell in cells], bool)
                goes |= has_a_word & self._may_know(rows)
        return rows.filter(~goes)

    def _has_a_word(self, text: str) -> bool:
        return self._plan.is_text_lost or not self._plan.own_words.isdisjoint(words_of(text))

    def _may_know(self, rows: pa.Table) -> np.ndarray:
        """For each row, whether its writer may have learned a purged text, and so may repeat a part of it."""
        runs = rows["run_id"].to_pylist() if "run_id" in rows.column_names else [None] * rows.num_rows
        return np.array([run not in self._plan.unknowing_runs for run in runs], bool)

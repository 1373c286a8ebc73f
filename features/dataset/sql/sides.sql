-- Puts each group of copies on one side. A playlist that may not go there is dropped.
-- An approved caption stands in `train` alone, and takes no playlist out of another split.
WITH sides AS (
    SELECT original, CASE
        -- What a model has learned from never comes to test, whichever copy came first.
        WHEN bool_or(if(is_bound, alone.split, earlier.split) = 'train') THEN 'train'
        WHEN bool_or(if(is_bound, alone.split, earlier.split) = 'validation') THEN 'validation'
        WHEN bool_or(is_bound) OR (bool_or(only_approved) AND bool_or(earlier.split = 'test')) THEN 'test'
        ELSE any_value(alone.split) FILTER (playlist_id = original)
    END AS side
    FROM alone JOIN originals USING (playlist_id) LEFT JOIN stored.dataset earlier USING (source, playlist_id)
    WHERE alone.split IS NOT NULL GROUP BY original
), placed AS (
    SELECT *, is_bound AND side != split AS is_barred,
        only_approved AND bool_or(coalesce(side, split) != 'train') OVER (PARTITION BY playlist_id) AS gives_way,
        CASE WHEN split IS NULL OR is_barred OR gives_way THEN NULL ELSE coalesce(side, split) END AS placed_in
    FROM alone LEFT JOIN originals USING (playlist_id) LEFT JOIN sides USING (original)
)
SELECT
    source, playlist_id, if(gives_way, 'no_description', if(is_barred, 'duplicate', dropped_reason)) AS dropped_reason,
    coalesce(approved.caption, placed.caption) AS caption, coalesce(approved.masked_caption, placed.masked_caption) AS masked_caption,
    n_tracks, coalesce(approved.n_words, placed.n_words) AS n_words, ranked_artists, artist_shares, fewest_tracks, most_tracks, most_words,
    placed_in AS split, if(placed_in = 'test', test_set, NULL) AS test_set, approved.caption NOTNULL AS is_approved
FROM placed LEFT JOIN (
    FROM captioned SEMI JOIN (FROM placed WHERE placed_in = 'train') USING (source, playlist_id) WHERE is_approved
) AS approved USING (source, playlist_id)
ORDER BY source, playlist_id

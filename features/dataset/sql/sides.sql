-- Puts each group of copies on one side. A playlist that may not go there is dropped.
WITH sides AS (
    SELECT original, CASE
        -- What a model has learned from never comes to test, whichever copy came first.
        WHEN bool_or(if(is_bound, alone.split, earlier.split) = 'train') THEN 'train'
        WHEN bool_or(if(is_bound, alone.split, earlier.split) = 'validation') THEN 'validation'
        WHEN bool_or(is_bound) THEN 'test'
        ELSE any_value(alone.split) FILTER (playlist_id = original)
    END AS side
    FROM alone JOIN originals USING (playlist_id) LEFT JOIN stored.dataset earlier USING (source, playlist_id)
    WHERE alone.split IS NOT NULL GROUP BY original
), placed AS (
    SELECT *, is_bound AND side != split AS is_barred,
        CASE WHEN split IS NULL OR is_barred THEN NULL ELSE coalesce(side, split) END AS placed_in
    FROM alone LEFT JOIN originals USING (playlist_id) LEFT JOIN sides USING (original)
)
SELECT
    source, playlist_id, if(is_barred, 'duplicate', dropped_reason) AS dropped_reason, caption, masked_caption,
    n_tracks, n_words, ranked_artists, artist_shares, fewest_tracks, most_tracks, most_words,
    placed_in AS split, if(placed_in = 'test', test_set, NULL) AS test_set
FROM placed
ORDER BY source, playlist_id

-- Each playlist's split if it had no copies, and its test set if it comes to test.
CREATE OR REPLACE TEMP TABLE alone AS
WITH measured AS (
    SELECT *, list_contains($test_only::VARCHAR[], lower(source)) AS test_only,
        (source, playlist_id) IN (SELECT (source, playlist_id) FROM captioned WHERE is_approved) AS has_approved,
        bool_or(list_contains($held_out::VARCHAR[], owner)) OVER (PARTITION BY playlist_id) AS held_out
    FROM playlists
    JOIN artist_shares USING (source, playlist_id)
    LEFT JOIN (FROM captioned WHERE NOT is_approved) USING (source, playlist_id)
), cut_offs AS (
    SELECT
        source,
        quantile_cont(n_tracks, $lower) AS fewest_tracks,
        quantile_cont(n_tracks, $upper) AS most_tracks,
        quantile_cont(n_words, $upper) AS most_words
    FROM measured WHERE n_words > 0 GROUP BY source
), ids AS (
    -- Over all sources and times, so that a playlist that may have trained never comes to test.
    SELECT
        playlist_id,
        bool_or(train_only) AS ever_train_only,
        arg_max(fixed_split, stored_at) AS fixed_split,
        list(source) FILTER (fixed_split IS NOT NULL) AS fixed_by,
        bool_or(NOT list_contains($test_only::VARCHAR[], lower(source)) AND description IS NOT NULL) AS trainable
    FROM stored.playlist_snapshots GROUP BY playlist_id
), judged AS (
    SELECT *, coalesce(n_words, 0) = 0 AND n_tracks > 0 AND has_approved AND held_out IS NOT TRUE AND NOT test_only
        AND coalesce(fixed_split, 'train') = 'train' AS only_approved, CASE
        WHEN only_approved THEN NULL  -- an editor has judged it
        WHEN coalesce(n_words, 0) = 0 THEN 'no_description'
        WHEN held_out AND ever_train_only THEN 'held_out_editor'
        WHEN list_contains(fixed_by, source) THEN NULL  -- it comes filtered, with its split
        WHEN test_only AND (trainable OR ever_train_only) THEN 'duplicate'
        WHEN n_tracks < fewest_tracks OR n_tracks = 0 THEN 'too_few_tracks'
        WHEN n_tracks > most_tracks THEN 'too_many_tracks'
        WHEN n_words > most_words THEN 'caption_too_long'
    END AS dropped_reason
    FROM measured LEFT JOIN cut_offs USING (source) JOIN ids USING (playlist_id)
)
SELECT
    source, playlist_id, dropped_reason, caption, masked_caption, n_tracks, n_words, ranked_artists,
    artist_shares, fewest_tracks, most_tracks, most_words, only_approved,
    CASE
        WHEN dropped_reason IS NOT NULL THEN NULL
        WHEN held_out THEN 'test'
        WHEN fixed_split IS NOT NULL THEN replace(fixed_split, 'external', 'test')
        WHEN test_only THEN 'test'
        WHEN ever_train_only OR only_approved THEN 'train'
        ELSE hashed_split
    END AS split,
    coalesce(held_out OR fixed_split IS NOT NULL OR test_only OR ever_train_only, false) AND NOT only_approved AS is_bound,
    CASE
        WHEN test_only OR fixed_split = 'external' THEN 'external'
        ELSE if(held_out, 'unseen_editors', 'internal')
    END AS test_set
FROM judged

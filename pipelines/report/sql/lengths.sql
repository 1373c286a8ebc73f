SELECT
    source, fewest_tracks, most_tracks, most_words,
    list(n_tracks) AS n_tracks, list(n_words) AS n_words, list(split IS NOT NULL) AS kept
FROM dataset WHERE n_words > 0
GROUP BY source, fewest_tracks, most_tracks, most_words
ORDER BY count(*) DESC, source

SELECT
    source, fewest_tracks, most_tracks, most_words,
    list(n_tracks) AS n_tracks, list(n_words) AS n_words, list(is_kept) AS kept
FROM standings WHERE n_words > 0 AND standing != 'waiting'
GROUP BY source, fewest_tracks, most_tracks, most_words
ORDER BY count(*) DESC, source

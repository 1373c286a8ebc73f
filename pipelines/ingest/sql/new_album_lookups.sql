-- Every answer is news: it restarts a miss's clock.
SELECT * FROM staged_album_lookups

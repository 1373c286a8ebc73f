SELECT * FROM stored.audio_embeddings
UNION ALL
SELECT shared.* REPLACE (link.track_id AS track_id)
FROM track_aliases AS link
JOIN stored.audio_embeddings AS shared ON shared.track_id = link.same_as
ANTI JOIN stored.audio_embeddings AS own
    ON own.track_id = link.track_id AND own.encoder_version = shared.encoder_version

SELECT run.*, table_versions, audio_encoder, tag_encoder
FROM stored.training_runs AS run LEFT JOIN stored.training_sets USING (training_set_id)

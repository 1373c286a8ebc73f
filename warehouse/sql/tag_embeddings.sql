SELECT * FROM stored.tag_embeddings WHERE embedding IS NOT NULL

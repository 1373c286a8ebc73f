"""The captioner: its network, decoding, training and scoring."""

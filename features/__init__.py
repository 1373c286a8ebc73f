"""Text cleaning, artist masking, the dataset, and the audio and tag encoders."""

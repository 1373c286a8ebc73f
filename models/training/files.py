"""The names of what training writes to a model's folder. They can be read without torch."""

RESUME_FILE = "resume.safetensors"
RESULT_FILE = "training.json"

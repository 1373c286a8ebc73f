"""The model `llm`: what a language model is told, and how its answer is read."""

"""The one check that every writer's captions pass, and the evidence that it gives."""

"""Training a zero-shot agent on random practice rewards. Nothing here imports a named task."""

"""The trainer of the built-in agent. Nothing here imports a named task."""

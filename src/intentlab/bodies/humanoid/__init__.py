"""HumEnv's humanoid: its physics, measurements and tasks."""

"""The planar walker: its physics, measurements, tasks and costume."""

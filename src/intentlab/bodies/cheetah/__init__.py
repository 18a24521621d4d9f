"""dm_control's planar cheetah."""

"""dm_control's quadruped, which moves in three dimensions."""

"""What the walker and the humanoid share, as bodies with a head, a pelvis and two legs."""

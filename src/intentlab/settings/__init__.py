"""One validated model for each method, shared by params.yaml, Python and the commands."""

"""Finding, checking and running the learned models."""

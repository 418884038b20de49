"""Local features: where they are, what they look like, and the codes that they are kept as."""

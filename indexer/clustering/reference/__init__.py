"""Published clusterers, kept for comparison. They ignore the constraints that video gives."""

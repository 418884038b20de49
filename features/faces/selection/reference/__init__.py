"""Published frame selectors, kept for comparison."""

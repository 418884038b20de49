"""What a kind of evidence is made of: an extractor, its channels, their queries, and the tools that they share."""

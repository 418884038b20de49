"""What the parts store. Compression is by fixed codes only, so that a part never depends on the collection."""

"""Everything that is rebuilt from the parts alone: shards, vocabularies, clusters and the text index."""

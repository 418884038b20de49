"""Making all that is rebuilt from the parts alone: what the channels learn, the shards, and the summaries."""

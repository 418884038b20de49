"""What an index keeps on disk: the manifest, the parts and the user's edits."""

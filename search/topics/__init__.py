"""What to search for, and the files that say so."""

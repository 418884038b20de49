"""Where shots begin and end: detected, or read from a table."""

"""The static report of runs."""

"""Running jobs in worker processes, here or on Dask. Nothing here knows what the jobs do."""

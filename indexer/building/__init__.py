"""Deciding what needs indexing, and getting it done on a pool of workers."""

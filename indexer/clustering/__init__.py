"""Grouping face tracks into people. The methods here know nothing of storage."""

"""Choosing which frames of a face track to describe."""

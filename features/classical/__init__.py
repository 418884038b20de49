"""Descriptors of whole pictures that need no learned model."""

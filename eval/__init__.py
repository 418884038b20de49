"""Runs and ground truth to measures of retrieval, clustering and detection."""

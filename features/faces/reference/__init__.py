"""Published face detectors that are kept for comparison, off the default path."""

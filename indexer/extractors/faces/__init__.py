"""Faces: tracked through each take, described, clustered into people, and searched."""
